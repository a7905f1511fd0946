#include "render/burin-font.h"

#include <pango/pangocairo.h>

#define FAMILY "Cantarell"
#define MEASURING_SIZE 100.0
#define BASELINE_DROP 0.36 /* from the middle of a line, in ems */
#define N_LATIN 256

static const double sizes[BURIN_N_FONTS] = {13, 11, 10};

/* Pango is many times slower than plain glyphs, so it is kept for text that needs shaping or
 * other fonts. */
typedef struct {
  cairo_font_face_t *face;
  cairo_font_options_t *options;
  float advances[N_LATIN + 1]; /* in ems; the last is the ellipsis's */
} Face;

static void
load_face(Face *face, cairo_font_weight_t weight)
{
  cairo_matrix_t scale, identity;

  face->face = cairo_toy_font_face_create(FAMILY, CAIRO_FONT_SLANT_NORMAL, weight);
  face->options = cairo_font_options_create();
  cairo_font_options_set_hint_metrics(face->options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style(face->options, CAIRO_HINT_STYLE_SLIGHT);
  cairo_font_options_set_antialias(face->options, CAIRO_ANTIALIAS_GRAY);
  cairo_matrix_init_scale(&scale, MEASURING_SIZE, MEASURING_SIZE);
  cairo_matrix_init_identity(&identity);

  cairo_scaled_font_t *font =
      cairo_scaled_font_create(face->face, &scale, &identity, face->options);

  for (gunichar c = ' '; c <= N_LATIN; c++) {
    char text[8] = {0};
    cairo_text_extents_t extents;

    g_unichar_to_utf8(c == N_LATIN ? 0x2026 : c, text);
    cairo_scaled_font_text_extents(font, text, &extents);
    face->advances[c] = extents.x_advance / MEASURING_SIZE;
  }
  cairo_scaled_font_destroy(font);
}

static const Face *
get_face(BurinFont font)
{
  static Face faces[2];
  static gsize loaded;

  if (g_once_init_enter(&loaded)) {
    load_face(&faces[0], CAIRO_FONT_WEIGHT_NORMAL);
    load_face(&faces[1], CAIRO_FONT_WEIGHT_BOLD);
    g_once_init_leave(&loaded, 1);
  }
  return &faces[font == BURIN_FONT_TITLE];
}

/* In ems, or negative if the text needs Pango. */
static double
measure_latin(const Face *face, const char *text)
{
  double width = 0;

  for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
    gunichar c = (guchar)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at);
    if (c >= N_LATIN && c != 0x2026)
      return -1;
    width += face->advances[MIN(c, N_LATIN)];
  }
  return width;
}

static PangoLayout *
shape(BurinFont font, const char *text)
{
  PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
  g_autoptr(PangoFontDescription) description =
      pango_font_description_from_string(font == BURIN_FONT_TITLE ? FAMILY " Bold" : FAMILY);

  pango_cairo_context_set_font_options(context, get_face(font)->options);
  pango_context_set_round_glyph_positions(context, FALSE);
  pango_font_description_set_absolute_size(description, sizes[font] * PANGO_SCALE);

  PangoLayout *layout = pango_layout_new(context);

  g_object_unref(context);
  pango_layout_set_font_description(layout, description);
  pango_layout_set_text(layout, text, -1);
  return layout;
}

double
burin_font_get_size(BurinFont font)
{
  return sizes[font];
}

double
burin_font_measure(BurinFont font, const char *text)
{
  double ems = measure_latin(get_face(font), text);
  int width;

  if (ems >= 0)
    return ems * sizes[font];

  g_autoptr(PangoLayout) layout = shape(font, text);

  pango_layout_get_size(layout, &width, NULL);
  return pango_units_to_double(width);
}

void
burin_font_draw(BurinFont font, cairo_t *cr, double x, double y, double scale, const char *text)
{
  const Face *face = get_face(font);

  cairo_move_to(cr, x, y + BASELINE_DROP * sizes[font] * scale);
  if (measure_latin(face, text) >= 0) {
    cairo_set_font_face(cr, face->face);
    cairo_set_font_options(cr, face->options);
    cairo_set_font_size(cr, sizes[font] * scale);
    cairo_show_text(cr, text);
  } else {
    g_autoptr(PangoLayout) layout = shape(font, text);

    cairo_save(cr);
    cairo_scale(cr, scale, scale);
    pango_cairo_show_layout_line(cr, pango_layout_get_line_readonly(layout, 0));
    cairo_restore(cr);
  }
  cairo_new_path(cr);
}

char *
burin_text_for_display(const char *text, int max_chars)
{
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  glong length = g_utf8_strlen(valid, -1), kept = (max_chars - 1) / 2, index = 0;
  GString *line = g_string_new(NULL);

  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at), index++) {
    gunichar c = g_utf8_get_char(at);
    gboolean unprintable = g_unichar_iscntrl(c) || c == 0x2028 || c == 0x2029 ||
                           (c & 0xfffe) == 0xfffe || (c >= 0xfdd0 && c <= 0xfdef);

    if (length <= max_chars || index < kept || index >= length - kept)
      g_string_append_unichar(line, unprintable ? ' ' : c);
    else if (index == kept)
      g_string_append(line, "…");
  }
  return g_string_free(line, FALSE);
}

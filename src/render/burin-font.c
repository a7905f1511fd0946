/* Measures and draws lines of text, and makes any name fit to show. */

#include "render/burin-font.h"

#include <math.h>
#include <pango/pangocairo.h>

#define FAMILY "Cantarell"
#define MEASURING_SIZE 100.0
#define BASELINE_DROP 0.36 /* from the middle of a line, in ems */
#define N_LATIN 256
#define SUBPIXELS 4
#define MAX_SMALL_TEXT_EMS 200
#define SMALL_TEXT_PIXELS 15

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
  cairo_matrix_t scale;
  cairo_matrix_t identity;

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

static void
show_latin(cairo_t *cr, const Face *face, double width, double height, const char *text)
{
  cairo_set_font_face(cr, face->face);
  cairo_set_font_options(cr, face->options);
  cairo_set_font_matrix(cr, &(cairo_matrix_t){.xx = width, .yy = height});
  cairo_show_text(cr, text);
}

/* The pixels of @cr to one of its units, if it would put each glyph on a whole one; or else 0. */
static double
get_glyph_grid(cairo_t *cr)
{
  double x = 1;
  double y = 0;

  cairo_user_to_device_distance(cr, &x, &y);
  return cairo_version() < CAIRO_VERSION_ENCODE(1, 17, 4) && y == 0 && x > 0 &&
                 cairo_surface_get_type(cairo_get_target(cr)) == CAIRO_SURFACE_TYPE_IMAGE
             ? x
             : 0;
}

/* Small letters on whole pixels clump together, so the line is drawn stretched and then squeezed.
 */
static void
show_small_latin(cairo_t *cr, const Face *face, double pixels, double ems, const char *text)
{
  int above = (int)ceil(pixels * 1.1);
  int height = above + (int)ceil(pixels * 0.4);
  int width = (int)ceil(ems * pixels) + 4;
  cairo_surface_t *mask = cairo_image_surface_create(CAIRO_FORMAT_A8, width * SUBPIXELS, height);
  cairo_t *stretched = cairo_create(mask);
  double x;
  double y;

  cairo_get_current_point(cr, &x, &y);
  cairo_user_to_device(cr, &x, &y);
  cairo_move_to(stretched, (1 + x - floor(x)) * SUBPIXELS, above);
  show_latin(stretched, face, pixels * SUBPIXELS, pixels, text);
  cairo_destroy(stretched);
  cairo_surface_flush(mask);

  guchar *data = cairo_image_surface_get_data(mask);
  gsize stride = cairo_image_surface_get_stride(mask);

  for (guchar *row = data; data != NULL && row < data + height * stride; row += stride) {
    for (int i = 0; i < width; i++) {
      int sum = 0;

      for (int k = 0; k < SUBPIXELS; k++)
        sum += row[i * SUBPIXELS + k];
      row[i] = sum / SUBPIXELS;
    }
  }

  cairo_surface_t *squeezed =
      cairo_image_surface_create_for_data(data, CAIRO_FORMAT_A8, width, height, (int)stride);

  cairo_save(cr);
  cairo_identity_matrix(cr);
  cairo_mask_surface(cr, squeezed, floor(x) - 1, round(y) - above);
  cairo_restore(cr);
  cairo_surface_destroy(squeezed);
  cairo_surface_destroy(mask);
}

void
burin_font_draw(BurinFont font, cairo_t *cr, double x, double y, double scale, const char *text)
{
  const Face *face = get_face(font);
  double size = sizes[font] * scale;
  double pixels = size * get_glyph_grid(cr);
  double ems = measure_latin(face, text);
  double device_scale;

  cairo_surface_get_device_scale(cairo_get_target(cr), &device_scale, NULL);
  cairo_move_to(cr, x, y + BASELINE_DROP * size);
  if (ems > 0 && ems < MAX_SMALL_TEXT_EMS && pixels > 0 && pixels < SMALL_TEXT_PIXELS &&
      device_scale == 1) {
    show_small_latin(cr, face, pixels, ems, text);
  } else if (ems >= 0) {
    show_latin(cr, face, size, size, text);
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
  glong length = g_utf8_strlen(valid, -1);
  glong kept = (max_chars - 1) / 2;
  glong index = 0;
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

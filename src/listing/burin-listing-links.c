/* Draws each value's way in the right margin: "--*" leaves its producer, "<-+" enters a reader. */

#include "listing/burin-listing-private.h"

#include <glib/gi18n-lib.h>

#define MAX_LANES 40
#define WIDEST_TEXT 200

enum { RUNS = 1 << 0, LEAVES = 1 << 1, ENTERS = 1 << 2 };

typedef struct {
  guint8 lanes[MAX_LANES];
} Margin;

static guint
last_line(const BurinMarginLink *link)
{
  return g_array_index(link->targets, guint, link->targets->len - 1);
}

static int
compare_lengths(gconstpointer a, gconstpointer b)
{
  const BurinMarginLink *first = *(BurinMarginLink *const *)a;
  const BurinMarginLink *second = *(BurinMarginLink *const *)b;
  return (int)(last_line(first) - first->source) - (int)(last_line(second) - second->source);
}

static gboolean
take_lane(Margin *margins, const BurinMarginLink *link, guint lane)
{
  for (guint line = link->source; line <= last_line(link); line++)
    if (margins[line].lanes[lane] != 0)
      return FALSE;
  for (guint line = link->source; line <= last_line(link); line++)
    margins[line].lanes[lane] = RUNS;
  margins[link->source].lanes[lane] |= LEAVES;
  for (guint i = 0; i < link->targets->len; i++)
    margins[g_array_index(link->targets, guint, i)].lanes[lane] |= ENTERS;
  return TRUE;
}

/* Short links take the inner lanes, which keeps crossings few. Returns how many found none. */
static guint
assign_lanes(Margin *margins, GPtrArray *links)
{
  g_autoptr(GPtrArray) used = g_ptr_array_new();
  for (guint i = 0; i < links->len; i++)
    if (((BurinMarginLink *)links->pdata[i])->targets->len > 0)
      g_ptr_array_add(used, links->pdata[i]);
  g_ptr_array_sort(used, compare_lengths);

  guint n_left_out = 0;
  for (guint i = 0; i < used->len; i++) {
    guint lane = 0;
    while (lane < MAX_LANES && !take_lane(margins, used->pdata[i], lane))
      lane++;
    n_left_out += lane == MAX_LANES;
  }
  return n_left_out;
}

static guint
width_of(const char *text)
{
  guint width = 0;
  for (; *text != '\0'; text = g_utf8_next_char(text)) {
    gunichar c = g_utf8_get_char(text);
    width += g_unichar_iswide(c) ? 2 : !g_unichar_iszerowidth(c);
  }
  return width;
}

static void
append_line(GString *out, char *text, guint width, const Margin *margin)
{
  int last = -1;
  int last_joined = -1;
  gboolean enters = FALSE;
  for (int lane = 0; lane < MAX_LANES; lane++) {
    last = margin->lanes[lane] != 0 ? lane : last;
    last_joined = margin->lanes[lane] > RUNS ? lane : last_joined;
    enters |= (margin->lanes[lane] & ENTERS) != 0;
  }

  guint own = width_of(text);
  gboolean is_cut = own > width;
  for (char *end = text + strlen(text); is_cut && own >= width; *end = '\0') {
    end = g_utf8_prev_char(end);
    own -= width_of(end);
  }
  g_string_append_printf(out, "%s%s", text, is_cut ? "…" : "");
  if (last >= 0) {
    char fill = last_joined >= 0 ? '-' : ' ';
    g_string_append_printf(out, "  %c", enters ? '<' : fill);
    for (guint column = own + is_cut; column < width; column++)
      g_string_append_c(out, fill);
  }
  for (int lane = 0; lane <= last; lane++) {
    char fill = lane <= last_joined ? '-' : ' ';
    guint8 kind = margin->lanes[lane];
    g_string_append_c(out, fill);
    g_string_append_c(out, kind & LEAVES ? '*' : kind & ENTERS ? '+' : kind == RUNS ? '|' : fill);
  }
  g_string_append_c(out, '\n');
}

void
burin_listing_draw_links(BurinListing *self, GPtrArray *links)
{
  guint n_lines = self->ids->len;
  guint width = 0;
  g_autofree Margin *margins = g_new0(Margin, n_lines);
  guint n_left_out = assign_lanes(margins, links);

  g_autofree char *text = g_string_free(self->text, FALSE);
  g_autofree char **lines = g_new(char *, n_lines);
  char *rest = text;
  for (guint i = 0; i < n_lines; i++) {
    lines[i] = strsep(&rest, "\n");
    width = MAX(width, width_of(lines[i]));
  }
  self->text = g_string_new(NULL);
  for (guint i = 0; i < n_lines; i++)
    append_line(self->text, lines[i], MIN(width, WIDEST_TEXT), &margins[i]);

  if (n_left_out > 0) {
    g_autofree char *note =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "(%u long link did not fit in the margin)",
                                    "(%u long links did not fit in the margin)", n_left_out),
                        n_left_out);
    burin_listing_add(self, 0, 0, note);
  }
}

/* Turns profiles into bar charts: by operator, by slowest node, and two models side by side. */

#include "charts/burin-run-charts.h"

#include "charts/burin-chart-private.h"

#include <glib/gi18n-lib.h>

#define MOST_BARS 40
#define MOST_NODES_IN_TIP 12

static const BurinColour plain_colour = 0x8590a5, second_colour = 0x3468c0;

BurinColour
burin_profile_row_get_colour(const BurinProfileRow *row)
{
  if (row->op_type == NULL)
    return second_colour;
  if (row->role != BURIN_ROLE_WORK)
    return plain_colour;
  BurinCategory category = burin_operator_get_category("", row->op_type);
  if (category == BURIN_CATEGORY_CUSTOM)
    category = burin_operator_get_category("ai.onnx.ml", row->op_type);
  if (category == BURIN_CATEGORY_CUSTOM)
    category = burin_operator_get_category("com.microsoft", row->op_type);
  return burin_theme_get_category_colour(burin_theme_get(FALSE), category);
}

static char *
format_share(const BurinProfile *profile, const BurinProfileRow *row)
{
  g_autofree char *time = burin_format_time(row->time);
  return g_strdup_printf("%s  %.0f%%", time, 100 * row->time / MAX(profile->node_time, 1e-12));
}

static void
append_members(GString *tip, GPtrArray *names)
{
  g_string_append_printf(tip, "\n\n%s", _("One kernel for these nodes:"));
  for (guint i = 0; i < MIN(names->len, MOST_NODES_IN_TIP); i++)
    g_string_append_printf(tip, "\n%s", (char *)names->pdata[i]);
  if (names->len > MOST_NODES_IN_TIP)
    g_string_append(tip, "\n…");
}

char *
burin_profile_row_dup_tip(const BurinProfile *profile, const BurinProfileRow *row)
{
  g_autofree char *share = format_share(profile, row);
  g_autofree char *calls = burin_format_figure(row->calls);
  GString *tip = g_string_new(row->title);
  if (row->op_type != NULL && !g_str_equal(row->op_type, row->title))
    g_string_append_printf(tip, " (%s)", row->op_type);
  g_string_append_printf(tip, "\n%s\n", share);
  g_string_append_printf(
      tip, g_dngettext(GETTEXT_PACKAGE, "%s call", "%s calls", (gulong)row->calls), calls);
  if (row->operations > 0 && row->time > 0)
    g_string_append_printf(tip, "\n%.3g GFLOP/s", row->operations / row->time / 1e6);
  if (row->provider != NULL)
    g_string_append_printf(tip, "\n%s", row->provider);

  g_autofree char *remark = burin_profile_row_dup_remark(row);
  if (remark != NULL)
    g_string_append_printf(tip, "\n(%s)", remark);
  if (row->added_time > 0) {
    g_autofree char *time = burin_format_time(row->added_time);
    g_string_append_printf(tip, _("\nKernels that were added for it take %s more"), time);
  }
  if (row->role == BURIN_ROLE_WORK && row->node_names->len > 1)
    append_members(tip, row->node_names);
  return g_string_free(tip, FALSE);
}

static gint64
target_of(const BurinProfileRow *row)
{
  return row != NULL && row->node_id != 0 ? (gint64)row->node_id : -1;
}

static BurinChart *
add_rows(BurinChart *chart, const BurinProfile *profile, BurinGrouping grouping, guint limit)
{
  for (guint i = 0; i < MIN(profile->rows[grouping]->len, limit); i++) {
    const BurinProfileRow *row = profile->rows[grouping]->pdata[i];
    burin_bar_chart_add(
        chart, (BurinBar){
                   .label = g_strdup(row->title),
                   .tip = burin_profile_row_dup_tip(profile, row),
                   .target = grouping == BURIN_BY_SCOPE ? i : target_of(row),
                   .amounts = {row->time, row->calls},
                   .figures = {format_share(profile, row), burin_format_figure(row->calls)},
                   .colours = {burin_profile_row_get_colour(row), plain_colour},
               });
  }
  return chart;
}

BurinChart *
burin_operator_chart_new(const BurinProfile *profile)
{
  return add_rows(burin_bar_chart_new(_("Time by operator"), _("Occurrences"), FALSE), profile,
                  BURIN_BY_OP_TYPE, G_MAXUINT);
}

BurinChart *
burin_slowest_chart_new(const BurinProfile *profile, BurinGrouping grouping)
{
  const char *title = grouping == BURIN_BY_SCOPE ? _("The slowest scopes") : _("The slowest nodes");
  return add_rows(burin_bar_chart_new(title, NULL, FALSE), profile, grouping, MOST_BARS);
}

typedef struct {
  const BurinProfileRow *rows[2];
} Pair;

static double
time_of(const Pair *pair, int side)
{
  return pair->rows[side] != NULL ? pair->rows[side]->time : 0;
}

static int
compare_pairs(gconstpointer a, gconstpointer b)
{
  double first = MAX(time_of(a, 0), time_of(a, 1));
  double second = MAX(time_of(b, 0), time_of(b, 1));
  return (first < second) - (first > second);
}

static char *
format_side(const BurinProfileRow *row)
{
  if (row == NULL)
    return g_strdup(_("none"));
  g_autofree char *time = burin_format_time(row->time);
  return g_strdup_printf("%s  ×%.0f", time, row->calls);
}

BurinChart *
burin_paired_chart_new(BurinProfile *const *profiles, const char *const *names)
{
  g_autoptr(GArray) pairs = g_array_new(FALSE, TRUE, sizeof(Pair));
  g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
  for (int side = 0; side < 2; side++) {
    for (guint i = 0; i < profiles[side]->rows[BURIN_BY_OP_TYPE]->len; i++) {
      BurinProfileRow *row = profiles[side]->rows[BURIN_BY_OP_TYPE]->pdata[i];
      guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, row->name));
      if (place == 0) {
        place = g_array_set_size(pairs, pairs->len + 1)->len;
        g_hash_table_insert(places, row->name, GUINT_TO_POINTER(place));
      }
      g_array_index(pairs, Pair, place - 1).rows[side] = row;
    }
  }
  g_array_sort(pairs, compare_pairs);

  BurinChart *chart = burin_bar_chart_new(names[0], names[1], TRUE);
  for (guint i = 0; i < pairs->len; i++) {
    const Pair *pair = &g_array_index(pairs, Pair, i);
    BurinBar bar = {
        .label = g_strdup(pair->rows[pair->rows[0] == NULL]->name),
        .tip = NULL,
        .target = target_of(pair->rows[1]),
        .amounts = {time_of(pair, 0), time_of(pair, 1)},
        .figures = {format_side(pair->rows[0]), format_side(pair->rows[1])},
        .colours = {plain_colour, second_colour},
    };
    bar.tip = g_strdup_printf("%s\n%s: %s\n%s: %s", bar.label, names[0], bar.figures[0], names[1],
                              bar.figures[1]);
    burin_bar_chart_add(chart, bar);
  }
  return chart;
}

/* Pairs the rows of two profiles, although their kernels may group the nodes differently. */

#include "compare/burin-profile-difference.h"

#include "base/burin-disposal.h"
#include "base/burin-json.h"
#include "compare/burin-comparison.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* The rows of both profiles in one list, as a forest in which a tree is one change. */
typedef struct {
  GPtrArray *rows;
  guint *parents;
} RowForest;

static guint
find_root(RowForest *forest, guint index)
{
  while (forest->parents[index] != index)
    index = forest->parents[index] = forest->parents[forest->parents[index]];
  return index;
}

/* @first_rows gives the first row that had each name. */
static void
join_by_name(RowForest *forest, GHashTable *first_rows, const char *name, guint index)
{
  /* A saved profile has its names as valid UTF-8. */
  g_autofree char *key = g_utf8_make_valid(name, -1);
  gpointer first;

  if (g_hash_table_lookup_extended(first_rows, key, NULL, &first))
    forest->parents[find_root(forest, index)] = find_root(forest, GPOINTER_TO_UINT(first));
  else
    g_hash_table_insert(first_rows, g_steal_pointer(&key), GUINT_TO_POINTER(index));
}

static void
join_rows(RowForest *forest)
{
  g_autoptr(GHashTable) first_rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < forest->rows->len; i++) {
    const BurinProfileRow *row = forest->rows->pdata[i];
    forest->parents[i] = i;
    if (row->node_names->len == 0)
      join_by_name(forest, first_rows, row->name, i);
    for (guint j = 0; j < row->node_names->len; j++)
      join_by_name(forest, first_rows, row->node_names->pdata[j], i);
  }
}

static void
add_kernel(char **kernels, const char *op_type)
{
  g_autofree char *earlier = *kernels;
  g_auto(GStrv) listed = g_strsplit(earlier != NULL ? earlier : "", ", ", -1);

  if (earlier == NULL)
    *kernels = g_strdup(op_type);
  else if (g_strv_contains((const char *const *)listed, op_type))
    *kernels = g_steal_pointer(&earlier);
  else
    *kernels = g_strconcat(earlier, ", ", op_type, NULL);
}

static void
change_free(gpointer data)
{
  BurinTimeChange *change = data;
  g_free(change->name);
  g_free(change->kernels[0]);
  g_free(change->kernels[1]);
  g_free(change);
}

double
burin_time_change_get_amount(const BurinTimeChange *self)
{
  return self->times[1] - self->times[0];
}

static int
compare_changes(gconstpointer a, gconstpointer b)
{
  double first = fabs(burin_time_change_get_amount(*(BurinTimeChange *const *)a));
  double second = fabs(burin_time_change_get_amount(*(BurinTimeChange *const *)b));
  return (first < second) - (first > second);
}

/* A change is called after the kernel that does the work of the most nodes. */
static gboolean
names_better(const BurinProfileRow *row, const BurinProfileRow *other)
{
  return other == NULL ||
         (row->role == BURIN_ROLE_WORK &&
          (other->role != BURIN_ROLE_WORK || row->node_names->len > other->node_names->len));
}

static GPtrArray *
pair_rows(GPtrArray *before, GPtrArray *after)
{
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  g_ptr_array_extend(rows, before, NULL, NULL);
  g_ptr_array_extend(rows, after, NULL, NULL);

  g_autofree guint *parents = g_new(guint, rows->len);
  g_autofree BurinTimeChange **change_of = g_new0(BurinTimeChange *, rows->len);
  g_autofree const BurinProfileRow **namers = g_new0(const BurinProfileRow *, rows->len);
  RowForest forest = {.rows = rows, .parents = parents};
  GPtrArray *changes = g_ptr_array_new_with_free_func(change_free);

  join_rows(&forest);
  for (guint i = 0; i < rows->len; i++) {
    const BurinProfileRow *row = rows->pdata[i];
    guint root = find_root(&forest, i);
    int side = i >= before->len;
    if (change_of[root] == NULL) {
      change_of[root] = g_new0(BurinTimeChange, 1);
      g_ptr_array_add(changes, change_of[root]);
    }

    BurinTimeChange *change = change_of[root];
    change->times[side] += row->time;
    add_kernel(&change->kernels[side], row->op_type != NULL ? row->op_type : "");
    if (side == 1 && change->row == NULL)
      change->row = row;
    if (names_better(row, namers[root])) {
      namers[root] = row;
      g_free(change->name);
      change->name = g_strdup(row->title);
    }
  }
  g_ptr_array_sort(changes, compare_changes);
  return changes;
}

BurinProfileDifference *
burin_profile_difference_new(BurinProfile *before, BurinProfile *after)
{
  BurinProfileDifference *self = g_new(BurinProfileDifference, 1);

  self->profiles[0] = burin_profile_ref(before);
  self->profiles[1] = burin_profile_ref(after);
  for (BurinGrouping grouping = 0; grouping < BURIN_N_GROUPINGS; grouping++)
    self->changes[grouping] = pair_rows(before->rows[grouping], after->rows[grouping]);
  return self;
}

BurinProfileDifference *
burin_profile_difference_copy(const BurinProfileDifference *self)
{
  BurinProfileDifference *copy = g_memdup2(self, sizeof *self);

  burin_profile_ref(copy->profiles[0]);
  burin_profile_ref(copy->profiles[1]);
  for (BurinGrouping grouping = 0; grouping < BURIN_N_GROUPINGS; grouping++)
    g_ptr_array_ref(copy->changes[grouping]);
  return copy;
}

void
burin_profile_difference_free(BurinProfileDifference *self)
{
  for (BurinGrouping grouping = 0; grouping < BURIN_N_GROUPINGS; grouping++)
    burin_dispose_of_array(self->changes[grouping]);
  burin_profile_unref(self->profiles[0]);
  burin_profile_unref(self->profiles[1]);
  g_free(self);
}

char *
burin_time_change_dup_kernels(const BurinTimeChange *self)
{
  if (g_strcmp0(self->kernels[0], self->kernels[1]) == 0)
    return g_strdup(self->kernels[0]);
  return g_strdup_printf("%s → %s", self->kernels[0] != NULL ? self->kernels[0] : _("none"),
                         self->kernels[1] != NULL ? self->kernels[1] : _("none"));
}

char *
burin_profile_difference_dup_verdict(const BurinProfileDifference *self)
{
  const BurinProfile *before = self->profiles[0];
  const BurinProfile *after = self->profiles[1];
  g_autofree char *average = burin_format_time(before->timing.average);
  double ratio = after->timing.average / MAX(before->timing.average, 1e-9);
  GString *text = g_string_new(NULL);

  if (burin_timings_are_within_noise(&before->timing, &after->timing))
    g_string_printf(text, _("Within the noise of the baseline’s %s."), average);
  else if (ratio < 1)
    g_string_printf(text, _("%.2f times as fast as the baseline’s %s."), 1 / ratio, average);
  else
    g_string_printf(text, _("%.2f times as slow as the baseline’s %s."), ratio, average);
  if (g_strcmp0(before->runtime, after->runtime) != 0)
    g_string_append_printf(text, _(" The baseline was measured by %s."),
                           before->runtime != NULL ? before->runtime : "Burin");
  if (before->is_imported != after->is_imported)
    g_string_append(text, _(" Only the imported one includes the cost of tracing."));
  return g_string_free(text, FALSE);
}

static void
add_change(JsonBuilder *json, const BurinTimeChange *change, BurinGrouping grouping)
{
  burin_json_begin_object(json, NULL);
  burin_json_add_text(json, grouping == BURIN_BY_OP_TYPE ? "op_type" : "name", change->name);
  burin_json_add_double(json, "before_ms", change->kernels[0] != NULL ? change->times[0] : NAN);
  burin_json_add_double(json, "after_ms", change->kernels[1] != NULL ? change->times[1] : NAN);
  burin_json_add_double(json, "change_ms", burin_time_change_get_amount(change));
  if (grouping == BURIN_BY_NODE) {
    burin_json_add_text(json, "kernels_before", change->kernels[0]);
    burin_json_add_text(json, "kernels_after", change->kernels[1]);
  }
  json_builder_end_object(json);
}

void
burin_profile_difference_add_json(const BurinProfileDifference *self, JsonBuilder *json)
{
  const BurinTiming *before = &self->profiles[0]->timing;

  burin_json_begin_object(json, "baseline");
  burin_timing_add_json(before, json, "run");
  burin_json_add_boolean(json, "within_noise",
                         burin_timings_are_within_noise(before, &self->profiles[1]->timing));
  for (BurinGrouping grouping = 0; grouping < BURIN_N_GROUPINGS; grouping++) {
    burin_json_begin_array(json, burin_grouping_key(grouping));
    for (guint i = 0; i < self->changes[grouping]->len; i++)
      add_change(json, self->changes[grouping]->pdata[i], grouping);
    json_builder_end_array(json);
  }
  json_builder_end_object(json);
}

/* Holds the rows of a profile, and sums up their timings. */

#include "profile/burin-profile-private.h"

#include "base/burin-disposal.h"
#include "analysis/burin-node-scope.h"

#include <math.h>

#define DEFAULT_REPEAT 10
#define SHORTEST_SAMPLE_MS 10.0
#define LARGEST_NUMBER 10000

static void
row_free(gpointer data)
{
  BurinProfileRow *row = data;
  g_free(row->name);
  g_free(row->title);
  g_free(row->op_type);
  g_free(row->provider);
  g_array_unref(row->node_ids);
  g_ptr_array_unref(row->node_names);
  g_free(row);
}

BurinProfile *
burin_profile_new(void)
{
  BurinProfile *self = g_atomic_rc_box_new0(BurinProfile);
  for (BurinGrouping grouping = 0; grouping < BURIN_N_GROUPINGS; grouping++)
    self->rows[grouping] = g_ptr_array_new_with_free_func(row_free);
  self->spans = g_array_new(FALSE, FALSE, sizeof(BurinProfileSpan));
  self->notices = g_ptr_array_new_with_free_func(g_free);
  self->warm_up = NAN;
  return self;
}

BurinProfile *
burin_profile_ref(BurinProfile *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
profile_clear(gpointer data)
{
  BurinProfile *self = data;
  for (BurinGrouping grouping = 0; grouping < BURIN_N_GROUPINGS; grouping++)
    burin_dispose_of_array(self->rows[grouping]);
  g_array_unref(self->spans);
  g_ptr_array_unref(self->notices);
  g_clear_pointer(&self->prompt, burin_profile_unref);
  g_free(self->runtime);
  g_free(self->runtime_version);
}

void
burin_profile_unref(BurinProfile *self)
{
  g_atomic_rc_box_release_full(self, profile_clear);
}

BurinProfileRow *
burin_profile_add_row(BurinProfile *self, BurinGrouping grouping, const char *name,
                      const char *op_type)
{
  BurinProfileRow *row = g_new(BurinProfileRow, 1);
  *row = (BurinProfileRow){
      .name = g_strdup(name),
      .title = g_strdup(name),
      .op_type = g_strdup(op_type),
      .node_ids = g_array_new(FALSE, FALSE, sizeof(guint)),
      .node_names = g_ptr_array_new_with_free_func(g_free),
  };
  g_ptr_array_add(self->rows[grouping], row);
  return row;
}

void
burin_profile_row_add_node(BurinProfileRow *row, BurinNode *node)
{
  guint id = burin_object_get_id(node);

  row->node_id = row->node_id != 0 ? row->node_id : id;
  g_array_append_val(row->node_ids, id);
  g_ptr_array_add(row->node_names, g_strdup(burin_node_get_label(node)));
}

guint
burin_profile_options_get_repeat(const BurinProfileOptions *options)
{
  return options->repeat != 0 ? options->repeat : DEFAULT_REPEAT;
}

guint
burin_profile_options_get_number(const BurinProfileOptions *options, double time)
{
  if (options->number != 0)
    return options->number;
  return (guint)ceil(SHORTEST_SAMPLE_MS / MAX(time, SHORTEST_SAMPLE_MS / LARGEST_NUMBER));
}

static int
compare_numbers(gconstpointer a, gconstpointer b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int
compare_rows(gconstpointer a, gconstpointer b)
{
  return compare_numbers(&(*(BurinProfileRow *const *)b)->time,
                         &(*(BurinProfileRow *const *)a)->time);
}

BurinTiming
burin_timing_summarize(GArray *samples, guint number)
{
  g_array_sort(samples, compare_numbers);
  const double *at = (const double *)samples->data;
  guint n = samples->len;
  BurinTiming timing = {
      .average = 0,
      .median = (at[(n - 1) / 2] + at[n / 2]) / 2,
      .deviation = 0,
      .minimum = at[0],
      .maximum = at[n - 1],
      .repeat = n,
      .number = number,
  };
  for (guint i = 0; i < n; i++)
    timing.average += at[i] / n;
  for (guint i = 0; i < n; i++)
    timing.deviation += (at[i] - timing.average) * (at[i] - timing.average);
  timing.deviation = sqrt(timing.deviation / MAX(n - 1, 1));
  timing.average = CLAMP(timing.average, timing.minimum, timing.maximum);
  return timing;
}

static void
add_to_group(BurinProfile *self, BurinGrouping grouping, GHashTable *groups, const char *name,
             const BurinProfileRow *node)
{
  BurinProfileRow *group = g_hash_table_lookup(groups, name);
  if (group == NULL) {
    group = burin_profile_add_row(self, grouping, name, grouping == BURIN_BY_SCOPE ? NULL : name);
    g_hash_table_insert(groups, group->name, group);
  }
  group->node_id = group->node_id != 0 ? group->node_id : node->node_id;
  group->time += node->time;
  group->calls += node->calls;
  group->operations += node->operations;
}

void
burin_profile_finish(BurinProfile *self, BurinModel *model, guint n_runs, GArray *samples,
                     guint number)
{
  self->timing = burin_timing_summarize(samples, number);
  g_ptr_array_sort(self->rows[BURIN_BY_NODE], compare_rows);

  g_autoptr(GHashTable) op_types = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) scopes = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < self->rows[BURIN_BY_NODE]->len; i++) {
    BurinProfileRow *row = self->rows[BURIN_BY_NODE]->pdata[i];
    row->time /= n_runs;
    row->calls /= n_runs;
    row->added_time /= n_runs;
    self->node_time += row->time;
    self->operations += row->operations;
    self->n_unmatched += row->node_id == 0;
    self->unmatched_time += row->node_id == 0 ? row->time : 0;
    self->guessed_time += row->is_guess ? row->time : 0;
    self->added_time += row->role != BURIN_ROLE_WORK ? row->time : 0;
    add_to_group(self, BURIN_BY_OP_TYPE, op_types, row->op_type, row);
    if (row->node_id == 0)
      continue;

    g_auto(GStrv) parts = burin_node_dup_scope(burin_model_lookup(model, row->node_id));
    g_autoptr(GString) path = g_string_new(NULL);
    for (char **part = parts; *part != NULL; part++) {
      g_string_append_printf(path, "%s%s", part > parts ? "/" : "", *part);
      add_to_group(self, BURIN_BY_SCOPE, scopes, path->str, row);
    }
  }
  g_ptr_array_sort(self->rows[BURIN_BY_OP_TYPE], compare_rows);
  g_ptr_array_sort(self->rows[BURIN_BY_SCOPE], compare_rows);
}

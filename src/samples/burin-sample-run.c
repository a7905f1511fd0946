/* Runs each sample, says in a line what came of it, and adds its values to the totals. */
#include "samples/burin-sample-run.h"

#include "compare/burin-fidelity.h"
#include "inputs/burin-run-watch.h"
#include "io/data/burin-class-names.h"
#include "io/data/burin-tensor-file.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MOST_NAMES_WITH_NAN 10
/* A decoder has two outputs for each layer. */
#define MOST_VALUES_IN_LINE 4

static void
total_free(gpointer data)
{
  BurinValueTotal *total = data;

  g_free(total->name);
  g_clear_pointer(&total->type, burin_type_unref);
  g_ptr_array_unref(total->with_nan);
  g_free(total);
}

char *
burin_value_total_dup_text(const BurinValueTotal *self)
{
  GString *text = g_string_new(NULL);

  burin_stats_append_summary(self->type, &self->stats, text);
  if (self->n_with_nan == 0)
    return g_string_free(text, FALSE);
  g_string_append_printf(text,
                         g_dngettext(GETTEXT_PACKAGE, "; NaN in %u sample: ",
                                     "; NaN in %u samples: ", self->n_with_nan),
                         self->n_with_nan);
  for (guint i = 0; i < self->with_nan->len; i++)
    g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", (char *)self->with_nan->pdata[i]);
  if (self->n_with_nan > self->with_nan->len)
    g_string_append(text, ", …");
  return g_string_free(text, FALSE);
}

/* One for each wanted value, even if it is wanted twice. */
static GPtrArray *
make_totals(const BurinSampleRun *run, guint *n_needed)
{
  GPtrArray *totals = g_ptr_array_new_with_free_func(total_free);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

  for (guint i = 0; i < run->request->wanted->len; i++) {
    guint id = g_array_index(run->request->wanted, guint, i);

    if (!g_hash_table_add(seen, GUINT_TO_POINTER(id)))
      continue;

    BurinValueTotal *total = g_new0(BurinValueTotal, 1);

    total->value_id = id;
    total->name = g_strdup(burin_value_get_name(burin_model_lookup(run->request->model, id)));
    total->with_nan = g_ptr_array_new_with_free_func(g_free);
    burin_stats_init(&total->stats);
    g_ptr_array_add(totals, total);
    *n_needed += i < run->n_needed;
  }
  return totals;
}

static void
add_to_total(BurinValueTotal *total, BurinDatum *datum, const BurinStats *stats,
             const BurinSample *sample)
{
  g_autoptr(BurinType) type = burin_datum_dup_type(datum);
  g_autoptr(BurinType) before = total->type;

  total->type = before != NULL ? burin_type_either(before, type) : burin_type_ref(type);
  burin_stats_merge(&total->stats, stats);
  total->n_with_infinity += stats->infinities > 0;
  if (stats->nans > 0 && total->n_with_nan++ < MOST_NAMES_WITH_NAN)
    g_ptr_array_add(total->with_nan, g_strdup(sample->name));
}

gint64
burin_datum_find_top_class(BurinDatum *datum)
{
  const BurinTensor *tensor = burin_datum_as_tensor(datum);

  if (tensor == NULL || !burin_dtype_is_float(tensor->dtype) || tensor->count < 2)
    return -1;
  /* Convolutional classifiers end in [1,N,1,1]. */
  if (tensor->dims[MIN(1, tensor->rank - 1)] != tensor->count)
    return -1;
  return burin_tensor_find_top(tensor, 0, tensor->count);
}

static double
find_lead(const BurinTensor *scores, gint64 top)
{
  double second = -INFINITY;

  for (gint64 i = 0; i < scores->count; i++)
    if (i != top)
      second = MAX(second, burin_tensor_get_double(scores, i));
  return fmax(burin_tensor_get_double(scores, top) - second, 0);
}

static void
append_value(GString *line, const BurinNamedDatum *value, const BurinStats *stats, GStrv classes)
{
  const BurinTensor *tensor = burin_datum_as_tensor(value->datum);
  gint64 top = stats->infinities == 0 ? burin_datum_find_top_class(value->datum) : -1;

  g_string_append_printf(line, "%s%s: ", line->len > 0 ? "; " : "", value->name);
  if (top < 0) {
    burin_datum_append_summary(value->datum, stats, line);
    return;
  }
  g_string_append_printf(line, _("top %lld"), (long long)top);
  if (classes != NULL && g_strv_length(classes) == tensor->count)
    g_string_append_printf(line, _(" “%s”"), classes[top]);
  g_string_append_printf(line, _(" at %.4g, ahead by %.3g"), burin_tensor_get_double(tensor, top),
                         find_lead(tensor, top));
}

typedef struct {
  const BurinSampleRun *run;
  BurinSampleWalk *walk;
  GPtrArray *totals;
  guint n_needed; /* of the totals */
  GStrv classes;
} SampleRunner;

/* @owners receives the total of each. All are fetched before any counts, so that a sample is in the
 * figures as a whole or not at all. */
static GPtrArray *
fetch_values(SampleRunner *self, GPtrArray *owners, GError **error)
{
  g_autoptr(GPtrArray) values = burin_named_data_new();
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);

  for (guint i = 0; i < self->totals->len; i++) {
    BurinValueTotal *total = self->totals->pdata[i];
    g_autoptr(GError) failure = NULL;
    g_autoptr(BurinDatum) datum =
        burin_runtime_dup_value(self->run->runtime, total->value_id, &failure);

    if (datum != NULL) {
      burin_named_data_add(values, total->name, datum);
      g_ptr_array_add(owners, total);
    } else if (i >= self->n_needed &&
               g_error_matches(failure, BURIN_ERROR, BURIN_ERROR_UNSUPPORTED)) {
      burin_add_notice(notices, "%s", failure->message);
    } else if (i < self->n_needed ||
               !g_error_matches(failure, BURIN_ERROR, BURIN_ERROR_NOT_FOUND)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return NULL;
    }
  }
  burin_sample_walk_add_notices(self->walk, notices);
  return g_steal_pointer(&values);
}

static void
sum_up(SampleRunner *self, GPtrArray *values, GPtrArray *owners)
{
  BurinSampleFinding *finding = self->walk->finding;
  GString *line = g_string_new(NULL);
  gint64 n_not_finite = 0;
  double magnitude = 0;

  for (guint i = 0; i < values->len; i++) {
    const BurinNamedDatum *value = values->pdata[i];
    BurinStats stats;

    burin_datum_compute_stats(value->datum, &stats);
    add_to_total(owners->pdata[i], value->datum, &stats, finding->sample);
    /* The first value with a NaN is always worth its place. */
    if (i < MOST_VALUES_IN_LINE || (n_not_finite == 0 && stats.nans + stats.infinities > 0))
      append_value(line, value, &stats, self->classes);
    n_not_finite += stats.nans + stats.infinities;
    magnitude = fmax(magnitude, fmax(-stats.minimum, stats.maximum));
  }
  if (values->len > MOST_VALUES_IN_LINE)
    g_string_append(line, "; …");

  BurinDatum *first = values->len > 0 ? ((BurinNamedDatum *)values->pdata[0])->datum : NULL;
  gint64 top = burin_datum_find_top_class(first);

  finding->text = g_string_free(line, FALSE);
  finding->is_faulty = n_not_finite > 0;
  if (finding->is_faulty)
    finding->badness = (double)n_not_finite;
  else
    finding->badness = top >= 0 ? -find_lead(burin_datum_as_tensor(first), top) : magnitude;
}

static void
run_sample(SampleRunner *self)
{
  BurinSampleWalk *walk = self->walk;
  g_autoptr(BurinRunRequest) request = burin_run_request_copy(self->run->request);

  for (guint i = 0; i < walk->inputs->inputs->len; i++) {
    const BurinInput *input = walk->inputs->inputs->pdata[i];

    if (burin_run_request_get_given(request, input->value_id) == NULL)
      burin_run_request_give(request, input->value_id, input->datum);
  }
  if (!burin_sample_walk_run(walk, self->run->runtime, request, NULL))
    return;

  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) owners = g_ptr_array_new();
  g_autoptr(GPtrArray) values = fetch_values(self, owners, &error);

  if (values == NULL) {
    burin_sample_walk_fail(walk, error);
    return;
  }
  sum_up(self, values, owners);
  if (self->run->on_values != NULL &&
      !self->run->on_values(walk->finding, values, walk->options.data, &error))
    burin_sample_walk_stop(walk, error);
}

/* MODEL.config.json, or else config.json. */
static GStrv
load_class_names(const char *model_path)
{
  g_autofree char *folder = g_path_get_dirname(model_path);
  g_autofree char *stem = g_path_get_basename(model_path);

  if (strrchr(stem, '.') != NULL)
    *strrchr(stem, '.') = '\0';

  g_autofree char *own = g_strconcat(folder, "/", stem, ".config.json", NULL);
  g_autofree char *shared = g_build_filename(folder, "config.json", NULL);
  g_autoptr(GError) error = NULL;
  GStrv names = burin_class_names_load(own, &error);

  g_clear_error(&error);
  return names != NULL ? names : burin_class_names_load(shared, &error);
}

BurinSampleReport *
burin_run_samples(const BurinSampleRun *run, const BurinSampleOptions *options, GPtrArray **totals,
                  GError **error)
{
  g_autoptr(BurinSampleWalk) walk = burin_sample_walk_new(run->request->model, options, error);

  if (walk == NULL)
    return NULL;

  g_auto(GStrv) classes =
      options->model_path != NULL ? load_class_names(options->model_path) : NULL;
  SampleRunner self = {.run = run, .walk = walk, .classes = classes};
  g_autoptr(GPtrArray) all = self.totals = make_totals(run, &self.n_needed);

  while (burin_sample_walk_next(walk))
    run_sample(&self);
  for (guint i = all->len; i-- > self.n_needed;)
    if (((BurinValueTotal *)all->pdata[i])->type == NULL)
      g_ptr_array_remove_index(all, i);

  BurinSampleReport *report = burin_sample_walk_finish(walk, error);

  if (report != NULL)
    *totals = g_steal_pointer(&all);
  return report;
}

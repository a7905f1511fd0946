/* Gives a runner its inputs, sums up the values it makes, and spots NaNs and infinities. */

#include "inputs/burin-run-watch.h"

#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MOST_ELEMENTS_LISTED 12

void
burin_runner_set_inputs(BurinRunner *runner, const BurinInputs *inputs)
{
  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];
    burin_runner_set_value(runner, input->value_id, input->datum);
  }
}

BurinRunRequest *
burin_inputs_make_request(const BurinInputs *inputs, BurinModel *model)
{
  BurinRunRequest *request = burin_run_request_new(model);
  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];
    burin_run_request_give(request, input->value_id, input->datum);
  }
  return request;
}

static gint64
count_finite(const BurinStats *stats)
{
  return isnan(stats->mean) ? 0 : stats->count - stats->nans - stats->infinities;
}

void
burin_stats_merge(BurinStats *total, const BurinStats *part)
{
  double a = (double)count_finite(total);
  double b = (double)count_finite(part);
  if (b > 0 && a == 0) {
    total->mean = part->mean;
    total->deviation = part->deviation;
  } else if (b > 0) {
    double gap = part->mean - total->mean;
    total->deviation = sqrt((a * total->deviation * total->deviation +
                             b * part->deviation * part->deviation + gap * gap * a * b / (a + b)) /
                            (a + b));
    total->mean += gap * b / (a + b);
  }
  total->minimum = fmin(total->minimum, part->minimum);
  total->maximum = fmax(total->maximum, part->maximum);
  total->count += part->count;
  total->zeros += part->zeros;
  total->nans += part->nans;
  total->infinities += part->infinities;
}

void
burin_datum_compute_stats(BurinDatum *datum, BurinStats *stats)
{
  if (burin_datum_as_tensor(datum) != NULL) {
    burin_tensor_compute_stats(burin_datum_as_tensor(datum), stats);
    return;
  }
  burin_stats_init(stats);
  BurinContainer *container = burin_datum_as_container(datum);
  for (guint i = 0; container != NULL && i < container->n_items; i++) {
    BurinStats part;
    burin_datum_compute_stats(container->items[i], &part);
    if (datum->kind != BURIN_DATUM_MAP || i > 0)
      burin_stats_merge(stats, &part);
  }
}

static void
append_figure(GString *out, const char *label, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf(out, "  %s %s", label, g_ascii_formatd(text, sizeof text, "%.6g", value));
}

void
burin_datum_append_summary(BurinDatum *datum, const BurinStats *stats, GString *out)
{
  g_autoptr(BurinType) type = burin_datum_dup_type(datum);
  burin_type_append(type, out);
  BurinTensor *tensor = burin_datum_as_tensor(datum);
  if (tensor != NULL &&
      (tensor->count <= MOST_ELEMENTS_LISTED || tensor->dtype == BURIN_DTYPE_STRING)) {
    g_autofree char *elements = burin_tensor_to_string(tensor, MOST_ELEMENTS_LISTED);
    g_string_append_printf(out, " = %s", elements);
    return;
  }
  if (datum->kind == BURIN_DATUM_SEQUENCE) {
    guint count = burin_datum_as_container(datum)->n_items;
    g_string_append(out, "  ");
    g_string_append_printf(out, g_dngettext(GETTEXT_PACKAGE, "%u item", "%u items", count), count);
  }
  burin_stats_append_summary(NULL, stats, out);
}

void
burin_stats_append_summary(const BurinType *type, const BurinStats *stats, GString *out)
{
  if (type != NULL)
    burin_type_append(type, out);
  if (count_finite(stats) > 0) {
    append_figure(out, _("min"), stats->minimum);
    append_figure(out, _("max"), stats->maximum);
    append_figure(out, _("mean"), stats->mean);
  }
  if (stats->nans > 0)
    g_string_append_printf(out, "  %" G_GINT64_FORMAT " NaN", stats->nans);
  if (stats->infinities > 0)
    g_string_append_printf(out, "  %" G_GINT64_FORMAT " inf", stats->infinities);
}

static gboolean
is_given_infinity(const BurinNodeEvent *event)
{
  for (guint i = 0; i < burin_node_get_n_inputs(event->node); i++) {
    /* A runner with a stand-in has not read the weights. */
    BurinValue *value = burin_node_get_input(event->node, i);
    BurinWeight *weight = value != NULL && !event->inputs[i] ? burin_value_get_weight(value) : NULL;
    g_autoptr(BurinTensor) stored = weight != NULL ? burin_weight_load(weight, NULL) : NULL;
    BurinStats input;
    burin_datum_compute_stats(stored != NULL ? BURIN_DATUM(stored) : event->inputs[i], &input);
    if (input.infinities > 0)
      return TRUE;
  }
  return FALSE;
}

BurinTrouble
burin_event_find_trouble(const BurinNodeEvent *event, const BurinStats *outputs, gboolean seeks_nan,
                         gboolean seeks_infinity)
{
  gboolean has_nan = FALSE;
  gboolean has_infinity = FALSE;
  for (guint i = 0; i < burin_node_get_n_outputs(event->node); i++) {
    if (event->outputs[i] != NULL) {
      has_nan |= outputs[i].nans > 0;
      has_infinity |= outputs[i].infinities > 0;
    }
  }
  if (seeks_nan && has_nan)
    return BURIN_TROUBLE_NAN;
  /* A node that runs graphs only hands on what the nodes inside it made. */
  if (seeks_infinity && has_infinity && !burin_node_runs_graphs(event->node) &&
      !is_given_infinity(event))
    return BURIN_TROUBLE_NEW_INFINITY;
  return BURIN_TROUBLE_NONE;
}

void
burin_runner_explain_failure(BurinRunner *runner, GError **error)
{
  BurinNode *node = burin_runner_get_node(runner);
  if (node == NULL || error == NULL || *error == NULL)
    return;
  guint n_sorted;
  guint position = 0;
  g_autoptr(GPtrArray) sorted = burin_graph_dup_sorted_nodes(burin_node_get_graph(node), &n_sorted);
  g_ptr_array_find(sorted, node, &position);
  g_autoptr(GPtrArray) cycle =
      position >= n_sorted ? burin_graph_dup_cycle(burin_node_get_graph(node)) : NULL;
  if (cycle == NULL)
    return;

  GString *message = g_string_new((*error)->message);
  for (guint i = 0; i <= cycle->len; i++)
    g_string_append_printf(message, "%s“%s”", i == 0 ? ": " : " → ",
                           burin_node_get_label(cycle->pdata[i % cycle->len]));
  g_free((*error)->message);
  (*error)->message = g_string_free(message, FALSE);
}

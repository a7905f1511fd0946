/* Writes a profile as text, JSON, a table or a trace. */

#include "profile/burin-profile.h"

#include "io/burin-output-file.h"
#include "base/burin-text.h"
#include "base/burin-json.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static const char *const grouping_keys[] = {"nodes", "op_types", "scopes"};
static const char *const grouping_words[] = {"node", "op_type", "scope"};

char *
burin_format_time(double milliseconds)
{
  double amount = milliseconds;
  const char *unit = " ms";
  if (milliseconds >= 1000) {
    amount = milliseconds / 1000;
    unit = " s";
  } else if (milliseconds < 1) {
    amount = milliseconds * 1000;
    unit = " µs";
  }
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(text, sizeof text, amount >= 100 ? "%.0f" : "%.3g", amount);
  return g_strconcat(text, unit, NULL);
}

static void
append_time(GString *out, const char *label, double milliseconds)
{
  g_autofree char *text = burin_format_time(milliseconds);
  g_string_append_printf(out, "%s %s, ", label, text);
}

static double
get_gflops(const BurinProfile *self)
{
  return self->operations > 0 ? self->operations / self->timing.average / 1e6 : NAN;
}

char *
burin_profile_dup_timing(const BurinProfile *self)
{
  GString *out = g_string_new(NULL);
  append_time(out, _("Average"), self->timing.average);
  append_time(out, _("median"), self->timing.median);
  append_time(out, _("deviation"), self->timing.deviation);
  append_time(out, _("minimum"), self->timing.minimum);
  append_time(out, _("maximum"), self->timing.maximum);
  if (!isnan(self->warm_up))
    append_time(out, _("warm-up"), self->warm_up);
  g_string_append_printf(out, _("repeat %u, number %u"), self->timing.repeat, self->timing.number);
  return g_string_free(out, FALSE);
}

char *
burin_profile_dup_conditions(const BurinProfile *self)
{
  GString *out = g_string_new(NULL);

  if (self->is_imported) {
    g_string_append(out, _("Measured by ONNX Runtime."));
    if (isnan(self->warm_up))
      g_string_append(out, _(" The profile has one run only, so warm-up is part of it."));
    if (self->n_unmatched > 0)
      g_string_append_printf(
          out,
          g_dngettext(GETTEXT_PACKAGE, " %u fused or renamed node matches none of the model’s.",
                      " %u fused or renamed nodes match none of the model’s.", self->n_unmatched),
          self->n_unmatched);
    return g_string_free(out, FALSE);
  }

  g_autofree char *values = g_format_size(self->peak_bytes);
  g_autofree char *weights = g_format_size(self->weight_bytes);
  if (self->operations > 0)
    g_string_append_printf(out, _("%.3g GFLOP/s. "), get_gflops(self));
  g_string_append_printf(out, _("Peak memory: %s of values and %s of weights. "), values, weights);
  g_string_append_printf(out,
                         g_dngettext(GETTEXT_PACKAGE, "%u thread, BLAS kernel %s.",
                                     "%u threads, BLAS kernel %s.", self->n_threads),
                         self->n_threads, self->blas_kernel);
  return g_string_free(out, FALSE);
}

void
burin_timing_add_json(const BurinTiming *self, JsonBuilder *json, const char *key)
{
  burin_json_begin_object(json, key);
  burin_json_add_double(json, "average_ms", self->average);
  burin_json_add_double(json, "median_ms", self->median);
  burin_json_add_double(json, "deviation_ms", self->deviation);
  burin_json_add_double(json, "min_ms", self->minimum);
  burin_json_add_double(json, "max_ms", self->maximum);
  burin_json_add_int(json, "repeat", self->repeat);
  burin_json_add_int(json, "number", self->number);
  json_builder_end_object(json);
}

static void
add_row(JsonBuilder *json, const BurinProfileRow *row, BurinGrouping grouping)
{
  burin_json_begin_object(json, NULL);
  if (grouping != BURIN_BY_OP_TYPE)
    burin_json_add_text(json, "name", row->name);
  if (grouping != BURIN_BY_SCOPE)
    burin_json_add_text(json, "op_type", row->op_type);
  burin_json_add_double(json, "total_ms", row->time);
  if (row->calls == floor(row->calls))
    burin_json_add_int(json, "count", (gint64)row->calls);
  else
    burin_json_add_double(json, "count", row->calls);
  if (row->operations > 0)
    burin_json_add_double(json, "gflops", row->operations / row->time / 1e6);
  if (row->provider != NULL) {
    burin_json_add_text(json, "provider", row->provider);
    burin_json_add_boolean(json, "matched", row->node_id != 0);
  }
  json_builder_end_object(json);
}

void
burin_profile_add_json(const BurinProfile *self, JsonBuilder *json)
{
  burin_timing_add_json(&self->timing, json, "run");
  burin_json_add_double(json, "warm_up_ms", self->warm_up);
  if (self->is_imported) {
    burin_json_begin_array(json, "unmatched");
    for (guint i = 0; i < self->rows[BURIN_BY_NODE]->len; i++) {
      const BurinProfileRow *row = self->rows[BURIN_BY_NODE]->pdata[i];
      if (row->node_id == 0)
        burin_json_add_text(json, NULL, row->name);
    }
    json_builder_end_array(json);
  } else {
    burin_json_add_double(json, "gflops", get_gflops(self));
    burin_json_add_double(json, "timer_overhead", self->timer_overhead);
    burin_json_add_int(json, "peak_bytes", (gint64)self->peak_bytes);
    burin_json_add_int(json, "weight_bytes", (gint64)self->weight_bytes);
    burin_json_add_int(json, "threads", self->n_threads);
    burin_json_add_text(json, "blas_kernel", self->blas_kernel);
  }
  for (BurinGrouping grouping = 0; grouping < BURIN_N_GROUPINGS; grouping++) {
    burin_json_begin_array(json, grouping_keys[grouping]);
    for (guint i = 0; i < self->rows[grouping]->len; i++)
      add_row(json, self->rows[grouping]->pdata[i], grouping);
    json_builder_end_array(json);
  }
}

static gboolean
save_json(JsonBuilder *json, gboolean pretty, const char *path, GError **error)
{
  g_autofree char *text = burin_json_to_string(json, pretty);
  return burin_write_file(path, text, strlen(text), error);
}

static void
append_cell(GString *out, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf(out, ",%s", g_ascii_formatd(text, sizeof text, "%.9g", number));
}

gboolean
burin_profile_save_table(const BurinProfile *self, const char *path, GError **error)
{
  if (burin_path_has_extension(path, ".json")) {
    g_autoptr(JsonBuilder) json = json_builder_new();
    burin_json_begin_object(json, NULL);
    burin_profile_add_json(self, json);
    json_builder_end_object(json);
    return save_json(json, TRUE, path, error);
  }

  g_autoptr(GString) out = g_string_new("kind,name,op_type,total_ms,count,flop\n");
  for (BurinGrouping grouping = 0; grouping < BURIN_N_GROUPINGS; grouping++) {
    for (guint i = 0; i < self->rows[grouping]->len; i++) {
      const BurinProfileRow *row = self->rows[grouping]->pdata[i];
      gboolean is_unmatched = grouping == BURIN_BY_NODE && row->node_id == 0;
      g_string_append_printf(out, "%s,", is_unmatched ? "unmatched" : grouping_words[grouping]);
      burin_append_csv_text(out, row->name);
      g_string_append_c(out, ',');
      burin_append_csv_text(out, row->op_type != NULL ? row->op_type : "");
      append_cell(out, row->time);
      append_cell(out, row->calls);
      append_cell(out, row->operations);
      g_string_append_c(out, '\n');
    }
  }
  return burin_write_file(path, out->str, out->len, error);
}

gboolean
burin_profile_save_trace(const BurinProfile *self, const char *path, GError **error)
{
  g_autoptr(JsonBuilder) json = json_builder_new();
  burin_json_begin_object(json, NULL);
  burin_json_begin_array(json, "traceEvents");
  for (guint i = 0; i < self->spans->len; i++) {
    const BurinProfileSpan *span = &g_array_index(self->spans, BurinProfileSpan, i);
    burin_json_begin_object(json, NULL);
    burin_json_add_text(json, "name", span->row->name);
    burin_json_add_text(json, "cat", span->row->op_type);
    burin_json_add_text(json, "ph", "X");
    burin_json_add_double(json, "ts", span->start * 1e3);
    burin_json_add_double(json, "dur", span->duration * 1e3);
    burin_json_add_int(json, "pid", 1);
    burin_json_add_int(json, "tid", 1);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
  json_builder_end_object(json);
  return save_json(json, FALSE, path, error);
}

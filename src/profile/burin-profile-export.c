/* Writes a profile as text, JSON, a table or a trace. */

#include "profile/burin-profile-private.h"

#include "io/burin-output-file.h"
#include "base/burin-text.h"
#include "base/burin-json.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define NOTABLE_OVERHEAD 0.1

static const char *const grouping_words[] = {"node", "op_type", "scope"};

const char *
burin_grouping_key(BurinGrouping grouping)
{
  static const char *const keys[BURIN_N_GROUPINGS] = {"nodes", "op_types", "scopes"};
  return keys[grouping];
}

const char *
burin_kernel_role_name(BurinKernelRole role)
{
  static const char *const names[BURIN_N_ROLES] = {"work", "copy", "layout", "cast"};
  return names[role];
}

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
burin_profile_row_dup_remark(const BurinProfileRow *row)
{
  const char *const roles[BURIN_N_ROLES] = {
      [BURIN_ROLE_COPY] = _("added copy"),
      [BURIN_ROLE_LAYOUT] = _("added change of layout"),
      [BURIN_ROLE_CAST] = _("added cast"),
  };
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  if (roles[row->role] != NULL)
    g_strv_builder_add(builder, roles[row->role]);
  if (row->node_id == 0)
    g_strv_builder_add(builder, _("matches no node"));
  if (row->is_guess)
    g_strv_builder_add(builder, _("placed by a guess"));

  g_auto(GStrv) remarks = g_strv_builder_end(builder);
  return remarks[0] != NULL ? g_strjoinv(", ", remarks) : NULL;
}

static double
get_share(const BurinProfile *self, double time)
{
  return time / MAX(self->node_time, 1e-12);
}

static void
append_runtime_conditions(const BurinProfile *self, GString *out)
{
  if (self->runtime_version != NULL)
    g_string_append_printf(out, _("Measured by %s, version %s."), self->runtime,
                           self->runtime_version);
  else
    g_string_append_printf(out, _("Measured by %s."), self->runtime);
  if (self->is_imported && isnan(self->warm_up))
    g_string_append(out, _(" The profile has one run only, so warm-up is part of it."));
  if (!self->is_imported && self->timer_overhead > NOTABLE_OVERHEAD)
    g_string_append_printf(out,
                           _(" The nodes’ times are of traced runs, which took %.0f%% longer."),
                           100 * self->timer_overhead);
  if (self->added_time > 0)
    g_string_append_printf(
        out, _(" It has added copies, casts or changes of layout that take %.1f%% of the time."),
        100 * get_share(self, self->added_time));
  if (self->guessed_time > 0)
    g_string_append_printf(out, _(" Of the time, %.1f%% is placed by a guess."),
                           100 * get_share(self, self->guessed_time));
  if (self->n_unmatched > 0)
    g_string_append_printf(
        out,
        g_dngettext(GETTEXT_PACKAGE, " %u kernel, with %.1f%% of the time, matches no node.",
                    " %u kernels, with %.1f%% of the time, match no node.", self->n_unmatched),
        self->n_unmatched, 100 * get_share(self, self->unmatched_time));
}

char *
burin_profile_dup_conditions(const BurinProfile *self)
{
  GString *out = g_string_new(NULL);

  if (self->runtime != NULL) {
    append_runtime_conditions(self, out);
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
add_placement(JsonBuilder *json, const BurinProfileRow *row)
{
  burin_json_add_text(json, "provider", row->provider);
  burin_json_add_boolean(json, "matched", row->node_id != 0);
  burin_json_add_boolean(json, "guessed", row->is_guess);
  burin_json_add_text(json, "role", burin_kernel_role_name(row->role));
  burin_json_add_text(json, "title", row->title);
  burin_json_begin_array(json, "nodes");
  for (guint i = 0; i < row->node_names->len; i++)
    burin_json_add_text(json, NULL, row->node_names->pdata[i]);
  json_builder_end_array(json);
  burin_json_add_double(json, "added_ms", row->added_time);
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
  if (row->provider != NULL)
    add_placement(json, row);
  json_builder_end_object(json);
}

void
burin_profile_add_json(const BurinProfile *self, JsonBuilder *json)
{
  burin_json_add_int(json, "version", BURIN_PROFILE_VERSION);
  burin_timing_add_json(&self->timing, json, "run");
  burin_json_add_double(json, "warm_up_ms", self->warm_up);
  if (!self->is_imported)
    burin_json_add_double(json, "timer_overhead", self->timer_overhead);
  if (self->runtime != NULL) {
    burin_json_add_text(json, "runtime", self->runtime);
    burin_json_add_text(json, "runtime_version", self->runtime_version);
    burin_json_add_double(json, "placed", 1 - get_share(self, self->unmatched_time));
    burin_json_add_double(json, "guessed", get_share(self, self->guessed_time));
    burin_json_begin_array(json, "unmatched");
    for (guint i = 0; i < self->rows[BURIN_BY_NODE]->len; i++) {
      const BurinProfileRow *row = self->rows[BURIN_BY_NODE]->pdata[i];
      if (row->node_id == 0)
        burin_json_add_text(json, NULL, row->name);
    }
    json_builder_end_array(json);
  } else {
    burin_json_add_double(json, "gflops", get_gflops(self));
    burin_json_add_int(json, "peak_bytes", (gint64)self->peak_bytes);
    burin_json_add_int(json, "weight_bytes", (gint64)self->weight_bytes);
    burin_json_add_int(json, "threads", self->n_threads);
    burin_json_add_text(json, "blas_kernel", self->blas_kernel);
  }
  for (BurinGrouping grouping = 0; grouping < BURIN_N_GROUPINGS; grouping++) {
    burin_json_begin_array(json, burin_grouping_key(grouping));
    for (guint i = 0; i < self->rows[grouping]->len; i++)
      add_row(json, self->rows[grouping]->pdata[i], grouping);
    json_builder_end_array(json);
  }
  if (self->prompt != NULL)
    burin_profile_add_generation_json(self, json);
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

static void
append_placement(GString *out, const BurinProfileRow *row)
{
  if (row->provider == NULL) {
    g_string_append(out, ",,,,");
    return;
  }

  g_autoptr(GString) nodes = g_string_new(NULL);
  for (guint i = 0; i < row->node_names->len; i++)
    g_string_append_printf(nodes, "%s%s", i > 0 ? " + " : "", (char *)row->node_names->pdata[i]);
  g_string_append_c(out, ',');
  burin_append_csv_text(out, row->provider);
  g_string_append_printf(out, ",%s,%d,", burin_kernel_role_name(row->role), row->is_guess);
  burin_append_csv_text(out, nodes->str);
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

  g_autoptr(GString) out = g_string_new("kind,name,op_type,total_ms,count,flop");
  g_string_append(out, self->runtime != NULL ? ",provider,role,guessed,nodes\n" : "\n");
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
      if (self->runtime != NULL)
        append_placement(out, row);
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
    burin_json_add_text(json, "name", span->row->title);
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

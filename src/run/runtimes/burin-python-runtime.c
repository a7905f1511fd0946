/* ONNX Runtime and onnx.reference behind the interface of all runtimes, through the helper. */

#include "io/burin-output-file.h"
#include "io/onnx/burin-model-file.h"
#include "io/onnx/burin-model-parts.h"
#include "run/runtimes/burin-culprit.h"
#include "run/runtimes/burin-helper-values.h"
#include "run/runtimes/burin-interpreters.h"
#include "run/runtimes/burin-runtime-private.h"
#include "run/runtimes/burin-tailored-model.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinRuntime runtime;
  BurinHelper *helper;
  char *provider; /* the first of those chosen, by its full name; NULL for onnx.reference */
  BurinTailoredModel *tailored;
} PythonRuntime;

static void
clear(BurinRuntime *runtime)
{
  PythonRuntime *self = (PythonRuntime *)runtime;
  g_clear_pointer(&self->helper, burin_helper_free);
  g_clear_pointer(&self->tailored, burin_tailored_model_free);
  g_free(self->provider);
}

static void
report_stray_output(PythonRuntime *self)
{
  g_autofree char *stray = burin_helper_take_stray_output(self->helper);
  if (stray != NULL)
    burin_add_notice(self->runtime.notices, _("%s has printed: %s"), self->runtime.label, stray);
}

static void
report_placement(PythonRuntime *self, JsonObject *placement)
{
  JsonObject *counts = json_object_get_object_member(placement, "nodes");
  g_autoptr(GList) providers = json_object_get_members(counts);
  gint64 total = 0;
  for (GList *item = providers; item != NULL; item = item->next)
    total += json_object_get_int_member(counts, item->data);

  if (!json_object_get_boolean_member(placement, "started"))
    burin_add_notice(self->runtime.notices, _("ONNX Runtime could not start the provider %s."),
                     self->provider);
  for (GList *item = providers; item != NULL; item = item->next)
    if (!g_str_equal(item->data, self->provider))
      burin_add_notice(self->runtime.notices,
                       _("ONNX Runtime has fallen back from %s to %s for %d of the %d nodes that "
                         "it ran."),
                       self->provider, (char *)item->data,
                       (int)json_object_get_int_member(counts, item->data), (int)total);
}

static gboolean
fail_in_model(PythonRuntime *self, const BurinAnswer *answer, const char *format, GError **error)
{
  g_autofree char *text = g_strchomp(g_strdup(burin_answer_get_text(answer, "text")));
  BurinNode *sent =
      burin_find_culprit(self->tailored->model, text, burin_answer_get_text(answer, "node"));
  /* A node that was added to the copy is none of the user's. */
  BurinNode *node =
      sent != NULL ? burin_model_lookup(self->runtime.request->model, burin_object_get_id(sent))
                   : NULL;
  burin_fail(error, format, self->runtime.label, text);
  if (node != NULL) {
    self->runtime.culprit_id = burin_object_get_id(node);
    g_prefix_error(error, _("node “%s” (%s): "), burin_node_get_label(node),
                   burin_node_get_op_type(node));
  }
  return FALSE;
}

/* @failure is the format of the error, for the runtime's label and what it has said. */
static gboolean
ask(PythonRuntime *self, JsonBuilder *request, const BurinRope *payload, const char *failure,
    BurinAnswer *answer, GError **error)
{
  if (!burin_helper_ask(self->helper, request, payload, answer, self->runtime.cancellable, error))
    return FALSE;
  report_stray_output(self);
  JsonNode *placement = json_object_get_member(answer->json, "placement");
  if (placement != NULL && JSON_NODE_HOLDS_OBJECT(placement))
    report_placement(self, json_node_get_object(placement));
  return burin_answer_get_text(answer, "fault") == NULL ||
         fail_in_model(self, answer, failure, error);
}

static gboolean
fail_to_open(PythonRuntime *self, const char *python, const BurinAnswer *answer, GError **error)
{
  const BurinRuntimeChoice *choice = self->runtime.choice;
  const char *fault = burin_answer_get_text(answer, "fault");
  const char *text = burin_answer_get_text(answer, "text");
  if (g_str_equal(fault, "provider"))
    g_set_error(error, BURIN_HELPER_ERROR, BURIN_HELPER_ERROR_CHOICE,
                _("The ONNX Runtime of “%s” has no provider “%s”. It has: %s"), python,
                choice->provider, text);
  else if (g_str_equal(fault, "library"))
    g_set_error(error, BURIN_HELPER_ERROR, BURIN_HELPER_ERROR_CHOICE,
                _("ONNX Runtime cannot load the library “%s”: %s"), choice->library, text);
  else
    g_set_error(error, BURIN_HELPER_ERROR, BURIN_HELPER_ERROR_SET_UP,
                _("“%s” cannot import the package %s: %s"), python,
                choice->kind == BURIN_RUNTIME_REFERENCE ? "onnx" : "onnxruntime", text);
  return FALSE;
}

static gboolean
open_in(PythonRuntime *self, const char *python, GError **error)
{
  const BurinRuntimeChoice *choice = self->runtime.choice;
  GCancellable *cancellable = self->runtime.cancellable;
  g_autoptr(BurinHelper) helper = burin_helper_start(python, choice->host, self->runtime.label,
                                                     choice->timeout, cancellable, error);
  if (helper == NULL)
    return FALSE;

  g_autoptr(JsonBuilder) request = burin_helper_request_new("open");
  g_auto(GStrv) providers = g_strsplit_set(choice->provider ? choice->provider : "", "+,", -1);
  burin_json_add_text(request, "runtime", burin_runtime_kind_name(choice->kind));
  burin_json_add_text(request, "optimize", burin_optimize_level_name(choice->optimize));
  burin_json_add_text(request, "library", choice->library);
  burin_json_add_int(request, "threads", choice->threads);
  burin_json_begin_array(request, "providers");
  for (char **name = providers; *name != NULL; name++)
    burin_json_add_text(request, NULL, *name);
  json_builder_end_array(request);
  g_auto(BurinAnswer) answer = {0};
  if (!burin_helper_ask(helper, request, NULL, &answer, cancellable, error))
    return FALSE;
  if (burin_answer_get_text(&answer, "fault") != NULL)
    return fail_to_open(self, python, &answer, error);

  JsonArray *chosen = json_object_get_array_member(answer.json, "providers");
  g_free(self->provider);
  self->provider =
      json_array_get_length(chosen) > 0 ? g_strdup(json_array_get_string_element(chosen, 0)) : NULL;
  g_free(self->runtime.version);
  self->runtime.version = g_strdup(burin_answer_get_text(&answer, "version"));
  self->helper = g_steal_pointer(&helper);
  return TRUE;
}

/* Takes the first interpreter that has the package. */
static gboolean
start(PythonRuntime *self, GError **error)
{
  if (self->helper != NULL && burin_helper_is_alive(self->helper))
    return TRUE;
  g_clear_pointer(&self->helper, burin_helper_free);
  g_autoptr(GPtrArray) candidates = burin_interpreters_list(self->runtime.choice, FALSE);
  g_autoptr(GString) reasons = g_string_new(NULL);
  for (guint i = 0; i < candidates->len; i++) {
    const BurinInterpreter *candidate = candidates->pdata[i];
    g_autoptr(GError) failure = NULL;
    if (open_in(self, candidate->path, &failure))
      return TRUE;
    if (!g_error_matches(failure, BURIN_HELPER_ERROR, BURIN_HELPER_ERROR_SET_UP)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
    g_string_append_printf(reasons, "%s\n", failure->message);
  }
  if (candidates->len == 0)
    g_string_append_printf(reasons, "%s\n", _("No Python was found."));
  g_set_error(error, BURIN_HELPER_ERROR, BURIN_HELPER_ERROR_SET_UP, "%s%s", reasons->str,
              burin_interpreters_get_advice(self->runtime.choice));
  return FALSE;
}

static gboolean
send_weights(PythonRuntime *self, GPtrArray *weights, GError **error)
{
  const char *failure = _("%s cannot keep the model’s weights: %s");
  g_autoptr(JsonBuilder) inquiry = burin_helper_request_new("find_missing");
  g_auto(BurinAnswer) answer = {0};
  burin_json_begin_array(inquiry, "weights");
  for (guint i = 0; i < weights->len; i++)
    burin_json_add_text(inquiry, NULL, ((BurinModelPart *)weights->pdata[i])->name);
  json_builder_end_array(inquiry);
  if (!ask(self, inquiry, NULL, failure, &answer, error))
    return FALSE;

  JsonArray *missing = json_object_get_array_member(answer.json, "missing");
  for (guint i = 0; i < json_array_get_length(missing); i++) {
    guint64 index = json_array_get_int_element(missing, i);
    if (index >= weights->len)
      continue;
    const BurinModelPart *part = weights->pdata[index];
    g_autoptr(JsonBuilder) request = burin_helper_request_new("store");
    g_auto(BurinAnswer) receipt = {0};
    burin_json_add_text(request, "name", part->name);
    if (!ask(self, request, part->content, failure, &receipt, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
send_model(PythonRuntime *self, GError **error)
{
  /* Only another machine keeps weights from one process to the next, and so needs their digests. */
  BurinPartNaming naming =
      self->runtime.choice->host != NULL ? BURIN_PARTS_BY_CONTENT : BURIN_PARTS_BY_IDENTITY;
  g_autoptr(BurinModelParts) parts =
      burin_model_parts_new(self->tailored->model, naming, self->runtime.cancellable, error);
  if (parts == NULL || !send_weights(self, parts->weights, error))
    return FALSE;
  g_autoptr(JsonBuilder) request = burin_helper_request_new("load");
  g_autoptr(BurinRope) graph = burin_rope_new();
  g_auto(BurinAnswer) answer = {0};
  burin_rope_append_payload(graph, (BurinPayload){.memory = g_bytes_get_data(parts->graph, NULL),
                                                  .size = g_bytes_get_size(parts->graph)});
  return ask(self, request, graph, _("%s cannot load the model: %s"), &answer, error);
}

static gboolean
send_inputs(PythonRuntime *self, GError **error)
{
  g_autoptr(JsonBuilder) request = burin_helper_request_new("feed");
  g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_autoptr(BurinRope) payload = burin_rope_new();
  g_auto(BurinAnswer) answer = {0};
  burin_json_begin_array(request, "inputs");
  for (guint i = 0; i < self->tailored->feeds->len; i++) {
    const BurinNamedDatum *feed = self->tailored->feeds->pdata[i];
    burin_json_begin_object(request, NULL);
    burin_json_add_text(request, "name", feed->name);
    burin_datum_add_to_request(feed->datum, request, payload, held);
    json_builder_end_object(request);
  }
  json_builder_end_array(request);
  return ask(self, request, payload, _("%s cannot take the inputs: %s"), &answer, error);
}

static void
report_inner_values(BurinRuntime *runtime)
{
  if (runtime->choice->kind == BURIN_RUNTIME_ONNXRUNTIME &&
      runtime->choice->optimize != BURIN_OPTIMIZE_NONE)
    burin_add_notice(runtime->notices,
                     _("ONNX Runtime cannot fuse across an inner value that it is asked for, so "
                       "the results may differ from those of a plain run."));
  BurinNode *random = burin_model_find_random_node(runtime->request->model);
  if (random != NULL)
    burin_add_notice(runtime->notices,
                     _("The node “%s” draws random numbers, which may be others each time that "
                       "inner values are asked for."),
                     burin_node_get_label(random));
}

static gboolean
prepare(BurinRuntime *runtime, GError **error)
{
  PythonRuntime *self = (PythonRuntime *)runtime;
  g_clear_pointer(&self->tailored, burin_tailored_model_free);
  self->tailored = burin_tailored_model_new(runtime->request, error);
  if (burin_run_request_wants_inner(runtime->request))
    report_inner_values(runtime);
  return self->tailored != NULL && start(self, error) &&
         (self->tailored->is_idle || (send_model(self, error) && send_inputs(self, error)));
}

static gboolean
feed(BurinRuntime *runtime, GError **error)
{
  PythonRuntime *self = (PythonRuntime *)runtime;
  if (!burin_helper_is_alive(self->helper))
    return prepare(runtime, error);
  burin_tailored_model_renew_feeds(self->tailored, runtime->request);
  if (burin_run_request_wants_inner(runtime->request))
    report_inner_values(runtime);
  return self->tailored->is_idle || send_inputs(self, error);
}

static gboolean
run(BurinRuntime *runtime, GError **error)
{
  PythonRuntime *self = (PythonRuntime *)runtime;
  g_autoptr(JsonBuilder) request = burin_helper_request_new("run");
  g_auto(BurinAnswer) answer = {0};
  return self->tailored->is_idle || ask(self, request, NULL, _("%s fails: %s"), &answer, error);
}

static BurinDatum *
dup_value(BurinRuntime *runtime, BurinValue *value, GError **error)
{
  PythonRuntime *self = (PythonRuntime *)runtime;
  gpointer key = GUINT_TO_POINTER(burin_object_get_id(value));
  const char *name = g_hash_table_lookup(self->tailored->outputs, key);
  const char *obstacle = g_hash_table_lookup(self->tailored->obstacles, key);
  if (name == NULL && burin_value_get_weight(value) != NULL)
    return BURIN_DATUM(burin_weight_load(burin_value_get_weight(value), error));
  if (name == NULL) {
    if (obstacle != NULL)
      burin_fail_with(error, BURIN_ERROR_UNSUPPORTED, _("%s cannot be asked for “%s”: %s"),
                      runtime->label, burin_value_get_name(value), obstacle);
    else
      burin_fail_not_computed(error, value);
    return NULL;
  }

  g_autoptr(JsonBuilder) request = burin_helper_request_new("get");
  g_auto(BurinAnswer) answer = {0};
  burin_json_add_text(request, "name", name);
  gboolean has_answer = ask(self, request, NULL, _("%s fails: %s"), &answer, error);
  if (has_answer && burin_answer_get_text(&answer, "withheld") != NULL) {
    burin_fail_with(error, BURIN_ERROR_UNSUPPORTED, _("%s cannot be asked for “%s”: %s"),
                    runtime->label, burin_value_get_name(value),
                    burin_answer_get_text(&answer, "withheld"));
    return NULL;
  }

  g_autoptr(BurinDatum) datum = has_answer ? burin_datum_from_answer(&answer, error) : NULL;
  if (datum == NULL) {
    g_prefix_error(error, _("Value “%s”: "), burin_value_get_name(value));
  } else if (burin_datum_is_stand_in(datum)) {
    burin_fail_not_computed(error, value);
    return NULL;
  }
  return g_steal_pointer(&datum);
}

static gboolean
time_runs(BurinRuntime *runtime, guint number, double *milliseconds, GError **error)
{
  g_autoptr(JsonBuilder) request = burin_helper_request_new("time");
  g_auto(BurinAnswer) answer = {0};
  burin_json_add_int(request, "number", number);
  if (!ask((PythonRuntime *)runtime, request, NULL, _("%s fails: %s"), &answer, error))
    return FALSE;
  *milliseconds = json_object_get_double_member(answer.json, "seconds") * 1000 / number;
  return TRUE;
}

/* The first of the answer's files is the model. It holds the others open, so they can go. */
static BurinModel *
load_files(const BurinAnswer *answer, const char *folder, GError **error)
{
  JsonArray *files = json_object_get_array_member(answer->json, "files");
  g_autofree char *model_path = NULL;
  gsize left = 0;
  const char *data = g_bytes_get_data(answer->payload, &left);
  for (guint i = 0; i < json_array_get_length(files); i++) {
    JsonObject *file = json_array_get_object_element(files, i);
    g_autofree char *name = g_path_get_basename(json_object_get_string_member(file, "name"));
    g_autofree char *path = g_build_filename(folder, name, NULL);
    gsize size = MIN((gsize)json_object_get_int_member(file, "size"), left);
    if (!g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, error))
      return NULL;
    data += size;
    left -= size;
    if (i == 0)
      model_path = g_steal_pointer(&path);
  }
  return burin_model_load(model_path, NULL, error);
}

static BurinModel *
dup_optimized(BurinRuntime *runtime, GError **error)
{
  g_autoptr(JsonBuilder) request = burin_helper_request_new("optimize");
  g_auto(BurinAnswer) answer = {0};
  if (!ask((PythonRuntime *)runtime, request, NULL, _("%s cannot save the graph that it runs: %s"),
           &answer, error))
    return NULL;
  g_autofree char *folder = g_dir_make_tmp("burin-XXXXXX", error);
  if (folder == NULL)
    return NULL;
  BurinModel *model = load_files(&answer, folder, error);
  burin_remove_tree(folder);
  return model;
}

const BurinRuntimeMethods burin_python_runtime_methods = {
    .size = sizeof(PythonRuntime),
    .clear = clear,
    .prepare = prepare,
    .feed = feed,
    .run = run,
    .dup_value = dup_value,
    .time = time_runs,
    .dup_optimized = dup_optimized,
};

BurinModel *
burin_runtime_get_sent_model(BurinRuntime *runtime)
{
  g_return_val_if_fail(runtime->methods == &burin_python_runtime_methods, NULL);
  return ((PythonRuntime *)runtime)->tailored->model;
}

char *
burin_runtime_trace(BurinRuntime *runtime, guint count, BurinModel **optimized, GError **error)
{
  g_return_val_if_fail(runtime->methods == &burin_python_runtime_methods, NULL);
  g_autoptr(JsonBuilder) request = burin_helper_request_new("trace");
  g_auto(BurinAnswer) answer = {0};
  burin_json_add_int(request, "count", count);
  if (!ask((PythonRuntime *)runtime, request, NULL, _("%s fails: %s"), &answer, error))
    return NULL;
  gsize size = 0;
  const char *data = g_bytes_get_data(answer.payload, &size);
  gsize profile_size = MIN((gsize)json_object_get_int_member(answer.json, "profile_size"), size);
  g_autoptr(GBytes) graph = g_bytes_new(data + profile_size, size - profile_size);
  *optimized = NULL;
  if (size > profile_size && (*optimized = burin_model_load_bytes(graph, NULL, error)) == NULL)
    return NULL;
  return g_strndup(data, profile_size);
}

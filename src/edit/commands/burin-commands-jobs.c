/* Commands that each do a whole job on a model's inputs or layers. */
#include "edit/commands/burin-request.h"
#include "edit/jobs/burin-bypass.h"
#include "edit/jobs/burin-preprocessing.h"
#include "edit/jobs/burin-resize-input.h"

#include <string.h>

static BurinPassWatcher
watch(const BurinRequest *request)
{
  return (BurinPassWatcher){.changes = request->script->changes,
                            .notices = request->script->notices,
                            .cancellable = request->script->cancellable};
}

/* One of the model's own, which whoever runs it has to give. */
static BurinValue *
find_input(BurinRequest *request, const char *word)
{
  BurinValue *value = burin_request_value(request, word);
  if (!value)
    return NULL;
  if (!burin_value_get_input(value) ||
      burin_value_get_graph(value) != burin_model_get_graph(request->model))
    burin_fail(request->error, _("“%s” is not an input of the model"), word);
  else if (burin_value_is_initializer(value))
    burin_fail(request->error, _("“%s” has a default, which would no longer fit it"), word);
  return *request->error ? NULL : value;
}

/* Takes the words up to the closing bracket, since a shape may be typed with spaces. */
static BurinType *
read_shape(BurinRequest *request, BurinValue *input, guint *position)
{
  const BurinType *stored = burin_value_get_stored_type(input);
  if (!burin_type_is_tensor(stored) || stored->rank < 0) {
    burin_fail(request->error, _("“%s” has no stored axes; use set-type"),
               burin_value_get_name(input));
    return NULL;
  }
  g_autoptr(GString) shape = g_string_new(NULL);
  while (*position < request->n_words && !g_str_has_suffix(shape->str, "]"))
    g_string_append(shape, request->words[(*position)++]);
  g_autofree char *text = g_strconcat("float32", shape->str, NULL);
  g_autoptr(BurinType) parsed = shape->str[0] == '[' ? burin_type_parse(text, NULL) : NULL;
  gboolean is_sound = parsed != NULL;
  for (int axis = 0; is_sound && axis < parsed->rank; axis++) {
    const char *name = burin_dim_get_symbol(parsed->dims[axis]);
    is_sound = name ? name[strspn(name, "0123456789+-.")] != '\0' : parsed->dims[axis].value >= -1;
  }
  if (is_sound)
    return burin_type_new_tensor(stored->dtype, parsed->rank, parsed->dims);
  burin_fail(request->error, _("“%s” is not a shape, such as [1,3,320,320]"), shape->str);
  return NULL;
}

static void
clear_shape(gpointer shape)
{
  burin_type_unref(((BurinNewShape *)shape)->type);
}

static gboolean
resize_input(BurinRequest *request)
{
  g_autoptr(GArray) shapes = g_array_new(FALSE, FALSE, sizeof(BurinNewShape));
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_array_set_clear_func(shapes, clear_shape);
  for (guint position = 0; position < request->n_words;) {
    const char *word = request->words[position++];
    BurinNewShape shape = {find_input(request, word)};
    if (shape.input && !g_hash_table_add(seen, shape.input))
      return burin_fail(request->error, _("“%s” is given twice"), word);
    shape.type = shape.input ? read_shape(request, shape.input, &position) : NULL;
    if (!shape.type)
      return FALSE;
    g_array_append_val(shapes, shape);
  }
  g_autoptr(GPtrArray) kept =
      burin_request_dup_nodes(request, burin_request_option(request, "--keep"));
  BurinPassWatcher watcher = watch(request);
  return kept && burin_model_resize_inputs(request->model, (BurinNewShape *)shapes->data,
                                           shapes->len, kept, &watcher, request->error);
}

static gboolean
add_preprocessing(BurinRequest *request)
{
  BurinValue *input = find_input(request, request->words[0]);
  g_autofree char *options = g_strjoinv(",", request->words + 1);
  BurinPassWatcher watcher = watch(request);
  return input && burin_input_add_preprocessing(input, options, &watcher, request->error);
}

static gboolean
bypass_scope(BurinRequest *request)
{
  BurinPassWatcher watcher = watch(request);
  return burin_model_bypass_scopes(request->model, request->words, &watcher, request->error);
}

const BurinVerbSpec burin_job_verbs[] = {
    {"resize-input", "INPUT SHAPE... [--keep NODE...]", resize_input, BURIN_VERB_RESIZE_INPUT},
    {"add-preprocessing", "INPUT OPTIONS...", add_preprocessing, BURIN_VERB_ADD_PREPROCESSING,
     BURIN_VERB_KEEPS_MEANING},
    {"bypass-scope", "SCOPE...", bypass_scope, BURIN_VERB_BYPASS_SCOPE},
    {NULL},
};

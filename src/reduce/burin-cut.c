/* Extracts a part, fetches the values at its border, and declares them so that runtimes take it. */

#include "reduce/burin-cut.h"

#include "edit/surgery/burin-excerpt.h"
#include "reduce/burin-fault.h"

struct _BurinCutter {
  BurinRunRequest *whole;
  GPtrArray *sources;
  GHashTable *values;  /* BurinValue of the whole → BurinDatum */
  GHashTable *useless; /* the sources that are not installed */
};

BurinCutter *
burin_cutter_new(const BurinRunRequest *whole, GPtrArray *sources)
{
  BurinCutter *self = g_new(BurinCutter, 1);
  *self = (BurinCutter){
      .whole = burin_run_request_copy(whole),
      .sources = g_ptr_array_ref(sources),
      .values = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)burin_datum_unref),
      .useless = g_hash_table_new(NULL, NULL),
  };
  return self;
}

void
burin_cutter_free(BurinCutter *self)
{
  burin_run_request_free(self->whole);
  g_ptr_array_unref(self->sources);
  g_hash_table_unref(self->values);
  g_hash_table_unref(self->useless);
  g_free(self);
}

static BurinDatum *
get_value(BurinCutter *self, BurinValue *value)
{
  BurinDatum *given = burin_run_request_get_given(self->whole, burin_object_get_id(value));
  return given != NULL ? given : g_hash_table_lookup(self->values, value);
}

static void
fetch_from(BurinCutter *self, BurinRuntime *source, const BurinRunRequest *request, GError **error)
{
  if (!burin_runtime_prepare(source, request, error))
    return;
  /* Burin's runner keeps what it had when it failed, such as the values of that very iteration. */
  gboolean keeps_values = burin_runtime_get_choice(source)->kind == BURIN_RUNTIME_OWN;
  if (!burin_runtime_run(source, error) && (!keeps_values || burin_error_ends_reduction(*error)))
    return;
  g_clear_error(error);
  for (guint i = 0; i < request->wanted->len; i++) {
    guint id = g_array_index(request->wanted, guint, i);
    BurinDatum *datum = burin_runtime_dup_value(source, id, error);
    if (datum == NULL)
      return;
    g_hash_table_insert(self->values, burin_model_lookup(request->model, id), datum);
  }
}

/* Gets as many of @values as can be had. */
static gboolean
fetch(BurinCutter *self, GPtrArray *values, GError **error)
{
  g_autoptr(BurinRunRequest) request = burin_run_request_copy(self->whole);
  for (guint i = 0; i < self->sources->len; i++) {
    BurinRuntime *source = self->sources->pdata[i];
    g_array_set_size(request->wanted, 0);
    for (guint j = 0; j < values->len; j++)
      if (get_value(self, values->pdata[j]) == NULL)
        burin_run_request_want(request, values->pdata[j]);
    if (request->wanted->len == 0 || g_hash_table_contains(self->useless, source))
      continue;

    g_autoptr(GError) failure = NULL;
    fetch_from(self, source, request, &failure);
    if (i > 0 && g_error_matches(failure, BURIN_HELPER_ERROR, BURIN_HELPER_ERROR_SET_UP)) {
      g_hash_table_add(self->useless, source);
    } else if (failure != NULL && burin_error_ends_reduction(failure)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
  }
  return TRUE;
}

gboolean
burin_datum_fits_npz(BurinDatum *datum)
{
  BurinTensor *tensor = burin_datum_as_tensor(datum);
  return tensor != NULL && tensor->dtype <= BURIN_DTYPE_COMPLEX128;
}

static gboolean
can_feed(BurinCutter *self, BurinValue *value)
{
  return burin_run_request_get_given(self->whole, burin_object_get_id(value)) != NULL ||
         burin_datum_fits_npz(get_value(self, value));
}

static gboolean
is_declarable(const BurinType *type)
{
  return type != NULL && (type->kind != BURIN_KIND_TENSOR ||
                          (type->dtype != BURIN_DTYPE_UNDEFINED && type->rank >= 0));
}

static BurinDeclaration *
find_declaration(BurinList *declarations, BurinValue *original)
{
  BURIN_FOR_EACH (BurinDeclaration, declaration, declarations)
    if (g_str_equal(burin_value_get_name(burin_declaration_get_value(declaration)),
                    burin_value_get_name(original)))
      return declaration;
  return NULL;
}

/* An inferred type stays if it fits, since runtimes optimise otherwise for fixed sizes. */
static void
feed(BurinCutter *self, BurinRunRequest *part, BurinValue *original)
{
  BurinDeclaration *input =
      find_declaration(burin_graph_get_inputs(burin_model_get_graph(part->model)), original);
  BurinDatum *datum = get_value(self, original);
  if (input == NULL || datum == NULL)
    return;
  BurinValue *value = burin_declaration_get_value(input);
  BurinType *declared = burin_declaration_get_stored_type(input);
  g_autoptr(BurinType) actual = burin_datum_dup_type(datum);
  g_autoptr(BurinType) both = NULL;
  gboolean is_cut = burin_object_get_id(value) != burin_object_get_id(original);
  if (is_cut && (!is_declarable(declared) || !burin_type_unify(declared, actual, &both)))
    burin_declaration_set_stored_type(input, actual);
  burin_run_request_give(part, burin_object_get_id(value), datum);
}

/* The checker wants an element type and a rank on each output, and inference may have none. */
static gboolean
declare_outputs(BurinCutter *self, BurinModel *part, GPtrArray *originals, GError **error)
{
  BurinList *outputs = burin_graph_get_outputs(burin_model_get_graph(part));
  g_autoptr(GPtrArray) unknown = g_ptr_array_new();
  for (guint i = 0; i < originals->len; i++) {
    BurinDeclaration *output = find_declaration(outputs, originals->pdata[i]);
    if (output != NULL && !is_declarable(burin_declaration_get_stored_type(output)))
      g_ptr_array_add(unknown, originals->pdata[i]);
  }
  if (!fetch(self, unknown, error))
    return FALSE;
  for (guint i = 0; i < unknown->len; i++) {
    BurinTensor *tensor = burin_datum_as_tensor(get_value(self, unknown->pdata[i]));
    g_autoptr(BurinType) type =
        tensor != NULL ? burin_type_new_tensor(tensor->dtype, tensor->rank, NULL) : NULL;
    if (type != NULL)
      burin_declaration_set_stored_type(find_declaration(outputs, unknown->pdata[i]), type);
  }
  return TRUE;
}

gboolean
burin_cutter_cut(BurinCutter *self, GPtrArray *nodes, BurinRunRequest **part, GError **error)
{
  g_auto(BurinExcerpt) border = {0};
  *part = NULL;
  if (!burin_excerpt_init_nodes(&border, nodes, error) || !fetch(self, border.inputs, error))
    return FALSE;
  for (guint i = 0; i < border.inputs->len; i++)
    if (!can_feed(self, border.inputs->pdata[i]))
      return TRUE;
  if (border.outputs->len == 0)
    return TRUE;

  g_autoptr(BurinModel) model = burin_fragment_new(nodes, error);
  if (model == NULL || !declare_outputs(self, model, border.outputs, error))
    return FALSE;
  *part = burin_run_request_new(model);
  for (guint i = 0; i < border.inputs->len; i++)
    feed(self, *part, border.inputs->pdata[i]);
  /* An initializer may be an input's default, and have been given another value. */
  for (guint i = 0; i < border.constants->len; i++)
    feed(self, *part, border.constants->pdata[i]);
  return TRUE;
}

/* BurinOnnx: the public face of a model, to load, read, edit and save. */

#include "api/burin-api-private.h"
#include "burin-config.h"
#include "edit/surgery/burin-address.h"
#include "edit/commands/burin-edit.h"
#include "edit/surgery/burin-surgery.h"
#include "edit/files/burin-text-form.h"

struct _BurinOnnx {
  GObject parent_instance;
  BurinModel *model;
  guint registry_revision;
};

G_DEFINE_FINAL_TYPE(BurinOnnx, burin_onnx, G_TYPE_OBJECT)

static void
burin_onnx_finalize(GObject *object)
{
  g_clear_object(&BURIN_ONNX(object)->model);
  G_OBJECT_CLASS(burin_onnx_parent_class)->finalize(object);
}

static void
burin_onnx_class_init(BurinOnnxClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_onnx_finalize;
  bindtextdomain(GETTEXT_PACKAGE, BURIN_LOCALEDIR);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
}

static void
burin_onnx_init(BurinOnnx *self)
{
}

static BurinOnnx *
wrap(BurinModel *model)
{
  if (!model)
    return NULL;
  BurinOnnx *self = g_object_new(BURIN_TYPE_ONNX, NULL);
  self->model = model;
  self->registry_revision = burin_get_registry_revision();
  return self;
}

BurinOnnx *
burin_onnx_new_for_path(const char *path, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail(path, NULL);
  return wrap(burin_model_open(path, cancellable, error));
}

BurinOnnx *
burin_onnx_new_for_bytes(GBytes *bytes, const char *folder, GError **error)
{
  g_return_val_if_fail(bytes, NULL);
  return wrap(burin_model_load_bytes(bytes, folder, error));
}

BurinOnnx *
burin_onnx_new_for_stream(GInputStream *stream, const char *folder, GCancellable *cancellable,
                          GError **error)
{
  g_return_val_if_fail(G_IS_INPUT_STREAM(stream), NULL);
  return wrap(burin_model_load_stream(stream, folder, cancellable, error));
}

BurinOnnx *
burin_onnx_new_for_text(const char *text, const char *folder, GError **error)
{
  g_return_val_if_fail(text, NULL);
  return wrap(burin_model_build_text(text, folder, error));
}

BurinModel *
burin_onnx_get_model(BurinOnnx *self)
{
  if (self->registry_revision != burin_get_registry_revision()) {
    self->registry_revision = burin_get_registry_revision();
    burin_model_forget_types(self->model);
  }
  return self->model;
}

BurinAnalysis *
burin_onnx_get_types(BurinOnnx *self)
{
  return burin_model_get_types(burin_onnx_get_model(self));
}

GPtrArray *
burin_onnx_dup_ops(BurinOnnx *self)
{
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(self->model);
  return burin_graph_dup_ops(burin_model_get_graph(snapshot));
}

static GStrv
dup_declared_names(BurinList *entries)
{
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  BURIN_FOR_EACH (BurinDeclaration, entry, entries)
    g_strv_builder_add(names, burin_value_get_name(burin_declaration_get_value(entry)));
  return g_strv_builder_end(names);
}

GStrv
burin_onnx_dup_inputs(BurinOnnx *self)
{
  return dup_declared_names(burin_graph_get_inputs(burin_model_get_graph(self->model)));
}

GStrv
burin_onnx_dup_outputs(BurinOnnx *self)
{
  return dup_declared_names(burin_graph_get_outputs(burin_model_get_graph(self->model)));
}

GStrv
burin_onnx_dup_constants(BurinOnnx *self)
{
  BurinGraph *graph = burin_model_get_graph(self->model);
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    g_strv_builder_add(names, burin_value_get_name(value));
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if (burin_node_is(node, "Constant") && burin_node_get_output(node, 0))
      g_strv_builder_add(names, burin_value_get_name(burin_node_get_output(node, 0)));
  return g_strv_builder_end(names);
}

BurinArray *
burin_onnx_read_constant(BurinOnnx *self, const char *value, GError **error)
{
  BurinValue *found = burin_address_find_value(self->model, value, error);
  if (!found)
    return NULL;
  g_autoptr(BurinWeight) weight = burin_value_is_initializer(found)
                                      ? g_object_ref(burin_value_get_weight(found))
                                      : burin_value_dup_constant(found);
  if (!weight) {
    burin_fail(error, _("“%s” is neither an initializer nor a Constant"), value);
    return NULL;
  }
  return BURIN_ARRAY_OF(burin_weight_load(weight, error));
}

char *
burin_onnx_dup_value_type(BurinOnnx *self, const char *value, GError **error)
{
  BurinValue *found = burin_address_find_value(self->model, value, error);
  if (!found)
    return NULL;
  return burin_type_to_string(burin_analysis_get_value_type(burin_onnx_get_types(self), found));
}

gboolean
burin_onnx_add_constant(BurinOnnx *self, const char *name, BurinArray *array, GError **error)
{
  g_return_val_if_fail(name && *name && array, FALSE);
  BurinGraph *graph = burin_model_get_graph(self->model);
  BurinTensor *tensor = BURIN_TENSOR_OF(array);
  if (burin_graph_has_name_in_reach(graph, name))
    return burin_fail(error, _("the name “%s” is taken"), name);

  g_autoptr(BurinWeight) weight = burin_weight_new(tensor);
  burin_model_begin(self->model);
  burin_model_raise_ir_version(self->model, burin_dtype_ir_version(tensor->dtype));
  burin_graph_define_constant(graph, burin_value_new(self->model, name), weight);
  burin_model_commit(self->model, NULL);
  return TRUE;
}

gboolean
burin_onnx_apply(BurinOnnx *self, const char *script, GError **error)
{
  g_return_val_if_fail(script, FALSE);
  return burin_edit_apply_with(burin_onnx_get_model(self), script,
                               &(BurinScriptOptions){.name = "script"}, error);
}

gboolean
burin_onnx_save(BurinOnnx *self, const char *path, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail(path, FALSE);
  return burin_model_write(self->model, path, &(BurinSaveOptions){.cancellable = cancellable},
                           error);
}

GBytes *
burin_onnx_dup_bytes(BurinOnnx *self, GError **error)
{
  return burin_model_save_bytes(self->model, BURIN_STORAGE_EMBED, error);
}

/* Keeps what an edit reads from files, and frees it from those files. */
#include "edit/text/burin-imports.h"

#include "edit/surgery/burin-surgery.h"
#include "io/burin-disk-file.h"
#include "io/burin-output-file.h"
#include "io/data/burin-weight-file.h"

#define HELD_PREFIX "burin-held-"
#define HELD_SUFFIX ".onnx"

struct _BurinImports {
  GPtrArray *keys;
  GPtrArray *models;
  GPtrArray *marks;
  GArray *targets;
};

BurinImports *
burin_imports_new(void)
{
  BurinImports *self = g_atomic_rc_box_new(BurinImports);
  self->keys = g_ptr_array_new_with_free_func(g_free);
  self->models = g_ptr_array_new_with_free_func(g_object_unref);
  self->marks = g_ptr_array_new_with_free_func(g_free);
  self->targets = g_array_new(FALSE, FALSE, sizeof(BurinEditTarget));
  return self;
}

BurinImports *
burin_imports_ref(BurinImports *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
clear_imports(gpointer data)
{
  BurinImports *self = data;
  g_ptr_array_unref(self->keys);
  g_ptr_array_unref(self->models);
  g_ptr_array_unref(self->marks);
  g_array_unref(self->targets);
}

void
burin_imports_unref(BurinImports *self)
{
  g_atomic_rc_box_release_full(self, clear_imports);
}

BurinImports *
burin_imports_copy(BurinImports *self)
{
  BurinImports *copy = burin_imports_new();
  for (guint i = 0; i < self->keys->len; i++)
    burin_imports_add(copy, self->keys->pdata[i], self->models->pdata[i], self->marks->pdata[i]);
  return copy;
}

guint
burin_imports_get_count(BurinImports *self)
{
  return self->keys->len;
}

const char *
burin_imports_get_key(BurinImports *self, guint index)
{
  return self->keys->pdata[index];
}

BurinModel *
burin_imports_get_model(BurinImports *self, guint index)
{
  return self->models->pdata[index];
}

const char *
burin_imports_get_mark(BurinImports *self, guint index)
{
  return self->marks->pdata[index];
}

void
burin_imports_add(BurinImports *self, const char *key, BurinModel *model, const char *mark)
{
  g_ptr_array_add(self->keys, g_strdup(key));
  g_ptr_array_add(self->models, burin_model_snapshot(model));
  g_ptr_array_add(self->marks, g_strdup(mark));
}

static char *
dup_present_mark(const char *key)
{
  struct stat status;
  return g_path_is_absolute(key) && stat(key, &status) == 0 ? burin_status_dup_mark(&status) : NULL;
}

static void
add_from_file(BurinImports *self, const char *key, BurinModel *model)
{
  g_autofree char *mark = dup_present_mark(key);
  burin_imports_add(self, key, model, mark);
}

gboolean
burin_imports_is_as_read(BurinImports *self, guint index)
{
  g_autofree char *mark = dup_present_mark(self->keys->pdata[index]);
  return mark != NULL && g_strcmp0(mark, self->marks->pdata[index]) == 0;
}

const GArray *
burin_imports_get_targets(BurinImports *self)
{
  return self->targets;
}

gpointer
burin_imports_note_target(BurinImports *self, gpointer object)
{
  if (self == NULL || object == NULL)
    return object;
  /* A node may have been named by its place, or by its output. */
  BurinEditTarget target = {.id = burin_object_get_id(object)};
  if (BURIN_IS_NODE(object))
    target.label_hash = g_str_hash(burin_node_get_label(object));
  else if (BURIN_IS_GRAPH(object) && burin_graph_get_owner(object) != NULL)
    target.label_hash = g_str_hash(burin_node_get_label(burin_graph_get_owner(object)));
  g_array_append_val(self->targets, target);
  return object;
}

char *
burin_imports_dup_path(BurinImports *self, const char *folder, const char *word)
{
  if (g_path_is_absolute(word) ||
      (self != NULL && g_ptr_array_find_with_equal_func(self->keys, word, g_str_equal, NULL)))
    return g_strdup(word);
  g_autofree char *path = folder != NULL ? g_build_filename(folder, word, NULL) : g_strdup(word);
  if (self == NULL || g_path_is_absolute(path))
    return g_steal_pointer(&path);
  g_autofree char *current = g_get_current_dir();
  return g_build_filename(current, path, NULL);
}

void
burin_imports_attach_to_step(BurinImports *self, BurinModel *model)
{
  if (self != NULL && self->keys->len + self->targets->len > 0)
    burin_model_attach_to_step(model, burin_imports_ref(self), (GDestroyNotify)burin_imports_unref);
}

BurinImports *
burin_model_get_step_imports(BurinModel *model, guint index)
{
  return burin_model_get_step_attachment(model, index);
}

char *
burin_imports_dup_held_key(void)
{
  g_autofree char *id = g_uuid_string_random();
  return g_strconcat(HELD_PREFIX, id, HELD_SUFFIX, NULL);
}

gboolean
burin_imports_is_held_key(const char *key)
{
  if (!g_str_has_prefix(key, HELD_PREFIX) || !g_str_has_suffix(key, HELD_SUFFIX))
    return FALSE;
  g_autofree char *id =
      g_strndup(key + strlen(HELD_PREFIX), strlen(key) - strlen(HELD_PREFIX HELD_SUFFIX));
  return g_uuid_string_is_valid(id);
}

BurinModel *
burin_imports_dup_model(BurinImports *self, const char *key)
{
  guint index;
  if (self == NULL || !g_ptr_array_find_with_equal_func(self->keys, key, g_str_equal, &index))
    return NULL;
  return burin_model_copy(self->models->pdata[index]);
}

BurinWeight *
burin_imports_dup_weight(BurinImports *self, const char *key)
{
  g_autoptr(BurinModel) model = burin_imports_dup_model(self, key);
  if (model == NULL)
    return NULL;
  BurinValue *value = burin_list_at(burin_graph_get_initializers(burin_model_get_graph(model)), 0);
  if (value == NULL)
    return NULL;
  /* Not the stored weight itself, which would bring along the name that it was kept under. */
  g_autoptr(BurinTensor) tensor = burin_weight_load(burin_value_get_weight(value), NULL);
  return tensor != NULL ? burin_weight_new(tensor) : g_object_ref(burin_value_get_weight(value));
}

GPtrArray *
burin_imports_dup_weights(BurinImports *self, const char *key)
{
  g_autoptr(BurinModel) holder = burin_imports_dup_model(self, key);
  if (holder == NULL)
    return NULL;
  GPtrArray *named = burin_named_weights_new();
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(burin_model_get_graph(holder)))
    burin_named_weights_add(named, burin_value_get_name(value), burin_value_get_weight(value));
  return named;
}

/* A loaded model holds its files open, so these need no name once it is loaded: nothing can write
 * over them, and nothing is left behind after a crash. */
static BurinModel *
move_to_nameless_files(BurinModel *model, GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = g_dir_make_tmp("burin-XXXXXX", error);
  if (folder == NULL)
    return NULL;
  g_autofree char *path = g_build_filename(folder, "import.onnx", NULL);
  BurinSaveOptions options = {.cancellable = cancellable};
  BurinModel *moved = NULL;
  if (burin_model_save(model, path, &options, error))
    moved = burin_model_load(path, cancellable, error);
  burin_remove_tree(folder);
  return moved;
}

BurinModel *
burin_imports_keep_model(BurinImports *self, const char *key, BurinModel *model,
                         GCancellable *cancellable, GError **error)
{
  if (self == NULL)
    return g_object_ref(model);
  BurinModel *kept = move_to_nameless_files(model, cancellable, error);
  if (kept != NULL)
    add_from_file(self, key, kept);
  return kept;
}

static void
hold_weight(BurinModel *holder, const char *name, BurinWeight *weight)
{
  BurinValue *value = burin_value_new(holder, name);
  burin_value_set_weight(value, weight);
  burin_list_append(burin_graph_get_initializers(burin_model_get_graph(holder)), value);
}

GPtrArray *
burin_imports_keep_weights(BurinImports *self, const char *key, GPtrArray *named,
                           GCancellable *cancellable, GError **error)
{
  if (self == NULL)
    return g_ptr_array_ref(named);
  g_autoptr(BurinModel) holder = burin_model_new_blank();
  for (guint i = 0; i < named->len; i++) {
    const BurinNamedWeight *item = named->pdata[i];
    hold_weight(holder, item->name, item->weight);
  }
  g_autoptr(BurinModel) kept = burin_imports_keep_model(self, key, holder, cancellable, error);
  return kept != NULL ? burin_imports_dup_weights(self, key) : NULL;
}

BurinWeight *
burin_imports_keep_weight(BurinImports *self, const char *key, BurinWeight *weight, GError **error)
{
  if (self == NULL)
    return g_object_ref(weight);
  g_autoptr(BurinTensor) tensor = burin_weight_load(weight, error);
  if (tensor == NULL)
    return NULL;
  BurinWeight *kept = burin_weight_new(tensor);
  g_autoptr(BurinModel) holder = burin_model_new_blank();
  hold_weight(holder, "import", kept);
  add_from_file(self, key, holder);
  return kept;
}

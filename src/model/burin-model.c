/* The model's own fields, and its tables of objects, names and functions. */
#include "model/burin-model-private.h"

#include "base/burin-disposal.h"

enum { PROP_MODIFIED = BURIN_N_TEXTS + 1, PROP_CAN_UNDO, PROP_CAN_REDO, N_PROPS };

static GParamSpec *properties[N_PROPS];
static guint changed_signal;

G_DEFINE_FINAL_TYPE(BurinModel, burin_model, BURIN_TYPE_OBJECT)

/* What a model owns, when the model itself has gone. */
typedef struct {
  GPtrArray *objects;
  BurinList *functions;
  BurinHistory history;
} ModelRemains;

static void
free_remains(gpointer data)
{
  g_autofree ModelRemains *remains = data;
  GPtrArray *objects = remains->objects;
  burin_history_clear(&remains->history);

  /* A list widget may still hold an object, which is then left empty but sound. */
  burin_list_forget(remains->functions);
  for (guint id = 1; id < objects->len; id++) {
    BurinObject *member = objects->pdata[id];
    if (!member)
      continue;
    ((BurinObjectClass *)G_OBJECT_GET_CLASS(member))->forget(member);
    member->model = NULL;
    member->list = NULL;
    member->attached = FALSE;
  }
  for (guint id = 1; id < objects->len; id++)
    g_clear_object(&objects->pdata[id]);
  g_ptr_array_unref(objects);
  g_object_unref(remains->functions);
}

static gboolean
is_shared(gpointer object)
{
  return g_atomic_int_get(&((GObject *)object)->ref_count) > 1;
}

static gboolean
has_shared_parts(BurinModel *self)
{
  for (guint id = 1; id < self->objects->len; id++) {
    gpointer member = self->objects->pdata[id];
    if (!member)
      continue;
    if (is_shared(member))
      return TRUE;
    for (guint i = 0; G_OBJECT_TYPE(member) == BURIN_TYPE_GRAPH && i < BURIN_N_GRAPH_LISTS; i++)
      if (is_shared(((BurinGraph *)member)->lists[i]))
        return TRUE;
  }
  return is_shared(self->functions);
}

static void
burin_model_finalize(GObject *object)
{
  BurinModel *self = BURIN_MODEL(object);
  ModelRemains *remains = g_new(ModelRemains, 1);
  g_weak_ref_clear(&self->snapshot);
  g_clear_object(&self->unfinished_snapshot);
  g_clear_pointer(&self->values_by_name, g_hash_table_unref);
  g_clear_pointer(&self->functions_by_name, g_hash_table_unref);
  burin_entries_unref(self->opsets);

  *remains = (ModelRemains){
      .objects = self->objects, .functions = self->functions, .history = self->history};
  /* Whoever holds a part must find it empty at once, and not while another thread empties it. */
  if (burin_would_dispose_later(self->objects->len) && !has_shared_parts(self))
    burin_dispose_of(remains, free_remains, self->objects->len);
  else
    free_remains(remains);
  G_OBJECT_CLASS(burin_model_parent_class)->finalize(object);
}

static void
burin_model_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  BurinModel *self = BURIN_MODEL(object);
  if (id == PROP_MODIFIED)
    g_value_set_boolean(value, burin_model_is_modified(self));
  else if (id == PROP_CAN_UNDO)
    g_value_set_boolean(value, burin_model_get_position(self) > 0);
  else if (id == PROP_CAN_REDO)
    g_value_set_boolean(value, burin_model_get_position(self) < burin_model_get_n_steps(self));
  else
    g_value_take_string(value, g_utf8_make_valid(burin_object_get_text(self, id - 1), -1));
}

static void
burin_model_class_init(BurinModelClass *klass)
{
  static const BurinText texts[] = {BURIN_TEXT_DOC, BURIN_TEXT_DOMAIN, BURIN_TEXT_PRODUCER_NAME,
                                    BURIN_TEXT_PRODUCER_VERSION};
  static const char *const flags[] = {"modified", "can-undo", "can-redo"};
  GObjectClass *object_class = G_OBJECT_CLASS(klass);

  burin_object_install_texts(klass, G_N_ELEMENTS(texts), texts);
  object_class->finalize = burin_model_finalize;
  object_class->get_property = burin_model_get_property;
  for (guint id = PROP_MODIFIED; id < N_PROPS; id++) {
    properties[id] = g_param_spec_boolean(flags[id - PROP_MODIFIED], NULL, NULL, FALSE,
                                          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
    g_object_class_install_property(object_class, id, properties[id]);
  }
  changed_signal = g_signal_new("changed", BURIN_TYPE_MODEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void
burin_model_init(BurinModel *self)
{
  self->object.model = self;
  self->object.attached = TRUE;
  self->objects = g_ptr_array_new();
  g_ptr_array_add(self->objects, self);
  self->functions = burin_list_new(self, BURIN_LIST_FUNCTIONS);
  g_weak_ref_init(&self->snapshot, NULL);
  burin_history_init(&self->history);
}

BurinModel *
burin_model_new(void)
{
  BurinModel *self = g_object_new(BURIN_TYPE_MODEL, NULL);
  self->graph = burin_graph_new(self, "");
  self->graph->holder = &self->object;
  burin_object_set_attached(self->graph, TRUE);
  return self;
}

void
burin_model_emit_changed(BurinModel *self)
{
  g_signal_emit(self, changed_signal, 0);
  for (guint id = PROP_MODIFIED; id < N_PROPS; id++)
    g_object_notify_by_pspec(G_OBJECT(self), properties[id]);
}

BurinGraph *
burin_model_get_graph(BurinModel *self)
{
  return self->graph;
}

BurinList *
burin_model_get_functions(BurinModel *self)
{
  return self->functions;
}

static GHashTable *
get_functions_by_name(BurinModel *self)
{
  if (g_once_init_enter(&self->functions_by_name)) {
    GHashTable *table =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    BURIN_FOR_EACH (BurinFunction, function, self->functions) {
      char *name = (char *)burin_function_get_name(function);
      if (!g_hash_table_contains(table, name))
        g_hash_table_insert(table, name, g_ptr_array_new());
      g_ptr_array_add(g_hash_table_lookup(table, name), function);
    }
    g_once_init_leave(&self->functions_by_name, table);
  }
  return self->functions_by_name;
}

BurinFunction *
burin_model_find_function(BurinModel *self, const char *domain, const char *name,
                          const char *overload)
{
  if (burin_list_length(self->functions) == 0)
    return NULL;
  GPtrArray *candidates = g_hash_table_lookup(get_functions_by_name(self), name);
  for (guint i = 0; candidates && i < candidates->len; i++) {
    BurinObject *function = candidates->pdata[i];
    if (g_str_equal(burin_domain_normalize(function->texts[BURIN_TEXT_DOMAIN]),
                    burin_domain_normalize(domain)) &&
        g_str_equal(burin_object_get_text(function, BURIN_TEXT_OVERLOAD), overload ? overload : ""))
      return (BurinFunction *)function;
  }
  return NULL;
}

GPtrArray *
burin_model_dup_graphs(BurinModel *self)
{
  GPtrArray *graphs = g_ptr_array_new();
  burin_graph_collect_graphs(self->graph, graphs);
  BURIN_FOR_EACH (BurinFunction, function, self->functions)
    burin_graph_collect_graphs(function->body, graphs);
  return graphs;
}

gint64
burin_model_get_ir_version(BurinModel *self)
{
  return self->ir_version;
}

void
burin_model_set_ir_version(BurinModel *self, gint64 version)
{
  burin_object_set_number(self, &self->ir_version, version);
}

gint64
burin_model_get_model_version(BurinModel *self)
{
  return self->model_version;
}

void
burin_model_set_model_version(BurinModel *self, gint64 version)
{
  burin_object_set_number(self, &self->model_version, version);
}

BurinEntries *
burin_model_get_opsets(BurinModel *self)
{
  return self->opsets;
}

void
burin_model_set_opsets(BurinModel *self, BurinEntries *opsets)
{
  burin_object_set_entries(self, &self->opsets, opsets);
}

guint
burin_model_get_n_ids(BurinModel *self)
{
  return self->objects->len;
}

gpointer
burin_model_lookup(BurinModel *self, guint id)
{
  gpointer object = id < self->objects->len ? self->objects->pdata[id] : NULL;
  return object && burin_object_is_attached(object) ? object : NULL;
}

GPtrArray *
burin_model_dup_objects(BurinModel *self)
{
  return g_ptr_array_copy(self->objects, NULL, NULL);
}

guint64
burin_model_get_revision(BurinModel *self)
{
  return self->revision;
}

/* The table leads from a name to a chain of its values by age, and borrows the first one's text. */
static void
index_name(GHashTable *table, BurinValue *value, gboolean add)
{
  const char *name = value->object.texts[BURIN_TEXT_NAME];
  if (!name)
    return;
  BurinValue *first = g_hash_table_lookup(table, name), **link = &first;
  while (*link && (*link)->object.id < value->object.id)
    link = &(*link)->namesake;
  if (add)
    value->namesake = *link;
  *link = add ? value : value->namesake;
  if (first)
    g_hash_table_replace(table, first->object.texts[BURIN_TEXT_NAME], first);
  else
    g_hash_table_remove(table, name);
}

void
burin_model_index_name(BurinModel *self, BurinValue *value, gboolean add)
{
  if (self->values_by_name)
    index_name(self->values_by_name, value, add);
}

BurinValue *
burin_model_first_named(BurinModel *self, const char *name)
{
  if (g_once_init_enter(&self->values_by_name)) {
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = self->objects->len; id-- > 0;) {
      gpointer object = self->objects->pdata[id];
      if (object && G_OBJECT_TYPE(object) == BURIN_TYPE_VALUE)
        index_name(table, object, TRUE);
    }
    g_once_init_leave(&self->values_by_name, table);
  }
  return g_hash_table_lookup(self->values_by_name, name);
}

GPtrArray *
burin_model_dup_values_named(BurinModel *self, const char *name)
{
  GPtrArray *values = g_ptr_array_new();
  for (BurinValue *value = burin_model_first_named(self, name); value; value = value->namesake)
    if (burin_value_is_live(value))
      g_ptr_array_add(values, value);
  return values;
}

void
burin_model_release_names(BurinModel *self)
{
  self->first_reserving_id = self->objects->len;
}

static gboolean
is_reserved(BurinModel *self, const char *name)
{
  for (BurinValue *value = burin_model_first_named(self, name); value; value = value->namesake)
    if (value->object.id >= self->first_reserving_id || burin_value_is_live(value))
      return TRUE;
  return FALSE;
}

static gboolean
is_taken(BurinModel *self, const char *stem, guint number)
{
  g_autofree char *name = g_strdup_printf("%s_%u", stem, number);
  return is_reserved(self, name);
}

char *
burin_model_dup_unique_name(BurinModel *self, const char *stem)
{
  if (*stem && !is_reserved(self, stem))
    return g_strdup(stem);
  /* A counter would make names depend on edits that were undone, and so break their replay. */
  guint taken = 0, vacant = 1;
  while (is_taken(self, stem, vacant)) {
    taken = vacant;
    vacant = vacant < 1u << 30 ? 2 * vacant : vacant + 1;
  }
  while (vacant - taken > 1) {
    guint middle = taken + (vacant - taken) / 2;
    *(is_taken(self, stem, middle) ? &taken : &vacant) = middle;
  }
  return g_strdup_printf("%s_%u", stem, vacant);
}

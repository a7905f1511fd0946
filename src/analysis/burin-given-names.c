/* Gives each unknown size a name of its own: n1, n2 and so on. */
#include "analysis/burin-given-names.h"

#include "analysis/burin-analysis.h"

/* An expression in given names that is longer than this says less than a new name does. */
#define MAX_EXPRESSION_LENGTH 16

struct _BurinGivenNames {
  GHashTable *names;  /* by place: a value's id and an axis */
  GHashTable *owners; /* by interned name: the id of its value */
  GPtrArray *taken;   /* the names that the model's inputs use */
  guint last_number;
};

static void
copy_entry(gpointer key, gpointer value, gpointer table)
{
  g_hash_table_insert(table, key, value);
}

BurinGivenNames *
burin_given_names_new(BurinModel *model, const BurinGivenNames *previous)
{
  BurinGivenNames *self = g_new(BurinGivenNames, 1);
  *self = (BurinGivenNames){
      .names = g_hash_table_new(NULL, NULL),
      .owners = g_hash_table_new(NULL, NULL),
      .taken = burin_model_dup_size_names(model),
      .last_number = previous ? previous->last_number : 0,
  };
  if (previous) {
    g_hash_table_foreach(previous->names, copy_entry, self->names);
    g_hash_table_foreach(previous->owners, copy_entry, self->owners);
  }
  return self;
}

void
burin_given_names_free(BurinGivenNames *self)
{
  g_hash_table_unref(self->names);
  g_hash_table_unref(self->owners);
  g_ptr_array_unref(self->taken);
  g_free(self);
}

static BurinDim
name_axis(BurinGivenNames *self, BurinValue *value, int axis)
{
  guint id = burin_object_get_id(value);
  gpointer place = GSIZE_TO_POINTER((gsize)id * BURIN_MAX_RANK + axis);
  const char *name = g_hash_table_lookup(self->names, place);
  while (!name || g_ptr_array_find(self->taken, name, NULL)) {
    g_autofree char *next = g_strdup_printf("n%u", ++self->last_number);
    name = g_intern_string(next);
  }
  g_hash_table_insert(self->names, place, (gpointer)name);
  g_hash_table_insert(self->owners, (gpointer)name, GUINT_TO_POINTER(id));
  /* Unlike an input's size, it is often 0. */
  return burin_dim_bounded_symbol(name, id, 0, BURIN_MAX_NAMED_SIZE);
}

static gboolean
is_inside(BurinValue *inner, BurinNode *node)
{
  BurinGraph *body;
  BurinGraph *graph = inner ? burin_value_get_graph(inner) : NULL;
  for (guint i = 0; graph && node && (body = burin_node_get_subgraph(node, i)); i++)
    if (burin_graph_contains(body, graph))
      return TRUE;
  return FALSE;
}

/* A name from inside a loop stands for another size on each pass, and so must not leave it. */
static gboolean
must_forget(BurinGivenNames *self, BurinValue *value, BurinDim size)
{
  g_autoptr(GPtrArray) symbols = g_ptr_array_new();
  gboolean has_given_name = FALSE;
  burin_dim_collect_symbols(size, symbols);
  for (guint i = 0; i < symbols->len; i++) {
    guint owner = GPOINTER_TO_UINT(g_hash_table_lookup(self->owners, symbols->pdata[i]));
    if (owner && is_inside(burin_model_lookup(burin_object_get_model(value), owner),
                           burin_value_get_producer(value)))
      return TRUE;
    has_given_name |= owner != 0;
  }
  g_autofree char *text = has_given_name ? burin_dim_to_string(size) : NULL;
  return text && strlen(text) > MAX_EXPRESSION_LENGTH;
}

/* The items of a sequence get no names, as each may have its own sizes. */
static BurinType *
dup_named(BurinGivenNames *self, BurinValue *value, BurinType *type, gboolean is_item)
{
  if (!type)
    return NULL;
  g_autoptr(BurinType) item = dup_named(self, value, type->item, TRUE);
  BurinType *named = burin_type_new(type->kind, type->dtype, item, type->rank, type->dims);
  for (int axis = 0; axis < type->rank; axis++) {
    BurinDim size = type->dims[axis];
    if (!burin_dim_is_known(size) ||
        (!burin_dim_is_constant(size) && must_forget(self, value, size)))
      named->dims[axis] = is_item ? burin_dim_unknown() : name_axis(self, value, axis);
  }
  return named;
}

BurinFact *
burin_given_names_fill(BurinGivenNames *self, BurinValue *value, BurinFact *fact)
{
  gint64 dims[BURIN_MAX_RANK];
  if (!fact || !value || burin_type_get_fixed(fact->type, dims) ||
      (self->last_number == 0 && burin_type_is_resolved(fact->type)))
    return fact;
  g_autoptr(BurinType) type = dup_named(self, value, fact->type, FALSE);
  burin_fact_unref(fact);
  return burin_fact_new(type);
}

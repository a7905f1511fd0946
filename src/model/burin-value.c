/* Values with their uses, and the entries that declare them. */
#include "model/burin-model-private.h"

G_DEFINE_FINAL_TYPE(BurinValue, burin_value, BURIN_TYPE_OBJECT)

static void
forget_value(gpointer object)
{
  BurinValue *self = object;
  self->producer = NULL;
  self->n_uses = 0;
  g_clear_pointer(&self->uses, g_free);
  g_clear_pointer(&self->declarations, g_slist_free);
  g_clear_object(&self->weight);
}

static void
burin_value_class_init(BurinValueClass *klass)
{
  klass->parent_class.forget = forget_value;
  burin_object_install_texts(klass, 1, (BurinText[]){BURIN_TEXT_NAME});
}

static void
burin_value_init(BurinValue *self)
{
}

BurinValue *
burin_value_new(BurinModel *model, const char *name)
{
  BurinValue *self = burin_object_new(BURIN_TYPE_VALUE, model);
  burin_object_set_text(self, BURIN_TEXT_NAME, name);
  return self;
}

const char *
burin_value_get_name(BurinValue *self)
{
  return burin_object_get_text(self, BURIN_TEXT_NAME);
}

gboolean
burin_value_is_live(BurinValue *self)
{
  return self->object.attached || self->producer || self->n_uses > 0 || self->declarations;
}

BurinGraph *
burin_value_get_graph(BurinValue *self)
{
  if (self->producer)
    return burin_node_get_graph(self->producer);
  if (self->object.attached)
    return (BurinGraph *)self->object.list->owner;
  BurinDeclaration *input = burin_value_get_input(self);
  return input ? burin_declaration_get_graph(input) : NULL;
}

BurinNode *
burin_value_get_producer(BurinValue *self)
{
  return self ? self->producer : NULL;
}

guint
burin_value_get_producer_index(BurinValue *self)
{
  return self->producer_index;
}

gboolean
burin_value_is_initializer(BurinValue *self)
{
  return self->object.attached;
}

static BurinDeclaration *
find_declaration(BurinValue *self, BurinListRole role)
{
  for (GSList *link = self->declarations; link; link = link->next)
    if (((BurinObject *)link->data)->list->role == role)
      return link->data;
  return NULL;
}

BurinDeclaration *
burin_value_get_input(BurinValue *self)
{
  return find_declaration(self, BURIN_LIST_INPUTS);
}

BurinDeclaration *
burin_value_get_output(BurinValue *self)
{
  return find_declaration(self, BURIN_LIST_OUTPUTS);
}

BurinDeclaration *
burin_value_get_info(BurinValue *self)
{
  return find_declaration(self, BURIN_LIST_VALUE_INFOS);
}

BurinType *
burin_value_get_stored_type(BurinValue *self)
{
  for (BurinListRole role = BURIN_LIST_INPUTS; role <= BURIN_LIST_VALUE_INFOS; role++) {
    BurinDeclaration *declaration = find_declaration(self, role);
    if (declaration && declaration->type)
      return declaration->type;
  }
  return NULL;
}

guint
burin_value_get_n_uses(BurinValue *self)
{
  return self->n_uses;
}

const BurinUse *
burin_value_get_uses(BurinValue *self)
{
  return self->uses;
}

void
burin_value_add_use(BurinSlot *slot, BurinUse use)
{
  BurinValue *self = slot->value;
  if (self->n_uses == self->uses_capacity) {
    self->uses_capacity = MAX(1, 2 * self->n_uses);
    self->uses = g_renew(BurinUse, self->uses, self->uses_capacity);
  }
  slot->place = self->n_uses++;
  self->uses[slot->place] = use;
}

void
burin_value_remove_use(BurinSlot *slot)
{
  BurinValue *self = slot->value;
  BurinUse last = self->uses[--self->n_uses];
  self->uses[slot->place] = last;
  (last.node ? &last.node->inputs->at[last.index] : &last.output->slot)->place = slot->place;
}

BurinWeight *
burin_value_get_weight(BurinValue *self)
{
  return self->weight;
}

void
burin_value_set_weight(BurinValue *self, BurinWeight *weight)
{
  burin_object_set_pointer(self, &self->weight, weight ? g_object_ref(weight) : NULL,
                           g_object_unref);
}

G_DEFINE_FINAL_TYPE(BurinDeclaration, burin_declaration, BURIN_TYPE_OBJECT)

static int
compare_ages(gconstpointer a, gconstpointer b)
{
  return ((const BurinObject *)a)->id < ((const BurinObject *)b)->id ? -1 : 1;
}

static void
link_declaration(gpointer object, gboolean attach)
{
  BurinDeclaration *self = object;
  BurinValue *value = self->slot.value;
  if (!value)
    return;
  value->declarations = attach ? g_slist_insert_sorted(value->declarations, self, compare_ages)
                               : g_slist_remove(value->declarations, self);
  if (self->object.list->role != BURIN_LIST_OUTPUTS)
    return;
  if (attach)
    burin_value_add_use(&self->slot, (BurinUse){.output = self});
  else
    burin_value_remove_use(&self->slot);
}

static void
forget_declaration(gpointer object)
{
  BurinDeclaration *self = object;
  self->slot.value = NULL;
  g_clear_pointer(&self->type, burin_type_unref);
}

static void
burin_declaration_class_init(BurinDeclarationClass *klass)
{
  klass->parent_class.link = link_declaration;
  klass->parent_class.forget = forget_declaration;
  burin_object_install_texts(klass, 1, (BurinText[]){BURIN_TEXT_DOC});
}

static void
burin_declaration_init(BurinDeclaration *self)
{
}

BurinDeclaration *
burin_declaration_new(BurinValue *value, BurinType *type)
{
  BurinDeclaration *self = burin_object_new(BURIN_TYPE_DECLARATION, value->object.model);
  self->slot.value = value;
  self->type = burin_type_ref(type);
  return self;
}

BurinGraph *
burin_declaration_get_graph(BurinDeclaration *self)
{
  return self->object.list ? (BurinGraph *)self->object.list->owner : NULL;
}

BurinValue *
burin_declaration_get_value(BurinDeclaration *self)
{
  return self->slot.value;
}

static void
swap_value(BurinUndoEntry *change)
{
  BurinDeclaration *self = change->object;
  if (self->object.attached)
    link_declaration(self, FALSE);
  BURIN_SWAP(gpointer, self->slot.value, change->pointer);
  if (self->object.attached)
    link_declaration(self, TRUE);
}

void
burin_declaration_set_value(BurinDeclaration *self, BurinValue *value)
{
  g_return_if_fail(value);
  if (value != self->slot.value)
    burin_change_apply((BurinUndoEntry){swap_value, self, 0, value});
}

BurinType *
burin_declaration_get_stored_type(BurinDeclaration *self)
{
  return self->type;
}

void
burin_declaration_set_stored_type(BurinDeclaration *self, BurinType *type)
{
  if (!burin_type_equal(self->type, type))
    burin_object_set_pointer(self, &self->type, burin_type_ref(type),
                             (GDestroyNotify)burin_type_unref);
}

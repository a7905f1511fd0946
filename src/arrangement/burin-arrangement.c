/* Holds the moves, notes and groups of a model, and keeps them attached through its changes. */
#include "arrangement/burin-arrangement.h"

#define pin_at(self, i) ((BurinPin *)(self)->pins->pdata[i])

static void
free_pin(gpointer data)
{
  BurinPin *pin = data;

  g_array_unref(pin->anchors);
  g_free(pin->text);
  g_free(pin);
}

BurinArrangement *
burin_arrangement_new(void)
{
  BurinArrangement *self = g_atomic_rc_box_new0(BurinArrangement);

  self->pins = g_ptr_array_new_with_free_func(free_pin);
  return self;
}

static void
add_anchor(BurinPin *pin, BurinAnchor anchor)
{
  g_array_append_val(pin->anchors, anchor);
}

static BurinPin *
add_like(BurinArrangement *self, BurinPin pattern)
{
  BurinPin *pin = g_memdup2(&pattern, sizeof pattern);

  pin->text = g_utf8_make_valid(pattern.text != NULL ? pattern.text : "", -1);
  pin->anchors = g_array_new(FALSE, FALSE, sizeof(BurinAnchor));
  g_array_set_clear_func(pin->anchors, (GDestroyNotify)burin_anchor_clear);
  g_ptr_array_add(self->pins, pin);
  return pin;
}

BurinArrangement *
burin_arrangement_copy(const BurinArrangement *self)
{
  BurinArrangement *copy = burin_arrangement_new();

  for (guint i = 0; i < self->pins->len; i++) {
    BurinPin *pin = add_like(copy, *pin_at(self, i));

    for (guint a = 0; a < pin_at(self, i)->anchors->len; a++)
      add_anchor(pin, burin_anchor_copy(burin_pin_anchor(pin_at(self, i), a)));
  }
  return copy;
}

BurinArrangement *
burin_arrangement_ref(BurinArrangement *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
clear_arrangement(gpointer self)
{
  g_ptr_array_unref(((BurinArrangement *)self)->pins);
}

void
burin_arrangement_unref(BurinArrangement *self)
{
  g_atomic_rc_box_release_full(self, clear_arrangement);
}

BurinPin *
burin_arrangement_get_pin(const BurinArrangement *self, guint serial)
{
  for (guint i = 0; i < self->pins->len; i++)
    if (pin_at(self, i)->serial == serial)
      return pin_at(self, i);
  return NULL;
}

BurinPin *
burin_arrangement_find_pin(const BurinArrangement *self, BurinPinKind kind,
                           const BurinAnchor *anchor)
{
  for (guint i = 0; i < self->pins->len; i++)
    if (pin_at(self, i)->kind == kind &&
        burin_anchor_equal(burin_pin_anchor(pin_at(self, i), 0), anchor))
      return pin_at(self, i);
  return NULL;
}

GPtrArray *
burin_arrangement_dup_groups(const BurinArrangement *self)
{
  GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)burin_node_group_free);

  for (guint i = 0; self != NULL && i < self->pins->len; i++) {
    const BurinPin *pin = pin_at(self, i);

    if (pin->kind != BURIN_PIN_GROUP)
      continue;

    BurinNodeGroup *group = burin_node_group_new(pin->serial, pin->text);

    for (guint a = 0; a < pin->anchors->len; a++)
      g_array_append_val(group->ids, burin_pin_anchor(pin, a)->id);
    g_ptr_array_add(groups, group);
  }
  return groups;
}

gboolean
burin_arrangement_has_moves(const BurinArrangement *self)
{
  for (guint i = 0; i < self->pins->len; i++)
    if (pin_at(self, i)->offset.across != 0 || pin_at(self, i)->offset.along != 0)
      return TRUE;
  return FALSE;
}

BurinPin *
burin_arrangement_add_pin(BurinArrangement *self, BurinPinKind kind, const BurinAnchor *anchor,
                          const char *text)
{
  guint serial = self->pins->len > 0 ? pin_at(self, self->pins->len - 1)->serial + 1 : 1;
  BurinPin *pin = add_like(self, (BurinPin){.kind = kind, .serial = serial, .text = (char *)text});

  if (anchor != NULL)
    add_anchor(pin, burin_anchor_copy(anchor));
  return pin;
}

BurinPin *
burin_arrangement_add_group(BurinArrangement *self, GPtrArray *nodes, const char *name)
{
  BurinPin *pin = burin_arrangement_add_pin(self, BURIN_PIN_GROUP, NULL, name);

  for (guint i = 0; i < nodes->len; i++)
    add_anchor(pin, burin_anchor_for_object(nodes->pdata[i]));
  return pin;
}

/* What was on a group's frame must not pass to the next group that gets its number. A note stays
 * with the group's first node. */
static void
release_frame(BurinArrangement *self, guint serial)
{
  g_autofree char *key = g_strdup_printf(BURIN_GROUP_KEY "%u", serial);

  for (guint i = self->pins->len; i-- > 0;) {
    BurinAnchor *anchor = burin_pin_anchor(pin_at(self, i), 0);

    if (pin_at(self, i)->kind == BURIN_PIN_GROUP || g_strcmp0(anchor->scope, key) != 0)
      continue;
    if (pin_at(self, i)->kind == BURIN_PIN_NOTE)
      g_clear_pointer(&anchor->scope, g_free);
    else
      g_ptr_array_remove_index(self->pins, i);
  }
}

void
burin_arrangement_remove_pin(BurinArrangement *self, guint serial)
{
  if (g_ptr_array_remove(self->pins, burin_arrangement_get_pin(self, serial)))
    release_frame(self, serial);
}

void
burin_pin_set_text(BurinPin *self, const char *text)
{
  g_free(self->text);
  self->text = g_utf8_make_valid(text, -1);
}

void
burin_pin_move_by(BurinPin *self, BurinOffset offset)
{
  self->offset.across =
      CLAMP(self->offset.across + offset.across, -BURIN_MAX_OFFSET, BURIN_MAX_OFFSET);
  self->offset.along =
      CLAMP(self->offset.along + offset.along, -BURIN_MAX_OFFSET, BURIN_MAX_OFFSET);
}

void
burin_arrangement_drop_moves(BurinArrangement *self)
{
  for (guint i = self->pins->len; i-- > 0;) {
    pin_at(self, i)->offset = (BurinOffset){0, 0};
    if (pin_at(self, i)->kind == BURIN_PIN_MOVE)
      g_ptr_array_remove_index(self->pins, i);
  }
}

void
burin_arrangement_attach(BurinArrangement *self, BurinModel *model, BurinModel *earlier)
{
  g_autoptr(BurinAnchorFinder) finder = burin_anchor_finder_new(model);

  for (guint i = 0; i < self->pins->len; i++) {
    for (guint a = 0; a < pin_at(self, i)->anchors->len; a++) {
      BurinAnchor *anchor = burin_pin_anchor(pin_at(self, i), a);
      g_auto(BurinAnchor) latest = burin_anchor_for_object(
          earlier != NULL ? burin_anchor_get_object(anchor, earlier) : NULL);
      guint id = burin_anchor_finder_find(finder, &latest);

      anchor->id = id != 0 ? id : burin_anchor_finder_find(finder, anchor);
      anchor->is_lost = anchor->id == 0;
    }
  }
}

static gboolean
is_member(GHashTable *members, BurinNode *node)
{
  return node != NULL &&
         g_hash_table_contains(members, GUINT_TO_POINTER(burin_object_get_id(node)));
}

static gboolean
lies_between(GHashTable *members, BurinNode *node)
{
  BurinValue *input = burin_node_get_input(node, 0);
  BurinValue *output = burin_node_get_output(node, 0);

  if (input == NULL || output == NULL || !is_member(members, burin_value_get_producer(input)))
    return FALSE;
  for (guint u = 0; u < burin_value_get_n_uses(output); u++)
    if (is_member(members, burin_value_get_uses(output)[u].node))
      return TRUE;
  return FALSE;
}

static void
adopt_new_nodes(BurinPin *group, BurinModel *model, guint first_new_id)
{
  g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);

  for (guint a = 0; a < group->anchors->len; a++)
    g_hash_table_add(members, GUINT_TO_POINTER(burin_pin_anchor(group, a)->id));
  for (guint id = first_new_id; id < burin_model_get_n_ids(model); id++) {
    gpointer node = burin_model_lookup(model, id);

    if (BURIN_IS_NODE(node) && !is_member(members, node) && lies_between(members, node))
      add_anchor(group, burin_anchor_for_object(node));
  }
}

void
burin_arrangement_follow_edit(BurinArrangement *self, BurinModel *model, guint first_new_id)
{
  g_autoptr(BurinAnchorFinder) finder = burin_anchor_finder_new(model);

  for (guint i = 0; i < self->pins->len; i++) {
    BurinPin *pin = pin_at(self, i);

    for (guint a = 0; a < pin->anchors->len; a++) {
      BurinAnchor *anchor = burin_pin_anchor(pin, a);
      gboolean is_there = burin_anchor_get_object(anchor, model) != NULL;
      guint id = is_there || anchor->is_lost ? 0 : burin_anchor_finder_find(finder, anchor);

      /* A lost id is kept, as an undo brings its object back. */
      anchor->id = id != 0 ? id : anchor->id;
      anchor->is_lost = !is_there && id == 0;
    }
    if (pin->kind == BURIN_PIN_GROUP)
      adopt_new_nodes(pin, model, first_new_id);
  }
}

void
burin_arrangement_take_names(BurinArrangement *self, BurinModel *model)
{
  g_autoptr(BurinAnchorFinder) finder = burin_anchor_finder_new(model);

  for (guint i = 0; i < self->pins->len; i++) {
    for (guint a = 0; a < pin_at(self, i)->anchors->len; a++) {
      BurinAnchor *anchor = burin_pin_anchor(pin_at(self, i), a);

      if (burin_anchor_get_object(anchor, model) != NULL)
        burin_anchor_take_names(anchor, model);
      else if (burin_anchor_finder_find(finder, anchor) != 0)
        anchor->is_gone = TRUE;
    }
  }
}

static gboolean
has_note(const BurinArrangement *self, const char *text)
{
  for (guint i = 0; i < self->pins->len; i++)
    if (pin_at(self, i)->kind == BURIN_PIN_NOTE && g_str_equal(pin_at(self, i)->text, text))
      return TRUE;
  return FALSE;
}

void
burin_arrangement_add_notes_of(BurinArrangement *self, const BurinArrangement *other)
{
  for (guint i = 0; i < other->pins->len; i++) {
    const BurinPin *pin = pin_at(other, i);

    if (pin->kind == BURIN_PIN_NOTE && !has_note(self, pin->text))
      burin_arrangement_add_pin(self, BURIN_PIN_NOTE, burin_pin_anchor(pin, 0), pin->text);
  }
}

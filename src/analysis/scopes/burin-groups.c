/* Puts the groups that the user has made into a tree of scopes. */
#include "analysis/scopes/burin-scopes-private.h"

BurinNodeGroup *
burin_node_group_new(guint serial, const char *label)
{
  BurinNodeGroup *self = g_new0(BurinNodeGroup, 1);

  self->serial = serial;
  self->label = g_strdup(label);
  self->ids = g_array_new(FALSE, FALSE, sizeof(guint));
  return self;
}

void
burin_node_group_free(BurinNodeGroup *self)
{
  g_free(self->label);
  g_array_unref(self->ids);
  g_free(self);
}

guint
burin_scope_get_group_serial(const BurinScope *self)
{
  if (self->kind != BURIN_SCOPE_GROUP)
    return 0;
  return g_ascii_strtoull(strstr(self->key, BURIN_GROUP_KEY) + strlen(BURIN_GROUP_KEY), NULL, 10);
}

/* Where its boxes stand in this graph, of those that the model still has. */
static GArray *
dup_positions(BurinScopes *self, const BurinNodeGroup *group)
{
  BurinModel *model = burin_object_get_model(burin_list_at(self->nodes, 0));
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  GArray *positions = g_array_new(FALSE, FALSE, sizeof(int));

  for (guint i = 0; i < group->ids->len; i++) {
    gpointer node = burin_model_lookup(model, g_array_index(group->ids, guint, i));
    int position = BURIN_IS_NODE(node) ? burin_list_find(self->nodes, node) : -1;

    if (position >= 0 && self->is_box[position] && g_hash_table_add(seen, node))
      g_array_append_val(positions, position);
  }
  return positions;
}

/* A scope that is in the group with all its nodes goes in whole. Any other gives up those nodes. */
static void
add_group(BurinScopes *self, const BurinNodeGroup *group)
{
  g_autoptr(GArray) positions = dup_positions(self, group);
  const int *at = (const int *)positions->data;
  g_autofree guint *n_members = g_new0(guint, self->all->len);
  g_autofree BurinScope **wholes = g_new0(BurinScope *, positions->len + 1);

  if (positions->len == 0)
    return;
  for (guint i = 0; i < positions->len; i++)
    for (const BurinScope *scope = self->of_node[at[i]]; scope != NULL; scope = scope->parent)
      n_members[scope->index]++;

  BurinScope *parent = self->of_node[at[0]];

  while (parent->parent != NULL &&
         (n_members[parent->index] < positions->len || parent->n_boxes == positions->len))
    parent = parent->parent;
  for (guint i = 0; i < positions->len; i++)
    for (BurinScope *scope = self->of_node[at[i]];
         scope != parent && n_members[scope->index] == scope->n_boxes; scope = scope->parent)
      wholes[i] = scope;

  BurinScope *scope = burin_scopes_add(
      self, parent, BURIN_SCOPE_GROUP,
      g_strdup_printf("%s" BURIN_GROUP_KEY "%u", burin_scopes_get_root(self)->key, group->serial),
      g_strdup(group->label));

  for (guint i = 0; i < positions->len; i++) {
    if (wholes[i] != NULL)
      wholes[i]->parent = scope;
    else
      self->of_node[at[i]] = scope;
  }
  burin_scopes_fill(self);
}

void
burin_scopes_add_groups(BurinScopes *self, const GPtrArray *groups)
{
  for (guint i = 0; groups != NULL && burin_list_length(self->nodes) > 0 && i < groups->len; i++)
    add_group(self, groups->pdata[i]);
}

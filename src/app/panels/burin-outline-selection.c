/* Finds the rows of the outline that the selection marks, and what chosen rows select. */
#include "app/panels/burin-outline-selection.h"

gboolean
burin_outline_is_scope_covered(BurinDocument *document, const BurinScope *scope)
{
  for (guint i = 0; i < scope->nodes->len; i++)
    if (!burin_document_is_selected(document, burin_object_get_id(scope->nodes->pdata[i])) &&
        !burin_node_is_mere_constant(scope->nodes->pdata[i]))
      return FALSE;
  return TRUE;
}

/* @selected_scope may be NULL. */
static gboolean
is_row_selected(BurinDocument *document, const BurinScope *selected_scope,
                const BurinOutlineRow *row)
{
  if (row->kind != BURIN_OUTLINE_SCOPE)
    return burin_document_is_selected(document, row->id);
  if (selected_scope != NULL)
    return g_str_equal(row->key, selected_scope->key);

  const BurinScope *scope = burin_document_get_n_selected(document) > 1
                                ? burin_document_find_scope(document, row->key)
                                : NULL;

  return scope != NULL && burin_outline_is_scope_covered(document, scope);
}

GtkBitset *
burin_outline_find_selection(BurinDocument *document, const GPtrArray *rows)
{
  const BurinScope *scope = burin_document_get_selected_scope(document);
  GtkBitset *positions = gtk_bitset_new_empty();

  for (guint i = 0; i < rows->len; i++)
    if (is_row_selected(document, scope, rows->pdata[i]))
      gtk_bitset_add(positions, i);
  return positions;
}

void
burin_outline_select_row(BurinDocument *document, const BurinOutlineRow *row)
{
  if (row->kind == BURIN_OUTLINE_SCOPE)
    burin_document_select_scope(document, row->key);
  else
    burin_document_select(document, row->id);
}

/* A graph or a function can only be selected alone. */
static void
add_object(GArray *ids, gpointer object)
{
  if (BURIN_IS_NODE(object) || BURIN_IS_VALUE(object))
    g_array_append_vals(ids, &(guint){burin_object_get_id(object)}, 1);
}

/* @scope may be NULL. */
static void
add_scope(GArray *ids, const BurinScope *scope)
{
  for (guint i = 0; scope != NULL && i < scope->nodes->len; i++)
    add_object(ids, scope->nodes->pdata[i]);
}

static void
add_selection(GArray *ids, BurinDocument *document)
{
  add_scope(ids, burin_document_get_selected_scope(document));
  for (guint i = 0; i < burin_document_get_n_selected(document); i++)
    add_object(ids, burin_document_get_selected(document, i));
}

static void
add_rows(GArray *ids, BurinDocument *document, const GPtrArray *rows, GtkBitset *positions)
{
  for (guint i = 0; i < rows->len; i++) {
    const BurinOutlineRow *row = rows->pdata[i];

    if (!gtk_bitset_contains(positions, i))
      continue;
    if (row->kind == BURIN_OUTLINE_SCOPE)
      add_scope(ids, burin_document_find_scope(document, row->key));
    else
      add_object(ids, burin_model_lookup(burin_document_get_model(document), row->id));
  }
}

static void
remove_ids(GArray *ids, const GArray *unwanted)
{
  g_autoptr(GtkBitset) set = gtk_bitset_new_empty();
  guint n_kept = 0;

  for (guint i = 0; i < unwanted->len; i++)
    gtk_bitset_add(set, g_array_index(unwanted, guint, i));
  for (guint i = 0; i < ids->len; i++)
    if (!gtk_bitset_contains(set, g_array_index(ids, guint, i)))
      g_array_index(ids, guint, n_kept++) = g_array_index(ids, guint, i);
  g_array_set_size(ids, n_kept);
}

void
burin_outline_choose_rows(BurinDocument *document, const GPtrArray *rows, GtkBitset *positions,
                          BurinChoice choice)
{
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(guint));

  add_rows(chosen, document, rows, positions);
  if (choice == BURIN_CHOICE_ADD && chosen->len == 0)
    return;
  if (choice != BURIN_CHOICE_ONLY)
    add_selection(ids, document);
  if (choice == BURIN_CHOICE_REMOVE)
    remove_ids(ids, chosen);
  else
    g_array_append_vals(ids, chosen->data, chosen->len);
  burin_document_select_many(document, (guint *)ids->data, ids->len);
}

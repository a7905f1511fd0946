/* Makes the rows of a list model as they are asked for, and keeps those in use up to date. */
#include "app/widgets/burin-row-list.h"

#include "render/burin-font.h"

#define MAX_TEXT_CHARS 400

struct _BurinTableRow {
  GObject parent_instance;

  BurinRowList *list; /* not owned; NULL once the row has left it */
  guint index;
  gpointer record;
  BurinRowContent *content; /* NULL until it is asked for */
};

struct _BurinRowList {
  GObject parent_instance;

  BurinDescribeFunc describe;
  gpointer user_data;
  GPtrArray *records;
  GHashTable *rows; /* index -> BurinTableRow, not owned: those that somebody holds */
  GtkBitset *marked;
};

static guint row_changed_signal;

static void burin_row_list_init_model(GListModelInterface *iface);
static void burin_row_list_init_selection(GtkSelectionModelInterface *iface);

G_DEFINE_FINAL_TYPE(BurinTableRow, burin_table_row, G_TYPE_OBJECT)
G_DEFINE_FINAL_TYPE_WITH_CODE(BurinRowList, burin_row_list, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, burin_row_list_init_model)
                                  G_IMPLEMENT_INTERFACE(GTK_TYPE_SELECTION_MODEL,
                                                        burin_row_list_init_selection))

static void
free_content(BurinRowContent *content)
{
  for (int i = 0; i < BURIN_MAX_COLUMNS; i++)
    g_free(content->cells[i]);
  g_free(content->note);
  g_free(content->tooltip);
  g_free(content);
}

gpointer
burin_table_row_get_record(BurinTableRow *self)
{
  return self->record;
}

const BurinRowContent *
burin_table_row_get_content(BurinTableRow *self)
{
  if (self->content == NULL) {
    self->content = g_new0(BurinRowContent, 1);
    if (self->list != NULL)
      self->list->describe(self->record, self->content, self->list->user_data);
  }
  return self->content;
}

char *
burin_table_row_dup_text(BurinTableRow *self)
{
  const BurinRowContent *content = burin_table_row_get_content(self);
  g_autoptr(GString) text = g_string_new(content->cells[0]);

  if (content->note != NULL)
    g_string_append_printf(text, " %s", content->note);
  for (int i = 1; i < BURIN_MAX_COLUMNS && content->cells[i] != NULL; i++)
    g_string_append_printf(text, ", %s", content->cells[i]);
  return burin_text_for_display(text->str, MAX_TEXT_CHARS);
}

static void
burin_table_row_finalize(GObject *object)
{
  BurinTableRow *self = BURIN_TABLE_ROW(object);

  if (self->list != NULL)
    g_hash_table_remove(self->list->rows, GUINT_TO_POINTER(self->index));
  g_clear_pointer(&self->content, free_content);
  G_OBJECT_CLASS(burin_table_row_parent_class)->finalize(object);
}

static void
burin_table_row_class_init(BurinTableRowClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_table_row_finalize;
  row_changed_signal = g_signal_new("changed", BURIN_TYPE_TABLE_ROW, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 0);
}

static void
burin_table_row_init(BurinTableRow *self)
{
}

BurinRowList *
burin_row_list_new(BurinDescribeFunc describe, gpointer user_data)
{
  BurinRowList *self = g_object_new(BURIN_TYPE_ROW_LIST, NULL);

  self->describe = describe;
  self->user_data = user_data;
  return self;
}

/* Gives each row in use the record at its place, and lets go of those past the end. Returns the
 * rows that had been described, as only they can be on show. */
static GPtrArray *
renew_rows(BurinRowList *self)
{
  GPtrArray *described = g_ptr_array_new_with_free_func(g_object_unref);
  GHashTableIter iter;
  BurinTableRow *row;

  g_hash_table_iter_init(&iter, self->rows);
  while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&row)) {
    if (row->index >= self->records->len) {
      row->list = NULL;
      row->record = NULL;
      g_hash_table_iter_remove(&iter);
      continue;
    }
    row->record = self->records->pdata[row->index];
    if (row->content != NULL)
      g_ptr_array_add(described, g_object_ref(row));
    g_clear_pointer(&row->content, free_content);
  }
  return described;
}

void
burin_row_list_set_records(BurinRowList *self, GPtrArray *records, gboolean reorders)
{
  g_autoptr(GPtrArray) old = self->records;

  self->records = records != NULL ? g_ptr_array_ref(records) : g_ptr_array_new();

  g_autoptr(GPtrArray) described = renew_rows(self);
  guint n_kept = reorders ? 0 : MIN(old->len, self->records->len);

  if (old->len > n_kept || self->records->len > n_kept)
    g_list_model_items_changed(G_LIST_MODEL(self), n_kept, old->len - n_kept,
                               self->records->len - n_kept);
  for (guint i = 0; i < described->len; i++)
    g_signal_emit(described->pdata[i], row_changed_signal, 0);
}

GPtrArray *
burin_row_list_get_records(BurinRowList *self)
{
  return self->records;
}

static GType
burin_row_list_get_item_type(GListModel *model)
{
  return BURIN_TYPE_TABLE_ROW;
}

static guint
burin_row_list_get_n_items(GListModel *model)
{
  return BURIN_ROW_LIST(model)->records->len;
}

static gpointer
burin_row_list_get_item(GListModel *model, guint index)
{
  BurinRowList *self = BURIN_ROW_LIST(model);
  BurinTableRow *row = g_hash_table_lookup(self->rows, GUINT_TO_POINTER(index));

  if (row != NULL)
    return g_object_ref(row);
  if (index >= self->records->len)
    return NULL;
  row = g_object_new(BURIN_TYPE_TABLE_ROW, NULL);
  row->list = self;
  row->index = index;
  row->record = self->records->pdata[index];
  g_hash_table_insert(self->rows, GUINT_TO_POINTER(index), row);
  return row;
}

static void
burin_row_list_init_model(GListModelInterface *iface)
{
  iface->get_item_type = burin_row_list_get_item_type;
  iface->get_n_items = burin_row_list_get_n_items;
  iface->get_item = burin_row_list_get_item;
}

void
burin_row_list_mark(BurinRowList *self, GtkBitset *positions)
{
  g_autoptr(GtkBitset) old = self->marked;

  self->marked = gtk_bitset_ref(positions);
  if (self->records->len > 0 && !gtk_bitset_equals(old, positions))
    gtk_selection_model_selection_changed(GTK_SELECTION_MODEL(self), 0, self->records->len);
}

static GtkBitset *
burin_row_list_get_selection_in_range(GtkSelectionModel *model, guint position, guint count)
{
  return gtk_bitset_ref(BURIN_ROW_LIST(model)->marked);
}

static gboolean
burin_row_list_is_selected(GtkSelectionModel *model, guint position)
{
  return gtk_bitset_contains(BURIN_ROW_LIST(model)->marked, position);
}

static gboolean
burin_row_list_set_selection(GtkSelectionModel *model, GtkBitset *selected, GtkBitset *mask)
{
  if (gtk_bitset_is_empty(selected))
    g_signal_emit_by_name(model, "chosen", mask, BURIN_CHOICE_REMOVE);
  else
    g_signal_emit_by_name(model, "chosen", selected,
                          gtk_bitset_equals(selected, mask) ? BURIN_CHOICE_ADD : BURIN_CHOICE_ONLY);
  return TRUE;
}

static void
burin_row_list_init_selection(GtkSelectionModelInterface *iface)
{
  iface->get_selection_in_range = burin_row_list_get_selection_in_range;
  iface->is_selected = burin_row_list_is_selected;
  iface->set_selection = burin_row_list_set_selection;
}

static void
burin_row_list_finalize(GObject *object)
{
  BurinRowList *self = BURIN_ROW_LIST(object);
  GHashTableIter iter;
  BurinTableRow *row;

  g_hash_table_iter_init(&iter, self->rows);
  while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&row)) {
    row->list = NULL;
    row->record = NULL;
  }
  g_hash_table_unref(self->rows);
  g_ptr_array_unref(self->records);
  gtk_bitset_unref(self->marked);
  G_OBJECT_CLASS(burin_row_list_parent_class)->finalize(object);
}

static void
burin_row_list_class_init(BurinRowListClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_row_list_finalize;
  g_signal_new("chosen", BURIN_TYPE_ROW_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               2, GTK_TYPE_BITSET, G_TYPE_INT);
}

static void
burin_row_list_init(BurinRowList *self)
{
  self->records = g_ptr_array_new();
  self->rows = g_hash_table_new(NULL, NULL);
  self->marked = gtk_bitset_new_empty();
}

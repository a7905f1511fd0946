/* A GListModel over an array of records. Each item is a BurinTableRow, which carries one record and
 * the text that stands for it. Both are made on demand, so a long list costs only what is in sight.
 */
#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define BURIN_MAX_COLUMNS 5

/* It starts zeroed. The row frees the texts that are not const. All are plain, and any bytes. */
typedef struct {
  int indent;
  const char *icon;
  const char *icon_class; /* a style class, such as "error" */
  char *cells[BURIN_MAX_COLUMNS];
  char *note; /* faint, after the first cell */
  char *tooltip;
  const char *button; /* its label */
  gboolean bold;
  gboolean faint;
} BurinRowContent;

/* A record is any pointer, or a number in one. */
typedef void (*BurinDescribeFunc)(gpointer record, BurinRowContent *content, gpointer user_data);

/* Signal: "changed" when it has another record, or its record is to be described again. */
#define BURIN_TYPE_TABLE_ROW (burin_table_row_get_type())
G_DECLARE_FINAL_TYPE(BurinTableRow, burin_table_row, BURIN, TABLE_ROW, GObject)

gpointer burin_table_row_get_record(BurinTableRow *self);
const BurinRowContent *burin_table_row_get_content(BurinTableRow *self);
/* All its cells in one line of valid UTF-8, as a screen reader gets them. */
char *burin_table_row_dup_text(BurinTableRow *self);

/* What the user asks for some rows: that they be the selection, join it, or leave it. */
typedef enum { BURIN_CHOICE_ONLY, BURIN_CHOICE_ADD, BURIN_CHOICE_REMOVE } BurinChoice;

/* It is also a GtkSelectionModel of several rows, which its owner marks. A view's wish only emits
 * "chosen" (GtkBitset, BurinChoice). GtkMultiSelection would not tell a click from a Ctrl+click
 * that leaves the same rows, and would hold an item for each selected one. */
#define BURIN_TYPE_ROW_LIST (burin_row_list_get_type())
G_DECLARE_FINAL_TYPE(BurinRowList, burin_row_list, BURIN, ROW_LIST, GObject)

BurinRowList *burin_row_list_new(BurinDescribeFunc describe, gpointer user_data);
/* Adds a reference to @records, which must not change from now on; NULL is none. Rows that exist
 * stay, and take the record at their place, so that views keep their widgets and scrolling. With
 * @reorders, all rows count as replaced, which a GtkSortListModel needs to sort them again. */
void burin_row_list_set_records(BurinRowList *self, GPtrArray *records, gboolean reorders);
GPtrArray *burin_row_list_get_records(BurinRowList *self);
/* Adds a reference to @positions, which must not change from now on. */
void burin_row_list_mark(BurinRowList *self, GtkBitset *positions);

G_END_DECLS

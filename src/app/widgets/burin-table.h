/* A scrolling table or list of records, of any length. If its columns have titles it is a
 * GtkColumnView, whose headers, and the keys 1 to 5, sort through a GtkSortListModel. If not, it
 * is a GtkListView.
 *
 *   <object class="BurinTable" id="table">
 *     <property name="label" translatable="yes">Weights</property>
 *     <property name="placeholder" translatable="yes">No weights</property>
 *     <signal name="picked" handler="on_picked" swapped="yes"/>
 *     <child>
 *       <object class="BurinTableColumn">
 *         <property name="title" translatable="yes">Size</property>
 *         <property name="chars">8</property>
 *         <property name="numeric">true</property>
 *       </object>
 *     </child>
 *   </object>
 *
 * Then call burin_table_bind() once, and burin_table_set_records() whenever they change.
 *
 * Properties: "label" is for screen readers, and "placeholder" shows in place of no rows.
 * Signals, each with the row's record: "picked" when the user selects it, "activated" on Enter or a
 * double click, "icon-clicked", and "button-clicked".
 *
 * A list with "selects-many" has "chosen" (GtkBitset of positions, BurinChoice) in place of
 * "picked". Its owner answers with burin_table_mark(), as the selection may hold more than has
 * rows. A click on an icon then leaves the selection alone. */
#pragma once

#include "app/widgets/burin-row-list.h"
#include "app/widgets/burin-table-column.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define BURIN_TYPE_TABLE (burin_table_get_type())
G_DECLARE_FINAL_TYPE(BurinTable, burin_table, BURIN, TABLE, AdwBin)

/* Orders two records by a column, rising: the result is negative, zero or positive. */
typedef int (*BurinOrderFunc)(gpointer first, gpointer second, guint column, gpointer user_data);
#define BURIN_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

BurinTable *burin_table_new(const char *label);
/* As a BurinTableColumn in a template. Without any column, it is a list with one. */
void burin_table_add_column(BurinTable *self, const char *title, int chars, gboolean numeric);
/* After the columns, and before all that follows. Without @order, the headers do not sort. */
void burin_table_bind(BurinTable *self, BurinDescribeFunc describe, BurinOrderFunc order,
                      gpointer user_data);
/* Adds a reference to @records, which must not change from now on; NULL is none. The table stays
 * scrolled and sorted as it is. The selection stays in its place in the array. */
void burin_table_set_records(BurinTable *self, GPtrArray *records);
/* Describes the same records again. */
void burin_table_refresh(BurinTable *self);
void burin_table_sort_by(BurinTable *self, guint column, GtkSortType direction);
void burin_table_set_title(BurinTable *self, guint column, const char *title);
void burin_table_set_placeholder(BurinTable *self, const char *text);
void burin_table_activate_on_click(BurinTable *self);

/* Positions count the rows as they are shown, and -1 is none. */
guint burin_table_get_count(BurinTable *self);
/* NULL if there is no such row. */
gpointer burin_table_get_record(BurinTable *self, int position);
/* Of several, the first. */
int burin_table_get_selected(BurinTable *self);
gpointer burin_table_get_selected_record(BurinTable *self);
gboolean burin_table_is_selected(BurinTable *self, int position);
/* The row with the keyboard's focus. */
int burin_table_get_focused(BurinTable *self);
/* With "selects-many". Adds a reference to @positions, which must not change from now on. */
void burin_table_mark(BurinTable *self, GtkBitset *positions);
/* With "selects-many": scrolls to the row, and has Shift and the arrow keys go on from there. */
void burin_table_go_to(BurinTable *self, int position);
/* Without "selects-many". These scroll to the row, and emit no signal. Without such a row, nothing
 * is selected. */
void burin_table_select(BurinTable *self, int position);
void burin_table_select_record(BurinTable *self, gconstpointer record);
/* The row at a point of the widget. */
int burin_table_get_position_at(BurinTable *self, double x, double y);
/* The row's text, as a screen reader gets it; NULL if there is no such row. */
char *burin_table_dup_text(BurinTable *self, int position);

G_END_DECLS

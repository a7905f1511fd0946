/* The parts of a panel, side by side. Where they do not all fit, it shows those that do, under a
 * row of buttons that bring up the others.
 *
 *   <object class="BurinColumns">
 *     <child>
 *       <object class="BurinColumn">
 *         <property name="title" translatable="yes">Chart</property>
 *         <property name="width-request">300</property>
 *         <property name="hexpand">true</property>
 *         <property name="child">...</property>
 *
 * A column is never narrower than its request. Those that expand share the rest, and are the last
 * to give way. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define BURIN_TYPE_COLUMN (burin_column_get_type())
G_DECLARE_FINAL_TYPE(BurinColumn, burin_column, BURIN, COLUMN, AdwBin)

#define BURIN_TYPE_COLUMNS (burin_columns_get_type())
G_DECLARE_FINAL_TYPE(BurinColumns, burin_columns, BURIN, COLUMNS, GtkWidget)

void burin_columns_add(BurinColumns *self, BurinColumn *column);
/* Brings up the columns that @widget lies in, if there are any. */
void burin_columns_reveal(GtkWidget *widget);

G_END_DECLS

/* A scrolling list of any length, whose rows are asked for as they come into sight.
 *
 * Signals, each with the row's position: "picked" when the user selects it, "activated" on Enter or
 * a double click, "icon-clicked", and "button-clicked". */
#pragma once

#include "app/widgets/burin-row-list.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define BURIN_TYPE_ROWS (burin_rows_get_type())
G_DECLARE_FINAL_TYPE(BurinRows, burin_rows, BURIN, ROWS, AdwBin)

typedef struct {
  int width; /* in characters; 0 to share the room that is left */
  gboolean numeric;
} BurinColumn;

typedef void (*BurinRowFunc)(gpointer user_data, guint position, BurinRowContent *content);

/* @name is for screen readers. @columns is static; NULL gives one column. */
BurinRows *burin_rows_new(const char *name, const BurinColumn *columns, guint n_columns,
                          BurinRowFunc fill, gpointer user_data);
/* Also asks again for the rows in sight. The list stays scrolled as it is. */
void burin_rows_set_count(BurinRows *self, guint count);
guint burin_rows_get_count(BurinRows *self);
/* Scrolls to it, without a signal. -1 selects nothing. */
void burin_rows_select(BurinRows *self, int position);
int burin_rows_get_selected(BurinRows *self);
/* The row at a point of the widget, or -1. */
int burin_rows_get_position_at(BurinRows *self, double x, double y);
void burin_rows_activate_on_click(BurinRows *self);
/* What shows in place of an empty list. */
void burin_rows_set_placeholder(BurinRows *self, const char *text);
/* The row's text, as a screen reader gets it. */
char *burin_rows_dup_text(BurinRows *self, guint position);

G_END_DECLS

/* Building and rewriting in the window: expressions, other models, functions and passes. */
#pragma once

#include "app/shell/burin-page.h"

G_BEGIN_DECLS

void burin_compose_attach(BurinPage *page);

GtkWidget *burin_expression_bar_new(BurinPage *page);
/* An empty bar starts with the selected value's name. */
void burin_expression_bar_begin(GtkWidget *bar);
/* Offers values, operators and attributes above @entry, and the signature in @signature. */
void burin_completer_attach(BurinPage *page, GtkEntry *entry, GtkLabel *signature);

/* Asks for a file, and then for the values that feed it. */
void burin_show_insert_dialog(BurinPage *page);
void burin_show_passes_dialog(BurinPage *page);

/* Adds what a statement of the text form builds to @graph, as one step, and selects the result. */
gboolean burin_page_add_statement(BurinPage *page, BurinGraph *graph, const char *statement,
                                  gboolean as_output, GError **error);
/* The cause alone, for a message about a single line that has the line and a caret under it. */
char *burin_error_dup_cause(const GError *error, int *column);

G_END_DECLS

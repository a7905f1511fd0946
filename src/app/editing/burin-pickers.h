/* Searchable lists from which the blank of a command is filled. Each then submits the command. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* The operators of @graph's opsets, the model's functions, and any "domain.Operator" that is typed.
 * The command gains a --domain if the operator has one. */
void burin_pick_operator(BurinDocument *document, GtkWidget *parent, BurinGraph *graph,
                         const char *title, BurinCommand *command);
/* The values that @graph can see. */
void burin_pick_value(BurinDocument *document, GtkWidget *parent, BurinGraph *graph,
                      const char *title, BurinCommand *command);

G_END_DECLS

/* Searchable lists from which the blank of a command is filled. Each then submits the command. */
#pragma once

#include "app/widgets/burin-picker.h"
#include "document/burin-document.h"

G_BEGIN_DECLS

/* The operators of @graph's opsets, the model's functions, and any "domain.Operator" that is typed.
 * The command gains a --domain if the operator has one. */
void burin_pick_operator(BurinDocument *document, GtkWidget *parent, BurinGraph *graph,
                         const char *title, BurinCommand *command);
/* The values that @graph can see. */
void burin_pick_value(BurinDocument *document, GtkWidget *parent, BurinGraph *graph,
                      const char *title, BurinCommand *command);

/* The same list, for the caller to follow and present. */
BurinPicker *burin_value_picker_new(BurinDocument *document, GtkWidget *parent, BurinGraph *graph,
                                    const char *title);
/* The value that a key of that list stands for; NULL if it is gone. */
BurinValue *burin_picked_value(BurinDocument *document, const char *key);
/* The names of the element types, the usual ones first. It ends in NULL. */
GPtrArray *burin_dup_dtype_choices(void);

G_END_DECLS

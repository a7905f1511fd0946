/* An entry that applies its text on Enter or on leaving, and shows a refusal under it. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define BURIN_TYPE_FORM_FIELD (burin_form_field_get_type())
G_DECLARE_FINAL_TYPE(BurinFormField, burin_form_field, BURIN, FORM_FIELD, GtkBox)

/* Takes @command, whose blank the text fills. The entry is named @name. */
GtkWidget *burin_form_field_new(BurinDocument *document, const char *name, const char *text,
                                BurinCommand *command);
/* For what is not a change to the model: @set gets @key and the text. */
typedef gboolean (*BurinFormFieldFunc)(BurinDocument *document, const char *key, const char *text,
                                       GError **error);
GtkWidget *burin_form_field_new_setting(BurinDocument *document, const char *name, const char *text,
                                        BurinFormFieldFunc set, const char *key);
/* What an empty field shows, and what emptying it does. Each may be NULL. Takes @command. */
void burin_form_field_set_empty(GtkWidget *field, const char *placeholder, BurinCommand *command);

/* For a form that is about to be taken down: its fields apply nothing more. Those of the same names
 * in @new_form, if given, take over the text that is not applied yet, and the answers still due. */
void burin_form_fields_retire(GtkWidget *form, GtkWidget *new_form);

G_END_DECLS

/* The rows of the inspector. Text is plain; scripts are from burin_script_new() and are taken. */
#pragma once

#include "app/editing/burin-script.h"

G_BEGIN_DECLS

/* Longer lists end in a count of the rest. */
#define BURIN_MAX_FORM_ROWS 40

typedef struct {
  BurinPage *page;
  BurinDocument *document;
  BurinAnalysis *analysis;
  GtkBox *box;
  GtkBox *section;   /* the latest */
  gboolean labelled; /* its latest row is */
} BurinForm;

void burin_form_add_title(BurinForm *self, const char *title, const char *note);
/* @title and @button may be NULL. */
void burin_form_add_section(BurinForm *self, const char *title, GtkWidget *button);
/* With a NULL @label, @widget takes that room too. @button may be NULL. */
void burin_form_add(BurinForm *self, const char *label, GtkWidget *widget, GtkWidget *button);
void burin_form_add_text(BurinForm *self, const char *label, const char *text);
/* Faint, under the widget of the row before. */
void burin_form_add_note(BurinForm *self, const char *text);
/* Whether row @index of @count is to be shown; the first that is not adds the count of the rest. */
gboolean burin_form_has_room(BurinForm *self, guint index, guint count);

/* Each is named @name, which must be unique in the form: the focus is kept by it. */

/* Runs @script with the text in its blank, on Enter or on leaving, and shows a refusal under it. */
GtkWidget *burin_form_field_new(BurinForm *self, const char *name, const char *text, char *script);
/* What an empty field shows, and what emptying it runs. Each may be NULL. */
void burin_field_set_empty(GtkWidget *field, const char *placeholder, char *script);
void burin_field_set_runner(GtkWidget *field, BurinScriptFunc run);
/* Whether the entry, of any field, holds text that is not applied yet. */
gboolean burin_field_is_dirty(GtkWidget *entry);
/* Keeps a widget that is about to be taken down from applying its text, if it is such an entry. */
void burin_field_retire(GtkWidget *entry);
GtkWidget *burin_form_choice_new(BurinForm *self, const char *name, const char *const *choices,
                                 const char *current, char *script);
GtkWidget *burin_form_dtype_new(BurinForm *self, const char *name, BurinDType current,
                                char *script);
GtkWidget *burin_script_button_new(const char *name, const char *icon, const char *label,
                                   char *script);
/* Takes @menu. One with a single item activates it at once, if @icon is given. */
GtkWidget *burin_menu_button_new(const char *name, const char *icon, GMenu *menu);
/* A link that selects a node, a value, a graph or a function. */
GtkWidget *burin_reference_new(gpointer object, const char *text);

G_END_DECLS

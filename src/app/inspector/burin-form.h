/* The rows of the inspector. Text is plain; commands and menus are taken. */
#pragma once

#include "app/editing/burin-prompt.h"
#include "app/inspector/burin-command-menu.h"
#include "app/inspector/burin-form-field.h"
#include "app/widgets/burin-widgets.h"

G_BEGIN_DECLS

/* Longer lists end in a count of the rest. */
#define BURIN_MAX_FORM_ROWS 40

typedef struct {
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

/* A button that shows @current, and offers @choices for the command's blank. */
GtkWidget *burin_form_choice_new(BurinForm *self, const char *name, const char *const *choices,
                                 const char *current, BurinCommand *command);
GtkWidget *burin_form_dtype_new(BurinForm *self, const char *name, BurinDType current,
                                BurinCommand *command);
/* With an @icon, @label is its tooltip. */
GtkWidget *burin_form_button_new(BurinForm *self, const char *name, const char *icon,
                                 const char *label, BurinCommand *command);
/* A plus sign that asks for the command's blanks. */
GtkWidget *burin_form_plus_button_new(BurinForm *self, const char *name, const char *label,
                                      BurinCommand *command, const BurinQuestionInfo *fields);
GtkWidget *burin_menu_button_new(const char *name, BurinCommandMenu *menu);
/* A link that selects a node, a value, a graph or a function. */
GtkWidget *burin_reference_new(gpointer object, const char *text);

G_END_DECLS

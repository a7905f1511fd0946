/* Lays out the rows of the inspector, and makes their buttons and links. */
#include "app/inspector/burin-form.h"

#include "app/editing/burin-pickers.h"
#include "render/burin-font.h"

#include <glib/gi18n-lib.h>

#define LABEL_WIDTH 100
#define MAX_REFERENCE_CHARS 200

void
burin_form_add_title(BurinForm *self, const char *title, const char *note)
{
  GtkWidget *label = burin_label_new(title, "title-4");

  burin_form_add_section(self, NULL, NULL);
  gtk_widget_set_name(label, "inspector-title");
  burin_form_add(self, NULL, label, NULL);
  if (note != NULL)
    burin_form_add(self, NULL, burin_label_new(note, "dim-label"), NULL);
}

void
burin_form_add_section(BurinForm *self, const char *title, GtkWidget *button)
{
  self->section = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 3));
  gtk_box_append(self->box, GTK_WIDGET(self->section));
  if (title != NULL)
    burin_form_add(self, NULL, burin_label_new(title, "heading"), button);
}

void
burin_form_add(BurinForm *self, const char *label, GtkWidget *widget, GtkWidget *button)
{
  GtkBox *row = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4));

  if (label != NULL) {
    GtkWidget *caption = burin_label_new(label, "dim-label");
    GtkWidget *control = GTK_IS_BOX(widget) ? gtk_widget_get_first_child(widget) : widget;

    g_object_set(caption, "max-width-chars", 1, "width-request", LABEL_WIDTH, "valign",
                 GTK_ALIGN_START, "margin-top", GTK_IS_LABEL(widget) ? 0 : 5, NULL);
    gtk_box_append(row, caption);
    if (label[0] != '\0' && GTK_IS_ENTRY(control))
      burin_set_accessible_name(control, gtk_label_get_text(GTK_LABEL(caption)));
  }
  gtk_widget_set_hexpand(widget, TRUE);
  gtk_box_append(row, widget);
  if (button != NULL) {
    gtk_widget_set_valign(button, GTK_ALIGN_START);
    gtk_box_append(row, button);
  }
  gtk_box_append(self->section, GTK_WIDGET(row));
  self->labelled = label != NULL;
}

void
burin_form_add_text(BurinForm *self, const char *label, const char *text)
{
  GtkWidget *widget = burin_label_new(text, NULL);

  g_object_set(widget, "selectable", TRUE, "can-focus", FALSE, "valign", GTK_ALIGN_START, NULL);
  burin_form_add(self, label, widget, NULL);
}

void
burin_form_add_note(BurinForm *self, const char *text)
{
  GtkWidget *note = burin_label_new(text, "dim-label");

  gtk_widget_add_css_class(note, "caption");
  gtk_widget_set_margin_start(note, 4);
  burin_form_add(self, self->labelled ? "" : NULL, note, NULL);
}

gboolean
burin_form_has_room(BurinForm *self, guint index, guint count)
{
  if (index == BURIN_MAX_FORM_ROWS && index < count) {
    g_autofree char *text =
        g_strdup_printf(ngettext("and %u more", "and %u more", count - index), count - index);
    burin_form_add(self, NULL, burin_label_new(text, "dim-label"), NULL);
  }
  return index < MIN(count, BURIN_MAX_FORM_ROWS);
}

GtkWidget *
burin_menu_button_new(const char *name, BurinCommandMenu *menu)
{
  GtkWidget *button = burin_icon_button_new("view-more-symbolic", _("More Actions"), NULL);

  gtk_widget_set_name(button, name);
  burin_command_menu_attach(menu, button);
  return button;
}

/* A GtkDropDown builds its whole list at once, which would slow down every selection. */
GtkWidget *
burin_form_choice_new(BurinForm *self, const char *name, const char *const *choices,
                      const char *current, BurinCommand *command)
{
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
  g_autofree char *shown = burin_text_for_display(current, MAX_REFERENCE_CHARS);
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", box, NULL);
  BurinCommandMenu *menu = burin_command_menu_new(self->document);

  gtk_box_append(GTK_BOX(box),
                 g_object_new(GTK_TYPE_LABEL, "label", shown, "xalign", 0.0, "hexpand", TRUE,
                              "ellipsize", PANGO_ELLIPSIZE_END, NULL));
  gtk_box_append(GTK_BOX(box), gtk_image_new_from_icon_name("pan-down-symbolic"));
  gtk_widget_set_name(button, name);
  burin_command_menu_add_choices(menu, choices, command);
  burin_command_menu_attach(menu, button);
  return button;
}

GtkWidget *
burin_form_dtype_new(BurinForm *self, const char *name, BurinDType current, BurinCommand *command)
{
  g_autoptr(GPtrArray) names = burin_dup_dtype_choices();

  return burin_form_choice_new(self, name, (const char *const *)names->pdata,
                               burin_dtype_name(current), command);
}

static GtkWidget *
new_command_button(BurinForm *self, const char *name, const char *icon, const char *label,
                   BurinCommand *command, const BurinQuestionInfo *fields)
{
  GtkWidget *button =
      icon != NULL ? burin_icon_button_new(icon, label, NULL) : gtk_button_new_with_label(label);
  BurinCommandMenu *menu = burin_command_menu_new(self->document);

  gtk_widget_set_name(button, name);
  burin_command_menu_add_prompt(menu, label, command, fields);
  burin_command_menu_attach_item(menu, button);
  return button;
}

GtkWidget *
burin_form_button_new(BurinForm *self, const char *name, const char *icon, const char *label,
                      BurinCommand *command)
{
  return new_command_button(self, name, icon, label, command, NULL);
}

GtkWidget *
burin_form_plus_button_new(BurinForm *self, const char *name, const char *label,
                           BurinCommand *command, const BurinQuestionInfo *fields)
{
  GtkWidget *button = new_command_button(self, name, "list-add-symbolic", label, command, fields);

  gtk_widget_set_focus_on_click(button, FALSE);
  return button;
}

GtkWidget *
burin_reference_new(gpointer object, const char *text)
{
  g_autofree char *shown = burin_text_for_display(text, MAX_REFERENCE_CHARS);
  g_autofree char *name = g_strconcat("go-", shown, NULL);
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", shown, "has-frame", FALSE, "name",
                                   name, "tooltip-text", shown, NULL);

  g_object_set(gtk_button_get_child(GTK_BUTTON(button)), "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
               "xalign", 0.0, NULL);
  gtk_widget_add_css_class(button, "reference");
  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "u", burin_object_get_id(object));
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "page.reveal");
  return button;
}

#include "app/widgets/burin-widgets.h"

#include "app/widgets/burin-settings.h"

#include <glib/gi18n-lib.h>

#define MAX_LABEL_BYTES 4000
#define MAX_BODY_BYTES 1500
#define CHOOSER_GRACE_MS 5000

typedef struct {
  GtkWidget *widget; /* weak */
  BurinPathFunc chosen;
  gpointer data;
  GDestroyNotify free_data;
} Choosing;

void
burin_set_accessible_name(gpointer widget, const char *name)
{
  gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

GtkWidget *
burin_icon_button_new(const char *icon, const char *name, const char *action)
{
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name,
                                   "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);

  burin_set_accessible_name(button, name);
  if (action != NULL)
    gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(button), action);
  return button;
}

static char *
dup_shortened(const char *text, gsize limit)
{
  g_autofree char *valid = g_utf8_make_valid(text, strnlen(text, limit));

  return g_strconcat(valid, strnlen(text, limit + 1) > limit ? "…" : "", NULL);
}

GtkWidget *
burin_label_new(const char *text, const char *css_class)
{
  g_autofree char *shown = dup_shortened(text, MAX_LABEL_BYTES);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", shown, "xalign", 0.0, "wrap", TRUE,
                                  "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);

  /* A hyphen at a break would read as part of a name. */
  pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
  gtk_label_set_attributes(GTK_LABEL(label), attributes);
  if (css_class != NULL)
    gtk_widget_add_css_class(label, css_class);
  return label;
}

void
burin_box_clear(GtkBox *box)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_last_child(GTK_WIDGET(box))) != NULL)
    gtk_box_remove(box, child);
}

gpointer
burin_find_widget(gpointer root, const char *name)
{
  gpointer found = g_str_equal(gtk_widget_get_name(root), name) ? root : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child(root); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = burin_find_widget(child, name);
  return found;
}

static gboolean
remove_popover(gpointer popover)
{
  gtk_widget_unparent(popover);
  return G_SOURCE_REMOVE;
}

/* GTK would move the focus to the window's first widget. And a menu activates its item after it has
 * closed, and needs its parent for that. */
static void
on_popover_closed(GtkWidget *popover)
{
  GtkWidget *earlier = g_object_get_data(G_OBJECT(popover), "earlier-focus");

  if (earlier != NULL && gtk_widget_get_mapped(earlier))
    gtk_widget_grab_focus(earlier);
  g_object_set_data(G_OBJECT(popover), "earlier-focus", NULL);
  g_idle_add_full(G_PRIORITY_DEFAULT, remove_popover, g_object_ref(popover), g_object_unref);
}

void
burin_pop_up(GtkWidget *popover, GtkWidget *widget, double x, double y)
{
  /* A box positions the popovers among its children, and the outermost outlasts @widget. */
  GtkWidget *parent = NULL, *focus = gtk_root_get_focus(gtk_widget_get_root(widget));

  for (GtkWidget *outer = widget; outer != NULL; outer = gtk_widget_get_parent(outer))
    if (GTK_IS_BOX(outer))
      parent = outer;

  gtk_widget_translate_coordinates(widget, parent, x, y, &x, &y);
  if (focus != NULL)
    g_object_set_data_full(G_OBJECT(popover), "earlier-focus", g_object_ref(focus), g_object_unref);
  gtk_widget_set_parent(popover, parent);
  gtk_popover_set_has_arrow(GTK_POPOVER(popover), FALSE);
  gtk_popover_set_pointing_to(GTK_POPOVER(popover), &(GdkRectangle){x, y, 1, 1});
  g_signal_connect(popover, "closed", G_CALLBACK(on_popover_closed), NULL);
  gtk_popover_popup(GTK_POPOVER(popover));
}

static void
on_file_chosen(GtkFileChooser *chooser, int response, Choosing *choosing)
{
  g_autoptr(GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(chooser) : NULL;

  if (file != NULL && choosing->widget != NULL && g_file_peek_path(file) == NULL)
    burin_show_error(choosing->widget, _("Cannot Use That Place"),
                     _("Only files on this computer can be used."));
  else if (file != NULL && choosing->widget != NULL)
    choosing->chosen(choosing->widget, g_file_peek_path(file), choosing->data);
  if (choosing->free_data != NULL)
    choosing->free_data(choosing->data);
  g_clear_weak_pointer(&choosing->widget);
  g_free(choosing);
  /* GTK's chooser does not stop all of its own background work when it is freed. */
  g_timeout_add_once(CHOOSER_GRACE_MS, g_object_unref, chooser);
}

static void
add_filter(GtkFileChooser *chooser, const char *name, const char *patterns)
{
  g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
  g_auto(GStrv) each = g_strsplit(patterns, ";", -1);

  gtk_file_filter_set_name(filter, name);
  for (char **pattern = each; *pattern != NULL; pattern++) {
    if (g_str_has_prefix(*pattern, "*."))
      gtk_file_filter_add_suffix(filter, *pattern + 2);
    else
      gtk_file_filter_add_pattern(filter, *pattern);
  }
  gtk_file_chooser_add_filter(chooser, filter);
}

/* That of @name if it has one, or else that of the latest model; or NULL. */
static GFile *
dup_first_folder(const char *name)
{
  g_auto(GStrv) recent = g_settings_get_strv(burin_settings_get(), "recent-files");
  g_autoptr(GFile) file = name != NULL && g_path_is_absolute(name) ? g_file_new_for_path(name)
                          : recent[0] != NULL                      ? g_file_new_for_uri(recent[0])
                                                                   : NULL;
  g_autoptr(GFile) folder = file != NULL ? g_file_get_parent(file) : NULL;

  return folder != NULL && g_file_query_exists(folder, NULL) ? g_steal_pointer(&folder) : NULL;
}

void
burin_choose_file(GtkWidget *widget, const char *title, const char *patterns, const char *name,
                  BurinPathFunc chosen, gpointer user_data, GDestroyNotify free_data)
{
  GtkFileChooser *chooser = GTK_FILE_CHOOSER(gtk_file_chooser_native_new(
      title, GTK_WINDOW(gtk_widget_get_root(widget)),
      name != NULL ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL));
  g_autoptr(GFile) folder = dup_first_folder(name);
  Choosing *choosing = g_new(Choosing, 1);

  *choosing = (Choosing){NULL, chosen, user_data, free_data};
  g_set_weak_pointer(&choosing->widget, widget);
  if (patterns != NULL) {
    g_autoptr(GString) label = g_string_new(patterns);

    g_string_replace(label, ";", ", ", 0);
    add_filter(chooser, label->str, patterns);
    add_filter(chooser, _("All Files"), "*");
  }
  if (folder != NULL)
    gtk_file_chooser_set_current_folder(chooser, folder, NULL);
  if (name != NULL) {
    g_autofree char *base = g_filename_display_basename(name);
    gtk_file_chooser_set_current_name(chooser, base);
  }
  g_signal_connect(chooser, "response", G_CALLBACK(on_file_chosen), choosing);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

/* An answer may close the parent, to which GTK 4.8 would keep a stale pointer. */
static void
leave_parent(GtkWindow *dialog)
{
  gtk_window_set_transient_for(dialog, NULL);
}

AdwMessageDialog *
burin_dialog_new(GtkWidget *widget, const char *heading, const char *body, const char *cancel)
{
  g_autofree char *valid_heading = dup_shortened(heading, MAX_BODY_BYTES);
  g_autofree char *valid_body = body != NULL ? dup_shortened(body, MAX_BODY_BYTES) : NULL;
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
      adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), valid_heading, valid_body));

  g_signal_connect(dialog, "response", G_CALLBACK(leave_parent), NULL);
  adw_message_dialog_add_response(dialog, "cancel", cancel);
  adw_message_dialog_set_close_response(dialog, "cancel");
  return dialog;
}

void
burin_dialog_add(AdwMessageDialog *dialog, const char *response, const char *label,
                 AdwResponseAppearance appearance)
{
  adw_message_dialog_add_response(dialog, response, label);
  adw_message_dialog_set_response_appearance(dialog, response, appearance);
  if (appearance == ADW_RESPONSE_SUGGESTED)
    adw_message_dialog_set_default_response(dialog, response);
}

void
burin_show_error(GtkWidget *widget, const char *heading, const char *message)
{
  gboolean is_list = strchr(message, '\n') != NULL;
  AdwMessageDialog *dialog =
      burin_dialog_new(widget, heading, is_list ? NULL : message, _("_Close"));

  if (is_list)
    adw_message_dialog_set_extra_child(
        dialog,
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child",
                     g_object_new(GTK_TYPE_VIEWPORT, "child", burin_label_new(message, NULL),
                                  "vscroll-policy", GTK_SCROLL_NATURAL, NULL),
                     "hscrollbar-policy", GTK_POLICY_NEVER, "width-request", 480,
                     "propagate-natural-height", TRUE, "max-content-height", 320, NULL));
  gtk_window_present(GTK_WINDOW(dialog));
}

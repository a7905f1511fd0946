/* Small widgets and dialogs that many views need. All text is plain. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* For screen readers, where no label on screen says it. */
void burin_set_accessible_name(gpointer widget, const char *name);
/* Flat, with @name as its tooltip and accessible name. @action may be NULL. */
GtkWidget *burin_icon_button_new(const char *icon, const char *name, const char *action);
/* Starts at the left and wraps. @text may be any bytes, and @css_class may be NULL. */
GtkWidget *burin_label_new(const char *text, const char *css_class);
void burin_box_clear(GtkBox *box);
/* The first widget under @root that has this gtk_widget_set_name(); or NULL. */
gpointer burin_find_widget(gpointer root, const char *name);

/* Shows @popover at a point of @widget, and frees it once it has closed. */
void burin_pop_up(GtkWidget *popover, GtkWidget *widget, double x, double y);

/* Calls @chosen, on the main thread, unless the user cancels. @patterns is like "*.npy;*.npz", or
 * NULL. With a @name, which may be a whole path, it asks where to save, and else what to open. */
typedef void (*BurinPathFunc)(GtkWidget *widget, const char *path, gpointer user_data);
void burin_choose_file(GtkWidget *widget, const char *title, const char *patterns, const char *name,
                       BurinPathFunc chosen, gpointer user_data, GDestroyNotify free_data);
/* Not yet presented. Its response "cancel", labelled @cancel, is that of Escape. */
AdwMessageDialog *burin_dialog_new(GtkWidget *widget, const char *heading, const char *body,
                                   const char *cancel);
void burin_dialog_add(AdwMessageDialog *dialog, const char *response, const char *label,
                      AdwResponseAppearance appearance);
/* For a failure too long or too grave for a toast. */
void burin_show_error(GtkWidget *widget, const char *heading, const char *message);

G_END_DECLS

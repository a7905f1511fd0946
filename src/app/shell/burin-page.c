/* The page itself: its template, its actions and menus, and its toasts and progress. */
#include "app/shell/burin-page-private.h"

#include "app/canvas/burin-minimap.h"
#include "app/shell/burin-menus.h"
#include "app/shell/burin-page-panels.h"
#include "app/widgets/burin-settings.h"
#include "app/widgets/burin-wrap-box.h"

#include <glib/gi18n-lib.h>

#define BUSY_DELAY_US (300 * G_TIME_SPAN_MILLISECOND)
#define BUSY_TICK_MS 100
#define MAX_TOAST_BYTES 300
#define TOAST_CHARS 70

G_DEFINE_FINAL_TYPE(BurinPage, burin_page, GTK_TYPE_BOX)

BurinDocument *
burin_page_get_document(BurinPage *self)
{
  return self->document;
}

BurinCanvas *
burin_page_get_canvas(BurinPage *self)
{
  return self->canvas;
}

gboolean
burin_page_is_settled(BurinPage *self)
{
  return burin_document_get_job(self->document, NULL) == NULL &&
         burin_document_is_analysed(self->document) && !burin_canvas_is_busy(self->canvas);
}

void
burin_page_add_actions(BurinPage *self, const char *prefix, GActionGroup *actions)
{
  g_hash_table_insert(self->actions, g_strdup(prefix), g_object_ref(actions));
  gtk_widget_insert_action_group(GTK_WIDGET(self), prefix, actions);
}

GActionMap *
burin_page_add_entries(BurinPage *self, const char *prefix, const GActionEntry *entries,
                       guint count, gpointer user_data)
{
  if (!g_hash_table_contains(self->actions, prefix)) {
    g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
    burin_page_add_actions(self, prefix, G_ACTION_GROUP(group));
  }

  GActionMap *map = g_hash_table_lookup(self->actions, prefix);

  g_action_map_add_action_entries(map, entries, count, user_data);
  return map;
}

GHashTable *
burin_page_get_actions(BurinPage *self)
{
  return self->actions;
}

void
burin_page_pop_up_menu(BurinPage *self, GtkWidget *widget, double x, double y)
{
  g_autoptr(GMenu) items = burin_menu_new("context");
  GtkWidget *menu =
      gtk_popover_menu_new_from_model_full(G_MENU_MODEL(items), GTK_POPOVER_MENU_NESTED);

  /* Beside the pointer it slides up to fit the screen, whereas under it, it would be cut short. */
  gtk_popover_set_position(GTK_POPOVER(menu), GTK_POS_RIGHT);
  gtk_widget_set_valign(menu, GTK_ALIGN_START);
  burin_pop_up(menu, widget, x, y);
}

static void
on_context_menu(GtkWidget *canvas, double x, double y, BurinPage *self)
{
  burin_page_pop_up_menu(self, canvas, x, y);
}

static void
on_toast(BurinPage *self, const char *text)
{
  AdwToast *toast = adw_toast_new("");
  /* The limit on lines counts for each paragraph. */
  g_autofree char *paragraph = g_strdelimit(g_strdup(text), "\n", ' ');
  GtkWidget *label = burin_label_new(paragraph, NULL);

  g_object_set(label, "max-width-chars", TOAST_CHARS, "lines", 5, "ellipsize", PANGO_ELLIPSIZE_END,
               "margin-top", 4, "margin-bottom", 4, NULL);
  adw_toast_set_custom_title(toast, label);
  adw_toast_set_timeout(toast, MIN(3 + strlen(text) / 30, 15));
  adw_toast_set_priority(toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_overlay_add_toast(self->toasts, toast);
}

static void
on_refused(BurinPage *self, const char *text)
{
  gboolean is_long = strlen(text) > MAX_TOAST_BYTES || strchr(text, '\n') != NULL;

  if (is_long && gtk_widget_get_root(GTK_WIDGET(self)) != NULL)
    burin_show_error(GTK_WIDGET(self), _("Nothing Was Changed"), text);
  else
    on_toast(self, text);
}

static gboolean
show_progress(gpointer data)
{
  BurinPage *self = data;
  double fraction = -1;
  const char *label = burin_document_get_job(self->document, &fraction);

  if (label == NULL && burin_canvas_is_laying_out(self->canvas))
    label = _("Laying out");
  gtk_widget_set_visible(self->busy, label != NULL && g_get_monotonic_time() - self->busy_since >=
                                                          BUSY_DELAY_US);
  if (label == NULL) {
    self->busy_source = 0;
    return G_SOURCE_REMOVE;
  }
  gtk_label_set_text(self->busy_label, label);
  if (fraction < 0)
    gtk_progress_bar_pulse(self->busy_progress);
  else
    gtk_progress_bar_set_fraction(self->busy_progress, fraction);
  return G_SOURCE_CONTINUE;
}

static void
watch_progress(BurinPage *self)
{
  if (self->busy_source != 0)
    return;
  self->busy_since = g_get_monotonic_time();
  self->busy_source = g_timeout_add(BUSY_TICK_MS, show_progress, self);
}

static void
on_cancel_clicked(BurinPage *self)
{
  if (burin_document_get_job(self->document, NULL) != NULL)
    burin_document_cancel_job(self->document);
  else
    burin_canvas_cancel_layout(self->canvas);
}

static void
burin_page_unmap(GtkWidget *widget)
{
  burin_page_remember_panes(BURIN_PAGE(widget));
  GTK_WIDGET_CLASS(burin_page_parent_class)->unmap(widget);
}

void
burin_page_focus_view(BurinPage *self)
{
  GtkWidget *view = gtk_stack_get_visible_child(self->view_stack);

  if (gtk_widget_is_ancestor(GTK_WIDGET(self->canvas), view))
    gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
  else
    burin_focus_first(view);
}

/* From a panel that has no use for it, Escape leads back to the graph and its keys. */
static gboolean
on_key(BurinPage *self, guint key)
{
  if (key == GDK_KEY_Escape)
    burin_page_focus_view(self);
  return key == GDK_KEY_Escape;
}

static void
add_menu_buttons(BurinPage *self)
{
  for (const char *const *id = burin_toolbar_menus; *id != NULL; id++) {
    g_autofree char *name = g_strconcat(*id, "-menu", NULL);
    GtkWidget *label = gtk_label_new_with_mnemonic(burin_menu_get_title(*id));
    GtkMenuButton *button =
        g_object_new(GTK_TYPE_MENU_BUTTON, "name", name, "child", label, "has-frame", FALSE, NULL);

    burin_set_accessible_name(button, gtk_label_get_text(GTK_LABEL(label)));
    burin_menu_attach(button, *id);
    gtk_box_append(self->menu_buttons, GTK_WIDGET(button));
  }
}

BurinPage *
burin_page_new(BurinDocument *document)
{
  BurinPage *self = g_object_new(BURIN_TYPE_PAGE, NULL);

  self->document = g_object_ref(document);
  BURIN_FOLLOW(document, "toast", on_toast, self);
  BURIN_FOLLOW(document, "refused", on_refused, self);
  BURIN_FOLLOW(document, "state-changed", watch_progress, self);
  BURIN_FOLLOW(self->canvas, "view-changed", watch_progress, self);
  g_signal_connect_object(self->canvas, "context-menu", G_CALLBACK(on_context_menu), self, 0);
  add_menu_buttons(self);
  self->own_actions = burin_page_add_entries(self, "page", NULL, 0, NULL);
  burin_page_init_file(self);
  burin_page_init_canvas(self);
  burin_page_init_tabs(self);
  burin_page_init_panes(self);
  burin_page_init_editing(self);
  burin_page_init_panels(self);
  return self;
}

static void
burin_page_dispose(GObject *object)
{
  BurinPage *self = BURIN_PAGE(object);

  g_clear_handle_id(&self->disk_source, g_source_remove);
  g_clear_handle_id(&self->zoom_source, g_source_remove);
  if (self->canvas != NULL)
    burin_canvas_cancel_layout(self->canvas);
  g_clear_handle_id(&self->busy_source, g_source_remove);
  g_signal_handlers_disconnect_by_data(burin_settings_get(), self);
  gtk_widget_dispose_template(GTK_WIDGET(self), BURIN_TYPE_PAGE);
  G_OBJECT_CLASS(burin_page_parent_class)->dispose(object);
}

static void
burin_page_finalize(GObject *object)
{
  BurinPage *self = BURIN_PAGE(object);

  g_ptr_array_unref(self->tabs);
  g_hash_table_unref(self->actions);
  g_object_unref(self->editor);
  g_object_unref(self->document);
  G_OBJECT_CLASS(burin_page_parent_class)->finalize(object);
}

static void
burin_page_class_init(BurinPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = burin_page_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_page_finalize;
  widget_class->unmap = burin_page_unmap;
  g_type_ensure(BURIN_TYPE_CANVAS);
  g_type_ensure(BURIN_TYPE_MINIMAP);
  g_type_ensure(BURIN_TYPE_BREADCRUMB);
  g_type_ensure(BURIN_TYPE_WRAP_BOX);
  BURIN_SET_TEMPLATE(klass, "shell/page.ui");
  BURIN_BIND(klass, BurinPage, canvas);
  BURIN_BIND(klass, BurinPage, minimap);
  BURIN_BIND(klass, BurinPage, notice);
  BURIN_BIND(klass, BurinPage, busy);
  BURIN_BIND(klass, BurinPage, empty_hint);
  BURIN_BIND(klass, BurinPage, spare_buttons);
  BURIN_BIND(klass, BurinPage, toasts);
  BURIN_BIND(klass, BurinPage, outline_pane);
  BURIN_BIND(klass, BurinPage, inspector_pane);
  BURIN_BIND(klass, BurinPage, panel_pane);
  BURIN_BIND(klass, BurinPage, outline_bin);
  BURIN_BIND(klass, BurinPage, search_bin);
  BURIN_BIND(klass, BurinPage, inspector_viewport);
  BURIN_BIND(klass, BurinPage, inspector_window);
  BURIN_BIND(klass, BurinPage, breadcrumb);
  BURIN_BIND(klass, BurinPage, busy_label);
  BURIN_BIND(klass, BurinPage, notice_label);
  BURIN_BIND(klass, BurinPage, busy_progress);
  BURIN_BIND(klass, BurinPage, zoom_button);
  BURIN_BIND(klass, BurinPage, expression_bin);
  BURIN_BIND(klass, BurinPage, run_bar_bin);
  BURIN_BIND(klass, BurinPage, menu_buttons);
  BURIN_BIND(klass, BurinPage, view_buttons);
  BURIN_BIND(klass, BurinPage, panel_buttons);
  BURIN_BIND(klass, BurinPage, view_stack);
  BURIN_BIND(klass, BurinPage, panel_stack);
  BURIN_BIND_CALLBACK(klass, on_cancel_clicked);
}

static void
burin_page_init(BurinPage *self)
{
  self->actions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
  gtk_widget_init_template(GTK_WIDGET(self));

  GtkEventController *keys = gtk_event_controller_key_new();

  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}

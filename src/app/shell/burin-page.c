#include "app/shell/burin-page-private.h"

#include "app/shell/burin-page-editing.h"
#include "app/canvas/burin-minimap.h"
#include "app/widgets/burin-settings.h"

#include <glib/gi18n-lib.h>

#define BUSY_DELAY_US (300 * G_TIME_SPAN_MILLISECOND)
#define BUSY_TICK_MS 100
#define WAITING_TICK_MS 10
#define MIN_INSPECTOR_WIDTH 270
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

void
burin_page_set_controls(BurinPage *self, GtkWidget *controls)
{
  g_clear_object(&self->controls);
  self->controls = g_object_ref_sink(controls);
}

GtkWidget *
burin_page_get_controls(BurinPage *self)
{
  return self->controls;
}

void
burin_page_add_inspector_section(BurinPage *self, GtkWidget *section)
{
  gtk_box_append(self->inspector_box, section);
}

void
burin_page_add_bar(BurinPage *self, GtkWidget *bar)
{
  gtk_box_append(self->bars, bar);
}

void
burin_page_set_sidebar(BurinPage *self, GtkWidget *sidebar)
{
  adw_bin_set_child(self->outline_bin, sidebar);
}

void
burin_page_set_search_bar(BurinPage *self, GtkWidget *bar)
{
  adw_bin_set_child(self->search_bin, bar);
}

typedef struct {
  BurinPage *page; /* weak */
  gint64 deadline;
  GSourceFunc func;
  gpointer data;
} Waiting;

static gboolean
is_canvas_busy(BurinPage *self)
{
  return gtk_widget_get_mapped(GTK_WIDGET(self->canvas)) && !burin_canvas_is_settled(self->canvas);
}

static gboolean
check_canvas(gpointer data)
{
  Waiting *waiting = data;

  if (waiting->page != NULL && is_canvas_busy(waiting->page) &&
      g_get_monotonic_time() < waiting->deadline)
    return G_SOURCE_CONTINUE;
  waiting->func(waiting->data);
  return G_SOURCE_REMOVE;
}

static void
free_waiting(gpointer data)
{
  Waiting *waiting = data;

  if (waiting->page != NULL)
    waiting->page->n_waiting--;
  g_clear_weak_pointer(&waiting->page);
  g_free(waiting);
}

guint
burin_page_after_canvas(BurinPage *self, GSourceFunc func, gpointer user_data)
{
  Waiting *waiting = g_new(Waiting, 1);

  *waiting = (Waiting){NULL, g_get_monotonic_time() + BUSY_DELAY_US, func, user_data};
  g_set_weak_pointer(&waiting->page, self);
  self->n_waiting++;
  return g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, WAITING_TICK_MS, check_canvas, waiting,
                            free_waiting);
}

gboolean
burin_page_is_settled(BurinPage *self)
{
  return self->n_waiting == 0 && burin_document_get_job(self->document, NULL) == NULL &&
         burin_document_is_analysed(self->document) && !is_canvas_busy(self);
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

/* Sections inside a section would get no lines between them. */
static void
append_sections(GMenu *menu, GMenuModel *sections)
{
  g_autoptr(GMenu) loose = NULL;

  for (int i = 0; i < g_menu_model_get_n_items(sections); i++) {
    g_autoptr(GMenuModel) inner = g_menu_model_get_item_link(sections, i, G_MENU_LINK_SECTION);

    if (inner != NULL) {
      g_menu_append_section(menu, NULL, inner);
      g_clear_object(&loose);
      continue;
    }

    g_autoptr(GMenuItem) item = g_menu_item_new_from_model(sections, i);

    if (loose == NULL)
      g_menu_append_section(menu, NULL, G_MENU_MODEL(loose = g_menu_new()));
    g_menu_append_item(loose, item);
  }
}

void
burin_page_add_context_section(BurinPage *self, GMenuModel *section)
{
  append_sections(self->context_menu, section);
}

void
burin_page_add_menu_section(BurinPage *self, GMenuModel *section)
{
  append_sections(self->model_menu, section);
}

void
burin_page_pop_up_menu(BurinPage *self, GtkWidget *widget, double x, double y)
{
  GtkWidget *menu = gtk_popover_menu_new_from_model_full(G_MENU_MODEL(self->context_menu),
                                                         GTK_POPOVER_MENU_NESTED);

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

static int
get_pane_length(GtkPaned *pane)
{
  return gtk_widget_get_size(GTK_WIDGET(pane),
                             gtk_orientable_get_orientation(GTK_ORIENTABLE(pane)));
}

/* The panes at the right and at the bottom are remembered by the size of their far side. */
static void
restore_far_pane(GtkPaned *pane, const char *key, int length)
{
  int size = g_settings_get_int(burin_settings_get(), key);

  gtk_paned_set_position(pane, MAX(length - size - 1, length / 3));
}

static void
remember_far_pane(GtkPaned *pane, const char *key)
{
  if (gtk_widget_get_visible(gtk_paned_get_end_child(pane)) && get_pane_length(pane) > 0)
    g_settings_set_int(burin_settings_get(), key,
                       get_pane_length(pane) - gtk_paned_get_position(pane) - 1);
}

static void
on_side_shown(GtkWidget *side, const char *key)
{
  GtkPaned *pane = GTK_PANED(gtk_widget_get_parent(side));

  if (get_pane_length(pane) > 0)
    restore_far_pane(pane, key, get_pane_length(pane));
}

static void
on_side_hidden(GtkWidget *side, const char *key)
{
  int size = GTK_IS_STACK(side) ? gtk_widget_get_allocated_height(side)
                                : gtk_widget_get_allocated_width(side);

  if (size > 0)
    g_settings_set_int(burin_settings_get(), key, size);
}

/* A pane cannot be told the size of its far side before it has a size itself. So the inspector asks
 * for its remembered width at first, and then hands it over to the pane. */
static gboolean
release_inspector(GtkWidget *inspector, GdkFrameClock *clock, gpointer pane)
{
  if (gtk_widget_get_width(inspector) == 0)
    return gtk_widget_get_visible(inspector);
  gtk_paned_set_position(pane, gtk_paned_get_position(pane));
  gtk_widget_set_size_request(inspector, MIN_INSPECTOR_WIDTH, -1);
  return G_SOURCE_REMOVE;
}

static void
burin_page_unmap(GtkWidget *widget)
{
  BurinPage *self = BURIN_PAGE(widget);

  g_settings_set_int(burin_settings_get(), "outline-width",
                     gtk_paned_get_position(self->outline_pane));
  remember_far_pane(self->inspector_pane, "inspector-width");
  remember_far_pane(self->panel_pane, "panel-height");
  GTK_WIDGET_CLASS(burin_page_parent_class)->unmap(widget);
}

static void
init_panes(BurinPage *self)
{
  GSettings *settings = burin_settings_get();

  g_settings_bind(settings, "show-outline", self->outline_bin, "visible", G_SETTINGS_BIND_GET);
  g_settings_bind(settings, "show-inspector", self->inspector_window, "visible",
                  G_SETTINGS_BIND_GET);
  gtk_paned_set_position(self->outline_pane, g_settings_get_int(settings, "outline-width"));
  if (gtk_widget_get_visible(self->inspector_window)) {
    int width = g_settings_get_int(settings, "inspector-width");

    gtk_widget_set_size_request(self->inspector_window,
                                CLAMP(width, MIN_INSPECTOR_WIDTH, 2 * MIN_INSPECTOR_WIDTH), -1);
    gtk_widget_add_tick_callback(self->inspector_window, release_inspector, self->inspector_pane,
                                 NULL);
  }
  g_signal_connect(self->inspector_window, "show", G_CALLBACK(on_side_shown), "inspector-width");
  g_signal_connect(self->inspector_window, "hide", G_CALLBACK(on_side_hidden), "inspector-width");
  g_signal_connect(self->panels.stack, "show", G_CALLBACK(on_side_shown), "panel-height");
  g_signal_connect(self->panels.stack, "hide", G_CALLBACK(on_side_hidden), "panel-height");
}

/* From a panel that has no use for it, Escape leads back to the graph and its keys. */
static gboolean
on_key(BurinPage *self, guint key)
{
  return key == GDK_KEY_Escape && gtk_widget_get_mapped(GTK_WIDGET(self->canvas)) &&
         gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
}

static void
make_model_menu(GtkMenuButton *button, gpointer self)
{
  if (gtk_menu_button_get_menu_model(button) == NULL)
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(BURIN_PAGE(self)->model_menu));
}

BurinPage *
burin_page_new(BurinDocument *document)
{
  BurinPage *self = g_object_new(BURIN_TYPE_PAGE, NULL);

  self->document = g_object_ref(document);
  g_signal_connect_object(document, "toast", G_CALLBACK(on_toast), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "state-changed", G_CALLBACK(watch_progress), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->canvas, "view-changed", G_CALLBACK(watch_progress), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->canvas, "context-menu", G_CALLBACK(on_context_menu), self, 0);
  gtk_menu_button_set_create_popup_func(self->model_button, make_model_menu, self, NULL);
  self->own_actions = burin_page_add_entries(self, "page", NULL, 0, NULL);
  burin_page_init_file(self);
  burin_page_init_view(self);
  burin_page_init_tabs(self);
  init_panes(self);
  burin_features_attach(self);
  return self;
}

static void
burin_page_dispose(GObject *object)
{
  BurinPage *self = BURIN_PAGE(object);

  g_clear_handle_id(&self->disk_source, g_source_remove);
  g_clear_handle_id(&self->zoom_source, g_source_remove);
  g_clear_object(&self->controls);
  if (self->canvas != NULL)
    burin_canvas_cancel_layout(self->canvas);
  g_clear_handle_id(&self->busy_source, g_source_remove);
  gtk_widget_dispose_template(GTK_WIDGET(self), BURIN_TYPE_PAGE);
  G_OBJECT_CLASS(burin_page_parent_class)->dispose(object);
}

static void
burin_page_finalize(GObject *object)
{
  BurinPage *self = BURIN_PAGE(object);

  g_ptr_array_unref(self->panels.tabs);
  g_ptr_array_unref(self->views.tabs);
  g_hash_table_unref(self->actions);
  g_object_unref(self->context_menu);
  g_object_unref(self->model_menu);
  g_object_unref(self->document);
  G_OBJECT_CLASS(burin_page_parent_class)->finalize(object);
}

static void
burin_page_class_init(BurinPageClass *klass)
{
#define CHILD(field)                                                                               \
  {                                                                                                \
#field, G_STRUCT_OFFSET(BurinPage, field)                                                      \
  }
  static const struct {
    const char *id;
    gssize offset;
  } children[] = {
      CHILD(canvas),         CHILD(minimap),       CHILD(notice),           CHILD(busy),
      CHILD(empty_hint),     CHILD(graph_tools),   CHILD(toasts),           CHILD(outline_pane),
      CHILD(inspector_pane), CHILD(panel_pane),    CHILD(outline_bin),      CHILD(search_bin),
      CHILD(inspector_box),  CHILD(bars),          CHILD(inspector_window), CHILD(breadcrumb),
      CHILD(whereabouts),    CHILD(busy_label),    CHILD(notice_label),     CHILD(busy_progress),
      CHILD(model_button),   CHILD(view_button),   CHILD(zoom_button),      CHILD(panels.buttons),
      CHILD(panels.stack),   CHILD(views.buttons), CHILD(views.stack),
  };
#undef CHILD
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = burin_page_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_page_finalize;
  widget_class->unmap = burin_page_unmap;
  g_type_ensure(BURIN_TYPE_CANVAS);
  g_type_ensure(BURIN_TYPE_MINIMAP);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/burin/Burin/shell/page.ui");
  for (guint i = 0; i < G_N_ELEMENTS(children); i++)
    gtk_widget_class_bind_template_child_full(widget_class, children[i].id, FALSE,
                                              children[i].offset);
  gtk_widget_class_bind_template_callback(widget_class, on_cancel_clicked);
}

static void
burin_page_init(BurinPage *self)
{
  self->actions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
  self->context_menu = g_menu_new();
  self->model_menu = g_menu_new();
  gtk_widget_init_template(GTK_WIDGET(self));

  GtkEventController *keys = gtk_event_controller_key_new();

  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}

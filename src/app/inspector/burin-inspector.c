/* Makes the form that suits the selection anew, whenever either changes. */
#include "app/inspector/burin-inspector.h"

#include "app/canvas/burin-canvas.h"
#include "app/shell/burin-page-editing.h"

#include <glib/gi18n-lib.h>

#define BURIN_TYPE_INSPECTOR (burin_inspector_get_type())
G_DECLARE_FINAL_TYPE(BurinInspector, burin_inspector, BURIN, INSPECTOR, GtkBox)

struct _BurinInspector {
  GtkBox parent_instance;
  BurinPage *page;
  guint source;
  gboolean stale;
  char *subject;
};

G_DEFINE_FINAL_TYPE(BurinInspector, burin_inspector, GTK_TYPE_BOX)

char *
burin_form_dup_type(BurinForm *form, BurinValue *value)
{
  const BurinType *type = burin_analysis_get_value_type(form->analysis, value);

  return type != NULL ? burin_type_to_string(type) : g_strdup(_("unknown type"));
}

void
burin_inspect_problems(BurinForm *form, gpointer object)
{
  guint id = burin_object_get_id(object), shown = 0;

  for (guint i = 0; i < burin_analysis_get_n_problems(form->analysis) && shown < 5; i++) {
    const BurinProblem *problem = burin_analysis_get_problem(form->analysis, i);
    gboolean is_error = problem->severity == BURIN_SEVERITY_ERROR;

    if (problem->object_id != id && problem->node_id != id)
      continue;

    g_autofree char *text =
        g_strdup_printf(is_error ? _("Error: %s") : _("Warning: %s"), problem->message);

    shown++;
    burin_form_add(form, NULL, burin_label_new(text, is_error ? "error" : "warning"), NULL);
    if (problem->fix != NULL)
      burin_form_add(
          form, NULL,
          burin_script_button_new("fix", NULL, problem->fix_label, g_strdup(problem->fix)), NULL);
  }
}

void
burin_inspect_cost(BurinForm *form, BurinCost cost)
{
  const struct {
    const char *label;
    BurinDim amount;
    gboolean bytes;
  } figures[] = {{_("Parameters"), cost.parameters},
                 {_("Weights"), cost.weight_bytes, TRUE},
                 {_("Multiply-adds"), cost.multiply_adds},
                 {_("Activations"), cost.activation_bytes, TRUE}};

  burin_form_add_section(form, _("Cost"), NULL);
  for (guint i = 0; i < G_N_ELEMENTS(figures); i++) {
    g_autofree char *text = burin_cost_dup_brief(figures[i].amount, figures[i].bytes, 2);
    g_autofree char *whole = burin_cost_to_string(figures[i].amount, figures[i].bytes);

    burin_form_add_text(form, figures[i].label, text);
    if (g_str_has_suffix(text, "…") && g_utf8_validate(whole, -1, NULL))
      gtk_widget_set_tooltip_text(gtk_widget_get_last_child(GTK_WIDGET(form->section)), whole);
  }
}

void
burin_inspect_metadata(BurinForm *form, BurinNode *node)
{
  const BurinEntries *entries = burin_object_get_metadata(
      node != NULL ? (gpointer)node : burin_document_get_model(form->document));
  const char *ending = node != NULL ? " --node %o" : "";
  g_autofree char *add = g_strconcat("set-metadata %_ %_", ending, NULL);
  g_autofree char *set = g_strconcat("set-metadata %s %_", ending, NULL);
  g_autofree char *remove = g_strconcat("remove-metadata %s", ending, NULL);
  GMenu *menu = g_menu_new();

  burin_menu_add_prompt(menu, _("Add Metadata…"), burin_script_new(add, node),
                        BURIN_WORDS(_("Key"), "", _("Text"), ""));
  burin_form_add_section(form, _("Metadata"),
                         burin_menu_button_new("add-metadata", "list-add-symbolic", menu));
  for (guint i = 0; burin_form_has_room(form, i, burin_entries_length(entries)); i++) {
    const BurinEntry *entry = &entries->at[i];
    g_autofree char *name = g_strdup_printf("metadata-%u", i);
    g_autofree char *button = g_strdup_printf("remove-metadata-%u", i);

    burin_form_add(form, entry->key,
                   strlen(entry->text) > 2000
                       ? burin_label_new(entry->text, NULL)
                       : burin_form_field_new(form, name, entry->text,
                                              burin_script_new(set, entry->key, node)),
                   burin_script_button_new(button, "edit-delete-symbolic", _("Remove"),
                                           burin_script_new(remove, entry->key, node)));
  }
}

static int
compare_counts(gconstpointer a, gconstpointer b, gpointer counts)
{
  int more = GPOINTER_TO_INT(g_hash_table_lookup(counts, b)) -
             GPOINTER_TO_INT(g_hash_table_lookup(counts, a));

  return more != 0 ? more : strcmp(a, b);
}

static void
inspect_nodes(BurinForm *form, GPtrArray *nodes, const char *title)
{
  g_autofree char *count = g_strdup_printf(ngettext("%u node", "%u nodes", nodes->len), nodes->len);
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);

  burin_form_add_title(form, title, count);
  burin_inspect_cost(form, burin_nodes_get_cost(nodes, form->analysis));
  for (guint i = 0; i < nodes->len; i++) {
    char *op = (char *)burin_node_get_op_type(nodes->pdata[i]);
    g_hash_table_insert(counts, op,
                        GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(counts, op)) + 1));
  }

  g_autoptr(GList) ops =
      g_list_sort_with_data(g_hash_table_get_keys(counts), compare_counts, counts);
  guint index = 0;

  burin_form_add_section(form, _("Operators"), NULL);
  for (GList *l = ops; burin_form_has_room(form, index++, g_hash_table_size(counts)); l = l->next) {
    g_autofree char *text =
        g_strdup_printf("%d", GPOINTER_TO_INT(g_hash_table_lookup(counts, l->data)));
    burin_form_add_text(form, l->data, text);
  }
}

/* Returns a text that is the same for as long as the form is about the same thing. */
static char *
fill(BurinInspector *self)
{
  BurinDocument *document = burin_page_get_document(self->page);
  BurinForm form = {self->page, document, burin_document_get_analysis(document), GTK_BOX(self)};
  const BurinScope *scope = burin_document_get_selected_scope(document);
  gpointer object = burin_document_get_selected(document, 0);

  if (scope != NULL || burin_document_get_n_selected(document) > 1) {
    g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(document);

    inspect_nodes(&form, nodes, scope != NULL ? scope->path : _("Selection"));
    return g_strdup(scope != NULL ? scope->key : "");
  }
  if (object == NULL)
    object = burin_canvas_get_graph(burin_page_get_canvas(self->page));
  if (BURIN_IS_NODE(object))
    burin_inspect_node(&form, object);
  else if (BURIN_IS_VALUE(object))
    burin_inspect_value(&form, object);
  else if (object == burin_model_get_graph(burin_document_get_model(document)))
    burin_inspect_model(&form);
  else
    burin_inspect_graph(&form,
                        BURIN_IS_FUNCTION(object) ? burin_function_get_body(object) : object);
  return g_strdup_printf("#%u", burin_object_get_id(object));
}

/* The widget with the focus, if it is in the form. */
static GtkWidget *
find_focus(BurinInspector *self)
{
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));

  if (focus == NULL || !gtk_widget_is_ancestor(focus, GTK_WIDGET(self)))
    return NULL;
  return GTK_IS_TEXT(focus) ? gtk_widget_get_parent(focus) : focus;
}

static void
restore_focus(GtkWidget *old, GtkWidget *new)
{
  int start, end;

  if (!GTK_IS_ENTRY(old) || !GTK_IS_ENTRY(new)) {
    gtk_widget_grab_focus(new);
    return;
  }
  gtk_editable_get_selection_bounds(GTK_EDITABLE(old), &start, &end);
  if (burin_field_is_dirty(old))
    gtk_editable_set_text(GTK_EDITABLE(new), gtk_editable_get_text(GTK_EDITABLE(old)));
  gtk_entry_grab_focus_without_selecting(GTK_ENTRY(new));
  gtk_editable_select_region(GTK_EDITABLE(new), start, end);
}

static gboolean
rebuild(gpointer data)
{
  BurinInspector *self = data;
  GtkWidget *widget = GTK_WIDGET(self);

  self->source = 0;
  if (!gtk_widget_get_mapped(widget))
    return G_SOURCE_REMOVE;

  GtkWidget *focus = find_focus(self), *last_old = gtk_widget_get_last_child(widget);
  g_autofree char *before = g_steal_pointer(&self->subject);

  self->stale = FALSE;
  self->subject = fill(self);

  gboolean same = g_strcmp0(before, self->subject) == 0;
  GtkWidget *heir = NULL;

  for (GtkWidget *part = last_old ? gtk_widget_get_next_sibling(last_old) : NULL;
       part != NULL && focus != NULL && same && heir == NULL;
       part = gtk_widget_get_next_sibling(part))
    heir = burin_find_widget(part, gtk_widget_get_name(focus));
  if (focus != NULL)
    burin_field_retire(focus);
  if (heir != NULL)
    restore_focus(focus, heir);
  else if (focus != NULL)
    gtk_widget_grab_focus(GTK_WIDGET(burin_page_get_canvas(self->page)));
  while (last_old != NULL) {
    GtkWidget *previous = gtk_widget_get_prev_sibling(last_old);
    gtk_box_remove(GTK_BOX(self), last_old);
    last_old = previous;
  }
  if (!same)
    gtk_adjustment_set_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(
                                 gtk_widget_get_ancestor(widget, GTK_TYPE_VIEWPORT))),
                             0);
  return G_SOURCE_REMOVE;
}

static void
schedule(BurinInspector *self)
{
  self->stale = TRUE;
  if (self->source == 0)
    self->source = burin_page_after_canvas(self->page, rebuild, self);
}

static void
on_scene_changed(BurinInspector *self)
{
  BurinGraph *graph = burin_canvas_get_graph(burin_page_get_canvas(self->page));
  g_autofree char *subject = g_strdup_printf("#%u", burin_object_get_id(graph));

  if (burin_document_get_n_selected(burin_page_get_document(self->page)) == 0 &&
      g_strcmp0(subject, self->subject) != 0)
    schedule(self);
}

static void
burin_inspector_map(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(burin_inspector_parent_class)->map(widget);
  if (BURIN_INSPECTOR(widget)->stale)
    schedule(BURIN_INSPECTOR(widget));
}

static void
burin_inspector_dispose(GObject *object)
{
  g_clear_handle_id(&BURIN_INSPECTOR(object)->source, g_source_remove);
  g_clear_pointer(&BURIN_INSPECTOR(object)->subject, g_free);
  G_OBJECT_CLASS(burin_inspector_parent_class)->dispose(object);
}

static void
burin_inspector_class_init(BurinInspectorClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_inspector_dispose;
  GTK_WIDGET_CLASS(klass)->map = burin_inspector_map;
}

static void
burin_inspector_init(BurinInspector *self)
{
  self->stale = TRUE;
}

void
burin_inspector_attach(BurinPage *page)
{
  BurinInspector *self = g_object_new(BURIN_TYPE_INSPECTOR, "orientation", GTK_ORIENTATION_VERTICAL,
                                      "spacing", 14, NULL);
  BurinDocument *document = burin_page_get_document(page);

  self->page = page;
  g_signal_connect_object(document, "selection-changed", G_CALLBACK(schedule), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "analysed", G_CALLBACK(schedule), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(burin_page_get_canvas(page), "scene-changed",
                          G_CALLBACK(on_scene_changed), self, G_CONNECT_SWAPPED);
  burin_page_add_inspector_section(page, GTK_WIDGET(self));
}

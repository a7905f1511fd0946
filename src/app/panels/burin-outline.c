/* The model as a tree, which offers by keyboard and to screen readers all that the canvas shows. */
#include "app/shell/burin-page-editing.h"
#include "app/widgets/burin-rows.h"
#include "render/burin-scene.h"

#include <glib/gi18n-lib.h>

#define BURIN_TYPE_OUTLINE (burin_outline_get_type())
G_DECLARE_FINAL_TYPE(BurinOutline, burin_outline, BURIN, OUTLINE, AdwBin)

typedef enum { ROW_HEADING, ROW_SCOPE, ROW_OBJECT } RowKind;

/* It holds no pointer into the model, which may change before the rows do. */
typedef struct {
  RowKind kind;
  int depth;
  guint id, count;
  const char *key; /* NULL unless it opens */
  const char *label;
  gboolean open;
} Row;

struct _BurinOutline {
  AdwBin parent_instance;

  BurinPage *page;
  BurinDocument *document;
  BurinRows *list;
  GArray *rows;
  GStringChunk *text;
  GHashTable *choices; /* key -> whether it is open */
  guint source;
  gboolean stale, follows, picking;
};

G_DEFINE_FINAL_TYPE(BurinOutline, burin_outline, ADW_TYPE_BIN)

static void add_graph(BurinOutline *self, BurinGraph *graph, int depth);

static char *
dup_key(gpointer object, const char *part)
{
  return g_strdup_printf("#%u%s", burin_object_get_id(object), part);
}

/* Returns whether what is under it shows. */
static gboolean
add_row(BurinOutline *self, Row row)
{
  gpointer open;

  if (row.key != NULL && g_hash_table_lookup_extended(self->choices, row.key, NULL, &open))
    row.open = GPOINTER_TO_INT(open);
  row.key = row.key != NULL ? g_string_chunk_insert(self->text, row.key) : NULL;
  row.label = row.label != NULL ? g_string_chunk_insert(self->text, row.label) : NULL;
  g_array_append_val(self->rows, row);
  return row.open;
}

static gboolean
add_object(BurinOutline *self, gpointer object, int depth, gboolean opens)
{
  g_autofree char *key = opens ? dup_key(object, "") : NULL;

  return add_row(self, (Row){ROW_OBJECT, depth, burin_object_get_id(object), .key = key});
}

static void
add_node(BurinOutline *self, BurinNode *node, int depth, const char *caption)
{
  g_autofree char *key = burin_node_get_subgraph(node, 0) != NULL ? dup_key(node, "") : NULL;
  BurinGraph *graph;

  if (!add_row(self, (Row){ROW_OBJECT, depth, burin_object_get_id(node), 0, key, caption}))
    return;
  for (guint g = 0; (graph = burin_node_get_subgraph(node, g)) != NULL; g++)
    if (add_object(self, graph, depth + 1, TRUE))
      add_graph(self, graph, depth + 2);
}

static void
add_scope(BurinOutline *self, BurinScopes *scopes, const BurinScope *scope, int depth)
{
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);

  for (guint i = 0; i < scope->nodes->len; i++) {
    BurinNode *node = scope->nodes->pdata[i];
    int position = burin_list_find(burin_graph_get_nodes(burin_node_get_graph(node)), node);
    BurinScope *inner = burin_scopes_get_scope(scopes, position);

    if (burin_node_is_mere_constant(node))
      continue;
    if (inner == scope) {
      add_node(self, node, depth, burin_scopes_get_caption(scopes, position));
      continue;
    }
    while (inner->parent != scope)
      inner = inner->parent;
    if (g_hash_table_add(done, inner) &&
        add_row(self, (Row){ROW_SCOPE, depth, 0, inner->nodes->len, inner->key, inner->label,
                            inner->opens && inner->children->len > 1}))
      add_scope(self, scopes, inner, depth + 1);
  }
}

static gboolean
add_heading(BurinOutline *self, gpointer owner, const char *part, const char *label, guint count,
            int depth, gboolean open)
{
  g_autofree char *key = dup_key(owner, part);

  return count > 0 && add_row(self, (Row){ROW_HEADING, depth, 0, count, key, label, open});
}

static void
add_entries(BurinOutline *self, BurinGraph *graph, gboolean inputs, int depth)
{
  g_autoptr(GPtrArray) values = g_ptr_array_new();

  BURIN_FOR_EACH (BurinDeclaration, entry,
                  inputs ? burin_graph_get_inputs(graph) : burin_graph_get_outputs(graph))
    if (!inputs || !burin_value_is_initializer(burin_declaration_get_value(entry)))
      g_ptr_array_add(values, burin_declaration_get_value(entry));
  if (add_heading(self, graph, inputs ? "i" : "o", inputs ? _("Inputs") : _("Outputs"), values->len,
                  depth, values->len <= 8))
    for (guint i = 0; i < values->len; i++)
      add_object(self, values->pdata[i], depth, FALSE);
}

static void
add_graph(BurinOutline *self, BurinGraph *graph, int depth)
{
  BurinList *weights = burin_graph_get_initializers(graph);

  add_entries(self, graph, TRUE, depth);
  add_entries(self, graph, FALSE, depth);
  if (add_heading(self, graph, "n", _("Nodes"), burin_list_length(burin_graph_get_nodes(graph)),
                  depth, TRUE)) {
    BurinScopes *scopes = burin_document_get_scopes(self->document, graph);
    add_scope(self, scopes, burin_scopes_get_root(scopes), depth);
  }
  if (add_heading(self, graph, "w", _("Initializers"), burin_list_length(weights), depth, FALSE))
    BURIN_FOR_EACH (BurinValue, value, weights)
      add_object(self, value, depth, FALSE);
}

static void
make_rows(BurinOutline *self)
{
  BurinModel *model = burin_document_get_model(self->document);
  BurinList *functions = burin_model_get_functions(model);

  g_array_set_size(self->rows, 0);
  g_string_chunk_clear(self->text);
  add_graph(self, burin_model_get_graph(model), 0);
  if (add_heading(self, model, "f", _("Functions"), burin_list_length(functions), 0, TRUE))
    BURIN_FOR_EACH (BurinFunction, function, functions)
      if (add_object(self, function, 0, TRUE))
        add_graph(self, burin_function_get_body(function), 1);
  burin_rows_set_count(self->list, self->rows->len);
  self->stale = FALSE;
}

static void
fill_row(gpointer data, guint position, BurinRowContent *content)
{
  BurinOutline *self = data;
  const Row *row = &g_array_index(self->rows, Row, position);
  gpointer object = burin_model_lookup(burin_document_get_model(self->document), row->id);

  content->indent = row->depth;
  content->icon = row->key == NULL ? NULL : row->open ? "pan-down-symbolic" : "pan-end-symbolic";
  if (row->kind != ROW_OBJECT) {
    content->cells[0] = g_strdup(row->label);
    content->note = g_strdup_printf("%u", row->count);
    content->bold = row->kind == ROW_HEADING;
  } else if (BURIN_IS_NODE(object)) {
    const char *name = burin_node_get_label(object), *last = strrchr(name, '/');

    content->cells[0] = g_strdup(burin_node_get_op_type(object));
    content->tooltip = g_strdup(name);
    name = last != NULL ? last + 1 : name;
    /* Exporters name a node after its operator, which the row shows already. */
    if (last != NULL ? g_str_has_prefix(name, content->cells[0])
                     : g_str_equal(name, content->cells[0]))
      name += strlen(content->cells[0]);
    if (row->label != NULL)
      content->note = g_strdup(row->label);
    else if (last != NULL && name[0] == '_' && g_ascii_isdigit(name[1]))
      content->note = g_strconcat("#", name + 1, NULL);
    else if (name[0] != '\0')
      content->note = g_strdup(name);
  } else if (BURIN_IS_VALUE(object)) {
    content->cells[0] = g_strdup(burin_value_get_name(object));
    content->tooltip = g_strdup(content->cells[0]);
    content->note = burin_type_dup_label(
        burin_analysis_get_value_type(burin_document_get_analysis(self->document), object));
  } else if (BURIN_IS_FUNCTION(object)) {
    content->cells[0] = g_strconcat(burin_function_get_name(object), "()", NULL);
  } else if (BURIN_IS_GRAPH(object)) {
    content->cells[0] = g_strdup(burin_graph_get_attribute_name(object));
  }
}

static void
open_key(BurinOutline *self, char *key)
{
  self->stale |= !g_hash_table_lookup(self->choices, key);
  g_hash_table_insert(self->choices, key, GINT_TO_POINTER(TRUE));
}

static void open_way_to(BurinOutline *self, gpointer object);

static void
open_graph(BurinOutline *self, BurinGraph *graph, const char *part, const BurinScope *scope)
{
  BurinNode *owner = burin_graph_get_owner(graph);

  for (; scope != NULL && scope->parent != NULL; scope = scope->parent)
    open_key(self, g_strdup(scope->key));
  open_key(self, dup_key(graph, part));
  if (owner != NULL) {
    open_key(self, dup_key(graph, ""));
    open_key(self, dup_key(owner, ""));
    open_way_to(self, owner);
  } else if (burin_graph_get_function(graph) != NULL) {
    open_key(self, dup_key(burin_graph_get_function(graph), ""));
    open_key(self, dup_key(burin_object_get_model(graph), "f"));
  }
}

static void
open_way_to(BurinOutline *self, gpointer object)
{
  if (BURIN_IS_NODE(object)) {
    BurinGraph *graph = burin_node_get_graph(object);

    open_graph(self, graph, "n",
               burin_scopes_get_scope(burin_document_get_scopes(self->document, graph),
                                      burin_list_find(burin_graph_get_nodes(graph), object)));
  } else if (BURIN_IS_VALUE(object) && burin_value_get_graph(object) != NULL &&
             !burin_value_is_initializer(object) &&
             (burin_value_get_input(object) || burin_value_get_output(object))) {
    open_graph(self, burin_value_get_graph(object), burin_value_get_input(object) ? "i" : "o",
               NULL);
  }
}

static gboolean
update(gpointer data)
{
  BurinOutline *self = data;

  self->source = 0;
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return G_SOURCE_REMOVE;

  const BurinScope *scope = burin_document_get_selected_scope(self->document);
  gpointer object = burin_document_get_selected(self->document, 0);
  int position = -1;

  if (self->follows && scope != NULL)
    open_graph(self, burin_node_get_graph(scope->nodes->pdata[0]), "n", scope->parent);
  else if (self->follows)
    open_way_to(self, object);
  self->follows = FALSE;
  if (self->stale)
    make_rows(self);
  for (guint i = 0; (scope != NULL || object != NULL) && position < 0 && i < self->rows->len; i++) {
    const Row *row = &g_array_index(self->rows, Row, i);
    if (scope != NULL ? g_strcmp0(row->key, scope->key) == 0
                      : row->id == burin_object_get_id(object))
      position = i;
  }
  burin_rows_select(self->list, position);
  return G_SOURCE_REMOVE;
}

static void
schedule(BurinOutline *self)
{
  if (self->source == 0)
    self->source = burin_page_after_canvas(self->page, update, self);
}

static void
on_analysed(BurinOutline *self)
{
  self->stale = TRUE;
  schedule(self);
}

static void
on_selection_changed(BurinOutline *self)
{
  if (self->picking)
    return;
  self->follows = TRUE;
  schedule(self);
}

static void
on_picked(BurinOutline *self, guint position)
{
  const Row *row = &g_array_index(self->rows, Row, position);

  self->picking = TRUE;
  if (row->kind == ROW_SCOPE)
    burin_document_select_scope(self->document, row->key);
  else
    burin_document_select(self->document, row->id);
  burin_document_reveal_selection(self->document);
  self->picking = FALSE;
}

static void
toggle(BurinOutline *self, guint position)
{
  const Row *row = &g_array_index(self->rows, Row, position);

  if (row->key == NULL)
    return;
  g_hash_table_insert(self->choices, g_strdup(row->key), GINT_TO_POINTER(!row->open));
  make_rows(self);
}

static gboolean
on_key(BurinOutline *self, guint key, guint code, GdkModifierType state)
{
  int position = burin_rows_get_selected(self->list);

  if (position < 0 || (state & (GDK_ALT_MASK | GDK_CONTROL_MASK)))
    return GDK_EVENT_PROPAGATE;
  if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && (state & GDK_SHIFT_MASK)))
    burin_page_pop_up_menu(self->page, gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self))),
                           40, 20);
  else if (key != GDK_KEY_Left && key != GDK_KEY_Right)
    return GDK_EVENT_PROPAGATE;
  else if (g_array_index(self->rows, Row, position).open == (key == GDK_KEY_Left))
    toggle(self, position);
  return GDK_EVENT_STOP;
}

static void
on_secondary_click(BurinOutline *self, int n_presses, double x, double y)
{
  int position = burin_rows_get_position_at(self->list, x, y);

  if (position >= 0 &&
      !burin_document_is_selected(self->document, g_array_index(self->rows, Row, position).id)) {
    burin_rows_select(self->list, position);
    on_picked(self, position);
  }
  burin_page_pop_up_menu(self->page, GTK_WIDGET(self), x, y);
}

static void
burin_outline_dispose(GObject *object)
{
  g_clear_handle_id(&BURIN_OUTLINE(object)->source, g_source_remove);
  G_OBJECT_CLASS(burin_outline_parent_class)->dispose(object);
}

static void
burin_outline_finalize(GObject *object)
{
  BurinOutline *self = BURIN_OUTLINE(object);

  g_array_unref(self->rows);
  g_string_chunk_free(self->text);
  g_hash_table_unref(self->choices);
  G_OBJECT_CLASS(burin_outline_parent_class)->finalize(object);
}

static void
burin_outline_class_init(BurinOutlineClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_outline_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_outline_finalize;
}

static void
burin_outline_init(BurinOutline *self)
{
  GtkEventController *keys = gtk_event_controller_key_new();
  GtkGesture *click = gtk_gesture_click_new();

  self->rows = g_array_new(FALSE, FALSE, sizeof(Row));
  self->text = g_string_chunk_new(4096);
  self->choices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->stale = TRUE;
  self->list = burin_rows_new(_("Outline"), NULL, 0, fill_row, self);
  gtk_widget_set_name(GTK_WIDGET(self->list), "outline");
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->list));
  g_signal_connect_swapped(self->list, "picked", G_CALLBACK(on_picked), self);
  g_signal_connect_swapped(self->list, "activated", G_CALLBACK(toggle), self);
  g_signal_connect_swapped(self->list, "icon-clicked", G_CALLBACK(toggle), self);
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(click), GDK_BUTTON_SECONDARY);
  g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_secondary_click), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
  burin_actions_add_graph_keys(GTK_WIDGET(self));
  g_signal_connect(self, "map", G_CALLBACK(schedule), NULL);
}

void
burin_outline_attach(BurinPage *page)
{
  BurinOutline *self = g_object_new(BURIN_TYPE_OUTLINE, NULL);

  self->page = page;
  self->document = burin_page_get_document(page);
  g_signal_connect_object(self->document, "analysed", G_CALLBACK(on_analysed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->document, "selection-changed", G_CALLBACK(on_selection_changed),
                          self, G_CONNECT_SWAPPED);
  burin_page_set_sidebar(page, GTK_WIDGET(self));
}

/* The actions that group nodes, pin notes, and go back to the automatic layout. */
#include "app/canvas/burin-canvas-actions.h"

#include "app/canvas/burin-canvas-private.h"
#include "app/widgets/burin-actions.h"
#include "app/widgets/burin-widgets.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo arrange_infos[] = {
    {"page.note", N_("Note…"), "n", TRUE},
    {"page.group", N_("Group…"), "g", TRUE},
    {"page.rename-group", N_("Rename Group…")},
    {"page.ungroup", N_("Ungroup"), "<Shift>g", TRUE},
    {"page.reset-layout", N_("Automatic Layout")},
};

/* A note or a group that a dialog is about. */
typedef struct {
  BurinDocument *document;
  BurinModel *model; /* keeps the nodes alive through a reload */
  guint serial;      /* 0 for a new one */
  BurinAnchor anchor;
  GPtrArray *nodes;
  GtkWidget *field;
} PinQuestion;

static void
free_question(gpointer data)
{
  PinQuestion *question = data;

  burin_anchor_clear(&question->anchor);
  g_clear_pointer(&question->nodes, g_ptr_array_unref);
  g_object_unref(question->model);
  g_object_unref(question->document);
  g_free(question);
}

static PinQuestion *
ask(AdwMessageDialog *dialog, BurinDocument *document, GtkWidget *field, GCallback on_response)
{
  PinQuestion *question = g_new0(PinQuestion, 1);

  question->document = g_object_ref(document);
  question->model = g_object_ref(burin_document_get_model(document));
  question->field = field;
  g_object_set_data_full(G_OBJECT(dialog), "question", question, free_question);
  g_signal_connect_swapped(dialog, "response", on_response, question);
  gtk_window_present(GTK_WINDOW(dialog));
  gtk_widget_grab_focus(field);
  return question;
}

static void
on_note_response(PinQuestion *question, const char *response)
{
  if (g_str_equal(response, "cancel"))
    return;

  g_autofree char *text = NULL;
  g_autoptr(BurinArrangement) arrangement = burin_document_begin_arranging(question->document);
  BurinPin *pin = burin_arrangement_get_pin(arrangement, question->serial);

  g_object_get(gtk_text_view_get_buffer(GTK_TEXT_VIEW(question->field)), "text", &text, NULL);
  if (g_str_equal(response, "remove") || *g_strstrip(text) == '\0')
    burin_arrangement_remove_pin(arrangement, question->serial);
  else if (pin != NULL)
    burin_pin_set_text(pin, text);
  else
    burin_arrangement_add_pin(arrangement, BURIN_PIN_NOTE, &question->anchor, text);
  if (question->model != burin_document_get_model(question->document))
    burin_arrangement_attach(arrangement, burin_document_get_model(question->document), NULL);
  burin_document_set_arrangement(question->document, arrangement);
}

static gboolean
on_note_key(AdwMessageDialog *dialog, guint key, guint code, GdkModifierType state)
{
  if ((key != GDK_KEY_Return && key != GDK_KEY_KP_Enter) || (state & GDK_SHIFT_MASK))
    return GDK_EVENT_PROPAGATE;
  adw_message_dialog_response(dialog, "pin");
  gtk_window_destroy(GTK_WINDOW(dialog));
  return GDK_EVENT_STOP;
}

static void
ask_for_note(BurinCanvas *canvas, const BurinPin *pin, const BurinAnchor *anchor)
{
  AdwMessageDialog *dialog = burin_dialog_new(GTK_WIDGET(canvas), _("Note"),
                                              _("Shift+Enter starts a new line."), _("_Cancel"));
  GtkWidget *view = g_object_new(GTK_TYPE_TEXT_VIEW, "name", "note-text", "wrap-mode",
                                 GTK_WRAP_WORD_CHAR, "accepts-tab", FALSE, "top-margin", 8,
                                 "bottom-margin", 8, "left-margin", 8, "right-margin", 8, NULL);
  GtkEventController *keys = gtk_event_controller_key_new();

  burin_set_accessible_name(view, _("Note"));
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_note_key), dialog);
  gtk_widget_add_controller(view, keys);
  gtk_text_buffer_set_text(gtk_text_view_get_buffer(GTK_TEXT_VIEW(view)),
                           pin != NULL ? pin->text : "", -1);
  adw_message_dialog_set_extra_child(dialog, g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", view,
                                                          "has-frame", TRUE, "min-content-height",
                                                          110, "min-content-width", 300, NULL));
  if (pin != NULL)
    burin_dialog_add(dialog, "remove", _("_Remove"), ADW_RESPONSE_DESTRUCTIVE);
  burin_dialog_add(dialog, "pin", _("_Pin"), ADW_RESPONSE_SUGGESTED);

  PinQuestion *question = ask(dialog, canvas->document, view, G_CALLBACK(on_note_response));

  question->serial = pin != NULL ? pin->serial : 0;
  question->anchor = burin_anchor_copy(anchor);
}

void
burin_canvas_edit_note(BurinCanvas *self, guint serial)
{
  const BurinPin *pin =
      burin_arrangement_get_pin(burin_document_get_arrangement(self->document), serial);

  if (pin != NULL)
    ask_for_note(self, pin, burin_pin_anchor(pin, 0));
}

/* On the selection, which may have one already; with nothing selected, on the model. */
static void
on_note(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  BurinDocument *document = burin_canvas_get_document(canvas);
  const BurinScope *scope = burin_document_get_selected_scope(document);
  gpointer object = burin_document_get_selected(document, 0);
  g_auto(BurinAnchor) anchor =
      scope != NULL ? burin_anchor_for_scope(scope)
                    : burin_anchor_for_object(
                          BURIN_IS_NODE(object) || BURIN_IS_VALUE(object) ? object : NULL);

  ask_for_note(
      canvas,
      burin_arrangement_find_pin(burin_document_get_arrangement(document), BURIN_PIN_NOTE, &anchor),
      &anchor);
}

static void
on_group_response(PinQuestion *question, const char *response)
{
  BurinDocument *document = question->document;

  if (g_str_equal(response, "cancel") || question->model != burin_document_get_model(document))
    return;

  g_autofree char *typed =
      g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(question->field))));
  const char *name = typed[0] != '\0' ? typed : _("Group");
  g_autoptr(BurinArrangement) arrangement = burin_document_begin_arranging(document);
  BurinPin *pin = burin_arrangement_get_pin(arrangement, question->serial);

  if (question->nodes != NULL)
    pin = burin_arrangement_add_group(arrangement, question->nodes, name);
  else if (pin != NULL)
    burin_pin_set_text(pin, name);
  burin_document_set_arrangement(document, arrangement);
  if (question->nodes == NULL)
    return;

  BurinScopes *scopes =
      burin_document_get_scopes(document, burin_node_get_graph(question->nodes->pdata[0]));
  g_autofree char *key =
      g_strdup_printf("%s" BURIN_GROUP_KEY "%u", burin_scopes_get_root(scopes)->key, pin->serial);

  burin_document_select_scope(document, key);
  burin_document_reveal_selection(document);
}

static PinQuestion *
ask_for_name(BurinCanvas *canvas, const char *heading, const char *confirm, const char *name)
{
  AdwMessageDialog *dialog = burin_dialog_new(GTK_WIDGET(canvas), heading, NULL, _("_Cancel"));
  GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "name", "group-name", "text", name,
                                  "placeholder-text", _("Name"), "activates-default", TRUE, NULL);

  burin_set_accessible_name(entry, _("Name"));
  adw_message_dialog_set_extra_child(dialog, entry);
  burin_dialog_add(dialog, "group", confirm, ADW_RESPONSE_SUGGESTED);
  return ask(dialog, canvas->document, entry, G_CALLBACK(on_group_response));
}

/* The selected nodes that have boxes, each as it stands in the graph of the first. */
static GPtrArray *
dup_nodes_to_group(BurinDocument *document)
{
  g_autoptr(GPtrArray) selected = burin_document_dup_selected_nodes(document);
  GPtrArray *nodes = g_ptr_array_new();

  for (guint i = 0; i < selected->len; i++)
    if (!burin_node_is_mere_constant(selected->pdata[i]) &&
        burin_node_get_graph(selected->pdata[i]) == burin_node_get_graph(selected->pdata[0]))
      g_ptr_array_add(nodes, selected->pdata[i]);
  return nodes;
}

static void
on_group(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  g_autoptr(GPtrArray) nodes = dup_nodes_to_group(burin_canvas_get_document(canvas));

  if (nodes->len > 0)
    ask_for_name(canvas, _("Group"), _("_Group"), "")->nodes = g_steal_pointer(&nodes);
}

static guint
get_selected_group(BurinDocument *document)
{
  const BurinScope *scope = burin_document_get_selected_scope(document);

  return scope != NULL ? burin_scope_get_group_serial(scope) : 0;
}

static void
on_rename_group(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  BurinDocument *document = burin_canvas_get_document(canvas);
  const BurinPin *pin = burin_arrangement_get_pin(burin_document_get_arrangement(document),
                                                  get_selected_group(document));

  if (pin != NULL)
    ask_for_name(canvas, _("Rename Group"), _("_Rename"), pin->text)->serial = pin->serial;
}

static void
on_ungroup(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  BurinDocument *document = burin_canvas_get_document(canvas);
  guint serial = get_selected_group(document);
  g_autoptr(GArray) ids = burin_canvas_dup_selected_ids(canvas);
  g_autoptr(BurinArrangement) arrangement = burin_document_begin_arranging(document);

  burin_arrangement_remove_pin(arrangement, serial);
  burin_document_set_arrangement(document, arrangement);
  burin_document_select_many(document, (guint *)ids->data, ids->len);
}

static void
on_reset_layout(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinCanvas *canvas = data;
  g_autoptr(BurinArrangement) arrangement = burin_document_begin_arranging(canvas->document);

  burin_arrangement_drop_moves(arrangement);
  canvas->holds = BURIN_HOLD_ORIGIN;
  burin_document_set_arrangement(canvas->document, arrangement);
}

static void
update_actions(BurinDocument *document, GActionMap *map)
{
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(document);

  burin_action_set_enabled(map, "group", nodes->len > 0 && get_selected_group(document) == 0);
  burin_action_set_enabled(map, "rename-group", get_selected_group(document) != 0);
  burin_action_set_enabled(map, "ungroup", get_selected_group(document) != 0);
  burin_action_set_enabled(map, "reset-layout",
                           burin_arrangement_has_moves(burin_document_get_arrangement(document)));
}

void
burin_canvas_add_arrange_actions(BurinCanvas *canvas, GActionMap *map)
{
  static const GActionEntry entries[] = {
      {"note", on_note},
      {"group", on_group},
      {"rename-group", on_rename_group},
      {"ungroup", on_ungroup},
      {"reset-layout", on_reset_layout},
  };
  static const char *const signals[] = {"selection-changed", "arranged", "changed"};

  burin_actions_describe(arrange_infos, G_N_ELEMENTS(arrange_infos));
  g_action_map_add_action_entries(map, entries, G_N_ELEMENTS(entries), canvas);
  for (guint i = 0; i < G_N_ELEMENTS(signals); i++)
    g_signal_connect_object(canvas->document, signals[i], G_CALLBACK(update_actions), map,
                            G_CONNECT_DEFAULT);
  update_actions(canvas->document, map);
}

/* The list of completions above the expression bar. The focus stays in the entry. */
#include "app/editing/burin-completer.h"

#include "app/widgets/burin-table.h"
#include "app/widgets/burin-widgets.h"
#include "edit/text/burin-completion.h"

#include <glib/gi18n-lib.h>

#define WIDTH 520
#define ROW_HEIGHT 24
#define MAX_ROWS 8

typedef struct {
  BurinDocument *document;
  GtkEditable *entry;
  GtkLabel *signature;
  GtkPopover *popover;
  BurinTable *table; /* of the completion's candidates */
  BurinCompletion *completion;
  gboolean is_typing; /* moving the cursor changes the signature, and opens no list */
  guint idle;
} Completer;

static const BurinCandidate *
get_candidate(Completer *self, guint index)
{
  GArray *candidates = self->completion->candidates;
  return index < candidates->len ? &g_array_index(candidates, BurinCandidate, index) : NULL;
}

static void
describe_candidate(gpointer record, BurinRowContent *content, gpointer data)
{
  const BurinCandidate *candidate = record;

  content->cells[0] = g_strdup(candidate->text);
  content->note = g_strdup(candidate->note);
}

static void
hide_list(Completer *self)
{
  if (self->popover)
    gtk_widget_set_visible(GTK_WIDGET(self->popover), FALSE);
}

static void
accept(Completer *self, const BurinCandidate *candidate)
{
  const char *text = gtk_editable_get_text(self->entry);
  g_autofree char *chosen = g_utf8_make_valid(candidate->text, -1);
  int position = g_utf8_strlen(text, self->completion->start);
  gtk_editable_delete_text(self->entry, position, gtk_editable_get_position(self->entry));
  gtk_editable_insert_text(self->entry, chosen, -1, &position);
  gtk_editable_set_position(self->entry, position);
  self->is_typing = FALSE;
  hide_list(self);
}

static void
show_list(Completer *self, guint count)
{
  if (!self->popover) {
    self->table = burin_table_new(_("Completions"));
    burin_table_bind(self->table, describe_candidate, NULL, NULL);
    self->popover = g_object_new(GTK_TYPE_POPOVER, "name", "completions", "autohide", FALSE,
                                 "has-arrow", FALSE, "position", GTK_POS_TOP, "halign",
                                 GTK_ALIGN_START, "can-focus", FALSE, "child", self->table, NULL);
    burin_table_activate_on_click(self->table);
    g_signal_connect_swapped(self->table, "activated", G_CALLBACK(accept), self);
    gtk_widget_set_parent(GTK_WIDGET(self->popover), GTK_WIDGET(self->entry));
  }

  g_autoptr(GPtrArray) candidates = g_ptr_array_sized_new(count);

  for (guint i = 0; i < count; i++)
    g_ptr_array_add(candidates, (gpointer)get_candidate(self, i));
  burin_table_set_records(self->table, candidates);
  burin_table_select(self->table, -1);
  gtk_widget_set_size_request(GTK_WIDGET(self->table), WIDTH, ROW_HEIGHT * MIN(count, MAX_ROWS));
  gtk_popover_popup(self->popover);
  gtk_popover_present(self->popover);
}

static void
update(Completer *self)
{
  g_clear_handle_id(&self->idle, g_source_remove);
  g_autofree char *text =
      gtk_editable_get_chars(self->entry, 0, gtk_editable_get_position(self->entry));
  BurinAnalysis *types = burin_document_get_analysis(self->document);
  /* The rows point into it until they are replaced. */
  BurinCompletion *outdated = self->completion;

  self->completion =
      burin_completion_new(burin_document_get_target_graph(self->document), types, text);

  const char *signature = self->completion->signature;
  burin_label_set_plain(self->signature, signature ? signature : "");
  gtk_widget_set_visible(GTK_WIDGET(self->signature), signature != NULL);

  guint count = self->completion->candidates->len;
  gboolean is_complete =
      count > 0 && g_str_equal(get_candidate(self, 0)->text, text + self->completion->start);
  if (self->is_typing && count > 0 && !is_complete) {
    show_list(self, count);
  } else if (self->popover) {
    hide_list(self);
    burin_table_set_records(self->table, NULL);
  }
  g_clear_pointer(&outdated, burin_completion_free);
  self->is_typing = FALSE;
}

static gboolean
on_idle(gpointer data)
{
  Completer *self = data;
  self->idle = 0;
  update(self);
  return G_SOURCE_REMOVE;
}

/* The cursor moves after the text has changed. */
static void
queue_update(Completer *self)
{
  if (!self->idle && gtk_widget_get_mapped(GTK_WIDGET(self->entry)))
    self->idle = g_idle_add(on_idle, self);
}

static void
on_changed(Completer *self)
{
  self->is_typing = gtk_widget_has_focus(GTK_WIDGET(gtk_editable_get_delegate(self->entry)));
  queue_update(self);
}

static gboolean
on_key(Completer *self, guint key, guint code, GdkModifierType modifiers)
{
  if (self->idle && key == GDK_KEY_Tab)
    update(self);
  if (!self->popover || !gtk_widget_get_visible(GTK_WIDGET(self->popover)))
    return GDK_EVENT_PROPAGATE;

  int count = burin_table_get_count(self->table);
  int chosen = burin_table_get_selected(self->table);
  gboolean is_enter = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter;
  if (key == GDK_KEY_Down)
    burin_table_select(self->table, (chosen + 1) % count);
  else if (key == GDK_KEY_Up)
    burin_table_select(self->table, (MAX(chosen, 0) + count - 1) % count);
  else if (key == GDK_KEY_Tab || (is_enter && chosen >= 0 && !self->idle))
    accept(self, get_candidate(self, MAX(chosen, 0)));
  else if (key == GDK_KEY_Escape)
    hide_list(self);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static void
on_unmap(Completer *self)
{
  g_clear_handle_id(&self->idle, g_source_remove);
  if (self->popover)
    gtk_widget_unparent(GTK_WIDGET(g_steal_pointer(&self->popover)));
}

static void
free_completer(gpointer data)
{
  Completer *self = data;
  g_clear_pointer(&self->completion, burin_completion_free);
  g_free(self);
}

void
burin_completer_attach(BurinDocument *document, GtkEntry *entry, GtkLabel *signature)
{
  Completer *self = g_new(Completer, 1);
  *self = (Completer){.document = document, .entry = GTK_EDITABLE(entry), .signature = signature};
  g_object_set_data_full(G_OBJECT(entry), "completer", self, free_completer);

  GtkEventController *keys = gtk_event_controller_key_new();
  GtkEventController *focus = gtk_event_controller_focus_new();
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller(GTK_WIDGET(entry), keys);
  gtk_widget_add_controller(GTK_WIDGET(entry), focus);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  g_signal_connect_swapped(focus, "leave", G_CALLBACK(hide_list), self);
  g_signal_connect_swapped(entry, "changed", G_CALLBACK(on_changed), self);
  g_signal_connect_swapped(entry, "notify::cursor-position", G_CALLBACK(queue_update), self);
  g_signal_connect_swapped(entry, "unmap", G_CALLBACK(on_unmap), self);
}

/* A row for each input that an output may feed, the unclear ones first, and one for end tokens. */
#include "app/generating/burin-pairing-dialog.h"

#include "app/widgets/burin-rows.h"
#include "base/burin-text.h"
#include "document/burin-document-run.h"
#include "generation/burin-end-tokens.h"

#include <glib/gi18n-lib.h>

#define LIST_HEIGHT 260
#define LIST_WIDTH 480

/* The first places of each drop-down. The outputs follow. */
enum { AUTOMATIC, STAYS_THE_SAME, FIRST_OUTPUT };

/* It is shared between the job that reads the inputs and the dialog. */
typedef struct {
  BurinPanel *panel; /* weak */
  BurinModel *snapshot;
  BurinInputSetup *setup;
  BurinInputs *inputs;
  GArray *feeds;
  GtkDropDown **choosers; /* by input; NULL for one without a row */
  GtkEditable *end_tokens;
} PairingQuestion;

static void
clear_question(gpointer data)
{
  PairingQuestion *self = data;

  g_clear_weak_pointer(&self->panel);
  g_object_unref(self->snapshot);
  burin_input_setup_free(self->setup);
  g_clear_pointer(&self->inputs, burin_inputs_unref);
  g_clear_pointer(&self->feeds, g_array_unref);
  g_free(self->choosers);
}

static void
release_question(gpointer data)
{
  g_rc_box_release_full(data, clear_question);
}

static gboolean
find_feeds(BurinJob *job, gpointer data, GError **error)
{
  PairingQuestion *self = data;

  self->inputs = burin_inputs_resolve(self->setup, self->snapshot);
  self->feeds = burin_pairing_new(self->snapshot, self->inputs, self->setup->pairs, NULL);
  if (self->feeds != NULL)
    return TRUE;
  /* What was stated for an earlier form of the model may no longer fit. */
  g_hash_table_remove_all(self->setup->pairs);
  self->feeds = burin_pairing_new(self->snapshot, self->inputs, self->setup->pairs, error);
  return self->feeds != NULL;
}

static const BurinFeed *
get_feed(const PairingQuestion *self, guint index)
{
  return &g_array_index(self->feeds, BurinFeed, index);
}

static const char *
get_input_name(const PairingQuestion *self, guint index)
{
  return ((BurinInput *)self->inputs->inputs->pdata[index])->name;
}

static const char *
get_output_name(const PairingQuestion *self, guint id)
{
  return burin_value_get_name(burin_model_lookup(self->snapshot, id));
}

static char *
describe_automatic(const PairingQuestion *self, const BurinFeed *feed, gboolean is_stated)
{
  if (is_stated)
    return g_strdup(_("Automatic"));
  if (feed->kind == BURIN_FEED_UNCLEAR)
    return g_strdup(_("Not clear"));
  if (feed->kind == BURIN_FEED_ROLE)
    return g_strdup(_("Follows the tokens"));
  if (feed->kind == BURIN_FEED_SAME)
    return g_strdup(_("Automatic: the same"));

  g_autofree char *name = burin_printable(get_output_name(self, feed->output_id));

  return g_strdup_printf(_("Automatic: %s"), name);
}

static void
add_row(PairingQuestion *self, GtkListBox *list, guint index)
{
  const BurinFeed *feed = get_feed(self, index);
  gboolean is_stated = g_hash_table_contains(self->setup->pairs, get_input_name(self, index));
  GtkStringList *choices = gtk_string_list_new(NULL);
  guint chosen = is_stated ? STAYS_THE_SAME : AUTOMATIC;

  gtk_string_list_take(choices, describe_automatic(self, feed, is_stated));
  gtk_string_list_append(choices, _("Stays the same"));
  for (guint i = 0; i < feed->choices->len; i++) {
    guint id = g_array_index(feed->choices, guint, i);

    gtk_string_list_take(choices, burin_printable(get_output_name(self, id)));
    chosen = is_stated && id == feed->output_id ? FIRST_OUTPUT + i : chosen;
  }

  g_autofree char *name = g_strdup_printf("pair-%u", index);
  GtkDropDown *chooser = self->choosers[index] = burin_drop_down_new(choices);

  gtk_widget_set_name(GTK_WIDGET(chooser), name);
  gtk_drop_down_set_selected(chooser, chosen);
  gtk_list_box_append(list, burin_row_new(get_input_name(self, index), NULL, chooser, NULL));
}

static GtkWidget *
make_list(PairingQuestion *self)
{
  GtkListBox *list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "valign",
                                  GTK_ALIGN_START, NULL);
  GtkWidget *end_tokens =
      burin_entry_row_new(_("End tokens: ids, or none. If empty, the model’s own."),
                          self->setup->end_tokens != NULL ? self->setup->end_tokens : "");

  self->choosers = g_new0(GtkDropDown *, self->feeds->len);
  self->end_tokens = GTK_EDITABLE(end_tokens);
  gtk_widget_set_name(end_tokens, "end-tokens");
  for (guint i = 0; i < self->feeds->len; i++)
    if (get_feed(self, i)->kind == BURIN_FEED_UNCLEAR)
      add_row(self, list, i);
  gtk_list_box_append(list, end_tokens);
  for (guint i = 0; i < self->feeds->len; i++)
    if (self->choosers[i] == NULL)
      add_row(self, list, i);
  gtk_widget_add_css_class(GTK_WIDGET(list), "boxed-list");
  return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", list, "hscrollbar-policy",
                      GTK_POLICY_NEVER, "propagate-natural-height", TRUE, "max-content-height",
                      LIST_HEIGHT, "width-request", LIST_WIDTH, NULL);
}

static void
on_end_tokens_changed(AdwMessageDialog *dialog, GtkEditable *entry)
{
  g_autoptr(GArray) ids =
      burin_end_tokens_find(gtk_editable_get_text(entry), NULL, NULL, NULL, NULL, NULL);

  adw_message_dialog_set_response_enabled(dialog, "apply", ids != NULL);
}

static void
on_apply(AdwMessageDialog *dialog, const char *response, PairingQuestion *self)
{
  if (self->panel == NULL)
    return;

  BurinDocumentRun *run = burin_document_get_run(burin_panel_get_document(self->panel));
  BurinDebugger *debugger = burin_document_run_get_debugger(run);
  BurinInputSetup *setup = burin_debugger_get_setup(debugger);

  g_hash_table_remove_all(setup->pairs);
  for (guint i = 0; i < self->feeds->len; i++) {
    guint chosen = gtk_drop_down_get_selected(self->choosers[i]);
    const char *output = chosen >= FIRST_OUTPUT
                             ? get_output_name(self, g_array_index(get_feed(self, i)->choices,
                                                                   guint, chosen - FIRST_OUTPUT))
                             : "";

    if (chosen != AUTOMATIC)
      g_hash_table_insert(setup->pairs, g_strdup(get_input_name(self, i)), g_strdup(output));
  }
  g_free(setup->end_tokens);
  setup->end_tokens = g_strdup(gtk_editable_get_text(self->end_tokens));
  /* The text so far is of the old answers. */
  burin_debugger_stop(debugger);
  burin_document_run_commit_inputs(run);
}

static void
show_dialog(BurinDocument *document, gpointer data, const GError *error)
{
  PairingQuestion *self = data;

  if (self->panel == NULL || gtk_widget_get_root(GTK_WIDGET(self->panel)) == NULL ||
      g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (error != NULL) {
    burin_show_error(GTK_WIDGET(self->panel), _("Cannot Generate"), error->message);
    return;
  }

  AdwMessageDialog *dialog = burin_dialog_new(
      GTK_WIDGET(self->panel), _("What Feeds Each Input at the Next Token?"),
      _("The ids take the token that the logits choose. A cache takes the output that renews it."),
      _("_Cancel"));

  adw_message_dialog_set_extra_child(dialog, make_list(self));
  burin_dialog_add(dialog, "apply", _("_Apply"), ADW_RESPONSE_SUGGESTED);
  g_object_set_data_full(G_OBJECT(dialog), "question", g_rc_box_acquire(self), release_question);
  g_signal_connect(dialog, "response::apply", G_CALLBACK(on_apply), self);
  BURIN_FOLLOW(self->end_tokens, "changed", on_end_tokens_changed, dialog);
  gtk_window_present(GTK_WINDOW(dialog));
}

void
burin_ask_for_pairs(BurinPanel *panel)
{
  BurinDocument *document = burin_panel_get_document(panel);
  BurinDebugger *debugger = burin_document_run_get_debugger(burin_document_get_run(document));
  PairingQuestion *self = g_rc_box_new0(PairingQuestion);

  g_set_weak_pointer(&self->panel, panel);
  self->snapshot = burin_model_snapshot(burin_document_get_model(document));
  self->setup = burin_input_setup_copy(burin_debugger_get_setup(debugger));
  burin_document_run_job(document, _("Reading the inputs"), find_feeds, show_dialog, self,
                         release_question);
}

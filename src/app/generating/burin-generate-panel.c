/* Starts generations, shows their text and tokens, and tells where another decoder parts from it.
 */
#include "app/generating/burin-generate-panel.h"

#include "app/generating/burin-pairing-dialog.h"
#include "app/generating/burin-parting-job.h"
#include "app/running/burin-runtime-button.h"
#include "app/running/burin-runtime-dialog.h"
#include "app/running/burin-sentence-form.h"
#include "app/widgets/burin-table.h"
#include "base/burin-text.h"
#include "document/burin-document-run.h"

#include <glib/gi18n-lib.h>

struct _BurinGeneratePanel {
  BurinPanel parent_instance;

  GtkSpinButton *n_tokens;
  AdwBin *runtime;
  AdwBin *prompt;
  GtkLabel *trouble;
  GtkLabel *text;
  GtkLabel *hint;
  GtkWidget *parting;
  GtkLabel *verdict;
  GtkWidget *go_to_parting;
  BurinTable *table;

  BurinDocumentRun *run;
  GArray *tokens;      /* that are on show */
  BurinInputs *inputs; /* as last read, or NULL */
  guint parting_token; /* the number of the one at which the last comparison parted, or 0 */
};

G_DEFINE_FINAL_TYPE(BurinGeneratePanel, burin_generate_panel, BURIN_TYPE_PANEL)

/* A record is a token's number. */
static void
describe_token(gpointer record, BurinRowContent *content, gpointer data)
{
  BurinGeneratePanel *self = data;
  guint number = GPOINTER_TO_UINT(record);

  if (number > self->tokens->len)
    return;

  const BurinToken *token = &g_array_index(self->tokens, BurinToken, number - 1);
  g_autofree char *word = burin_printable(token->word);

  content->cells[0] = g_strdup_printf("%u", number);
  content->cells[1] = g_strdup_printf(_("“%s”"), word);
  content->cells[2] = g_strdup_printf("%" G_GINT64_FORMAT, token->id);
  content->cells[3] = g_strdup_printf(_("%.1f%%"), 100 * token->probability);
  content->tooltip = g_strdup(_("Double-click to take the debugger back to this token"));
}

static gboolean
are_same_tokens(const GArray *a, const GArray *b)
{
  for (guint i = 0; a->len == b->len && i < a->len; i++)
    if (g_array_index(a, BurinToken, i).word != g_array_index(b, BurinToken, i).word)
      return FALSE;
  return a->len == b->len;
}

static void
show_tokens(BurinGeneratePanel *self, const BurinSessionView *view)
{
  g_autoptr(GArray) tokens = view->tokens != NULL ? g_array_ref(view->tokens) : burin_tokens_new();

  if (are_same_tokens(tokens, self->tokens))
    return;

  g_autoptr(GPtrArray) numbers = g_ptr_array_new();

  g_array_unref(self->tokens);
  self->tokens = g_steal_pointer(&tokens);
  for (guint number = 1; number <= self->tokens->len; number++)
    g_ptr_array_add(numbers, GUINT_TO_POINTER(number));
  burin_table_set_records(self->table, numbers);
  burin_table_refresh(self->table);
  burin_table_select(self->table, (int)numbers->len - 1);
}

/* It hides without text. The same text again would end the user's selection. */
static void
show_text(GtkLabel *label, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);

  gtk_widget_set_visible(GTK_WIDGET(label), valid[0] != '\0');
  if (!g_str_equal(gtk_label_get_text(label), valid))
    gtk_label_set_text(label, valid);
}

static const char *
get_hint(const BurinSessionView *view)
{
  if (view->generation_notice != NULL || view->generation_error != NULL)
    return view->generation_notice;
  if (view->tokens == NULL)
    return _(
        "Type a prompt, or give its ids in the Inputs panel, and press Generate. Breakpoints, overrides and values work at every token.");
  if (view->has_ended)
    return _("An end token has ended the text.");
  return view->tokens->len > 0 && view->text[0] == '\0'
             ? _("With a tokenizer, the text would show here.")
             : NULL;
}

static void
update(BurinGeneratePanel *self)
{
  const BurinSessionView *view = burin_document_run_get_view(self->run);
  gboolean can_move = view->state != BURIN_SESSION_RUNNING;

  show_text(self->trouble, view->generation_error != NULL ? view->generation_error->message : NULL);
  show_text(self->text, view->text);
  show_text(self->hint, get_hint(view));
  show_tokens(self, view);
  gtk_widget_set_visible(self->go_to_parting, self->parting_token != 0);
  burin_panel_enable(self, "more", can_move && !view->has_ended);
  burin_panel_enable(self, "again", view->tokens != NULL);
  burin_panel_enable(self, "go-to-parting", can_move && self->parting_token != 0);
}

static void
forget_parting(BurinGeneratePanel *self)
{
  self->parting_token = 0;
  gtk_widget_set_visible(self->parting, FALSE);
  update(self);
}

static void
follow_inputs(BurinGeneratePanel *self)
{
  g_autoptr(BurinInputs) old = self->inputs;
  BurinInputs *inputs = burin_debugger_get_inputs(burin_document_run_get_debugger(self->run));

  self->inputs = inputs != NULL ? burin_inputs_ref(inputs) : NULL;
  if (old != NULL && inputs != NULL && !burin_inputs_equal(old, inputs))
    forget_parting(self);
}

static void
refresh(BurinGeneratePanel *self)
{
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  burin_document_run_refresh_inputs(self->run);
  /* A table does not scroll while it is hidden. */
  burin_table_select(self->table, (int)self->tokens->len - 1);
}

static guint
get_n_tokens(BurinGeneratePanel *self)
{
  gtk_spin_button_update(self->n_tokens);
  return gtk_spin_button_get_value_as_int(self->n_tokens);
}

static void
on_more(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinGeneratePanel *self = data;

  burin_document_run_generate(self->run, get_n_tokens(self));
}

static void
on_again(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinGeneratePanel *self = data;

  burin_debugger_restart(burin_document_run_get_debugger(self->run));
  burin_document_run_generate(self->run, get_n_tokens(self));
}

static void
on_token_activated(BurinGeneratePanel *self, gpointer record)
{
  if (burin_document_run_get_view(self->run)->state != BURIN_SESSION_RUNNING)
    burin_document_run_go_to_token(self->run, GPOINTER_TO_UINT(record));
}

static void
on_go_to_parting(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinGeneratePanel *self = data;

  burin_document_run_go_to_token(self->run, self->parting_token);
}

static void
on_pair(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_ask_for_pairs(self);
}

static void
show_parting(BurinPanel *panel, const char *verdict, guint token_number)
{
  BurinGeneratePanel *self = BURIN_GENERATE_PANEL(panel);

  self->parting_token = token_number;
  show_text(self->verdict, verdict);
  gtk_widget_set_visible(self->parting, TRUE);
  update(self);
}

static void
compare_with_file(GtkWidget *panel, const char *path, gpointer data)
{
  forget_parting(BURIN_GENERATE_PANEL(panel));
  burin_find_parting(BURIN_PANEL(panel), path, NULL, get_n_tokens(BURIN_GENERATE_PANEL(panel)),
                     show_parting);
}

static void
compare_with_runtime(BurinGeneratePanel *self, const BurinRuntimeChoice *choice)
{
  forget_parting(self);
  burin_find_parting(BURIN_PANEL(self), NULL, choice, get_n_tokens(self), show_parting);
}

static void
on_compare_saved(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  BurinDocument *document = burin_panel_get_document(self);

  if (burin_document_get_path(document) != NULL)
    compare_with_file(self, burin_document_get_path(document), NULL);
  else
    burin_document_toast(document, _("The model has not been saved yet."));
}

static void
on_compare_file(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  burin_choose_file(self, _("Compare Tokens with a Decoder"), "*.onnx", NULL, compare_with_file,
                    NULL, NULL);
}

static void
on_compare_runtime(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinGeneratePanel *self = data;
  gboolean is_own = burin_document_run_get_runtime(self->run)->kind == BURIN_RUNTIME_OWN;
  BurinRuntimeChoice other = {.kind = is_own ? BURIN_RUNTIME_ONNXRUNTIME : BURIN_RUNTIME_OWN};
  GtkWindow *dialog = burin_runtime_dialog_new(GTK_WIDGET(self), _("Compare Tokens with a Runtime"),
                                               _("Compare"), &other);

  BURIN_FOLLOW(dialog, "chosen", compare_with_runtime, self);
  gtk_window_present(dialog);
}

static void
burin_generate_panel_constructed(GObject *object)
{
  BurinGeneratePanel *self = BURIN_GENERATE_PANEL(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_generate_panel_parent_class)->constructed(object);
  self->run = burin_document_get_run(document);
  adw_bin_set_child(self->runtime, burin_panel_new(BURIN_TYPE_RUNTIME_BUTTON, document));
  adw_bin_set_child(self->prompt, burin_panel_new(BURIN_TYPE_SENTENCE_FORM, document));
  BURIN_FOLLOW(self->run, "changed", update, self);
  BURIN_FOLLOW(document, "changed", forget_parting, self);
  BURIN_FOLLOW(document, "changed", refresh, self);
  BURIN_FOLLOW(self->run, "inputs-changed", follow_inputs, self);
  g_signal_connect_after(self, "map", G_CALLBACK(refresh), NULL);
  follow_inputs(self);
  update(self);
}

static void
burin_generate_panel_finalize(GObject *object)
{
  g_array_unref(BURIN_GENERATE_PANEL(object)->tokens);
  g_clear_pointer(&BURIN_GENERATE_PANEL(object)->inputs, burin_inputs_unref);
  G_OBJECT_CLASS(burin_generate_panel_parent_class)->finalize(object);
}

static void
burin_generate_panel_class_init(BurinGeneratePanelClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_generate_panel_constructed;
  G_OBJECT_CLASS(klass)->finalize = burin_generate_panel_finalize;
  BURIN_SET_TEMPLATE(klass, "generating/generate-panel.ui");
  BURIN_BIND(klass, BurinGeneratePanel, n_tokens);
  BURIN_BIND(klass, BurinGeneratePanel, runtime);
  BURIN_BIND(klass, BurinGeneratePanel, prompt);
  BURIN_BIND(klass, BurinGeneratePanel, trouble);
  BURIN_BIND(klass, BurinGeneratePanel, text);
  BURIN_BIND(klass, BurinGeneratePanel, hint);
  BURIN_BIND(klass, BurinGeneratePanel, parting);
  BURIN_BIND(klass, BurinGeneratePanel, verdict);
  BURIN_BIND(klass, BurinGeneratePanel, go_to_parting);
  BURIN_BIND(klass, BurinGeneratePanel, table);
  BURIN_BIND_CALLBACK(klass, on_token_activated);
}

static void
burin_generate_panel_init(BurinGeneratePanel *self)
{
  static const GActionEntry actions[] = {
      {"more", on_more},
      {"again", on_again},
      {"pair", on_pair},
      {"compare-saved", on_compare_saved},
      {"compare-file", on_compare_file},
      {"compare-runtime", on_compare_runtime},
      {"go-to-parting", on_go_to_parting},
  };

  self->tokens = burin_tokens_new();
  burin_panel_add_actions(self, "generate", actions, G_N_ELEMENTS(actions));
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_table_bind(self->table, describe_token, NULL, self);
}

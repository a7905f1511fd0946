/* The way of a command from a widget to the document, with the questions about shared weights and
 * folded layers. */
#include "app/editing/burin-submit.h"

#include "app/widgets/burin-widgets.h"
#include "document/burin-layer-edit.h"
#include "render/burin-font.h"

#include <glib/gi18n-lib.h>

#define MAX_NAME_CHARS 50

typedef struct {
  BurinDocument *document;
  BurinCommand *command;
  GtkWidget *widget; /* NULL if none waits for the answer */
  BurinAnswerFunc on_answer;
  GtkEditable *entry; /* NULL unless the command was typed */
  char *typed;
  GtkWidget *window; /* over which to ask; NULL if there is none */
} Submission;

#define SUBMISSION_KEY "submission"

gboolean
burin_error_is_cancellation(const GError *error)
{
  return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

char *
burin_error_dup_cause(const GError *error, int *column)
{
  g_autoptr(GRegex) located =
      g_regex_new("^(|[^\n]*?\\D:)\\d+:(\\d+): (.*)\n.*\n *\\^$", G_REGEX_DOTALL, 0, NULL);
  g_autofree char *message = g_utf8_make_valid(error->message, -1);
  g_autoptr(GMatchInfo) match = NULL;
  gboolean found = g_regex_match(located, message, 0, &match);
  gboolean on_first_line = found && g_str_has_prefix(message, "1:");

  if (column != NULL)
    *column = on_first_line ? g_ascii_strtoll(message + strlen("1:"), NULL, 10) : 0;
  if (!found)
    return g_strdup(message);

  g_autofree char *source = g_match_info_fetch(match, 1);
  g_autofree char *cause = g_match_info_fetch(match, 3);

  return g_strconcat(source, *source != '\0' ? " " : "", cause, NULL);
}

gboolean
burin_submit_is_busy(gpointer widget)
{
  return g_object_get_data(widget, SUBMISSION_KEY) != NULL;
}

static gboolean
on_close_request(GtkWindow *dialog)
{
  Submission *submission = g_object_get_data(G_OBJECT(dialog), SUBMISSION_KEY);

  if (submission != NULL)
    burin_document_cancel_edit(submission->document, submission->command);
  return GDK_EVENT_PROPAGATE;
}

void
burin_submit_cancel_on_close(GtkWindow *dialog)
{
  g_signal_connect(dialog, "close-request", G_CALLBACK(on_close_request), NULL);
}

/* NULL if @widget is busy. */
static Submission *
begin_submission(BurinDocument *document, gpointer widget, BurinCommand *command,
                 BurinAnswerFunc on_answer)
{
  if (on_answer != NULL && burin_submit_is_busy(widget))
    return NULL;

  Submission *self = g_new0(Submission, 1);
  GtkWidget *window = widget != NULL ? (GtkWidget *)gtk_widget_get_root(widget) : NULL;

  self->document = g_object_ref(document);
  self->command = burin_command_ref(command);
  /* A field submits its text when it loses the focus, even to a window that is closing. */
  if (window != NULL && gtk_widget_get_mapped(window))
    self->window = g_object_ref(window);
  if (on_answer != NULL) {
    self->widget = g_object_ref(widget);
    self->on_answer = on_answer;
    g_object_set_data(widget, SUBMISSION_KEY, self);
  }
  return self;
}

static void
end_submission(Submission *self, const GError *error)
{
  gboolean is_shown = FALSE;

  if (error != NULL && self->entry != NULL && *gtk_editable_get_text(self->entry) == '\0') {
    gtk_editable_set_text(self->entry, self->typed);
    gtk_editable_set_position(self->entry, -1);
  }
  if (self->widget != NULL) {
    g_object_set_data(G_OBJECT(self->widget), SUBMISSION_KEY, NULL);
    is_shown = self->on_answer(self->widget, error);
  }
  if (error != NULL && !is_shown)
    burin_document_refuse(self->document, error);

  g_clear_object(&self->window);
  g_clear_object(&self->entry);
  g_clear_object(&self->widget);
  burin_command_unref(self->command);
  g_object_unref(self->document);
  g_free(self->typed);
  g_free(self);
}

static void
on_edited(GObject *document, GAsyncResult *result, gpointer submission)
{
  g_autoptr(GError) error = NULL;

  burin_document_edit_finish(BURIN_DOCUMENT(document), result, NULL, &error);
  end_submission(submission, error);
}

static void
hand_over(Submission *self)
{
  burin_document_edit_async(self->document, self->command, on_edited, self);
}

/* A dialog that holds a submission up. */
typedef struct {
  Submission *submission; /* NULL once it is answered */

  /* About a shared weight */
  BurinModel *model; /* keeps the users alive through a reload */
  guint weight_id;
  GArray *uses; /* BurinUse */
  GtkDropDown *users;

  /* About a folded layer */
  BurinCommand *for_all_layers;
} EditQuestion;

/* Any way of closing the dialog without a choice gives the edit up. */
static void
give_up(EditQuestion *question)
{
  g_autoptr(GError) error = g_error_new_literal(G_IO_ERROR, G_IO_ERROR_CANCELLED, "");

  if (question->submission != NULL)
    end_submission(g_steal_pointer(&question->submission), error);
}

static void
free_question(gpointer data)
{
  EditQuestion *question = data;

  give_up(question);
  g_clear_pointer(&question->uses, g_array_unref);
  g_clear_pointer(&question->for_all_layers, burin_command_unref);
  g_clear_object(&question->model);
  g_free(question);
}

static EditQuestion *
attach_question(AdwMessageDialog *dialog, Submission *submission,
                void (*on_response)(EditQuestion *question, const char *response))
{
  EditQuestion *question = g_new0(EditQuestion, 1);

  question->submission = submission;
  g_object_set_data_full(G_OBJECT(dialog), "question", question, free_question);
  g_signal_connect_swapped(dialog, "response", G_CALLBACK(on_response), question);
  return question;
}

static void
on_layers_response(EditQuestion *question, const char *response)
{
  if (question->submission == NULL || g_str_equal(response, "cancel")) {
    give_up(question);
    return;
  }
  if (g_str_equal(response, "all")) {
    burin_command_unref(question->submission->command);
    question->submission->command = g_steal_pointer(&question->for_all_layers);
  }
  hand_over(g_steal_pointer(&question->submission));
}

/* Hands the command over, once it is known whether a folded layer stands for all of its fold. */
static void
ask_about_layers(Submission *self)
{
  g_autoptr(BurinLayerEdit) edit =
      self->window != NULL && burin_document_has_folds_on_view(self->document)
          ? burin_layer_edit_new(self->document, self->command)
          : NULL;

  if (edit == NULL) {
    hand_over(self);
    return;
  }

  gboolean reaches_all = edit->n_reached == edit->n_layers;
  g_autofree char *name = burin_text_for_display(edit->layer, MAX_NAME_CHARS);
  g_autofree char *body =
      reaches_all
          ? g_strdup_printf(_("“%s” is one of %u repeated layers. Make this edit in each of them?"),
                            name, edit->n_layers)
          : g_strdup_printf(
                _("“%s” is one of %u repeated layers, of which %u have what this edit is about. Make it in each of those?"),
                name, edit->n_layers, edit->n_reached);
  g_autofree char *all =
      g_strdup_printf(reaches_all ? _("_All %u Layers") : _("_Those %u Layers"), edit->n_reached);
  AdwMessageDialog *dialog =
      burin_dialog_new(self->window, _("One Layer or All?"), body, _("_Cancel"));

  attach_question(dialog, self, on_layers_response)->for_all_layers =
      burin_command_ref(edit->for_all);
  burin_dialog_add(dialog, "one", _("_Only This Layer"), ADW_RESPONSE_DEFAULT);
  burin_dialog_add(dialog, "all", all, ADW_RESPONSE_DEFAULT);
  adw_message_dialog_set_default_response(dialog, "one");
  gtk_window_present(GTK_WINDOW(dialog));
}

static void
change_for_one_user(Submission *self, const BurinUse *use, guint weight_id)
{
  if (use->node == NULL) {
    g_autoptr(GError) error = NULL;

    burin_fail(&error, "%s", _("An output cannot have a weight of its own."));
    end_submission(self, error);
    return;
  }

  g_autoptr(BurinCommand) for_all = self->command;
  gboolean selects = burin_document_is_selected(self->document, weight_id);

  self->command = burin_command_new_for_one_user(for_all, use->node, use->index, selects);
  ask_about_layers(self);
}

static void
on_sharing_response(EditQuestion *question, const char *response)
{
  guint chosen = gtk_drop_down_get_selected(question->users);

  if (question->submission == NULL)
    return;
  if (g_str_equal(response, "all"))
    ask_about_layers(g_steal_pointer(&question->submission));
  else if (g_str_equal(response, "one"))
    change_for_one_user(g_steal_pointer(&question->submission),
                        &g_array_index(question->uses, BurinUse, chosen), question->weight_id);
  else
    give_up(question);
}

static GtkDropDown *
new_user_list(GArray *uses, BurinNode *user, guint slot)
{
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
  guint chosen = 0;

  for (guint i = 0; i < uses->len; i++) {
    const BurinUse *use = &g_array_index(uses, BurinUse, i);
    const char *label = use->node != NULL ? burin_node_get_label(use->node) : _("Output");

    gtk_string_list_take(names, burin_text_for_display(label, MAX_NAME_CHARS));
    if (use->node != NULL && use->node == user && use->index == slot)
      chosen = i;
  }

  GtkDropDown *list = g_object_new(GTK_TYPE_DROP_DOWN, "model", names, "selected", chosen, NULL);

  burin_set_accessible_name(list, _("User"));
  return list;
}

static void
ask_about_sharing(Submission *submission, GtkWidget *widget, BurinValue *weight, BurinNode *user,
                  guint slot)
{
  guint n = burin_value_get_n_uses(weight);
  g_autofree char *body = g_strdup_printf(
      ngettext("“%s” is used in %u place. Change it everywhere, or give this user a copy?",
               "“%s” is used in %u places. Change it everywhere, or give this user a copy?", n),
      burin_value_get_name(weight), n);
  AdwMessageDialog *dialog = burin_dialog_new(widget, _("Shared Weight"), body, _("_Cancel"));
  EditQuestion *question = attach_question(dialog, submission, on_sharing_response);

  question->model = g_object_ref(burin_object_get_model(weight));
  question->weight_id = burin_object_get_id(weight);
  question->uses = g_array_new(FALSE, FALSE, sizeof(BurinUse));
  g_array_append_vals(question->uses, burin_value_get_uses(weight), n);
  question->users = new_user_list(question->uses, user, slot);

  adw_message_dialog_set_extra_child(dialog, GTK_WIDGET(question->users));
  burin_dialog_add(dialog, "one", _("Only for _This User"), ADW_RESPONSE_DEFAULT);
  burin_dialog_add(dialog, "all", _("For _All"), ADW_RESPONSE_DEFAULT);
  gtk_window_present(GTK_WINDOW(dialog));
}

void
burin_submit(BurinDocument *document, gpointer widget, BurinCommand *command,
             BurinAnswerFunc on_answer)
{
  Submission *self = begin_submission(document, widget, command, on_answer);
  BurinNode *user = NULL;
  guint slot = 0;

  if (self == NULL)
    return;

  BurinValue *weight = burin_command_get_weight(command, &user, &slot);

  if (weight != NULL && burin_value_get_n_uses(weight) > 1)
    ask_about_sharing(self, widget, weight, user, slot);
  else
    ask_about_layers(self);
}

void
burin_submit_draft(BurinDocument *document, gpointer widget, BurinDraft *draft,
                   BurinAnswerFunc on_answer)
{
  Submission *self = begin_submission(document, widget, draft->command, on_answer);

  if (self != NULL)
    burin_document_adopt_async(document, draft, on_edited, self);
}

void
burin_submit_typed(BurinDocument *document, gpointer widget, GtkEditable *entry,
                   BurinCommand *command, BurinAnswerFunc on_answer)
{
  Submission *self = begin_submission(document, NULL, command, NULL);

  self->widget = g_object_ref(widget);
  self->on_answer = on_answer;
  self->entry = g_object_ref(entry);
  self->typed = g_strdup(gtk_editable_get_text(entry));
  gtk_editable_set_text(entry, "");
  hand_over(self);
}

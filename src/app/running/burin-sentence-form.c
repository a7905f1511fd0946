/* Puts what is typed into the set-up's sentence, and shows the tokens that the model gets. */
#include "app/running/burin-sentence-form.h"

#include "document/burin-document-run.h"
#include "inputs/burin-sentence.h"
#include "run/runtimes/burin-helper.h"
#include "run/runtimes/burin-interpreters.h"

#include <glib/gi18n-lib.h>

#define MOST_TOKENS_SHOWN 100
#define REMEMBER_AFTER_MS 700
#define TOKEN_GAP "\u2009"
#define TOKEN_SHADE 0x8080
#define TOKEN_OPACITY 0x3800

struct _BurinSentenceForm {
  BurinPanel parent_instance;

  GtkTextBuffer *buffer;
  GtkWidget *placeholder;
  GtkLabel *count;
  GtkLabel *tokens;
  GtkLabel *fault;
  GtkWidget *set_up;
  AdwActionRow *tokenizer;
  GtkWidget *reset;

  BurinDocumentRun *run; /* NULL while the form is being built or taken apart */
  GCancellable *labelling;
  guint remembering; /* a timeout */
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(BurinSentenceForm, burin_sentence_form, BURIN_TYPE_PANEL)

static BurinDebugger *
get_debugger(BurinSentenceForm *self)
{
  return burin_document_run_get_debugger(self->run);
}

static BurinInputSetup *
get_setup(BurinSentenceForm *self)
{
  return burin_debugger_get_setup(get_debugger(self));
}

static const char *
get_sentence(BurinSentenceForm *self)
{
  return get_setup(self)->sentence != NULL ? get_setup(self)->sentence : "";
}

static const char *
get_model_path(BurinSentenceForm *self)
{
  return burin_document_get_path(burin_panel_get_document(self));
}

static char *
dup_typed(BurinSentenceForm *self)
{
  char *text = NULL;

  g_object_get(self->buffer, "text", &text, NULL);
  return text;
}

static void
remember(BurinSentenceForm *self)
{
  g_autoptr(GError) error = NULL;

  g_clear_handle_id(&self->remembering, g_source_remove);
  if (get_model_path(self) != NULL &&
      !burin_input_setup_remember(get_setup(self), get_model_path(self), &error))
    burin_document_toast(burin_panel_get_document(self), _("The inputs will not be remembered. %s"),
                         error->message);
}

static gboolean
on_typing_paused(gpointer self)
{
  remember(self);
  return G_SOURCE_REMOVE;
}

/* To begin a sentence is to want it in the place of earlier ids, and at its own length. */
static void
make_way(BurinSentenceForm *self)
{
  const BurinInputs *inputs = burin_debugger_get_inputs(get_debugger(self));
  const BurinInput *ids = inputs != NULL ? burin_inputs_find_sentence_input(inputs) : NULL;
  g_autoptr(GPtrArray) sizes = g_ptr_array_new();

  if (ids == NULL)
    return;
  burin_input_setup_set(get_setup(self), ids->name, BURIN_INPUT_AUTOMATIC, "");
  burin_type_collect_size_names(ids->type, sizes);
  for (guint i = 0; i < sizes->len; i++)
    burin_input_setup_set_size(get_setup(self), sizes->pdata[i], -1);
}

/* The inputs follow each key, so that a run that starts right after it has the whole text. Only
 * writing the set-up to the disk waits. */
static void
on_typed(BurinSentenceForm *self)
{
  gtk_widget_set_visible(self->placeholder, gtk_text_buffer_get_char_count(self->buffer) == 0);
  if (self->run == NULL || self->is_updating)
    return;
  if (get_sentence(self)[0] == '\0')
    make_way(self);
  g_free(get_setup(self)->sentence);
  get_setup(self)->sentence = dup_typed(self);
  burin_debugger_read_inputs(get_debugger(self));
  g_clear_handle_id(&self->remembering, g_source_remove);
  self->remembering = g_timeout_add(REMEMBER_AFTER_MS, on_typing_paused, self);
}

typedef struct {
  char *path;
  BurinTensor *ids;
} LabelRequest;

static void
label_request_free(gpointer data)
{
  g_free(((LabelRequest *)data)->path);
  burin_tensor_unref(((LabelRequest *)data)->ids);
  g_free(data);
}

static gint64
get_length(const BurinTensor *ids)
{
  return ids->rank > 0 && ids->count > 0 ? ids->dims[ids->rank - 1] : ids->count;
}

static void
label_tokens(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const LabelRequest *request = data;
  GError *error = NULL;
  /* Not cancellable, since that would end a helper that the next key wants too. */
  g_autoptr(BurinTokenizer) tokenizer = burin_tokenizer_open(request->path, NULL, &error);
  g_autoptr(GStrvBuilder) labels = g_strv_builder_new();

  if (tokenizer == NULL || !burin_tokenizer_load_labels(tokenizer, NULL, &error)) {
    g_task_return_error(task, error);
    return;
  }
  for (gint64 i = 0; i < MIN(get_length(request->ids), MOST_TOKENS_SHOWN); i++) {
    gint64 id = burin_tensor_get_int(request->ids, i);
    g_autofree char *label = burin_tokenizer_dup_label(tokenizer, id);

    if (label == NULL)
      label = g_strdup_printf(_("no token (%lld)"), (long long)id);
    g_strv_builder_add(labels, label);
  }
  g_task_return_pointer(task, g_strv_builder_end(labels), (GDestroyNotify)g_strfreev);
}

static void
shade(PangoAttrList *attributes, gsize start, gsize end)
{
  PangoAttribute *parts[] = {pango_attr_background_new(TOKEN_SHADE, TOKEN_SHADE, TOKEN_SHADE),
                             pango_attr_background_alpha_new(TOKEN_OPACITY)};

  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
    parts[i]->start_index = start;
    parts[i]->end_index = end;
    pango_attr_list_insert(attributes, parts[i]);
  }
}

/* @labels may be NULL, and may be fewer than @count. */
static void
show_tokens(BurinSentenceForm *self, char **labels, gint64 count)
{
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  g_autofree char *figure =
      g_strdup_printf(ngettext("%lld token", "%lld tokens", count), (long long)count);

  for (char **label = labels; label != NULL && *label != NULL; label++) {
    shade(attributes, text->len, text->len + strlen(*label));
    g_string_append_printf(text, "%s" TOKEN_GAP " ", *label);
  }
  if (count > MOST_TOKENS_SHOWN)
    g_string_append(text, "…");
  pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
  gtk_label_set_text(self->tokens, text->str);
  gtk_label_set_attributes(self->tokens, attributes);
  gtk_label_set_text(self->count, labels != NULL ? figure : "");
  gtk_widget_set_visible(GTK_WIDGET(self->tokens), labels != NULL);
}

/* @error may be NULL. */
static void
show_fault(BurinSentenceForm *self, const GError *error)
{
  burin_label_set_plain(self->fault, error != NULL ? error->message : "");
  gtk_widget_set_visible(GTK_WIDGET(self->fault), error != NULL);
  gtk_widget_set_visible(self->set_up,
                         g_error_matches(error, BURIN_HELPER_ERROR, BURIN_HELPER_ERROR_SET_UP) &&
                             burin_interpreters_would_try_private(&(BurinRuntimeChoice){0}));
}

/* A task that was not cancelled proves that the form is still there. */
static void
on_labelled(GObject *source, GAsyncResult *result, gpointer self)
{
  const LabelRequest *request = g_task_get_task_data(G_TASK(result));
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) labels = g_task_propagate_pointer(G_TASK(result), &error);

  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  show_tokens(self, labels, get_length(request->ids));
  show_fault(self, error);
}

/* Those of ids that were typed in or read from a file too, but not of generated ones. */
static void
update_tokens(BurinSentenceForm *self, const BurinInput *ids)
{
  BurinTensor *tensor = ids != NULL && !ids->is_left_out ? burin_datum_as_tensor(ids->datum) : NULL;

  g_cancellable_cancel(self->labelling);
  g_clear_object(&self->labelling);
  if (tensor == NULL || get_setup(self)->tokenizer == NULL) {
    show_tokens(self, NULL, 0);
    /* The row of the ids says it too, but may be out of sight. */
    show_fault(self, ids != NULL && get_sentence(self)[0] != '\0' ? ids->error : NULL);
    return;
  }
  self->labelling = g_cancellable_new();

  LabelRequest request = {g_strdup(get_setup(self)->tokenizer), burin_tensor_ref(tensor)};
  g_autoptr(GTask) task = g_task_new(NULL, self->labelling, on_labelled, self);

  g_task_set_task_data(task, g_memdup2(&request, sizeof request), label_request_free);
  g_task_run_in_thread(task, label_tokens);
}

/* Takes over @path, which may be NULL. */
static void
take_tokenizer(BurinSentenceForm *self, char *path)
{
  g_free(get_setup(self)->tokenizer);
  get_setup(self)->tokenizer = path;
}

static void
update_tokenizer(BurinSentenceForm *self)
{
  take_tokenizer(self, burin_input_setup_dup_tokenizer(get_setup(self), get_model_path(self)));

  const char *path = get_setup(self)->tokenizer;
  g_autofree char *beside = burin_tokenizer_dup_beside(get_model_path(self));
  g_autofree char *name = path != NULL ? g_filename_display_basename(path) : NULL;
  g_autofree char *whole = path != NULL ? g_filename_display_name(path) : NULL;
  gboolean is_chosen = g_strcmp0(path, beside) != 0;
  g_autofree char *found = path != NULL ? g_strdup_printf(_("%s, beside the model"), name)
                                        : g_strdup(_("None is beside the model"));

  adw_action_row_set_subtitle(self->tokenizer, is_chosen ? name : found);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->tokenizer), whole);
  gtk_widget_set_visible(self->reset, is_chosen);
}

static void
update(BurinSentenceForm *self)
{
  const BurinInputs *inputs = self->run ? burin_debugger_get_inputs(get_debugger(self)) : NULL;

  if (inputs == NULL)
    return;

  const BurinInput *ids = burin_inputs_find_sentence_input(inputs);
  g_autofree char *sentence = g_utf8_make_valid(get_sentence(self), -1);
  g_autofree char *typed = dup_typed(self);

  /* A sentence that an edit has left without an input has to stay within reach, to be deleted. */
  gtk_widget_set_visible(GTK_WIDGET(self), ids != NULL || sentence[0] != '\0');
  if (!g_str_equal(sentence, typed)) {
    self->is_updating = TRUE;
    gtk_text_buffer_set_text(self->buffer, sentence, -1);
    self->is_updating = FALSE;
  }
  if (gtk_widget_get_visible(GTK_WIDGET(self)))
    update_tokenizer(self);
  update_tokens(self, ids);
}

static void
on_tokenizer_chosen(GtkWidget *form, const char *path, gpointer data)
{
  BurinSentenceForm *self = BURIN_SENTENCE_FORM(form);

  take_tokenizer(self, g_strdup(path));
  burin_document_run_commit_inputs(self->run);
}

static void
on_choose_clicked(BurinSentenceForm *self)
{
  burin_choose_file(GTK_WIDGET(self), _("Choose a Tokenizer"), "*.json", NULL, on_tokenizer_chosen,
                    NULL, NULL);
}

static void
on_reset_clicked(BurinSentenceForm *self)
{
  take_tokenizer(self, burin_tokenizer_dup_beside(get_model_path(self)));
  burin_document_run_commit_inputs(self->run);
}

static gboolean
set_up(BurinJob *job, gpointer data, GError **error)
{
  return burin_interpreters_set_up(burin_job_get_cancellable(job), error);
}

static void
on_set_up(BurinDocument *document, gpointer data, const GError *error)
{
  if (error != NULL)
    burin_document_refuse(document, error);
  else
    burin_debugger_read_inputs(burin_document_run_get_debugger(burin_document_get_run(document)));
}

static void
on_set_up_clicked(BurinSentenceForm *self)
{
  gtk_widget_set_visible(self->set_up, FALSE);
  burin_document_run_job(burin_panel_get_document(self), _("Setting up Python"), set_up, on_set_up,
                         NULL, NULL);
}

static void
burin_sentence_form_constructed(GObject *object)
{
  BurinSentenceForm *self = BURIN_SENTENCE_FORM(object);

  G_OBJECT_CLASS(burin_sentence_form_parent_class)->constructed(object);
  self->run = burin_document_get_run(burin_panel_get_document(self));
  BURIN_FOLLOW(self->run, "inputs-changed", update, self);
  update(self);
}

static void
burin_sentence_form_dispose(GObject *object)
{
  BurinSentenceForm *self = BURIN_SENTENCE_FORM(object);

  if (self->remembering != 0)
    remember(self);
  g_cancellable_cancel(self->labelling);
  g_clear_object(&self->labelling);
  self->run = NULL;
  G_OBJECT_CLASS(burin_sentence_form_parent_class)->dispose(object);
}

static void
burin_sentence_form_class_init(BurinSentenceFormClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_sentence_form_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_sentence_form_dispose;
  BURIN_SET_TEMPLATE(klass, "running/sentence-form.ui");
  BURIN_BIND(klass, BurinSentenceForm, buffer);
  BURIN_BIND(klass, BurinSentenceForm, placeholder);
  BURIN_BIND(klass, BurinSentenceForm, count);
  BURIN_BIND(klass, BurinSentenceForm, tokens);
  BURIN_BIND(klass, BurinSentenceForm, fault);
  BURIN_BIND(klass, BurinSentenceForm, set_up);
  BURIN_BIND(klass, BurinSentenceForm, tokenizer);
  BURIN_BIND(klass, BurinSentenceForm, reset);
  BURIN_BIND_CALLBACK(klass, on_typed);
  BURIN_BIND_CALLBACK(klass, on_choose_clicked);
  BURIN_BIND_CALLBACK(klass, on_reset_clicked);
  BURIN_BIND_CALLBACK(klass, on_set_up_clicked);
}

static void
burin_sentence_form_init(BurinSentenceForm *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}

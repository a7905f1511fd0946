/* The document as an object: its model, its name, its journal, and the marks on its canvas. */
#include "document/burin-document-private.h"

#include "render/burin-font.h"

#include <glib/gi18n-lib.h>

#define MAX_TITLE_CHARS 120
/* Some 20,000 nodes, on which the shortest edit takes about 50 ms. */
#define MOST_IDS_FOR_MAIN_THREAD 40000

G_DEFINE_FINAL_TYPE(BurinDocument, burin_document, G_TYPE_OBJECT)

static void
burin_document_dispose(GObject *object)
{
  BurinDocument *self = BURIN_DOCUMENT(object);

  burin_document_cancel_analysis(self);
  burin_document_close(self);
  g_clear_object(&self->run);
  G_OBJECT_CLASS(burin_document_parent_class)->dispose(object);
}

static void
burin_document_finalize(GObject *object)
{
  BurinDocument *self = BURIN_DOCUMENT(object);

  burin_document_clear_analysis(self);
  burin_document_clear_scopes(self);
  burin_baseline_clear(&self->baseline);
  g_hash_table_unref(self->marks);
  g_hash_table_unref(self->selected);
  g_ptr_array_unref(self->selections);
  g_clear_pointer(&self->stamp, burin_file_stamp_unref);
  g_clear_pointer(&self->ignored_stamp, burin_file_stamp_unref);
  g_clear_object(&self->model);
  g_clear_pointer(&self->arrangement, burin_arrangement_unref);
  g_clear_error(&self->arrangement_error);
  g_free(self->stored_arrangement);
  g_free(self->path);
  g_free(self->title);
  G_OBJECT_CLASS(burin_document_parent_class)->finalize(object);
}

static void
burin_document_class_init(BurinDocumentClass *klass)
{
  static const char *const plain[] = {
      "changed",       "model-replaced", "typed", "analysed", "selection-changed", "reveal",
      "marks-changed", "state-changed",  "saved", "closed",   "arranged",          "scoped"};
  static const char *const with_text[] = {"toast", "refused"};

  G_OBJECT_CLASS(klass)->dispose = burin_document_dispose;
  G_OBJECT_CLASS(klass)->finalize = burin_document_finalize;
  for (guint i = 0; i < G_N_ELEMENTS(plain); i++)
    g_signal_new(plain[i], BURIN_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
  for (guint i = 0; i < G_N_ELEMENTS(with_text); i++)
    g_signal_new(with_text[i], BURIN_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
burin_document_init(BurinDocument *self)
{
  self->title = g_strdup(_("Untitled"));
  self->marks =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)burin_marks_unref);
  self->selected = g_hash_table_new(NULL, NULL);
  burin_document_init_analysis(self);
  burin_document_init_scopes(self);
  burin_document_reset_selection(self);
}

void
burin_document_close(BurinDocument *self)
{
  if (self->closed)
    return;
  self->closed = TRUE;
  if (self->partly_recovered != NULL && burin_document_find_job(self, BURIN_JOB_SAVE) == NULL)
    burin_recovery_set_taken(self->partly_recovered, 0);
  g_clear_pointer(&self->partly_recovered, burin_recovery_unref);
  if (self->journal != NULL)
    burin_journal_close(self->journal);
  g_clear_object(&self->journal);
  burin_document_stop_jobs(self, BURIN_JOB_RELOAD);
  burin_document_stop_jobs(self, BURIN_JOB_EDIT);
  burin_document_stop_jobs(self, BURIN_JOB_SIDE);
  g_signal_emit_by_name(self, "closed");
}

void
burin_document_update_journal(BurinDocument *self)
{
  if (self->journal == NULL)
    return;

  g_autofree char *stamp = self->stamp != NULL ? burin_file_stamp_to_string(self->stamp) : NULL;
  BurinUnsaved *unsaved = burin_model_is_modified(self->model)
                              ? burin_baseline_dup_unsaved(&self->baseline, self->model)
                              : NULL;

  burin_journal_record(self->journal, self->path, stamp, unsaved);
}

static void
on_journal_failed(BurinDocument *self, const char *cause)
{
  burin_document_toast(self, _("Unsaved edits would not survive a crash. %s"), cause);
}

void
burin_document_keep_journal(BurinDocument *self)
{
  if (self->journal != NULL)
    return;
  self->journal = burin_journal_new();
  g_signal_connect_object(self->journal, "failed", G_CALLBACK(on_journal_failed), self,
                          G_CONNECT_SWAPPED);
  burin_document_update_journal(self);
}

gboolean
burin_document_flush_journal(BurinDocument *self)
{
  return self->journal != NULL && burin_journal_flush(self->journal);
}

static void
on_model_changed(BurinDocument *self)
{
  burin_baseline_follow(&self->baseline, self->model);
  burin_document_update_journal(self);
  burin_document_start_analysis(self);
  burin_document_update_arrangement(self);
  burin_document_prune_selection(self);
  g_signal_emit_by_name(self, "changed");
  g_signal_emit_by_name(self, "state-changed");
}

void
burin_document_replace_model(BurinDocument *self, BurinModel *model, BurinAnalysis *analysis)
{
  g_autoptr(BurinModel) old = self->model;

  if (old != NULL)
    g_signal_handlers_disconnect_by_data(old, self);
  self->model = g_object_ref(model);
  self->graph_on_view = 0;
  g_hash_table_remove_all(self->marks);
  g_hash_table_remove_all(self->scopes);
  burin_document_set_analysis(self, analysis);
  burin_document_attach_arrangement(self, burin_model_get_position(model) > 0 ? old : NULL);
  burin_document_reset_selection(self);
  g_signal_connect_object(model, "changed", G_CALLBACK(on_model_changed), self, G_CONNECT_SWAPPED);
  if (old == NULL)
    return;
  g_signal_emit_by_name(self, "model-replaced");
  g_signal_emit_by_name(self, "selection-changed");
  on_model_changed(self);
}

BurinModel *
burin_document_get_model(BurinDocument *self)
{
  return self->model;
}

gboolean
burin_document_is_large(BurinDocument *self)
{
  return burin_model_get_n_ids(self->model) > MOST_IDS_FOR_MAIN_THREAD;
}

gboolean
burin_document_is_modified(BurinDocument *self)
{
  /* An undo during a save may lead back to what the file has, but soon will not have. */
  if (burin_document_is_running(self, BURIN_JOB_SAVE) &&
      burin_model_get_state(self->model) != self->state_being_saved)
    return TRUE;
  return burin_model_is_modified(self->model) ||
         burin_document_find_job(self, BURIN_JOB_EDIT) != NULL;
}

const char *
burin_document_get_path(BurinDocument *self)
{
  return self->path;
}

void
burin_document_set_path(BurinDocument *self, const char *path)
{
  char *absolute = path != NULL ? g_canonicalize_filename(path, NULL) : NULL;
  g_autofree char *name =
      path != NULL ? g_filename_display_basename(absolute) : g_strdup(_("Untitled"));

  g_free(self->path);
  g_free(self->title);
  self->path = absolute;
  self->title = burin_text_for_display(name, MAX_TITLE_CHARS);
  self->read_only = FALSE;
}

void
burin_document_set_read_only(BurinDocument *self)
{
  self->read_only = TRUE;
}

gboolean
burin_document_is_read_only(BurinDocument *self)
{
  return self->read_only;
}

const char *
burin_document_get_title(BurinDocument *self)
{
  return self->title;
}

void
burin_document_toast(BurinDocument *self, const char *format, ...)
{
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);

  g_autofree char *valid = g_utf8_make_valid(text, -1);

  g_signal_emit_by_name(self, "toast", valid);
}

void
burin_document_set_marks(BurinDocument *self, const char *layer, BurinMarks *marks)
{
  if (marks != NULL)
    g_hash_table_insert(self->marks, g_strdup(layer), burin_marks_ref(marks));
  else if (!g_hash_table_remove(self->marks, layer))
    return;
  g_signal_emit_by_name(self, "marks-changed");
}

static void
merge_layer(gpointer name, gpointer layer, gpointer marks)
{
  burin_marks_merge(marks, layer);
}

BurinMarks *
burin_document_dup_marks(BurinDocument *self)
{
  BurinMarks *marks = burin_marks_new(burin_model_get_n_ids(self->model));
  const BurinSelection *selection = self->selections->pdata[self->current];

  g_hash_table_foreach(self->marks, merge_layer, marks);
  for (guint i = 0; i < selection->ids->len; i++)
    burin_marks_add(marks, g_array_index(selection->ids, guint, i), BURIN_MARK_SELECTED);
  marks->scope = g_strdup(selection->scope);
  for (guint i = 0; i < burin_analysis_get_n_problems(self->analysis); i++) {
    const BurinProblem *problem = burin_analysis_get_problem(self->analysis, i);
    burin_marks_add(marks, problem->node_id != 0 ? problem->node_id : problem->object_id,
                    problem->severity == BURIN_SEVERITY_ERROR ? BURIN_MARK_ERROR
                                                              : BURIN_MARK_WARNING);
  }
  return marks;
}

char *
burin_document_dup_suggested_path(BurinDocument *self, const char *ending)
{
  g_autofree char *stem = g_strdup(self->path != NULL ? self->path : self->title);
  char *dot = strrchr(stem, '.');

  if (dot != NULL && strchr(dot, G_DIR_SEPARATOR) == NULL)
    *dot = '\0';
  return g_strconcat(stem, ending, NULL);
}

void
burin_document_refuse(BurinDocument *self, const GError *error)
{
  g_autofree char *message = g_utf8_make_valid(error->message, -1);

  if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_signal_emit_by_name(self, "refused", message);
}

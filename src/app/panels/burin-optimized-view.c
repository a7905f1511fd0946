/* Has the runtime optimise a snapshot in a job, and shows the result in a compare view. */
#include "app/panels/burin-optimized-view.h"

#include "app/panels/burin-compare-view.h"
#include "app/widgets/burin-file-export.h"
#include "app/running/burin-runtime-button.h"
#include "compare/burin-optimized-graph.h"
#include "document/burin-document-run.h"
#include "edit/files/burin-text-form.h"

#include <glib/gi18n-lib.h>

#define LAYER "optimized"

typedef struct {
  BurinOptimizedView *view; /* not owned; NULL once the view has given this up */
  BurinModel *model;        /* the live one, by which to tell a reload */
  guint64 state;
  BurinModel *snapshot;
  BurinRuntimeChoice *choice;
  gboolean is_working;

  /* The results belong to the worker until then. */
  BurinAlignment *alignment;
  BurinDocument *optimized;
  GPtrArray *notices;
  guint culprit_id;
} Optimization;

struct _BurinOptimizedView {
  BurinPanel parent_instance;

  AdwBin *runtime;
  GtkLabel *summary;
  GtkWidget *empty;

  BurinCompareView *canvases;
  Optimization *latest; /* or NULL */
};

G_DEFINE_FINAL_TYPE(BurinOptimizedView, burin_optimized_view, BURIN_TYPE_PANEL)

static void
clear_optimization(gpointer data)
{
  Optimization *optimization = data;

  g_object_unref(optimization->model);
  g_object_unref(optimization->snapshot);
  burin_runtime_choice_free(optimization->choice);
  g_clear_pointer(&optimization->alignment, burin_alignment_unref);
  g_clear_object(&optimization->optimized);
  g_ptr_array_unref(optimization->notices);
}

static void
release_optimization(gpointer optimization)
{
  g_atomic_rc_box_release_full(optimization, clear_optimization);
}

static gboolean
optimize(BurinJob *job, gpointer data, GError **error)
{
  Optimization *optimization = data;
  g_autoptr(BurinRuntime) runtime = burin_runtime_new(optimization->choice);

  burin_runtime_set_cancellable(runtime, burin_job_get_cancellable(job));
  optimization->alignment = burin_align_with_optimized(optimization->snapshot, runtime, error);
  optimization->culprit_id = burin_runtime_get_culprit(runtime);
  burin_runtime_take_notices(runtime, optimization->notices);
  if (optimization->alignment == NULL)
    return FALSE;
  /* Making a document analyses its model, which is slow. Its canvas makes no edits. */
  optimization->optimized = burin_document_new(optimization->alignment->models[BURIN_SECOND]);
  return TRUE;
}

static gboolean
is_current(BurinOptimizedView *self, const Optimization *optimization)
{
  BurinDocument *document = burin_panel_get_document(self);
  BurinModel *model = burin_document_get_model(document);

  return optimization->model == model && optimization->state == burin_model_get_state(model) &&
         burin_runtime_choice_equal(optimization->choice, burin_document_run_get_runtime(
                                                              burin_document_get_run(document)));
}

static void
show_message(BurinOptimizedView *self, const char *message)
{
  burin_label_set_plain(self->summary, message);
  burin_compare_view_show(self->canvases, NULL, NULL, NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->canvases), FALSE);
  gtk_widget_set_visible(self->empty, TRUE);
  burin_panel_enable(self, "save", FALSE);
  burin_document_set_marks(burin_panel_get_document(self), LAYER, NULL);
}

static void
show_graphs(BurinOptimizedView *self)
{
  const Optimization *latest = self->latest;
  BurinDocument *documents[] = {burin_panel_get_document(self), latest->optimized};
  g_autofree char *label = burin_runtime_choice_dup_label(latest->choice);
  g_autoptr(GString) text = g_string_new(NULL);
  g_autofree char *summary = burin_optimized_alignment_dup_summary(latest->alignment);

  g_string_append(text, summary);
  for (guint i = 0; i < latest->notices->len; i++)
    g_string_append_printf(text, " %s", (char *)latest->notices->pdata[i]);
  burin_label_set_plain(self->summary, text->str);
  for (int side = 0; side < 2; side++)
    burin_mark_changes(latest->alignment, side, documents[side], LAYER);
  burin_compare_view_show(self->canvases, latest->alignment, documents,
                          (const char *[]){_("This model"), label});
  gtk_widget_set_visible(GTK_WIDGET(self->canvases), TRUE);
  gtk_widget_set_visible(self->empty, FALSE);
  burin_panel_enable(self, "save", TRUE);
}

static void
forget_latest(BurinOptimizedView *self)
{
  if (self->latest != NULL)
    self->latest->view = NULL;
  g_clear_pointer(&self->latest, release_optimization);
}

static void catch_up(BurinOptimizedView *self);

static void
on_optimized(BurinDocument *document, gpointer data, const GError *error)
{
  Optimization *optimization = data;
  BurinOptimizedView *self = optimization->view;

  if (self == NULL)
    return;
  optimization->is_working = FALSE;
  if (!is_current(self, optimization) || !gtk_widget_get_mapped(GTK_WIDGET(self))) {
    catch_up(self);
  } else if (error != NULL) {
    show_message(self, error->message);
    burin_document_run_reveal(burin_document_get_run(document), optimization->culprit_id);
  } else {
    show_graphs(self);
  }
}

static void
catch_up(BurinOptimizedView *self)
{
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)) ||
      (self->latest != NULL && (self->latest->is_working || is_current(self, self->latest))))
    return;

  BurinDocument *document = burin_panel_get_document(self);
  BurinModel *model = burin_document_get_model(document);
  const BurinRuntimeChoice *choice =
      burin_document_run_get_runtime(burin_document_get_run(document));

  forget_latest(self);
  if (choice->kind != BURIN_RUNTIME_ONNXRUNTIME) {
    show_message(
        self,
        _("This runtime runs the graph as it is. Choose ONNX Runtime to see what it makes of it."));
    return;
  }
  show_message(self, _("Optimising…"));
  self->latest = g_atomic_rc_box_new(Optimization);
  *self->latest = (Optimization){
      .view = self,
      .model = g_object_ref(model),
      .state = burin_model_get_state(model),
      .snapshot = burin_model_snapshot(model),
      .choice = burin_runtime_choice_copy(choice),
      .is_working = TRUE,
      .notices = g_ptr_array_new_with_free_func(g_free),
  };
  burin_document_run_job(document, _("Optimising"), optimize, on_optimized,
                         g_atomic_rc_box_acquire(self->latest), release_optimization);
}

static void
on_map(BurinOptimizedView *self)
{
  gboolean is_done = self->latest != NULL && !self->latest->is_working;

  if (is_done && self->latest->optimized != NULL && is_current(self, self->latest)) {
    show_graphs(self);
    return;
  }
  /* What has failed, or was cancelled, gets another try. */
  if (is_done)
    forget_latest(self);
  catch_up(self);
}

/* The marks would show on the plain graph too. */
static void
on_unmap(BurinOptimizedView *self)
{
  burin_document_set_marks(burin_panel_get_document(self), LAYER, NULL);
}

static gboolean
write_model(gpointer model, const char *path, GError **error)
{
  return burin_model_write(model, path, &(BurinSaveOptions){.storage = BURIN_STORAGE_EMBED}, error);
}

static void
on_save(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinOptimizedView *self = data;
  BurinFileExport export = {
      .title = _("Save the Optimised Model"),
      .patterns = "*.onnx",
      .ending = "-optimized.onnx",
      .write = write_model,
      .data = burin_model_snapshot(self->latest->alignment->models[BURIN_SECOND]),
      .free_data = g_object_unref,
  };

  burin_file_export_start(BURIN_PANEL(self), &export);
}

static void
burin_optimized_view_constructed(GObject *object)
{
  BurinOptimizedView *self = BURIN_OPTIMIZED_VIEW(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_optimized_view_parent_class)->constructed(object);
  self->canvases = BURIN_COMPARE_VIEW(burin_panel_new(BURIN_TYPE_COMPARE_VIEW, document));
  gtk_widget_set_vexpand(GTK_WIDGET(self->canvases), TRUE);
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->canvases));
  adw_bin_set_child(self->runtime, burin_panel_new(BURIN_TYPE_RUNTIME_BUTTON, document));
  BURIN_FOLLOW(document, "changed", catch_up, self);
  BURIN_FOLLOW(burin_document_get_run(document), "changed", catch_up, self);
}

static void
burin_optimized_view_dispose(GObject *object)
{
  forget_latest(BURIN_OPTIMIZED_VIEW(object));
  G_OBJECT_CLASS(burin_optimized_view_parent_class)->dispose(object);
}

static void
burin_optimized_view_class_init(BurinOptimizedViewClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_optimized_view_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_optimized_view_dispose;
  BURIN_SET_TEMPLATE(klass, "panels/optimized-view.ui");
  BURIN_BIND(klass, BurinOptimizedView, runtime);
  BURIN_BIND(klass, BurinOptimizedView, empty);
  BURIN_BIND(klass, BurinOptimizedView, summary);
  BURIN_BIND_CALLBACK(klass, on_map);
  BURIN_BIND_CALLBACK(klass, on_unmap);
}

static void
burin_optimized_view_init(BurinOptimizedView *self)
{
  static const GActionEntry actions[] = {
      {"save", on_save},
  };

  burin_panel_add_actions(self, "optimized", actions, G_N_ELEMENTS(actions));
  burin_panel_enable(self, "save", FALSE);
  gtk_widget_init_template(GTK_WIDGET(self));
}

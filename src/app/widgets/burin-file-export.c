/* Carries an export from the file chooser, through a job, to a toast or an error dialog. */
#include "app/widgets/burin-file-export.h"

#include <glib/gi18n-lib.h>

/* The chooser and the job each hold a reference. */
typedef struct {
  BurinFileExport export;
  GtkWidget *panel; /* weak */
  char *path;
} PendingExport;

typedef struct {
  BurinChart *chart;
  gpointer owner;
  GDestroyNotify free_owner;
} ExportedChart;

static void
clear_pending(gpointer data)
{
  PendingExport *pending = data;

  pending->export.free_data(pending->export.data);
  g_clear_weak_pointer(&pending->panel);
  g_free(pending->path);
}

static void
release_pending(gpointer pending)
{
  g_atomic_rc_box_release_full(pending, clear_pending);
}

static gboolean
write_file(BurinJob *job, gpointer data, GError **error)
{
  PendingExport *pending = data;

  return !g_cancellable_set_error_if_cancelled(burin_job_get_cancellable(job), error) &&
         pending->export.write(pending->export.data, pending->path, error);
}

static void
on_written(BurinDocument *document, gpointer data, const GError *error)
{
  PendingExport *pending = data;
  g_autofree char *name = g_filename_display_basename(pending->path);
  GPtrArray *notices = pending->export.notices;

  for (guint i = 0; error == NULL && notices != NULL && i < notices->len; i++)
    burin_document_toast(document, _("Exported “%s”. %s"), name, (char *)notices->pdata[i]);
  if (error == NULL && (notices == NULL || notices->len == 0))
    burin_document_toast(document, _("Exported “%s”."), name);
  else if (error != NULL && pending->panel != NULL &&
           !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    burin_show_error(pending->panel, _("Cannot Export"), error->message);
}

static void
on_path_chosen(GtkWidget *panel, const char *path, gpointer data)
{
  PendingExport *pending = data;

  pending->path = g_strdup(path);
  g_set_weak_pointer(&pending->panel, panel);
  burin_document_run_job(burin_panel_get_document(panel), _("Exporting"), write_file, on_written,
                         g_atomic_rc_box_acquire(pending), release_pending);
}

void
burin_file_export_start(BurinPanel *panel, const BurinFileExport *export)
{
  PendingExport *pending = g_atomic_rc_box_new0(PendingExport);
  g_autofree char *suggested =
      burin_document_dup_suggested_path(burin_panel_get_document(panel), export->ending);

  pending->export = *export;
  burin_choose_file(GTK_WIDGET(panel), export->title, export->patterns, suggested, on_path_chosen,
                    pending, release_pending);
}

static gboolean
write_chart(gpointer data, const char *path, GError **error)
{
  ExportedChart *exported = data;

  return burin_chart_save(exported->chart, path, error);
}

static void
free_chart(gpointer data)
{
  ExportedChart *exported = data;

  burin_chart_free(exported->chart);
  if (exported->owner != NULL)
    exported->free_owner(exported->owner);
  g_free(exported);
}

void
burin_file_export_chart(BurinPanel *panel, const char *ending, BurinChart *chart, gpointer owner,
                        GDestroyNotify free_owner)
{
  ExportedChart *exported = g_new(ExportedChart, 1);
  BurinFileExport export = {
      .title = _("Export the Chart"),
      .patterns = "*.png;*.svg",
      .ending = ending,
      .write = write_chart,
      .data = exported,
      .free_data = free_chart,
  };

  *exported = (ExportedChart){.chart = chart, .owner = owner, .free_owner = free_owner};
  burin_file_export_start(panel, &export);
}

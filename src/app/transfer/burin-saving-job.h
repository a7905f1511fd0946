/* Writes what a dialog has planned: asks for each file in turn, saves in a job, and tells how that
 * went. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define BURIN_MAX_SAVED_FILES 2

typedef struct {
  struct {
    const char *title;  /* of the file chooser; NULL past the last file */
    const char *ending; /* of the name to offer, such as "-first.onnx" */
  } files[BURIN_MAX_SAVED_FILES];
  const char *patterns; /* as for burin_choose_file() */
  /* On a thread. There is a path for each of the files. */
  gboolean (*save)(gpointer data, char *const *paths, const BurinSaveOptions *options,
                   GError **error);
  gpointer data; /* taken over */
  GDestroyNotify free_data;
} BurinSavingJob;

/* The texts of @job are static. Cancelling any of the choosers writes nothing. */
void burin_saving_job_start(const BurinSavingJob *job, BurinDocument *document, GtkWidget *parent);

G_END_DECLS

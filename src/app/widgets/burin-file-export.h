/* Saves something that a panel shows: asks where, writes it in a job, and tells how that went. */
#pragma once

#include "app/widgets/burin-panel.h"
#include "charts/burin-chart.h"

G_BEGIN_DECLS

typedef struct {
  const char *title;    /* of the file chooser */
  const char *patterns; /* as for burin_choose_file() */
  const char *ending;   /* of the name to offer, such as "-profile.csv" */
  /* It runs on another thread, so nothing else may change @data. */
  gboolean (*write)(gpointer data, const char *path, GError **error);
  gpointer data; /* taken over */
  GDestroyNotify free_data;
  GPtrArray *notices; /* NULL, or where @write adds sentences for the user; @data owns it */
} BurinFileExport;

void burin_file_export_start(BurinPanel *panel, const BurinFileExport *export);
/* Takes over @chart, which must not be on show, and @owner, which keeps alive what the chart
 * borrows and may be NULL. */
void burin_file_export_chart(BurinPanel *panel, const char *ending, BurinChart *chart,
                             gpointer owner, GDestroyNotify free_owner);

G_END_DECLS

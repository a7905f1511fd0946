/* Where the values of a run go: to the files that -o names, or to standard output. */
#pragma once

#include "cli/burin-cli.h"
#include "tensor/burin-stats.h"

G_BEGIN_DECLS

/* Whether @path, which may be NULL, is a folder or is spelt as one. */
gboolean burin_cli_is_folder(const char *path);
gboolean burin_cli_is_sound(const char *path);
gboolean burin_cli_make_folder(const char *folder, GError **error);

/* Before the run: whether @path, which may be NULL, can hold that many values. @rate is for sound,
 * and 0 if it is not known. */
gboolean burin_cli_check_output(const char *path, guint n_values, guint32 rate, GError **error);
/* The results are BurinNamedDatum. */
gboolean burin_cli_write_results(GPtrArray *results, const char *path, guint32 rate,
                                 GError **error);
void burin_cli_print_results(GPtrArray *results, gboolean as_json);
/* Adds the members that describe one value. */
void burin_cli_add_stats_json(JsonBuilder *json, const BurinType *type, const BurinStats *stats);

G_END_DECLS

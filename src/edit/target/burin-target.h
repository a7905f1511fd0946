/* The operators that a device has, as read from a list. docs/targets.md describes the file. */
#pragma once

#include "analysis/burin-analysis.h"
#include "edit/surgery/burin-tally.h"

G_BEGIN_DECLS

/* Immutable, so any thread may read it. */
typedef struct _BurinTarget BurinTarget;

/* @path is where @text came from. */
BurinTarget *burin_target_parse(const char *text, const char *path, GError **error);
BurinTarget *burin_target_load(const char *path, GError **error);
BurinTarget *burin_target_ref(BurinTarget *self);
void burin_target_unref(BurinTarget *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinTarget, burin_target_unref)

/* The text of a list or of a file of patterns, in whatever encoding scripts may have. */
char *burin_read_text_file(const char *path, GError **error);

const char *burin_target_get_path(BurinTarget *self);
/* The file's name without its folder, in UTF-8. */
const char *burin_target_get_name(BurinTarget *self);
/* A sentence for each line that seems to be misspelt. */
const GPtrArray *burin_target_get_doubts(BurinTarget *self);

/* As a list spells it: "Conv" or "com.microsoft.QGemm". */
char *burin_node_dup_operator_name(BurinNode *node);
gboolean burin_target_lists(BurinTarget *self, BurinNode *node);
/* The operators of the nodes that it does not list, in all graphs and functions. */
BurinTally *burin_target_count_unlisted(BurinTarget *self, BurinModel *model);
/* Adds an error for each of those nodes to @analysis, which is of @model and not shared yet. With
 * @offers_lowering their fix is the pass `lower`. */
void burin_target_check(BurinTarget *self, BurinModel *model, BurinAnalysis *analysis,
                        gboolean offers_lowering);

G_END_DECLS

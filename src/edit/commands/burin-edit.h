/* Every edit is a line of text; docs/scripts.md lists the commands. Build lines with
 * burin_words_join() and burin_address_dup(). */

#pragma once

#include "base/burin-quoting.h"
#include "model/burin-model.h"

G_BEGIN_DECLS

/* Applies the commands of @script, one a line, as one step of the history, or else none of them.
 * Each leaves the nodes in a valid order and no stored shape that it has outdated. Objects that it
 * makes have ids from the former burin_model_get_n_ids() on. */
gboolean burin_edit_apply(BurinModel *model, const char *script, GError **error);

/* What an edit has to tell. */
typedef struct {
  GPtrArray *notices; /* sentences for the user */
  GPtrArray *changes; /* BurinPassChange: what passes did, node by node */
} BurinEditReport;

typedef struct {
  const char *name;   /* if given, errors start with "NAME:LINE: " */
  const char *folder; /* what the paths in the script are relative to */
  GPtrArray *notices; /* if given, receives sentences for the user, to be freed with g_free() */
} BurinScriptOptions;

gboolean burin_edit_apply_with(BurinModel *model, const char *script,
                               const BurinScriptOptions *options, GError **error);
/* A script file, in UTF-8 or UTF-16, with or without a BOM, and with any line endings. */
gboolean burin_edit_apply_file(BurinModel *model, const char *path, GPtrArray *notices,
                               GError **error);
/* The steps from @first up to the history's position, as one script. */
char *burin_edit_dup_script(BurinModel *model, guint first);

/* The word that names a node, a value or a graph in a command, wherever it is and whatever it is
 * called. It is not quoted. */
char *burin_address_dup(gpointer object);
/* The line that builds a statement or an expression of the text form in @graph. */
char *burin_statement_dup_command(const char *statement, BurinGraph *graph);
/* The VALUE word with which set-attr makes this attribute again; NULL for graphs. */
char *burin_attribute_dup_word(BurinAttribute *attribute);

/* The nodes, all of one graph, as a model of their own, with the weights and functions that they
 * need. It shares the weights. Save it to extract them, or hold on to it as the clipboard. */
BurinModel *burin_fragment_new(GPtrArray *nodes, GError **error);
/* The command that pastes @fragment into @graph, of any model. It holds a small fragment itself,
 * and names a file in the user's data folder for a large one. */
char *burin_fragment_dup_paste_command(BurinModel *fragment, BurinGraph *graph, GError **error);

G_END_DECLS

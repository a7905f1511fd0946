/* Edit scripts: lines of text, which are the form in which every edit runs and is remembered.
 * docs/scripts.md lists the commands. Code builds its edits with burin-command.h. */

#pragma once

#include "base/burin-quoting.h"
#include "edit/passes/burin-passes.h"
#include "edit/surgery/burin-address.h"
#include "edit/surgery/burin-attribute-text.h"
#include "edit/surgery/burin-excerpt.h"
#include "edit/text/burin-imports.h"
#include "inputs/burin-inputs.h"

G_BEGIN_DECLS

/* What a window should select after an edit. With no ids, the selection stays. */
typedef struct {
  GArray *ids;
  guint user_id; /* if not 0, the one id is of a value, selected as this node's input @slot */
  guint slot;
} BurinEditSelection;

/* Any of these may be left out. */
typedef struct {
  const char *name;          /* errors start with "NAME:LINE: " */
  const char *folder;        /* what the paths in the script are relative to */
  GPtrArray *notices;        /* receives sentences for the user, to be freed with g_free() */
  GPtrArray *changes;        /* receives what passes did, from burin_pass_changes_new() */
  BurinAssumptions *assumed; /* receives the facts that passes were told to assume */
  BurinEditSelection *selection;
  BurinImports *imports; /* stands in for the files that it has, and keeps the others once read */
  const BurinInputSetup *samples; /* inputs on which a pass may measure the model */
  GCancellable *cancellable;
  BurinEditProgressFunc progress;
  gpointer progress_data;
  gboolean force; /* as if each verb that has the option --force were given it */
} BurinScriptOptions;

/* Applies the commands of @script, one a line, as one step of the history, or else none of them.
 * Each leaves the nodes in a valid order and no stored shape that it has outdated. Objects that it
 * makes have ids from the former burin_model_get_n_ids() on. */
gboolean burin_edit_apply(BurinModel *model, const char *script, GError **error);
gboolean burin_edit_apply_with(BurinModel *model, const char *script,
                               const BurinScriptOptions *options, GError **error);
/* A script file, in UTF-8 or UTF-16, with or without a BOM, and with any line endings. It gives the
 * name and the folder itself. */
gboolean burin_edit_apply_file(BurinModel *model, const char *path,
                               const BurinScriptOptions *options, GError **error);
/* The steps from @first up to the history's position, as one script. */
char *burin_edit_dup_script(BurinModel *model, guint first);

/* An edit with more words than this is not short, whatever its verbs. */
#define BURIN_MAX_SHORT_EDIT_WORDS 64
/* Whether it is a few short verbs, and so may run on the main thread. */
gboolean burin_script_is_short(const char *script);

/* The line that builds a statement or an expression of the text form in @graph. */
char *burin_statement_dup_command(const char *statement, BurinGraph *graph);
/* The line that pastes @fragment into @graph, of any model. It holds a small fragment itself. A
 * large one goes into the options' imports, if they have any. */
char *burin_fragment_dup_paste_command(BurinModel *fragment, BurinGraph *graph,
                                       const BurinScriptOptions *options, GError **error);

G_END_DECLS

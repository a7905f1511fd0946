/* Rewrites of a model that keep what it computes. The command `pass` applies one as an edit. */
#pragma once

#include "edit/surgery/burin-watcher.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_OPTION_SWITCH,
  BURIN_OPTION_NUMBER,
  BURIN_OPTION_TEXT,
  BURIN_OPTION_FACTS,     /* text about the model's sizes */
  BURIN_OPTION_OPERATORS, /* text with names of operators */
  BURIN_OPTION_FILE,      /* the path of a text file */
} BurinPassOptionKind;

typedef struct {
  const char *name;
  BurinPassOptionKind kind;
  const char *fallback;
  const char *summary; /* for gettext() */
  const char *unit;    /* the same, or NULL */
} BurinPassOption;

typedef struct {
  const char *name;
  const char *title;                     /* for gettext() */
  const char *summary;                   /* for gettext() */
  const BurinPassOption *const *options; /* ends in NULL; may be NULL */
  gboolean uses_samples;                 /* it decides better with sample inputs */
} BurinPassInfo;

/* NULL past the last. */
const BurinPassInfo *burin_pass_info_at(guint index);

/* Checks the names and the kinds of values in such a word as the next function takes. */
gboolean burin_pass_check_spelling(const char *word, GError **error);
/* Gives the path under which the text of the file at @path is kept, or fails. */
typedef char *(*BurinPassFileFunc)(const char *path, gpointer data, GError **error);
/* Has @read_file read each file that the options of @word name, and returns the word with the paths
 * that it gave. A pass reads no file itself: it gets their texts from its watcher. */
char *burin_pass_read_files(const char *word, BurinPassFileFunc read_file, gpointer data,
                            GError **error);
/* Runs "NAME" or "NAME:KEY=VALUE,..." on @nodes and what is inside them, or with NULL on the whole
 * model. If nothing changes, a notice says why. A cancelled pass leaves its work half done, for the
 * caller to roll back. */
gboolean burin_model_rewrite(BurinModel *model, const char *pass, GPtrArray *nodes,
                             const BurinPassWatcher *watcher, GError **error);

G_END_DECLS

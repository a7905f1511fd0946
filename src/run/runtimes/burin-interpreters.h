/* Where to look for a Python that has the other runtimes, and how to make one. */
#pragma once

#include "run/runtimes/burin-runtime-choice.h"

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct {
  char *path;
  const char
      *origin; /* "python=", "BURIN_PYTHON", "preference", "environment", "PATH", "private" */

  /* Set by a survey. */
  char *version;
  char *runtime_versions[BURIN_N_RUNTIME_KINDS]; /* NULL for one that it lacks */
  char *tokenizers_version;
  GStrv providers;
  char *failure; /* why it could not be asked, or NULL */
} BurinInterpreter;

/* What the survey has found, for people. */
char *burin_interpreter_dup_summary(const BurinInterpreter *self);

/* The BurinInterpreters that @choice may mean, the preferred first. One that somebody has named is
 * the only one, unless this is to list @all. */
GPtrArray *burin_interpreters_list(const BurinRuntimeChoice *choice, gboolean all);
/* All of them, each asked what it has. It fails only when cancelled. */
GPtrArray *burin_interpreters_survey(const BurinRuntimeChoice *choice, GCancellable *cancellable,
                                     GError **error);
/* Of those, the one that would run @kind; or NULL. */
const BurinInterpreter *burin_interpreters_pick(GPtrArray *surveyed, BurinRuntimeKind kind);
/* Of those, the one that would tokenize; or NULL. */
const BurinInterpreter *burin_interpreters_pick_for_text(GPtrArray *surveyed);
/* Whether setting up the private environment would help. */
gboolean burin_interpreters_would_try_private(const BurinRuntimeChoice *choice);
/* A sentence on what to do when there is none. */
const char *burin_interpreters_get_advice(const BurinRuntimeChoice *choice);

/* The interpreter that the user has set for all models, or "". */
char *burin_interpreters_dup_preferred(void);
gboolean burin_interpreters_set_preferred(const char *python, GError **error);

/* Makes or renews Burin's private environment, with the packages from pip's index. */
gboolean burin_interpreters_set_up(GCancellable *cancellable, GError **error);

G_END_DECLS

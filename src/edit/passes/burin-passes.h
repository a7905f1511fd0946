/* Rewrites of a model that keep what it computes. The command `pass` applies one as an edit. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

typedef enum { BURIN_OPTION_SWITCH, BURIN_OPTION_NUMBER, BURIN_OPTION_TEXT } BurinPassOptionKind;

typedef struct {
  const char *name;
  BurinPassOptionKind kind;
  const char *fallback;
  const char *summary; /* for gettext() */
} BurinPassOption;

typedef struct {
  const char *name;
  const char *summary;                   /* for gettext() */
  const BurinPassOption *const *options; /* ends in NULL; may be NULL */
} BurinPassInfo;

/* NULL past the last. */
const BurinPassInfo *burin_pass_info_at(guint index);

typedef struct {
  guint node_id;
  char *text; /* "conv1 (Conv): takes in the BatchNormalization after it" */
} BurinPassChange;

GPtrArray *burin_pass_changes_new(void);

/* Runs "NAME" or "NAME:KEY=VALUE,..." on @nodes and what is inside them, or with NULL on the whole
 * model. @changes and @notices may be NULL. If nothing changes, a notice says why. For a preview,
 * give it a burin_model_copy(). */
gboolean burin_model_rewrite(BurinModel *model, const char *pass, GPtrArray *nodes,
                             GPtrArray *changes, GPtrArray *notices, GError **error);

G_END_DECLS

/* The changes of a value's role in its graph: actions make them, and the inspector offers them. */
#pragma once

#include "edit/commands/burin-command.h"

G_BEGIN_DECLS

typedef struct {
  const char *action; /* in the group "edit" */
  const char *title;  /* marked with N_() */
  BurinVerb verb;
  gboolean (*suits)(BurinValue *value);
} BurinRoleChange;

/* NULL past the end. */
const BurinRoleChange *burin_role_change_at(guint index);

G_END_DECLS

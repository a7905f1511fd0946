/* What each kind of runtime has to provide, and the state that all kinds have. */
#pragma once

#include "run/runtimes/burin-runtime.h"

G_BEGIN_DECLS

/* As the functions in burin-runtime.h. The request is already in the runtime. */
typedef struct {
  gsize size; /* of the kind's struct, which starts with a BurinRuntime */
  void (*clear)(BurinRuntime *self);
  gboolean (*prepare)(BurinRuntime *self, GError **error);
  /* In place of prepare, for a request that differs from the prepared one by its inputs alone. */
  gboolean (*feed)(BurinRuntime *self, GError **error);
  gboolean (*run)(BurinRuntime *self, GError **error);
  BurinDatum *(*dup_value)(BurinRuntime *self, BurinValue *value, GError **error);
  gboolean (*time)(BurinRuntime *self, guint number, double *milliseconds, GError **error);
  BurinModel *(*dup_optimized)(BurinRuntime *self, GError **error);
} BurinRuntimeMethods;

struct _BurinRuntime {
  const BurinRuntimeMethods *methods;
  BurinRuntimeChoice *choice;
  char *label, *version;
  GCancellable *cancellable;
  GPtrArray *notices;
  BurinRunRequest *request;
  gboolean is_prepared; /* for that request */
  guint64 revision;     /* of its model then */
  guint culprit_id;
};

extern const BurinRuntimeMethods burin_own_runtime_methods;
extern const BurinRuntimeMethods burin_python_runtime_methods;

G_END_DECLS

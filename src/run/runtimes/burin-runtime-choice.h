/* Which runtime evaluates a model, where, and with what settings. Only people make one, by an
 * option or in the window: nothing in or beside a model does. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum {
  BURIN_RUNTIME_OWN,
  BURIN_RUNTIME_ONNXRUNTIME,
  BURIN_RUNTIME_REFERENCE,
  BURIN_N_RUNTIME_KINDS
} BurinRuntimeKind;

typedef enum {
  BURIN_OPTIMIZE_ALL,
  BURIN_OPTIMIZE_EXTENDED,
  BURIN_OPTIMIZE_BASIC,
  BURIN_OPTIMIZE_NONE,
  BURIN_N_OPTIMIZE_LEVELS
} BurinOptimizeLevel;

#define BURIN_MAX_THREADS 1024

/* All zero is Burin's own runner, and for any kind the default. */
typedef struct {
  BurinRuntimeKind kind;
  BurinOptimizeLevel optimize;
  char *provider; /* or several, joined by + */
  char *library;  /* of custom operators, on the machine that runs the model */
  char *python;
  char *host; /* as ssh takes it */
  guint threads;
  guint timeout; /* in seconds, for one request */
} BurinRuntimeChoice;

BurinRuntimeChoice *burin_runtime_choice_new(BurinRuntimeKind kind);
BurinRuntimeChoice *burin_runtime_choice_copy(const BurinRuntimeChoice *self);
void burin_runtime_choice_free(BurinRuntimeChoice *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinRuntimeChoice, burin_runtime_choice_free)
gboolean burin_runtime_choice_equal(const BurinRuntimeChoice *a, const BurinRuntimeChoice *b);

/* "onnxruntime" and "all": as RUNTIME spells them. */
const char *burin_runtime_kind_name(BurinRuntimeKind kind);
const char *burin_optimize_level_name(BurinOptimizeLevel level);
/* "ONNX Runtime": for people. */
const char *burin_runtime_kind_title(BurinRuntimeKind kind);

/* NAME[:KEY=VALUE,...], where NULL is the default. Its errors are BURIN_ERROR_USAGE. */
BurinRuntimeChoice *burin_runtime_choice_parse(const char *text, GError **error);
/* That form, without the keys that are at their default. */
char *burin_runtime_choice_to_string(const BurinRuntimeChoice *self);
/* "ONNX Runtime (cuda, basic) on pi": short, for people. */
char *burin_runtime_choice_dup_label(const BurinRuntimeChoice *self);

/* The choice last made for the model at @model_path, kept in the user's state folder. */
BurinRuntimeChoice *burin_runtime_choice_recall(const char *model_path);
gboolean burin_runtime_choice_remember(const BurinRuntimeChoice *self, const char *model_path,
                                       GError **error);

G_END_DECLS

/* A node bound to its operator, version and attributes: what the runner plans with. */

#pragma once

#include "model/burin-model.h"
#include "ops/call/burin-fact.h"
#include "ops/schema/burin-signature.h"

G_BEGIN_DECLS

/* The largest block that malloc() can be told to keep for reuse. */
#define BURIN_MAX_RECYCLED_BYTES (32 << 20)

typedef struct _BurinCall BurinCall;

/* What the attribute references inside @function stand for when @call calls it: its attributes
 * and then the defaults. @outer is the bindings in force at @call, or NULL. */
GPtrArray *burin_bindings_new(BurinNode *call, BurinFunction *function, GPtrArray *outer);

typedef struct {
  GPtrArray *bindings; /* of the enclosing function's call, or NULL */
  /* Infers a subgraph from one fact for each of its inputs, and stores a new reference, or NULL,
   * for each of its outputs. It may be called several times for one graph, and the last call is
   * the one that holds for every iteration. May be NULL. */
  void (*infer_graph)(BurinGraph *graph, BurinFact *const *inputs, BurinFact **outputs,
                      gpointer data);
  /* Told of each size of an input of which the rule expects a shape. May be NULL. */
  void (*expect_size)(BurinDim found, BurinDim wanted, gpointer data);
  gpointer data;
  /* The result is for a rewrite, and must hold on every run, not only on the usual ones. */
  gboolean proves;
} BurinInferContext;

/* An operator of one's own, or a replacement for a standard one. Both functions store new
 * references. Without @infer a standard operator keeps its rule, and without @compute its kernel.
 */
typedef struct {
  gboolean (*infer)(BurinNode *node, BurinFact *const *inputs, BurinFact **outputs, gpointer data,
                    GError **error);
  gboolean (*compute)(BurinNode *node, BurinDatum *const *inputs, BurinDatum **outputs,
                      gpointer data, GError **error);
  gpointer data;
} BurinCustomOperator;

typedef enum {
  /* The outputs are elements of the inputs that share their type, whatever those hold. */
  BURIN_MOVES_ELEMENTS = 1 << 0,
  BURIN_RANDOM = 1 << 1,
  /* The rule serves inference alone, and the kernel makes its own outputs. */
  BURIN_OWN_OUTPUTS = 1 << 2,
  BURIN_RUNS_GRAPHS = 1 << 3,
  /* The rule counts multiply-adds. */
  BURIN_MULTIPLIES = 1 << 4,
  /* What the kernel keeps is its one output, which never changes. */
  BURIN_CACHES_RESULT = 1 << 5,
} BurinOperatorFlags;

/* One operator in all its versions; see burin-call.h for how to write one. */
typedef struct {
  const char *name;
  void (*rule)(BurinCall *c);
  void (*kernel)(BurinCall *c); /* NULL if only the shapes are known */
  BurinOperatorFlags flags;
  int variant; /* tells apart the operators that share functions */
  gconstpointer data;
  /* For elementwise operators: one output element from one symbolic element of each input. */
  BurinDim (*symbolic)(BurinCall *c, const BurinDim *elements);
} BurinOperator;

typedef struct {
  const char *name;
  int count;
  const gint64 *ints;
  const float *floats;
  const char *text;
  BurinAttribute *attribute; /* NULL for a default */
  gboolean open;             /* it refers to a caller, and there is none */
} BurinSetting;

typedef struct {
  BurinNode *node;
  const BurinSignature *signature; /* NULL for an operator that only `custom` knows */
  const BurinOperator *operator;
  BurinCustomOperator custom;
  int n_inputs, n_outputs;
  guint64 unnamed_outputs; /* one bit each for the first 64, to spare each run a look at the node */
  const char *unknown_attribute; /* one that a newer ONNX Runtime may have, or NULL */
  /* Whatever the kernel keeps from run to run. */
  gpointer cache;
  GDestroyNotify free_cache;
  int n_settings;
  BurinSetting settings[];
} BurinOperation;

/* Checks the node against @signature and gathers its attributes. For an operator that only @custom
 * knows, @signature and @standard are NULL. Borrows from the node and the bindings. */
BurinOperation *burin_operation_bind(BurinNode *node, const BurinSignature *signature,
                                     const BurinOperator *standard, BurinCustomOperator custom,
                                     GPtrArray *bindings, GError **error);
void burin_operation_free(BurinOperation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinOperation, burin_operation_free)

/* The state of one evaluation. It can be used again once that has ended. */
BurinCall *burin_call_new(void);
void burin_call_free(BurinCall *c);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinCall, burin_call_free)

typedef enum { BURIN_CALL_DONE, BURIN_CALL_FAILED, BURIN_CALL_NEEDS_GRAPH } BurinCallState;

/* A subgraph to run before the call can go on. The inputs are borrowed. */
typedef struct {
  BurinGraph *graph;
  BurinDatum *const *inputs;
  gint64 iteration;
} BurinGraphRequest;

/* When done, @outputs holds new references. The inputs must live until the call ends. */
BurinCallState burin_call_start(BurinCall *c, BurinOperation *operation, BurinDatum *const *inputs,
                                BurinDatum **outputs, GCancellable *cancellable, GError **error);
const BurinGraphRequest *burin_call_get_request(BurinCall *c);
BurinCallState burin_call_resume(BurinCall *c, BurinDatum *const *results, BurinDatum **outputs,
                                 GCancellable *cancellable, GError **error);

G_END_DECLS

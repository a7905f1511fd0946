/* What a runtime ran, kernel by kernel, and the nodes of the user's model that each stands for. */

#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_ROLE_WORK, /* it does what some of the model's nodes ask for */
  /* The runtime has added these: */
  BURIN_ROLE_COPY,   /* from one device to another */
  BURIN_ROLE_LAYOUT, /* a change of layout or of shape */
  BURIN_ROLE_CAST,   /* a change of type */
  BURIN_N_ROLES
} BurinKernelRole;

typedef struct _BurinLoggedKernel BurinLoggedKernel;
struct _BurinLoggedKernel {
  char *name, *op_type, *provider;
  gint64 node_index; /* the runtime's number for it, or -1 */
  GStrv input_types; /* as "float[1,3]"; empty if the log does not tell */
  GStrv output_types;
  guint position;     /* among the kernels of its sequence */
  GHashTable *bodies; /* the sequences that it runs, such as an If's two; or NULL */
  double time, calls; /* sums over the runs, in milliseconds and without those sequences */
  BurinNode *own;     /* its node in the optimised model, or NULL */

  /* Set by burin_kernel_log_place(): */
  BurinKernelRole role;
  GPtrArray *nodes;          /* BurinNode, the principal one first; empty unless it does work */
  BurinLoggedKernel *served; /* for one that was added, or NULL */
  gboolean is_named;         /* its name, or that of its result, is one of the model's */
  gboolean is_misfit;        /* its sizes or its operator contradict its nodes */
  gboolean is_guess;         /* other nodes would fit as well */
};

/* The kernels of one graph, in the order in which they run. */
typedef struct {
  GPtrArray *kernels;
  GHashTable *by_key;
} BurinKernelSequence;

typedef struct {
  BurinLoggedKernel *kernel;
  guint depth;
  double start, duration;
} BurinKernelCall;

typedef struct {
  BurinKernelSequence *main;
  GPtrArray *kernels; /* those of all sequences */
  GArray *run_times;  /* double; the first run is left out, unless it is the only one */
  double warm_up;     /* that first run, or NaN */
  GArray *calls;      /* BurinKernelCall, of the last run */
} BurinKernelLog;

/* Reads the JSON that ONNX Runtime writes with enable_profiling. It keeps @most_calls calls. */
BurinKernelLog *burin_kernel_log_parse(const char *text, guint most_calls, GError **error);
/* As if each node of @optimized had run once, in no time. */
BurinKernelLog *burin_kernel_log_new_for_model(BurinModel *optimized);
void burin_kernel_log_free(BurinKernelLog *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinKernelLog, burin_kernel_log_free)

/* Finds what each kernel stands for in @model. @optimized is the model as the same session of the
 * runtime saved it, or NULL. It fails only if that is not the model which ran. */
gboolean burin_kernel_log_place(BurinKernelLog *self, BurinModel *model, BurinModel *optimized,
                                GError **error);

G_END_DECLS

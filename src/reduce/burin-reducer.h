/* Shrinks a model that fails or differs to a part of which no node can go without the fault going
 * too. Start reading here. It blocks, and may run on any thread. */
#pragma once

#include "compare/burin-deviation.h"
#include "io/onnx/burin-model-file.h"
#include "run/runtimes/burin-runtime.h"

G_BEGIN_DECLS

typedef struct {
  BurinRunRequest *best; /* the smallest part so far, with its inputs */
  char *fault;           /* what goes wrong in it, for people */
  guint n_nodes, n_nodes_before, n_trials;
  gboolean is_complete; /* FALSE if it was stopped */
  GPtrArray *notices;
} BurinReduction;

typedef struct {
  /* The fault is that the first fails. With a second, it is that either does, or else that the two
   * differ. With a command, the first only computes what reaches the cuts. */
  const BurinRuntimeChoice *runtimes[2];
  BurinTolerance tolerance;
  /* For a shell. It gets the paths of a model and of an .npz, and fails while the fault is there.
   */
  const char *command;
  GCancellable *cancellable;
  void (*on_progress)(const BurinReduction *so_far, gpointer data); /* after each trial */
  gpointer progress_data;
} BurinReduceOptions;

/* It fails if the whole has no fault. Once the fault has been seen, a cancellation or a broken
 * runtime gives the best so far, with a notice. */
BurinReduction *burin_reduce(const BurinRunRequest *whole, const BurinReduceOptions *options,
                             GError **error);
void burin_reduction_free(BurinReduction *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinReduction, burin_reduction_free)

/* From 0 to 1: an estimate, for a progress bar. */
double burin_reduction_get_progress(const BurinReduction *self);
/* A sentence on what has been saved at @path. */
char *burin_reduction_dup_summary(const BurinReduction *self, const char *path);
/* Where the inputs of the model at @model_path go. */
char *burin_reduction_dup_inputs_path(const char *model_path);
/* The model of @request at @path, and its inputs beside it. */
gboolean burin_run_request_save(const BurinRunRequest *request, const char *path,
                                BurinStorage storage, GError **error);

G_END_DECLS

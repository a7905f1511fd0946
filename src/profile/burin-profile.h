/* Where a run's time goes: measured on any runtime, or read from ONNX Runtime's profile. All times
 * are in milliseconds, and all times and counts are those of one evaluation. */

#pragma once

#include "generation/burin-generation.h"
#include "profile/placing/burin-kernel-log.h"
#include "run/runtimes/burin-runtime-choice.h"

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/* Over @repeat samples, each the mean of @number evaluations. */
typedef struct {
  double average, median, deviation, minimum, maximum;
  guint repeat, number;
} BurinTiming;

/* A node, an operator type or a scope. On another runtime, a "node" is one of its kernels. */
typedef struct {
  char *name;
  char *title;    /* for people; that of a kernel speaks of the model's nodes */
  char *op_type;  /* NULL for a scope */
  char *provider; /* where another runtime ran it, or NULL */
  guint node_id;  /* the node, or the slowest of the group; 0 for one that matches nothing */
  double time;    /* without the nodes inside it */
  double calls;
  double operations; /* floating-point ones, counted for products and convolutions */

  /* For a node: */
  BurinKernelRole role;
  GArray *node_ids;      /* the nodes that it stands for or serves, from @node_id on */
  GPtrArray *node_names; /* their labels */
  double added_time;     /* of the rows that serve it */
  gboolean is_guess;     /* other nodes would fit as well */
} BurinProfileRow;

typedef struct {
  const BurinProfileRow *row;
  guint depth;
  double start, duration;
} BurinProfileSpan;

typedef enum { BURIN_BY_NODE, BURIN_BY_OP_TYPE, BURIN_BY_SCOPE, BURIN_N_GROUPINGS } BurinGrouping;

/* Of a generation; all 0 for any other profile. */
typedef struct {
  guint n_prompt_tokens;
  double prompt_time;       /* the median, once warm */
  guint n_tokens;           /* the new ones, of which the prompt's pass gives the first */
  double tokens_per_second; /* over the passes after the prompt's */
} BurinTokenSpeed;

/* It never changes once made, and any thread may read it. */
typedef struct _BurinProfile BurinProfile;
struct _BurinProfile {
  BurinTiming timing; /* without per-node timers, unless imported */
  double warm_up;     /* the first evaluation, which counts for nothing else; or NaN */
  double node_time, operations;
  GPtrArray *rows[BURIN_N_GROUPINGS]; /* BurinProfileRow, the slowest first */
  GArray *spans;                      /* BurinProfileSpan, of the last evaluation */
  GPtrArray *notices;
  gboolean is_imported;
  double timer_overhead; /* unless imported: the share that timers add to a run, as a median */

  /* On another runtime: */
  char *runtime;         /* its label; NULL for Burin's own */
  char *runtime_version; /* or NULL */
  guint n_unmatched;
  double unmatched_time, guessed_time, added_time; /* parts of @node_time */

  /* On Burin's own: */
  gsize peak_bytes, weight_bytes;
  guint n_threads;
  const char *blas_kernel;

  /* Of a generation, whose profile is that of its last token: */
  BurinTokenSpeed speed;
  BurinProfile *prompt; /* the profile of its first pass, which has none itself */
};

BurinProfile *burin_profile_ref(BurinProfile *self);
void burin_profile_unref(BurinProfile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinProfile, burin_profile_unref)

/* Start it zeroed. */
typedef struct {
  guint repeat;                      /* 0 for 10 */
  guint number;                      /* 0 for as many as fill 10 ms */
  guint n_threads;                   /* for Burin's own runner */
  const BurinRuntimeChoice *runtime; /* NULL for that runner */
  guint *culprit; /* if given, gets the node of the last model that a runtime blames for an error */
  GCancellable *cancellable;
  void (*on_progress)(double fraction, gpointer data);
  gpointer progress_data;
} BurinProfileOptions;

BurinProfile *burin_profile_measure(BurinModel *snapshot, BurinInputs *inputs,
                                    const BurinProfileOptions *options, GError **error);
/* The models take turns, so that a change in the machine's load falls on all alike. */
gboolean burin_profile_measure_in_turn(guint count, BurinModel *const *snapshots,
                                       BurinInputs *const *inputs,
                                       const BurinProfileOptions *options, BurinProfile **profiles,
                                       GError **error);
/* Generates @n_tokens, at least 2, with each decoder, and then profiles the first pass and the
 * last. The generations must have no end tokens. */
gboolean burin_profile_measure_generations(guint count, BurinGeneration *const *generations,
                                           guint n_tokens, const BurinProfileOptions *options,
                                           BurinProfile **profiles, GError **error);
/* @optimized is the model that the profiled session saved, or NULL. */
BurinProfile *burin_profile_import(BurinModel *snapshot, const char *path, BurinModel *optimized,
                                   GError **error);
/* Reads the JSON that Burin has written of a profile. The result has times and names, but no ids.
 */
BurinProfile *burin_profile_load(const char *path, GError **error);

/* The member of the JSON that holds those rows. */
const char *burin_grouping_key(BurinGrouping grouping);
/* "work", "copy", "layout" or "cast". */
const char *burin_kernel_role_name(BurinKernelRole role);
/* For people: "added copy", "a guess" and the like; NULL if there is nothing to remark. */
char *burin_profile_row_dup_remark(const BurinProfileRow *row);

/* "12.3 ms", "45.6 µs" */
char *burin_format_time(double milliseconds);
/* A line each for people: the times of the whole run; and its speed, memory, threads or origin. */
char *burin_profile_dup_timing(const BurinProfile *self);
char *burin_profile_dup_conditions(const BurinProfile *self);
/* For a generation, its speed and the pass that this profile is of; else NULL. */
char *burin_profile_dup_token_speed(const BurinProfile *self);
void burin_timing_add_json(const BurinTiming *self, JsonBuilder *json, const char *key);
/* The members "run", "nodes", "op_types" and more. */
void burin_profile_add_json(const BurinProfile *self, JsonBuilder *json);
/* As CSV, or as JSON if the path ends in .json. */
gboolean burin_profile_save_table(const BurinProfile *self, const char *path, GError **error);
/* In the trace format of Chrome and Perfetto. */
gboolean burin_profile_save_trace(const BurinProfile *self, const char *path, GError **error);

G_END_DECLS

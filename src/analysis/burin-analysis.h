/* What can be known of a model without running it: types, problems and cost. */

#pragma once

#include "analysis/burin-assumptions.h"
#include "ops/burin-operator.h"

G_BEGIN_DECLS

/* It refers to objects by id alone, so it serves a model and its snapshots alike, and the getters
 * take an object of either. Reference counts are atomic, and any number of threads may read. */
typedef struct _BurinAnalysis BurinAnalysis;

/* There are two kinds. The first three functions make the one for people to read, which takes good
 * guesses for facts: it believes a stored type where it has nothing better, reads `past + 1` as a
 * sum, and takes a named size to be at least 1. A rewrite may only use the fourth.
 *
 * Infers and checks. With @previous, of this same model at an earlier revision, only what the
 * changes since then affect is inferred again. @sizes (name -> gint64 *) are tried in place of
 * named sizes. All but @model may be NULL. Returns NULL only when cancelled. */
BurinAnalysis *burin_analysis_new(BurinModel *model, BurinAnalysis *previous, GHashTable *sizes,
                                  GCancellable *cancellable);
/* The same without the search for problems. */
BurinAnalysis *burin_analysis_new_types(BurinModel *model, BurinAnalysis *previous,
                                        GHashTable *sizes, GCancellable *cancellable);
/* Either of those, in which each size that would be unknown gets a name: n1, n2 and so on. */
BurinAnalysis *burin_analysis_new_named(BurinModel *model, BurinAnalysis *previous,
                                        GHashTable *sizes, gboolean checks,
                                        GCancellable *cancellable);
/* Only what holds on every run that succeeds, given the declared inputs and @assumptions. No other
 * stored type counts. A size may be 0, and its name is a mere label. */
BurinAnalysis *burin_analysis_new_proven(BurinModel *model, BurinAnalysis *previous,
                                         const BurinAssumptions *assumptions,
                                         GCancellable *cancellable);
BurinAnalysis *burin_analysis_ref(BurinAnalysis *self);
void burin_analysis_unref(BurinAnalysis *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinAnalysis, burin_analysis_unref)

guint64 burin_analysis_get_revision(BurinAnalysis *self);
/* Borrowed; NULL for nothing known, and for a NULL analysis or value. Inside a function this is
 * what holds for all of its calls. */
BurinFact *burin_analysis_get_fact(BurinAnalysis *self, BurinValue *value);
BurinType *burin_analysis_get_value_type(BurinAnalysis *self, BurinValue *value);
/* Why the node's inputs or attributes cannot be right, or NULL. */
const GError *burin_analysis_get_failure(BurinAnalysis *self, BurinNode *node);

/* For the sole owner of an analysis who adds to a graph in the order of flow: takes in one more
 * node, input or initializer without a pass over the model. */
void burin_analysis_add_node(BurinAnalysis *self, BurinNode *node);
void burin_analysis_add_source(BurinAnalysis *self, BurinValue *value);
/* For that owner, who knows more of a value than inference: replaces its fact by this type. */
void burin_analysis_set_value_type(BurinAnalysis *self, BurinValue *value, BurinType *type);

typedef enum { BURIN_SEVERITY_WARNING, BURIN_SEVERITY_ERROR } BurinSeverity;

typedef struct {
  BurinSeverity severity;
  const char *code; /* "undefined-value": stable, for scripts */
  guint object_id;  /* of a node, a value, a graph or a function; 0 for the model */
  guint node_id;    /* the node to show and to badge; 0 if there is none */
  char *place;      /* "node conv1 (Conv) in body of loop" */
  char *message;
  char *fix;             /* edit commands that mend it, or NULL */
  const char *fix_label; /* "Sort the nodes" */
} BurinProblem;

/* Errors come first, and each kind in the order of the file. */
guint burin_analysis_get_n_problems(BurinAnalysis *self);
guint burin_analysis_get_n_errors(BurinAnalysis *self);
const BurinProblem *burin_analysis_get_problem(BurinAnalysis *self, guint index);
/* For the sole owner, who has a check of its own: an error at each of @nodes, with the message at
 * the same index, after the errors that there are. @code and @fix_label are static; @fix may be
 * NULL. */
void burin_analysis_add_errors(BurinAnalysis *self, const char *code, GPtrArray *nodes,
                               GPtrArray *messages, const char *fix_label, const char *fix);
/* An error, or a breach of the standard for which other tools may refuse the file, that @earlier,
 * of the same model, does not have at that object; or NULL. */
const BurinProblem *burin_analysis_find_new_error(BurinAnalysis *self, BurinAnalysis *earlier);

/* Zero it to begin. A figure may be an expression, or unknown. */
typedef struct {
  BurinDim parameters, weight_bytes, multiply_adds, activation_bytes;
} BurinCost;

/* Adds the node's cost, with its subgraphs and the function it calls. Parameters are the elements
 * of the initializers that it reads and of float arrays in its attributes, unpacked, and without
 * scales and zero points. @seen, a set made by g_hash_table_new(NULL, NULL), keeps shared weights
 * from counting twice; it may be NULL. */
void burin_analysis_add_cost(BurinAnalysis *self, BurinNode *node, BurinCost *cost,
                             GHashTable *seen);
/* Of the whole model, unused weights included. */
BurinCost burin_analysis_get_cost(BurinAnalysis *self, BurinModel *model);
/* With the scales and zero points that go with them; NaN without any parameter. */
double burin_cost_get_bits_per_weight(BurinCost cost);
/* "25.6 M", "4.09 G × batch", "unknown"; with @bytes, "102.1 MB". */
char *burin_cost_to_string(BurinDim figure, gboolean bytes);

/* The named sizes of the model's inputs, in order of appearance, as interned strings. */
GPtrArray *burin_model_dup_size_names(BurinModel *model);

G_END_DECLS

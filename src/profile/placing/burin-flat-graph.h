/* Graphs of the user's model as ONNX Runtime has them before it fuses: each call of a function is
 * replaced by its body, and each If that the runtime has resolved by its branch. A node of a
 * function thus has a site for each call. */

#pragma once

#include "analysis/burin-analysis.h"
#include "profile/placing/burin-kernel-log.h"

G_BEGIN_DECLS

/* Before the name of a float16 value, for its float32 twin and for the Cast between the two. */
#define BURIN_WIDENED_PREFIX "InsertedPrecisionFreeCast_"

typedef struct _BurinSite BurinSite;

typedef struct {
  BurinSite *producer; /* or NULL */
  GPtrArray *readers;  /* BurinSite, each once */
  BurinType *type;     /* as far as it is proven, or NULL */
  gboolean is_constant;
  gboolean is_static; /* it follows from constants and sizes alone */
  gboolean is_kept;   /* it is known to exist when the model runs, so no kernel has swallowed it */
} BurinWire;

struct _BurinSite {
  BurinNode *node;
  const char *op_type;
  guint order;        /* its place among the sites */
  gint64 node_index;  /* the runtime's number for it, or -1 if it is inlined */
  const char *branch; /* the prefix of names in the inlined branch that it lies in, or NULL */
  GPtrArray *inputs, *outputs; /* BurinWire */
  gboolean is_static;
  gboolean is_transparent; /* it only hands its input on */

  /* For the placing: */
  BurinLoggedKernel *kernel; /* the first that stands for it, or NULL */
  gboolean is_doubted;       /* a guess has passed it over, so its own kernel may be gone */
  gint64 after, before;      /* the positions of the kernels between which it must run */
};

typedef struct {
  GPtrArray *sites; /* each after those that it reads from */
  GPtrArray *wires;
  /* From the names that the runtime gives them to arrays of sites and of wires. The calls of a
   * function differ by a number, as in "_inlfunc_Block_token_3_relu", which is left out here. */
  GHashTable *sites_by_name, *wires_by_name;
  GHashTable *sites_by_op_type;
  gint64 n_numbered; /* the nodes that the runtime makes get the numbers from this one on */
} BurinFlatGraph;

/* Of all @graphs together. @kernels ran them, and tell which Ifs are left. The types
 * are borrowed from @analysis, which may be NULL. */
BurinFlatGraph *burin_flat_graph_new(GPtrArray *graphs, GPtrArray *kernels,
                                     BurinAnalysis *analysis);
void burin_flat_graph_free(BurinFlatGraph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinFlatGraph, burin_flat_graph_free)

/* In one of the tables by name, as the runtime spells it; NULL for none. */
GPtrArray *burin_flat_graph_look_up(GHashTable *table, const char *name);
/* NULL unless exactly one has that name. */
BurinWire *burin_flat_graph_find_wire(BurinFlatGraph *self, const char *name);

/* The producer of an input, or NULL. */
static inline BurinSite *
burin_site_get_source(const BurinSite *self, guint index)
{
  return ((BurinWire *)self->inputs->pdata[index])->producer;
}

/* Into the order of the graph. */
void burin_sites_sort(GPtrArray *sites);

/* Whether @word is among those of @list, which spaces or "|" part. */
gboolean burin_word_is_among(const char *word, const char *list);

G_END_DECLS

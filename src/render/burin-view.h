/* What of a model a scene shows, and how. */
#pragma once

#include "arrangement/burin-arrangement.h"
#include "layout/burin-layout.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_SHOW_NAMES = 1 << 0,
  BURIN_SHOW_ATTRIBUTES = 1 << 1,
  BURIN_SHOW_WEIGHTS = 1 << 2,
  BURIN_SHOW_TYPES = 1 << 3,
  BURIN_SHOW_SHAPE_ARITHMETIC = 1 << 4,
  BURIN_SHOW_CONSTANT_NODES = 1 << 5, /* as boxes of their own, and not as rows */
  BURIN_SHOW_SCOPES = 1 << 6,         /* without it, the view is flat */
  BURIN_SHOW_SUBGRAPHS = 1 << 7,      /* open, unless closed one by one */
  BURIN_SHOW_FUNCTIONS = 1 << 8,
  BURIN_SHOW_QUANTISE_NODES = 1 << 9, /* as boxes of their own, and not as badges */
  BURIN_SHOW_PRECISION = 1 << 10,     /* in the colours, in place of the kinds of operators */
  BURIN_SHOW_EVERY_LAYER = 1 << 11,   /* and every input and output: nothing is folded */
} BurinShow;

#define BURIN_SHOW_DEFAULT                                                                         \
  (BURIN_SHOW_ATTRIBUTES | BURIN_SHOW_WEIGHTS | BURIN_SHOW_TYPES | BURIN_SHOW_SHAPE_ARITHMETIC |   \
   BURIN_SHOW_SCOPES)

typedef enum {
  BURIN_OPEN_SOME, /* those that give the outline of the architecture */
  BURIN_OPEN_ALL,
  BURIN_OPEN_NONE,
} BurinOpenScopes;

typedef struct {
  BurinShow show;
  BurinOpenScopes open_scopes;
  BurinDirection direction;
  BurinEngine engine;
  guint graph;                   /* the id of the graph on view; 0 for the main one */
  char *scope;                   /* the key of the one scope of that graph to show, or NULL */
  gboolean is_as_named;          /* see burin_scopes_new_as_named() */
  GHashTable *only;              /* the ids of the only nodes of that graph to show, or NULL */
  GHashTable *choices;           /* key -> whether the user opened or closed it */
  GHashTable *layers;            /* the key of a fold -> the layer that it shows when it is open */
  BurinArrangement *arrangement; /* or NULL */
} BurinView;

BurinView *burin_view_new(void);
BurinView *burin_view_copy(const BurinView *self);
void burin_view_free(BurinView *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinView, burin_view_free)

/* Scopes have keys of their own; this is the key of a node with subgraphs or a callee. */
char *burin_view_dup_node_key(guint id);
/* The id in such a key; 0 for any other. */
guint burin_view_parse_node_key(const char *key);
void burin_view_set_open(BurinView *self, const char *key, gboolean open);
gboolean burin_view_is_open(const BurinView *self, const char *key, gboolean by_default);

/* Whether repeated layers, and the families of inputs and outputs, are folded. */
gboolean burin_view_folds(const BurinView *self);
/* Opens the fold that @layer is in, at that layer. */
void burin_view_show_layer(BurinView *self, const BurinScope *layer);
guint burin_view_get_layer(const BurinView *self, const BurinScope *fold);
/* Adds its own reference; NULL is none. */
void burin_view_set_arrangement(BurinView *self, BurinArrangement *arrangement);

G_END_DECLS

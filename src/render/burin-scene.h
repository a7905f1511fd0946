/* A model as boxes and wires. Once laid out it never changes, so any thread may draw it. */
#pragma once

#include "analysis/burin-analysis.h"
#include "analysis/burin-arithmetic.h"
#include "analysis/burin-quantise-pair.h"
#include "ops/schema/burin-catalog.h"
#include "analysis/scopes/burin-scopes.h"
#include "render/burin-view.h"

G_BEGIN_DECLS

#define BURIN_HEADER_HEIGHT 26
#define BURIN_ROW_HEIGHT 16
#define BURIN_ROW_PADDING 4
#define BURIN_TEXT_MARGIN 10
#define BURIN_EXPANDER_WIDTH 14

typedef enum {
  BURIN_ITEM_NODE,
  BURIN_ITEM_SCOPE,
  BURIN_ITEM_BODY,   /* one of a node's several subgraphs */
  BURIN_ITEM_LAYERS, /* those of an open fold that come before or after the one on show */
  BURIN_ITEM_NOTE,
  BURIN_ITEM_INPUT,
  BURIN_ITEM_OUTPUT,
  BURIN_ITEM_WEIGHT,
  BURIN_ITEM_OUTER,   /* a value that is made or used outside the view */
  BURIN_ITEM_MISSING, /* a value that nothing defines */
} BurinItemKind;

/* A quantise pair that has no boxes: see burin-badges.h. */
typedef struct {
  BurinQuantisePair pair;
  const char *text; /* NULL unless a row or a net shows it */
  float width;
} BurinBadge;

typedef enum {
  BURIN_ROW_TEXT,
  BURIN_ROW_CONSTANT,
  BURIN_ROW_ATTRIBUTE,
  BURIN_ROW_DIFFERENCE, /* among the layers of a fold */
  BURIN_ROW_SPREAD,     /* gives way to the sum and the spread of a fold's heat */
  BURIN_ROW_NOTE,
} BurinRowKind;

typedef struct {
  BurinRowKind kind;
  const char *name; /* may be empty */
  const char *text;
  guint value; /* a constant's id, and its input slot */
  int slot;
  const BurinBadge *badge; /* or NULL */
} BurinRow;

/* Item i is box i of the layout. All text is valid UTF-8. */
typedef struct {
  BurinItemKind kind;
  guint id; /* of its node, value or graph; 0 for the other kinds */
  const BurinScope *scope;
  const char *key; /* by which it is opened, or NULL if it has nothing inside */
  const char *title;
  const char *caption; /* or NULL */
  BurinCategory category;
  BurinArithmetic arithmetic; /* in a view that is coloured by precision */
  guint first_row, n_rows;
  guint8
      *shares; /* of a closed scope: how many 255ths of its nodes each category or precision has */
  const BurinScope *fold;      /* of a fold and of its hidden layers; else NULL */
  guint first_layer, n_layers; /* those that it hides, or the one that an open fold shows */
  float card_width;            /* of a fold's header */
  GPtrArray *members;          /* of a closed family of inputs or outputs: its values; else NULL */
  const char *family_key;      /* of a member of an open family; else NULL */
  guint note;                  /* its serial in the arrangement */
  guint folds : 1;             /* it is a scope that shows as a fold */
  guint differs : 1;           /* from what most layers of its fold have */
  guint open : 1;
  guint minor : 1; /* it only computes with shapes */
} BurinItem;

typedef struct {
  guint value;       /* of a bundle, its first; 0 for the tie of a note */
  GPtrArray *bundle; /* the values that it stands for, if several; else NULL */
  const char *label; /* or NULL */
  const char *tag;
  gboolean minor;
  const BurinBadge *badge; /* or NULL; it shares the label's room */
} BurinNet;

/* The use that an edge stands for. Where one edge stands for several, the first. */
typedef struct {
  guint node; /* 0 for a graph's output */
  int slot;   /* -1 for a value that a subgraph captures */
} BurinEdge;

typedef enum {
  BURIN_PART_BOXES,
  BURIN_PART_WIRES,
  BURIN_PART_LABELS,
  BURIN_PART_TAGS,
  BURIN_N_PARTS,
} BurinPart;

typedef struct {
  BurinModel *model; /* a snapshot */
  BurinAnalysis *analysis;
  BurinView *view;
  BurinGraph *graph;
  BurinLayout *layout;
  GArray *items, *rows, *nets, *edges;

  /*< private >*/
  int *item_of;
  guint n_ids;
  GPtrArray *lists; /* the members and the bundles */
  GPtrArray *badges;
  BurinBadge **badge_of; /* by id, or NULL */
  GHashTable *scopes;    /* BurinGraph -> BurinScopes */
  GStringChunk *text;
  BurinRect *blocks[BURIN_N_PARTS];
} BurinScene;

#define burin_scene_item(self, i) (&g_array_index((self)->items, BurinItem, i))
#define burin_scene_row(self, item, i)                                                             \
  (&g_array_index((self)->rows, BurinRow, (item)->first_row + (i)))
#define burin_scene_net(self, i) (&g_array_index((self)->nets, BurinNet, i))
#define burin_scene_edge(self, i) (&g_array_index((self)->edges, BurinEdge, i))
#define burin_scene_rect(self, i) (&burin_layout_box((self)->layout, i)->rect)
#define burin_scene_parent(self, i) (burin_layout_box((self)->layout, i)->parent)

/* @model must not change while the scene lives. It has no geometry until it is laid out. */
BurinScene *burin_scene_new(BurinModel *model, BurinAnalysis *analysis, const BurinView *view);
gboolean burin_scene_lay_out(BurinScene *self, BurinPlacer *placer, GCancellable *cancellable,
                             GError **error);
BurinScene *burin_scene_ref(BurinScene *self);
void burin_scene_unref(BurinScene *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinScene, burin_scene_unref)

BurinRect burin_scene_get_bounds(const BurinScene *self);
/* What the user should know about a layout that went wrong, or NULL. */
char *burin_scene_dup_notice(const BurinScene *self);

/* The item that shows or hides the node or value with this id; or -1. */
int burin_scene_find(const BurinScene *self, guint id);
/* The item of the fold that the item is, or is a part of; or -1. */
int burin_scene_find_fold(const BurinScene *self, int index);
int burin_scene_find_key(const BurinScene *self, const char *key);
/* The item that stands here for item @index of @other; or -1. */
int burin_scene_find_counterpart(const BurinScene *self, const BurinScene *other, int index);

/* The first element of @part from @from on that meets @area; or -1. */
int burin_scene_next_in(const BurinScene *self, BurinPart part, const BurinRect *area, int from);
#define BURIN_SCENE_FOR_EACH(i, self, part, area)                                                  \
  for (int i = burin_scene_next_in(self, part, area, 0); i >= 0;                                   \
       i = burin_scene_next_in(self, part, area, i + 1))

/* Each is -1 where it does not apply. An open group is hit by its header alone. */
typedef struct {
  int item, row;
  int net, edge, tag;
  int group; /* the innermost open one around the point */
  int layer; /* of the fold that the item is or is in: the one that a click here shows */
  gboolean on_expander;
  const BurinBadge *badge; /* or NULL */
} BurinHit;

BurinHit burin_scene_hit(const BurinScene *self, BurinPoint point, float tolerance);

BurinCost burin_nodes_get_cost(GPtrArray *nodes, BurinAnalysis *analysis);

/* A cost that depends on sizes is a sum: these are its terms with the largest factors, one a line.
 */
char *burin_cost_dup_brief(BurinDim amount, gboolean bytes, guint max_terms);

G_END_DECLS

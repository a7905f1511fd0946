/* The fields of the model layer's objects, and the undo record that changes them. */
#pragma once

#include "model/burin-model.h"

/* Pointers between the objects of one model are all borrowed: the model's table owns them. */

struct _BurinObject {
  GObject parent;
  BurinModel *model;
  BurinList *list; /* where it stands, and about where */
  guint position;
  guint id;
  gboolean attached;
  guint64 revision, deep_revision;
  GRefString *texts[BURIN_N_TEXTS];
  BurinEntries *metadata;
  GBytes *origin;
};

typedef enum {
  BURIN_LIST_NODES,
  BURIN_LIST_INPUTS,
  BURIN_LIST_OUTPUTS,
  BURIN_LIST_VALUE_INFOS,
  BURIN_LIST_INITIALIZERS,
  BURIN_N_GRAPH_LISTS,
  BURIN_LIST_FUNCTIONS = BURIN_N_GRAPH_LISTS,
} BurinListRole;

struct _BurinList {
  GObject parent;
  BurinObject *owner;
  BurinListRole role;
  GPtrArray *items;
};

struct _BurinValue {
  BurinObject object;
  BurinNode *producer;
  guint producer_index;
  guint n_uses, uses_capacity;
  BurinUse *uses;
  GSList *declarations; /* the attached ones, oldest first */
  BurinWeight *weight;
  BurinValue *namesake; /* the next in the model's table of names */
};

/* A use knows its place among its value's uses, so that dropping it takes no search. */
typedef struct {
  BurinValue *value;
  guint place;
} BurinSlot;

typedef struct {
  guint length;
  BurinSlot at[];
} BurinSlots;

struct _BurinDeclaration {
  BurinObject object;
  BurinSlot slot;
  BurinType *type;
};

struct _BurinNode {
  BurinObject object;
  BurinSlots *inputs, *outputs; /* NULL when there are none, as for the next */
  GPtrArray *attributes;        /* replaced whole, never changed, so copies share it */
};

struct _BurinGraph {
  BurinObject object;
  BurinObject *holder; /* a node, a function or the model */
  BurinList *lists[BURIN_N_GRAPH_LISTS];
  /* One more than the revision of the model at which the nodes were found to be in order, or 0.
   * Readers of a snapshot set it, on any thread. */
  _Atomic guint64 in_order_at;
};

struct _BurinFunction {
  BurinObject object;
  BurinGraph *body;
  BurinEntries *opsets, *parameters;
  GPtrArray *defaults;
};

/* The one primitive: something held here is exchanged with its counterpart in an object. Doing so
 * again takes it back, so the same record serves for undo and redo. */
typedef struct _BurinUndoEntry BurinUndoEntry;
struct _BurinUndoEntry {
  void (*swap)(BurinUndoEntry *change);
  gpointer object;
  guint index;
  gpointer pointer;
  GDestroyNotify free_pointer;
  gint64 number;
};

typedef struct {
  gpointer data;
  GDestroyNotify free_data;
} BurinStepAttachment;

typedef struct {
  BurinStepAttachment attachment; /* for the step that is being made */
  GArray *changes;                /* of BurinUndoEntry, in the open transaction */
  GArray *steps;
  GArray *open; /* the nested transactions */
  guint position;
  guint64 last_state, saved_state;
  gboolean started;
} BurinHistory;

struct _BurinModel {
  BurinObject object;
  GPtrArray *objects; /* by id; a copy leaves gaps */
  BurinGraph *graph;
  BurinList *functions;
  BurinEntries *opsets;
  gint64 ir_version, model_version;
  guint64 revision;
  gboolean frozen;
  guint first_reserving_id; /* earlier values hold their names only while they are in use */
  GHashTable *values_by_name, *functions_by_name; /* built on first use */
  GWeakRef snapshot;
  BurinModel *unfinished_snapshot; /* see burin_model_prepare_snapshot() */
  guint n_prepared;                /* how many items of the main graph's lists that has */
  BurinHistory history;
};

gpointer burin_object_new(GType type, BurinModel *model);
void burin_object_install_texts(gpointer klass, guint count, const BurinText *fields);
void burin_object_set_attached(gpointer object, gboolean attached);
void burin_object_touch(gpointer object);
/* Recorded changes of a plain field. The first takes over the reference to @pointer. */
void burin_object_set_pointer(gpointer object, gpointer field, gpointer pointer,
                              GDestroyNotify free_pointer);
void burin_object_set_entries(gpointer object, BurinEntries **field, BurinEntries *entries);
void burin_object_set_number(gpointer object, gint64 *field, gint64 number);

BurinList *burin_list_new(gpointer owner, BurinListRole role);
void burin_list_set_attached(BurinList *self, gboolean attached);
void burin_list_forget(BurinList *self);

void burin_value_add_use(BurinSlot *slot, BurinUse use);
void burin_value_remove_use(BurinSlot *slot);
gboolean burin_value_is_live(BurinValue *self);

BurinSlots *burin_slots_new(guint count, BurinValue *const *values);
GPtrArray *burin_attributes_new(guint count, BurinAttribute *const *attributes);
BurinAttribute *burin_attributes_find(GPtrArray *attributes, const char *name);
void burin_node_hold_subgraphs(BurinNode *self, gboolean hold);

BurinValue *burin_model_first_named(BurinModel *self, const char *name);
void burin_model_index_name(BurinModel *self, BurinValue *value, gboolean add);
void burin_model_emit_changed(BurinModel *self);

void burin_history_init(BurinHistory *self);
void burin_history_clear(BurinHistory *self);
/* Applies @change, and records it if the model has a history. */
void burin_change_apply(BurinUndoEntry change);

#define BURIN_SWAP(Type, a, b)                                                                     \
  do {                                                                                             \
    Type swapped = (a);                                                                            \
    (a) = (b);                                                                                     \
    (b) = swapped;                                                                                 \
  } while (0)

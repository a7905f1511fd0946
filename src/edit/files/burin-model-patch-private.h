/* The instructions of a model patch, and what making one and applying one share. Users' journals
 * and scripts hold patches, so a change here or to an item's checksum needs a new version. */
#pragma once

#include "edit/files/burin-item-survey.h"
#include "edit/files/burin-model-patch.h"
#include "edit/surgery/burin-clone.h"

G_BEGIN_DECLS

#define BURIN_PATCH_FORMAT_LINE "burin-patch 1\n"

/* Values of the main graph to rename first: old name, new name. */
#define BURIN_PATCH_RENAMES "a(ayay)"
/* For each list. First the items to remove: their two checksums, how many like items come before,
 * and a label for messages. Then the place that each of the patch's own items is to have. */
#define BURIN_PATCH_LISTS "a(a(ssuay)au)"
/* For each weight of the added items: which weight of the removed ones it stands for, or -1. */
#define BURIN_PATCH_WEIGHTS "ai"
/* For each weight of the removed items: its checksum, or "" if it lives on; and a label. */
#define BURIN_PATCH_LOST_WEIGHTS "a(say)"
/* Changed texts of the model, or of its main graph if the flag is set: flag, BurinText, old, new.
 */
#define BURIN_PATCH_TEXTS "a(buayay)"
/* For each table: all its new entries, the keys that have changed, and their old entries. */
#define BURIN_PATCH_TABLES "a(a(ayayx)aaya(ayayx))"
/* If the version of an opset changes, a checksum of all the nodes, which it bears on; or "". */
#define BURIN_PATCH_NODES_SUM "s"
/* The new IR version and model version, where they have changed. Then how many faults of naming the
 * patch is meant to add, and whether the nodes are meant to be in a valid order. */
#define BURIN_PATCH_REST "(mxmxib)"
#define BURIN_PATCH_INSTRUCTIONS                                                                   \
  "(" BURIN_PATCH_RENAMES BURIN_PATCH_LISTS BURIN_PATCH_WEIGHTS BURIN_PATCH_LOST_WEIGHTS           \
      BURIN_PATCH_TEXTS BURIN_PATCH_TABLES BURIN_PATCH_NODES_SUM BURIN_PATCH_REST ")"

typedef enum {
  BURIN_PATCH_INPUTS,
  BURIN_PATCH_INITIALIZERS,
  BURIN_PATCH_NODES,
  BURIN_PATCH_OUTPUTS,
  BURIN_PATCH_VALUE_INFOS,
  BURIN_PATCH_FUNCTIONS,
  BURIN_PATCH_N_LISTS,
} BurinPatchList;

typedef enum {
  BURIN_PATCH_OPSETS,
  BURIN_PATCH_MODEL_METADATA,
  BURIN_PATCH_GRAPH_METADATA,
  BURIN_PATCH_N_TABLES,
} BurinPatchTable;

BurinList *burin_model_get_patched_list(BurinModel *model, BurinPatchList list);
BurinEntries *burin_model_get_patched_table(BurinModel *model, BurinPatchTable table);
/* Whether both are missing, or both say the same. */
gboolean burin_patch_entries_agree(const BurinEntry *a, const BurinEntry *b);

/* Each value that the main graph defines, or that is mentioned there and defined nowhere, once. */
GPtrArray *burin_model_dup_outer_values(BurinModel *model);
/* How many of those are read but not defined, or are defined under a name that is taken. */
int burin_model_count_naming_faults(BurinModel *model);
char *burin_model_dup_nodes_sum(BurinModel *model);
/* A copy for @cloner's target of an item of any list. */
gpointer burin_patch_copy_item(BurinCloner *cloner, gpointer item);

G_END_DECLS

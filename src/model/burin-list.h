/* The lists in which graphs and models keep their children. */
#pragma once

#include "model/burin-object.h"

G_BEGIN_DECLS

/* The ordered children of a graph or model, as a GListModel. An object stands in one list at most,
 * and is attached for as long as that list's owner is. */
#define BURIN_TYPE_LIST (burin_list_get_type())
G_DECLARE_FINAL_TYPE(BurinList, burin_list, BURIN, LIST, GObject)

guint burin_list_length(BurinList *self);
/* Borrowed; NULL past the end. */
gpointer burin_list_at(BurinList *self, guint position);
/* -1 if it is not here. Quick, as each object remembers where it was put. */
int burin_list_find(BurinList *self, gpointer object);

void burin_list_insert(BurinList *self, guint position, gpointer object);
void burin_list_append(BurinList *self, gpointer object);
void burin_list_remove(BurinList *self, gpointer object);
/* Makes @objects the whole content, as one change: for sorting and for removing many. */
void burin_list_assign(BurinList *self, GPtrArray *objects);

/* BURIN_FOR_EACH (BurinNode, node, list) { ... }, for a list that the loop does not change. */
#define BURIN_FOR_EACH(Type, item, list)                                                           \
  for (Type *item = burin_list_at(list, 0); item; item = burin_list_next(item))
gpointer burin_list_next(gpointer object);

G_END_DECLS

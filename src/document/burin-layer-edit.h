/* An edit to one layer of a fold, and the same edit for all of its layers. */
#pragma once

#include "document/burin-document.h"

G_BEGIN_DECLS

typedef struct {
  char *layer;     /* the label of the one that the edit is about */
  guint n_layers;  /* of its fold */
  guint n_reached; /* those that have what the edit is about, that one included */
  BurinCommand *for_all;
} BurinLayerEdit;

/* NULL unless @command is about one layer of a fold, and would change more if made for all. */
BurinLayerEdit *burin_layer_edit_new(BurinDocument *document, BurinCommand *command);
void burin_layer_edit_free(BurinLayerEdit *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinLayerEdit, burin_layer_edit_free)

G_END_DECLS

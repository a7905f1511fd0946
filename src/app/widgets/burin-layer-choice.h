/* A drop-down of the layers of the graph on view. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* It starts at the layer around the selection, or else the first. It is empty if there are none. */
GtkDropDown *burin_layer_choice_new(BurinDocument *document, const char *name);
/* Its BurinScopes in its order, good until the next change. NULL if an edit has changed them. */
GPtrArray *burin_layer_choice_dup_layers(GtkDropDown *choice, BurinDocument *document);

G_END_DECLS

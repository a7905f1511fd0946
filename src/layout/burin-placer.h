/* Places pieces through the helper process, and remembers the answers. Thread-safe. */
#pragma once

#include "layout/burin-piece.h"

#include <gio/gio.h>

G_BEGIN_DECLS

#define BURIN_TYPE_PLACER (burin_placer_get_type())
G_DECLARE_FINAL_TYPE(BurinPlacer, burin_placer, BURIN, PLACER, GObject)

/* What happened to the pieces of one layout. Start it zeroed, and g_free() its fault. */
typedef struct {
  guint n_by_helper;
  guint n_cached;
  guint n_simple; /* too large or too many for Graphviz, by design */
  guint n_failed; /* given the simple layout because the helper failed */
  char *fault;    /* the first failure, for the user */
  guint work;     /* vertices sent to the helper */
} BurinPlacerTally;

/* With NULL, the helper is $BURIN_LAYOUT_HELPER, or beside the program, or the installed one. */
BurinPlacer *burin_placer_new(const char *helper_path);
void burin_placer_set_timeout(BurinPlacer *self, guint milliseconds);

/* Starts the helper ahead of need. */
void burin_placer_warm_up(BurinPlacer *self);

/* Always fills @centres, unless cancelled, in which case it returns FALSE. */
gboolean burin_placer_place(BurinPlacer *self, const BurinPiece *piece, BurinPoint *centres,
                            BurinPlacerTally *tally, GCancellable *cancellable);

G_END_DECLS

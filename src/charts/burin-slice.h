/* A tensor seen as a table: two of its axes run, and the others are held at an index. */

#pragma once

#include "charts/burin-chart.h"
#include "tensor/burin-stats.h"

G_BEGIN_DECLS

enum { BURIN_DOWN, BURIN_ACROSS };

/* It borrows the tensor. */
typedef struct {
  BurinTensor *tensor;
  int axes[2]; /* or -1 for none */
  gint64 index[BURIN_MAX_RANK];
} BurinSlice;

/* On the last two axes that are longer than 1. */
BurinSlice burin_slice_new(BurinTensor *tensor);
gint64 burin_slice_get_size(const BurinSlice *self, int direction);
/* The flat index of a cell. */
gint64 burin_slice_locate(const BurinSlice *self, gint64 row, gint64 column);
/* Sets the index on all axes, the running ones too, to that of an element. */
void burin_slice_go_to(BurinSlice *self, gint64 flat);
/* If the other direction has that axis, the two swap. */
void burin_slice_set_axis(BurinSlice *self, int direction, int axis);
/* The held axis with 3 or 4 colours, or the longest one for tiles; -1 if there is none. */
int burin_slice_find_channels(const BurinSlice *self, gboolean as_colours);
/* Frees the last axis for colours, where the shape suggests that they lie there. */
void burin_slice_arrange_for_colours(BurinSlice *self);

/* "[0, 3, 17]" */
char *burin_tensor_dup_position(const BurinTensor *tensor, gint64 flat);
/* One line a row. */
GString *burin_slice_to_text(const BurinSlice *self, char delimiter);
/* As .npy or .pb, or as CSV with a row for each run of the last axis. */
gboolean burin_tensor_save(BurinTensor *tensor, const char *name, const char *path, GError **error);

/* These keep their own reference to the tensor, and their targets are flat indices. The last two
 * read all that they cover, so make them on a thread. */
typedef enum { BURIN_PICTURE_HEATMAP, BURIN_PICTURE_TILES, BURIN_PICTURE_COLOURS } BurinPictureKind;
BurinChart *burin_picture_new(const BurinSlice *slice, const BurinStats *stats,
                              BurinPictureKind kind);
BurinChart *burin_histogram_new(BurinTensor *tensor, const BurinStats *stats);
/* @names, of the classes, may be NULL. */
BurinChart *burin_top_chart_new(const BurinSlice *slice, guint count, char **names);

G_END_DECLS

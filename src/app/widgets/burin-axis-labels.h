/* Names for the indices along some axes of a tensor, such as its tokens. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The start of a larger structure. */
typedef struct _BurinAxisLabels BurinAxisLabels;
struct _BurinAxisLabels {
  guint32 axes; /* a bit for each that has names */
  char *(*dup_label)(const BurinAxisLabels *self, const gint64 *index, int axis);
};

/* Both accept NULL for @self, and -1 for @axis. */
static inline gboolean
burin_axis_labels_cover(const BurinAxisLabels *self, int axis)
{
  return self != NULL && axis >= 0 && (self->axes >> axis & 1);
}

/* The name of @index[@axis], or NULL. It may depend on the other indices, of which a negative one
 * stands for all along its axis. */
static inline char *
burin_axis_labels_dup(const BurinAxisLabels *self, const gint64 *index, int axis)
{
  return burin_axis_labels_cover(self, axis) ? self->dup_label(self, index, axis) : NULL;
}

G_END_DECLS

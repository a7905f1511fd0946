/* Maps the cells of a table to the elements of a tensor, and writes them as text. */

#include "charts/burin-slice.h"

#include "io/burin-output-file.h"
#include "io/data/burin-tensor-file.h"
#include "base/burin-text.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

#define FLUSH_SIZE 65536

BurinSlice
burin_slice_new(BurinTensor *tensor)
{
  BurinSlice self = {.tensor = tensor, .axes = {-1, -1}};
  for (int axis = 0; axis < tensor->rank; axis++) {
    if (tensor->dims[axis] != 1) {
      self.axes[BURIN_DOWN] = self.axes[BURIN_ACROSS];
      self.axes[BURIN_ACROSS] = axis;
    }
  }
  /* A list reads best downwards. */
  if (self.axes[BURIN_DOWN] < 0)
    burin_slice_set_axis(&self, BURIN_DOWN, self.axes[BURIN_ACROSS]);
  return self;
}

gint64
burin_slice_get_size(const BurinSlice *self, int direction)
{
  if (self->tensor == NULL || self->tensor->count == 0)
    return 0;
  return self->axes[direction] >= 0 ? self->tensor->dims[self->axes[direction]] : 1;
}

gint64
burin_slice_locate(const BurinSlice *self, gint64 row, gint64 column)
{
  gint64 flat = 0;
  for (int axis = 0; axis < self->tensor->rank; axis++)
    flat =
        flat * self->tensor->dims[axis] + (axis == self->axes[BURIN_DOWN]     ? row
                                           : axis == self->axes[BURIN_ACROSS] ? column
                                                                              : self->index[axis]);
  return flat;
}

void
burin_slice_go_to(BurinSlice *self, gint64 flat)
{
  for (int axis = self->tensor->rank; self->tensor->count > 0 && axis-- > 0;) {
    self->index[axis] = flat % self->tensor->dims[axis];
    flat /= self->tensor->dims[axis];
  }
}

void
burin_slice_set_axis(BurinSlice *self, int direction, int axis)
{
  if (axis >= 0 && self->axes[!direction] == axis)
    self->axes[!direction] = self->axes[direction];
  self->axes[direction] = axis;
}

int
burin_slice_find_channels(const BurinSlice *self, gboolean as_colours)
{
  const gint64 *dims = self->tensor->dims;
  int found = -1;
  for (int axis = 0; axis < self->tensor->rank; axis++) {
    if (axis == self->axes[BURIN_DOWN] || axis == self->axes[BURIN_ACROSS])
      continue;
    if (as_colours ? dims[axis] == 3 || dims[axis] == 4
                   : dims[axis] > 1 && (found < 0 || dims[axis] >= dims[found]))
      found = axis;
  }
  return found;
}

void
burin_slice_arrange_for_colours(BurinSlice *self)
{
  int rank = self->tensor->rank;
  const gint64 *dims = self->tensor->dims;
  if (rank >= 3 && (dims[rank - 1] == 3 || dims[rank - 1] == 4) && dims[rank - 3] != 3) {
    self->axes[BURIN_DOWN] = rank - 3;
    self->axes[BURIN_ACROSS] = rank - 2;
  }
}

char *
burin_tensor_dup_position(const BurinTensor *tensor, gint64 flat)
{
  BurinSlice slice = {(BurinTensor *)tensor};
  burin_slice_go_to(&slice, flat);
  GString *out = g_string_new("[");
  for (int axis = 0; axis < tensor->rank; axis++)
    g_string_append_printf(out, "%s%" G_GINT64_FORMAT, axis > 0 ? ", " : "", slice.index[axis]);
  return g_string_free(g_string_append_c(out, ']'), FALSE);
}

static void
append_cell(GString *out, BurinTensor *tensor, gint64 flat, char end)
{
  if (tensor->dtype == BURIN_DTYPE_STRING)
    burin_append_csv_text(out, burin_tensor_get_string(tensor, flat)->text);
  else
    burin_tensor_append_element(tensor, flat, out);
  g_string_append_c(out, end);
}

GString *
burin_slice_to_text(const BurinSlice *self, char delimiter)
{
  GString *out = g_string_new(NULL);
  gint64 n_columns = burin_slice_get_size(self, BURIN_ACROSS);
  for (gint64 row = 0; row < burin_slice_get_size(self, BURIN_DOWN); row++)
    for (gint64 column = 0; column < n_columns; column++)
      append_cell(out, self->tensor, burin_slice_locate(self, row, column),
                  column + 1 < n_columns ? delimiter : '\n');
  return out;
}

gboolean
burin_tensor_save(BurinTensor *tensor, const char *name, const char *path, GError **error)
{
  if (burin_path_has_extension(path, ".npy"))
    return burin_npy_save(tensor, path, error);
  if (burin_path_has_extension(path, ".pb"))
    return burin_pb_save(BURIN_DATUM(tensor), name, path, error);
  if (!burin_path_has_extension(path, ".csv"))
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("The name must end in .npy, .csv or .pb"));

  g_autoptr(BurinOutputFile) file = burin_output_file_new(path, error);
  g_autoptr(GString) out = g_string_new(NULL);
  gint64 n_columns = tensor->rank > 1 ? tensor->dims[tensor->rank - 1] : 1;
  for (gint64 i = 0; file != NULL && i < tensor->count; i++) {
    append_cell(out, tensor, i, (i + 1) % n_columns != 0 ? ',' : '\n');
    if (out->len < FLUSH_SIZE && i + 1 < tensor->count)
      continue;
    if (!burin_output_file_write(file, out->str, out->len, error))
      return FALSE;
    g_string_truncate(out, 0);
  }
  return file != NULL && burin_output_file_commit(file, error);
}

/* Allocates, views, converts and compares tensors, and reads their elements. */

#include "tensor/burin-tensor.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Shapes and scalars are most of a graph's values, and need no allocation of their own. */
#define INLINE_BYTES 128
#define ALIGNMENT 64
#define HUGE_PAGE ((gsize)2 << 20)

gboolean
burin_dims_count(int rank, const gint64 *dims, gint64 *count, GError **error)
{
  if (rank < 0 || rank > BURIN_MAX_RANK)
    return burin_fail_with(error, BURIN_ERROR_LIMIT, _("a rank of %d is past the limit of %d"),
                           rank, BURIN_MAX_RANK);
  /* The other sizes of an empty tensor are limited too, so that no stride can overflow. */
  gint64 product = 1;
  gboolean empty = FALSE;
  gboolean negative = FALSE;
  gboolean overflow = FALSE;
  for (int i = 0; i < rank; i++) {
    empty |= dims[i] == 0;
    negative |= dims[i] < 0;
    overflow |= __builtin_mul_overflow(product, MAX(dims[i], 1), &product);
  }
  if (!negative && !overflow && product <= BURIN_MAX_ELEMENTS) {
    *count = empty ? 0 : product;
    return TRUE;
  }
  g_autofree char *shape = burin_dims_to_string(rank, dims);
  if (negative)
    return burin_fail(error, _("the shape %s has a negative size"), shape);
  return burin_fail_with(error, BURIN_ERROR_LIMIT,
                         _("the shape %s is past the limit of 2^40 elements"), shape);
}

char *
burin_dims_to_string(int rank, const gint64 *dims)
{
  GString *out = g_string_new("[");
  for (int i = 0; i < rank; i++)
    g_string_append_printf(out, "%s%" G_GINT64_FORMAT, i ? "," : "", dims[i]);
  return g_string_free(g_string_append_c(out, ']'), FALSE);
}

static BurinTensor *
allocate(BurinDType dtype, int rank, const gint64 *dims, gint64 count, gsize inline_bytes)
{
  BurinTensor *self = g_malloc(sizeof *self + rank * sizeof *dims + inline_bytes);
  *self = (BurinTensor){
      .datum = {BURIN_DATUM_TENSOR},
      .dtype = dtype,
      .rank = rank,
      .count = count,
      .data = self->dims + rank,
  };
  g_atomic_ref_count_init(&self->datum.references);
  for (int i = 0; i < rank; i++)
    self->dims[i] = dims[i];
  return self;
}

static gboolean
measure(BurinDType dtype, int rank, const gint64 *dims, gint64 *count, GError **error)
{
  if (burin_dtype_size(dtype) == 0)
    return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED, _("element type %d is not known"),
                           (int)dtype);
  return burin_dims_count(rank, dims, count, error);
}

/* Linux may grant more than the machine has, and kill the program when it is used. */
static gboolean
fits_in_memory(guint64 bytes)
{
  return bytes < 1 << 28 ||
         (bytes <= G_MAXSSIZE && bytes / sysconf(_SC_PAGESIZE) < (guint64)sysconf(_SC_PHYS_PAGES));
}

BurinTensor *
burin_tensor_new(BurinDType dtype, int rank, const gint64 *dims, GError **error)
{
  gint64 count = 0;
  if (!measure(dtype, rank, dims, &count, error))
    return NULL;

  guint64 bytes = count * burin_dtype_size(dtype);
  BurinTensor *self;
  void *data;
  if (bytes <= INLINE_BYTES) {
    self = allocate(dtype, rank, dims, count, bytes);
  } else if (fits_in_memory(bytes) && (data = malloc(bytes + ALIGNMENT))) {
    /* Aligned by hand, as posix_memalign() does not reuse a freed block of the same size. */
    self = allocate(dtype, rank, dims, count, 0);
    self->data = (char *)data + ALIGNMENT - (guintptr)data % ALIGNMENT;
    self->storage = g_bytes_new_with_free_func(self->data, bytes, free, data);
  } else {
    g_autofree char *shape = burin_dims_to_string(rank, dims);
    g_autofree char *size = g_format_size(bytes);
    burin_fail_with(error, BURIN_ERROR_LIMIT, _("there is not enough memory for %s%s (%s)"),
                    burin_dtype_name(dtype), shape, size);
    return NULL;
  }
  if (dtype == BURIN_DTYPE_STRING)
    memset(self->data, 0, bytes);
  return self;
}

typedef struct {
  void *start;
  gsize length;
} Mapping;

static void
unmap(gpointer data)
{
  Mapping *mapping = data;
  munmap(mapping->start, mapping->length);
  g_free(mapping);
}

/* Huge pages halve the time to read a weight in, and spare a matrix product most address lookups.
 */
BurinTensor *
burin_tensor_new_lasting(BurinDType dtype, int rank, const gint64 *dims, GError **error)
{
  gint64 count = 0;
  if (!measure(dtype, rank, dims, &count, error))
    return NULL;
  guint64 bytes = count * burin_dtype_size(dtype);
  Mapping mapping = {.start = MAP_FAILED, .length = bytes + HUGE_PAGE};
  if (bytes >= HUGE_PAGE && fits_in_memory(bytes))
    mapping.start =
        mmap(NULL, mapping.length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping.start == MAP_FAILED)
    return burin_tensor_new(dtype, rank, dims, error);

  BurinTensor *self = allocate(dtype, rank, dims, count, 0);
  self->data =
      (char *)mapping.start + (HUGE_PAGE - (guintptr)mapping.start % HUGE_PAGE) % HUGE_PAGE;
  madvise(self->data, bytes - bytes % HUGE_PAGE, MADV_HUGEPAGE);
  self->storage =
      g_bytes_new_with_free_func(self->data, bytes, unmap, g_memdup2(&mapping, sizeof mapping));
  return self;
}

BurinTensor *
burin_tensor_new_zeros(BurinDType dtype, int rank, const gint64 *dims, GError **error)
{
  BurinTensor *self = burin_tensor_new(dtype, rank, dims, error);
  if (self)
    memset(self->data, 0, burin_tensor_get_bytes(self));
  return self;
}

BurinTensor *
burin_tensor_new_for_bytes(BurinDType dtype, int rank, const gint64 *dims, GBytes *storage,
                           GError **error)
{
  gint64 count = 0;
  if (!measure(dtype, rank, dims, &count, error))
    return NULL;
  g_return_val_if_fail(g_bytes_get_size(storage) >= count * burin_dtype_size(dtype), NULL);

  BurinTensor *self = allocate(dtype, rank, dims, count, 0);
  if (count > 0) {
    self->data = (void *)g_bytes_get_data(storage, NULL);
    self->storage = g_bytes_ref(storage);
  }
  return self;
}

BurinTensor *
burin_tensor_new_copy(BurinDType dtype, int rank, const gint64 *dims, const void *data)
{
  g_autoptr(GError) error = NULL;
  BurinTensor *self = burin_tensor_new(dtype, rank, dims, &error);
  if (!self)
    g_error("%s", error->message);
  if (self->count > 0)
    memcpy(self->data, data, burin_tensor_get_bytes(self));
  burin_tensor_own_strings(self);
  return self;
}

BurinTensor *
burin_tensor_new_vector(BurinDType dtype, gint64 count, const void *data)
{
  return burin_tensor_new_copy(dtype, 1, &count, data);
}

BurinTensor *
burin_tensor_new_scalar(BurinDType dtype, double value)
{
  BurinTensor *self = allocate(dtype, 0, NULL, 1, burin_dtype_size(dtype));
  burin_tensor_set_double(self, 0, value);
  return self;
}

static void *
element_at(const BurinTensor *self, gint64 index)
{
  return (char *)self->data + index * burin_dtype_size(self->dtype);
}

BurinTensor *
burin_tensor_new_view(BurinTensor *source, gint64 offset, int rank, const gint64 *dims)
{
  gint64 count = 0;
  gboolean sound = burin_dims_count(rank, dims, &count, NULL);
  g_return_val_if_fail(sound && offset >= 0 && (count == 0 || offset + count <= source->count),
                       NULL);

  gsize bytes = count * burin_dtype_size(source->dtype);
  BurinTensor *self = allocate(source->dtype, rank, dims, count, source->storage ? 0 : bytes);
  if (count == 0)
    return self;
  if (source->storage) {
    self->data = element_at(source, offset);
    self->storage = g_bytes_ref(source->storage);
  } else {
    memcpy(self->data, element_at(source, offset), bytes);
  }
  self->strings = source->strings ? g_ptr_array_ref(source->strings) : NULL;
  return self;
}

BurinTensor *
burin_tensor_convert(BurinTensor *self, BurinDType dtype, GError **error)
{
  if (self->dtype == dtype)
    return burin_tensor_ref(self);
  if (self->dtype == BURIN_DTYPE_STRING || dtype == BURIN_DTYPE_STRING) {
    burin_fail(error, _("%s does not convert to %s"), burin_dtype_name(self->dtype),
               burin_dtype_name(dtype));
    return NULL;
  }
  BurinTensor *result = burin_tensor_new(dtype, self->rank, self->dims, error);
  if (result)
    burin_dtype_convert(self->dtype, self->data, dtype, result->data, self->count);
  return result;
}

BurinTensor *
burin_tensor_ref(BurinTensor *self)
{
  if (self)
    g_atomic_ref_count_inc(&self->datum.references);
  return self;
}

void
burin_tensor_unref(BurinTensor *self)
{
  if (!self || !g_atomic_ref_count_dec(&self->datum.references))
    return;
  g_clear_pointer(&self->storage, g_bytes_unref);
  g_clear_pointer(&self->strings, g_ptr_array_unref);
  g_free(self);
}

gsize
burin_tensor_get_bytes(const BurinTensor *self)
{
  return self->count * burin_dtype_size(self->dtype);
}

gboolean
burin_tensor_equal(const BurinTensor *a, const BurinTensor *b)
{
  if (a == b)
    return TRUE;
  if (a->dtype != b->dtype || a->rank != b->rank ||
      memcmp(a->dims, b->dims, a->rank * sizeof *a->dims) != 0)
    return FALSE;
  if (a->dtype != BURIN_DTYPE_STRING)
    return memcmp(a->data, b->data, burin_tensor_get_bytes(a)) == 0;
  for (gint64 i = 0; i < a->count; i++) {
    const BurinString *x = burin_tensor_get_string(a, i);
    const BurinString *y = burin_tensor_get_string(b, i);
    if (x->length != y->length || memcmp(x->text, y->text, x->length) != 0)
      return FALSE;
  }
  return TRUE;
}

guint
burin_tensor_hash(const BurinTensor *self)
{
  /* A sample of the content is enough to tell weights apart. */
  guint hash = self->dtype;
  for (int i = 0; i < self->rank; i++)
    hash = hash * 31 + (guint)self->dims[i];
  gsize size = burin_dtype_size(self->dtype);
  for (gint64 i = 0; i < self->count; i += 1 + self->count / 256) {
    if (self->dtype == BURIN_DTYPE_STRING)
      hash = hash * 31 + g_str_hash(burin_tensor_get_string(self, i)->text);
    else
      for (gsize byte = 0; byte < size; byte++)
        hash = hash * 31 + ((const guint8 *)self->data)[i * size + byte];
  }
  return hash;
}

double
burin_tensor_get_double(const BurinTensor *self, gint64 index)
{
  double value = 0;
  burin_dtype_convert(self->dtype, element_at(self, index), BURIN_DTYPE_FLOAT64, &value, 1);
  return value;
}

gint64
burin_tensor_get_int(const BurinTensor *self, gint64 index)
{
  if (self->dtype == BURIN_DTYPE_INT64)
    return ((const gint64 *)self->data)[index];
  gint64 value = 0;
  burin_dtype_convert(self->dtype, element_at(self, index), BURIN_DTYPE_INT64, &value, 1);
  return value;
}

void
burin_tensor_set_double(BurinTensor *self, gint64 index, double value)
{
  burin_dtype_convert(BURIN_DTYPE_FLOAT64, &value, self->dtype, element_at(self, index), 1);
}

void
burin_tensor_set_int(BurinTensor *self, gint64 index, gint64 value)
{
  burin_dtype_convert(BURIN_DTYPE_INT64, &value, self->dtype, element_at(self, index), 1);
}

const BurinString *
burin_tensor_get_string(const BurinTensor *self, gint64 index)
{
  static const gsize empty[2];
  const BurinString *string = ((const BurinString *const *)self->data)[index];
  return string ? string : (const BurinString *)empty;
}

void
burin_tensor_set_string(BurinTensor *self, gint64 index, const char *text, gssize length)
{
  gsize size = length < 0 ? strlen(text) : (gsize)length;
  BurinString *string = NULL;
  if (size > 0) {
    string = g_malloc(sizeof *string + size + 1);
    string->length = size;
    memcpy(string->text, text, size);
    string->text[size] = '\0';
    if (!self->strings)
      self->strings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(self->strings, string);
  }
  ((BurinString **)self->data)[index] = string;
}

void
burin_tensor_own_strings(BurinTensor *self)
{
  if (self->dtype != BURIN_DTYPE_STRING)
    return;
  /* A view shares its elements with their owner, and must not rewrite them. */
  if (self->strings && self->storage) {
    gsize bytes = burin_tensor_get_bytes(self);
    self->data = g_memdup2(self->data, MAX(bytes, 1));
    g_bytes_unref(self->storage);
    self->storage = g_bytes_new_take(self->data, bytes);
  }
  GPtrArray *previous = g_steal_pointer(&self->strings);
  for (gint64 i = 0; i < self->count; i++) {
    const BurinString *string = burin_tensor_get_string(self, i);
    burin_tensor_set_string(self, i, string->text, string->length);
  }
  g_clear_pointer(&previous, g_ptr_array_unref);
}

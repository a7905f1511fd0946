/* Makes, compares, unifies and prints types. */

#include "tensor/burin-type.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define MAX_TYPE_NESTING 32

static const char *const kind_names[] = {"tensor", "sparse", "seq", "map", "optional", "opaque"};

BurinType *
burin_type_new(BurinKind kind, BurinDType dtype, BurinType *item, int rank, const BurinDim *dims)
{
  g_return_val_if_fail(rank <= BURIN_MAX_RANK, NULL);
  BurinType *self = g_atomic_rc_box_alloc(sizeof *self + MAX(rank, 0) * sizeof *dims);
  *self = (BurinType){
      .kind = kind,
      .dtype = dtype,
      .item = burin_type_ref(item),
      .rank = MAX(rank, -1),
  };
  for (int i = 0; i < rank; i++)
    self->dims[i] = dims ? dims[i] : burin_dim_unknown();
  return self;
}

BurinType *
burin_type_new_tensor(BurinDType dtype, int rank, const BurinDim *dims)
{
  return burin_type_new(BURIN_KIND_TENSOR, dtype, NULL, rank, dims);
}

BurinType *
burin_type_new_fixed(BurinDType dtype, int rank, const gint64 *dims)
{
  BurinType *self = burin_type_new_tensor(dtype, rank, NULL);
  for (int i = 0; i < rank; i++)
    self->dims[i] = burin_dim(dims[i]);
  return self;
}

BurinType *
burin_type_ref(BurinType *self)
{
  return self ? g_atomic_rc_box_acquire(self) : NULL;
}

static void
clear_type(gpointer self)
{
  burin_type_unref(((BurinType *)self)->item);
}

void
burin_type_unref(BurinType *self)
{
  if (self)
    g_atomic_rc_box_release_full(self, clear_type);
}

static gboolean
has_shape(BurinKind kind)
{
  return kind == BURIN_KIND_TENSOR || kind == BURIN_KIND_SPARSE_TENSOR;
}

gboolean
burin_type_equal(const BurinType *a, const BurinType *b)
{
  if (a == b)
    return TRUE;
  if (!a || !b || a->kind != b->kind || a->dtype != b->dtype || a->rank != b->rank)
    return FALSE;
  for (int i = 0; i < a->rank; i++)
    if (!burin_dim_same(a->dims[i], b->dims[i]))
      return FALSE;
  return burin_type_equal(a->item, b->item);
}

gboolean
burin_type_is_resolved(const BurinType *self)
{
  if (!self)
    return FALSE;
  if (!has_shape(self->kind))
    return burin_type_is_resolved(self->item);
  for (int i = 0; i < self->rank; i++)
    if (!burin_dim_is_known(self->dims[i]))
      return FALSE;
  return self->dtype != BURIN_DTYPE_UNDEFINED && self->rank >= 0;
}

BurinDim
burin_type_count(const BurinType *self)
{
  if (!self || self->rank < 0)
    return burin_dim_unknown();
  BurinDim count = burin_dim(1);
  for (int i = 0; i < self->rank; i++)
    count = burin_dim_mul(count, self->dims[i]);
  return count;
}

gboolean
burin_type_get_fixed(const BurinType *self, gint64 *dims)
{
  if (!burin_type_is_tensor(self) || self->rank < 0)
    return FALSE;
  for (int i = 0; i < self->rank; i++) {
    if (!burin_dim_is_constant(self->dims[i]))
      return FALSE;
    dims[i] = self->dims[i].value;
  }
  return TRUE;
}

gboolean
burin_type_unify(BurinType *a, BurinType *b, BurinType **result)
{
  *result = NULL;
  if (!a || !b || burin_type_equal(a, b)) {
    *result = burin_type_ref(a ? a : b);
    return TRUE;
  }
  g_autoptr(BurinType) item = NULL;
  if ((a->kind != b->kind && !(has_shape(a->kind) && has_shape(b->kind))) ||
      (a->dtype && b->dtype && a->dtype != b->dtype) ||
      (a->rank >= 0 && b->rank >= 0 && a->rank != b->rank) ||
      !burin_type_unify(a->item, b->item, &item))
    return FALSE;

  const BurinType *shaped = a->rank >= 0 ? a : b;
  g_autoptr(BurinType) both =
      burin_type_new(a->kind, a->dtype ? a->dtype : b->dtype, item, shaped->rank, shaped->dims);
  for (int i = 0; i < MIN(a->rank, b->rank); i++)
    if (!burin_dim_unify(a->dims[i], b->dims[i], &both->dims[i]))
      return FALSE;
  *result = g_steal_pointer(&both);
  return TRUE;
}

BurinType *
burin_type_either(BurinType *a, BurinType *b)
{
  if (!a || !b || a->kind != b->kind)
    return NULL;
  if (burin_type_equal(a, b))
    return burin_type_ref(a);
  g_autoptr(BurinType) item = burin_type_either(a->item, b->item);
  BurinType *common = burin_type_new(a->kind, a->dtype == b->dtype ? a->dtype : 0, item,
                                     a->rank == b->rank ? a->rank : -1, NULL);
  for (int i = 0; i < common->rank; i++)
    if (burin_dim_same(a->dims[i], b->dims[i]))
      common->dims[i] = a->dims[i];
  return common;
}

BurinType *
burin_type_interpret(BurinType *self, GHashTable *sizes)
{
  if (!self)
    return NULL;
  g_autoptr(BurinType) item = burin_type_interpret(self->item, sizes);
  BurinType *meant = burin_type_new(self->kind, self->dtype, item, self->rank, NULL);
  for (int i = 0; i < self->rank; i++) {
    BurinDim dim = self->dims[i];
    const char *name = burin_dim_get_symbol(dim);
    if (name && !(sizes && g_hash_table_contains(sizes, name)))
      dim = burin_dim_parse(name);
    dim = burin_dim_substitute(dim, sizes);
    if (!burin_dim_is_constant(dim) || dim.value >= 0)
      meant->dims[i] = dim;
  }
  return meant;
}

void
burin_type_append(const BurinType *self, GString *out)
{
  if (!self || self->kind == BURIN_KIND_OPAQUE) {
    g_string_append(out, self ? kind_names[self->kind] : "?");
    return;
  }
  if (self->kind != BURIN_KIND_TENSOR)
    g_string_append_printf(out, "%s(", kind_names[self->kind]);
  if (self->kind == BURIN_KIND_MAP)
    g_string_append_printf(out, "%s,", burin_dtype_name(self->dtype));

  if (has_shape(self->kind))
    g_string_append(out, burin_dtype_name(self->dtype));
  else
    burin_type_append(self->item, out);
  if (self->rank >= 0) {
    g_string_append_c(out, '[');
    for (int i = 0; i < self->rank; i++) {
      if (i)
        g_string_append_c(out, ',');
      burin_dim_append(self->dims[i], out);
    }
    g_string_append_c(out, ']');
  }
  if (self->kind != BURIN_KIND_TENSOR)
    g_string_append_c(out, ')');
}

char *
burin_type_to_string(const BurinType *self)
{
  GString *out = g_string_new(NULL);
  burin_type_append(self, out);
  return g_string_free(out, FALSE);
}

/* Cuts @text at its first comma outside brackets, and returns what follows, or NULL. */
static char *
cut_at_comma(char *text)
{
  for (int depth = 0; *text; text++) {
    depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
    if (*text == ',' && depth == 0) {
      *text = '\0';
      return text + 1;
    }
  }
  return NULL;
}

static gboolean
parse_dtype(char *text, BurinDType *dtype, GError **error)
{
  *dtype = burin_dtype_from_name(g_strstrip(text));
  return *dtype || burin_fail(error, _("“%s” is not an element type such as float32"), text);
}

static BurinType *
parse_tensor(BurinKind kind, char *text, GError **error)
{
  BurinDim dims[BURIN_MAX_RANK];
  int rank = -1;
  char *shape = strchr(text, '[');
  if (shape) {
    if (!g_str_has_suffix(g_strchomp(shape), "]")) {
      burin_fail(error, _("the shape in “%s” does not end with ]"), text);
      return NULL;
    }
    shape[strlen(shape) - 1] = '\0';
    *shape++ = '\0';
    rank = 0;
    for (char *next = *g_strstrip(shape) ? shape : NULL; next; rank++) {
      char *word = next;
      gint64 size;
      next = cut_at_comma(word);
      if (rank == BURIN_MAX_RANK) {
        burin_fail(error, _("a shape has at most %d sizes"), BURIN_MAX_RANK);
        return NULL;
      }
      if (g_ascii_string_to_signed(g_strstrip(word), 10, G_MININT64, G_MAXINT64, &size, NULL))
        dims[rank] = burin_dim(size);
      else
        dims[rank] =
            !*word || g_str_equal(word, "?") ? burin_dim_unknown() : burin_dim_symbol(word);
    }
  }
  BurinDType dtype;
  return parse_dtype(text, &dtype, error) ? burin_type_new(kind, dtype, NULL, rank, dims) : NULL;
}

static BurinType *
parse_type(char *text, int depth, GError **error)
{
  g_strstrip(text);
  if (g_str_equal(text, kind_names[BURIN_KIND_OPAQUE]))
    return burin_type_new(BURIN_KIND_OPAQUE, 0, NULL, -1, NULL);

  for (BurinKind kind = 0; kind < BURIN_KIND_OPAQUE && depth < MAX_TYPE_NESTING; kind++) {
    gsize length = strlen(kind_names[kind]);
    if (strncmp(text, kind_names[kind], length) != 0 || text[length] != '(' ||
        !g_str_has_suffix(text, ")"))
      continue;
    text[strlen(text) - 1] = '\0';
    char *inside = text + length + 1;
    if (has_shape(kind))
      return parse_tensor(kind, inside, error);

    BurinDType key = BURIN_DTYPE_UNDEFINED;
    if (kind == BURIN_KIND_MAP) {
      char *values = cut_at_comma(inside);
      if (!values)
        burin_fail(error, _("a map needs a key type and a value type"));
      if (!values || !parse_dtype(inside, &key, error))
        return NULL;
      inside = values;
    }
    g_autoptr(BurinType) item = parse_type(inside, depth + 1, error);
    return item ? burin_type_new(kind, key, item, -1, NULL) : NULL;
  }
  return parse_tensor(BURIN_KIND_TENSOR, text, error);
}

BurinType *
burin_type_parse(const char *text, GError **error)
{
  g_autofree char *copy = g_strdup(text);
  return parse_type(copy, 0, error);
}

static void
append_label_dims(GString *out, const BurinType *type)
{
  for (int i = 0; i < type->rank; i++) {
    gsize start = g_string_append(out, i > 0 ? "×" : "")->len;

    burin_dim_append(type->dims[i], out);
    if (type->rank > 1 && !burin_dim_is_constant(type->dims[i]) &&
        strpbrk(out->str + start, "+-*/%") != NULL)
      g_string_append_c(g_string_insert_c(out, start, '('), ')');
  }
}

char *
burin_type_dup_label(const BurinType *type)
{
  static const char *const abbreviations[][2] = {
      {"float", "f"}, {"bfloat", "bf"}, {"int", "i"}, {"uint", "u"}, {"complex", "c"}};

  if (!burin_type_is_tensor(type))
    return type != NULL ? burin_type_to_string(type) : NULL;

  GString *label = g_string_new(burin_dtype_name(type->dtype));

  for (guint i = 0; i < G_N_ELEMENTS(abbreviations); i++)
    if (g_str_has_prefix(label->str, abbreviations[i][0]))
      g_string_replace(label, abbreviations[i][0], abbreviations[i][1], 1);
  if (type->rank == 0)
    g_string_append_printf(label, " %s", _("scalar"));
  else if (type->rank > 0)
    append_label_dims(g_string_append_c(label, '['), type);
  if (type->rank > 0)
    g_string_append_c(label, ']');
  return g_string_free(label, FALSE);
}

void
burin_type_collect_size_names(const BurinType *self, GPtrArray *names)
{
  for (const BurinType *part = self; part; part = part->item)
    for (int i = 0; i < part->rank; i++)
      burin_dim_collect_symbols(part->dims[i], names);
}

BurinDim
burin_type_count_bytes(const BurinType *self)
{
  if (!burin_type_is_tensor(self) || burin_dtype_bits(self->dtype) == 0)
    return burin_dim_unknown();
  guint bits = burin_dtype_bits(self->dtype);
  if (bits % 8 == 0)
    return burin_dim_mul(burin_type_count(self), burin_dim(bits / 8));
  return burin_dim_ceil_div(burin_dim_mul(burin_type_count(self), burin_dim(bits)), burin_dim(8));
}

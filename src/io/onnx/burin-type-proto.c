/* Decodes and encodes the TypeProto message. */

#include "io/onnx/burin-type-proto.h"

#include <glib/gi18n-lib.h>

static const guint32 kind_fields[] = {
    [BURIN_KIND_TENSOR] = TYPE_TENSOR,     [BURIN_KIND_SPARSE_TENSOR] = TYPE_SPARSE_TENSOR,
    [BURIN_KIND_SEQUENCE] = TYPE_SEQUENCE, [BURIN_KIND_MAP] = TYPE_MAP,
    [BURIN_KIND_OPTIONAL] = TYPE_OPTIONAL, [BURIN_KIND_OPAQUE] = TYPE_OPAQUE,
};

static gboolean
has_shape(BurinKind kind)
{
  return kind == BURIN_KIND_TENSOR || kind == BURIN_KIND_SPARSE_TENSOR;
}

/* The field that holds the type of the items, or 0. */
static guint32
item_field(BurinKind kind)
{
  if (kind == BURIN_KIND_MAP)
    return TYPE_MAP_VALUE;
  return kind == BURIN_KIND_SEQUENCE || kind == BURIN_KIND_OPTIONAL ? TYPE_ELEMENT : 0;
}

static BurinDim
decode_dim(BurinSpan message)
{
  BurinDim dim = burin_dim_unknown();
  BurinField field;
  while (burin_wire_next(&message, &field)) {
    if (field.number == DIM_VALUE) {
      dim = burin_dim((gint64)field.value);
    } else if (field.number == DIM_PARAM) {
      g_autofree char *name = burin_span_dup_string(field.payload);
      dim = name[0] != '\0' ? burin_dim_symbol(name) : burin_dim_unknown();
    }
  }
  return dim;
}

gboolean
burin_type_decode(BurinSpan message, BurinType **type, GError **error)
{
  BurinField field;
  BurinSpan body = {0};
  BurinKind kind = BURIN_KIND_TENSOR;
  *type = NULL;
  while (burin_wire_next(&message, &field)) {
    for (guint i = 0; i < G_N_ELEMENTS(kind_fields); i++) {
      if (field.number == kind_fields[i]) {
        kind = i;
        body = field.payload;
      }
    }
  }
  if (body.data == NULL)
    return TRUE;

  int rank = -1;
  BurinDim dims[BURIN_MAX_RANK];
  if (has_shape(kind) && burin_wire_find(body, TYPE_SHAPE, &field)) {
    BurinSpan shape = field.payload;
    for (rank = 0; burin_wire_next_of(&shape, SHAPE_DIM, &field); rank++) {
      if (rank == BURIN_MAX_RANK)
        return burin_fail_with(error, BURIN_ERROR_LIMIT, _("its rank is past the limit of %d"),
                               BURIN_MAX_RANK);
      dims[rank] = decode_dim(field.payload);
    }
  }
  g_autoptr(BurinType) item = NULL;
  if (item_field(kind) != 0 &&
      !burin_type_decode(burin_wire_get_span(body, item_field(kind)), &item, error))
    return FALSE;
  BurinDType dtype = has_shape(kind) || kind == BURIN_KIND_MAP
                         ? (BurinDType)burin_wire_get_int(body, TYPE_ELEMENT)
                         : BURIN_DTYPE_UNDEFINED;
  *type = burin_type_new(kind, dtype, item, rank, dims);
  return TRUE;
}

static BurinRope *
encode_dim(BurinDim dim, BurinSpan origin)
{
  BurinPatch patch = {.origin = origin};
  if (!burin_dim_same(dim, decode_dim(origin))) {
    BurinRope *value = burin_patch_replace(&patch, DIM_VALUE);
    BurinRope *param = burin_patch_replace(&patch, DIM_PARAM);
    if (burin_dim_is_constant(dim)) {
      burin_rope_add_number(value, DIM_VALUE, BURIN_WIRE_VARINT, dim.value);
    } else if (burin_dim_is_known(dim)) {
      g_autofree char *text = burin_dim_to_string(dim);
      const char *symbol = burin_dim_get_symbol(dim);
      burin_rope_add_string(param, DIM_PARAM, symbol != NULL ? symbol : text);
    }
  }
  return burin_patch_finish(&patch);
}

static BurinRope *
encode_shape(BurinType *type, BurinSpan origin)
{
  BurinField field;
  int old_rank = 0;
  for (BurinSpan rest = origin; burin_wire_next_of(&rest, SHAPE_DIM, &field);)
    old_rank++;

  BurinPatch patch = {.origin = origin};
  BurinRope *dims = burin_patch_replace(&patch, SHAPE_DIM);
  for (int i = 0; i < type->rank; i++) {
    /* With another rank, an axis no longer denotes what it did. */
    gboolean has_old = old_rank == type->rank && burin_wire_next_of(&origin, SHAPE_DIM, &field);
    burin_rope_add_message(dims, SHAPE_DIM,
                           encode_dim(type->dims[i], has_old ? field.payload : (BurinSpan){0}));
  }
  return burin_patch_finish(&patch);
}

static BurinRope *
encode_body(BurinType *type, BurinSpan origin)
{
  BurinPatch patch = {.origin = origin};
  if (has_shape(type->kind) || type->kind == BURIN_KIND_MAP)
    burin_patch_set_int(&patch, TYPE_ELEMENT, type->dtype);
  guint32 number = has_shape(type->kind) ? TYPE_SHAPE : item_field(type->kind);
  if (number != 0) {
    BurinRope *field = burin_patch_replace(&patch, number);
    BurinSpan old = burin_wire_get_span(origin, number);
    if (type->rank >= 0)
      burin_rope_add_message(field, number, encode_shape(type, old));
    else if (type->item != NULL)
      burin_rope_add_message(field, number, burin_type_encode(type->item, old));
  }
  return burin_patch_finish(&patch);
}

BurinRope *
burin_type_encode(BurinType *type, BurinSpan origin)
{
  BurinPatch patch = {.origin = origin};
  g_autoptr(BurinType) old = NULL;
  if (!burin_type_decode(origin, &old, NULL) || !burin_type_equal(old, type)) {
    for (guint i = 0; i < G_N_ELEMENTS(kind_fields); i++)
      burin_patch_replace(&patch, kind_fields[i]);
    if (type != NULL) {
      guint32 number = kind_fields[type->kind];
      burin_rope_add_message(patch.fields[number], number,
                             encode_body(type, burin_wire_get_span(origin, number)));
    }
  }
  return burin_patch_finish(&patch);
}

/* Decompositions of the operators that rearrange elements, pixels or bits. */
#include "edit/target/burin-decompositions.h"

#include "edit/opset/burin-opset-rules.h"

/* Before it, Resize did not say where its pixels lie. */
#define PLACED_RESIZE_OPSET 11
/* The most that an int64 holds of a positive number. */
#define MAX_BITS 63

/* A constant for Reshape: a size is a number, or 0 for the one that `X` has there, or once -1. */
static void
reshape_to_constant(BurinLowering *self)
{
  BurinType *result = burin_builder_get_type(&self->builder, burin_node_get_output(self->node, 0));
  gint64 sizes[BURIN_MAX_RANK] = {0};
  int n_copied = 0, n_open = 0;
  if (!result || result->rank < 0)
    return;
  for (int i = 0; i < result->rank; i++) {
    if (burin_dim_is_constant(result->dims[i]) && result->dims[i].value > 0) {
      sizes[i] = result->dims[i].value;
    } else if (burin_dim_equal(result->dims[i], burin_lower_get_size(self, "X", i)) == BURIN_YES) {
      n_copied++;
    } else {
      sizes[i] = -1;
      n_open++;
    }
  }
  /* A copied size may be 0, and then nothing tells what -1 stands for. */
  if (n_open > 1 || (n_open == 1 && n_copied > 0))
    return;
  burin_lower_bind_ints(self, "sizes", result->rank, sizes);
  burin_lower_finally(self, "Y = Reshape(X, sizes)");
}

static void
flatten(BurinLowering *self)
{
  int rank = burin_lower_require_rank(self, "X");
  gint64 axis = burin_lower_get_int(self, "axis", 1);
  axis += axis < 0 ? rank : 0;
  burin_lower(self, "rows = [1]\n columns = [1]");
  for (int i = 0; i < rank; i++) {
    const char *side = i < axis ? "rows" : "columns";
    if (i == 0 || i == axis)
      burin_lower(self, "%s = Gather(Shape(X), [%d])", side, i);
    else
      burin_lower(self, "%s = %s * Gather(Shape(X), [%d])", side, side, i);
  }
  burin_lower_reshape(self, "Y", "X", "Concat(rows, columns, axis=0)");
  burin_lower_finally(self, "Y = Y");
}

/* Both pick the sizes of the result from those of `X`, with a 1 behind them. */
static void
squeeze_or_unsqueeze(BurinLowering *self)
{
  gboolean adds = burin_node_is(self->node, "Unsqueeze");
  int rank = burin_lower_require_rank(self, "X");
  BurinTensor *axes =
      burin_lower_has(self, "axes") ? burin_lower_require_tensor(self, "axes") : NULL;
  if (rank < 0 || !axes || axes->count == 0 || (adds && rank + axes->count > BURIN_MAX_RANK))
    return;
  int n_places = rank + (adds ? (int)axes->count : 0);
  gboolean is_named[BURIN_MAX_RANK] = {FALSE};
  for (gint64 i = 0; i < axes->count; i++)
    is_named[burin_lower_require_axis(self, burin_tensor_get_int(axes, i), n_places)] = TRUE;
  gint64 sources[BURIN_MAX_RANK] = {0};
  int count = 0;
  for (int i = 0, next = 0; i < n_places; i++) {
    if (adds)
      sources[count++] = is_named[i] ? rank : next++;
    else if (!is_named[i])
      sources[count++] = i;
  }
  burin_lower_bind_ints(self, "sources", count, sources);
  burin_lower_reshape(self, "Y", "X", "Gather(Concat(Shape(X), [1], axis=0), sources)");
  burin_lower_finally(self, "Y = Y");
}

/* Without a list of sizes the parts are equal, but for a shorter last one. */
static void
split(BurinLowering *self)
{
  guint count = burin_node_get_n_outputs(self->node);
  BurinType *sizes = burin_lower_get_type(self, "split");
  gboolean has_sizes = burin_lower_has(self, "split") && !burin_dim_is(burin_type_count(sizes), 0);
  burin_lower(self, "along = [%d]\n start = [0]", burin_lower_get_axis(self));
  if (!has_sizes)
    burin_lower(self, "size = (Gather(Shape(X), along) + %u) / %u", count - 1, count);
  for (guint i = 0; i < count; i++) {
    if (has_sizes)
      burin_lower(self, "size = Gather(split, [%u])", i);
    burin_lower(self, "end = size + start\n Y%u = Slice(X, start, end, along)\n start = end", i);
  }
  burin_lower_finally(self, "Y = Y0");
}

static void
bind_picture_sizes(BurinLowering *self)
{
  burin_lower(self, "n = Gather(Shape(X), [0])\n c = Gather(Shape(X), [1])\n"
                    "h = Gather(Shape(X), [2])\n w = Gather(Shape(X), [3])\n"
                    "b = Reshape(blocksize, [1])");
}

static void
depth_to_space(BurinLowering *self)
{
  gboolean is_depth_first = !burin_lower_is_choice(self, "mode", "CRD");
  bind_picture_sizes(self);
  burin_lower(self, "c = c / (b * b)");
  burin_lower_reshape(self, "Y", "X",
                      is_depth_first ? "Concat(n, b, b, c, h, w, axis=0)"
                                     : "Concat(n, c, b, b, h, w, axis=0)");
  burin_lower(self, "Y = Transpose(Y, perm=%s)",
              is_depth_first ? "[0, 3, 4, 1, 5, 2]" : "[0, 1, 4, 2, 5, 3]");
  burin_lower_reshape(self, "Y", "Y", "Concat(n, c, h * b, w * b, axis=0)");
  burin_lower_finally(self, "Y = Y");
}

static void
space_to_depth(BurinLowering *self)
{
  bind_picture_sizes(self);
  burin_lower(self, "h = h / b\n w = w / b");
  burin_lower_reshape(self, "Y", "X", "Concat(n, c, h, b, w, b, axis=0)");
  burin_lower(self, "Y = Transpose(Y, perm=%s)",
              burin_lower_is_choice(self, "mode", "CRD") ? "[0, 1, 3, 5, 2, 4]"
                                                         : "[0, 3, 5, 1, 2, 4]");
  burin_lower_reshape(self, "Y", "Y", "Concat(n, c * (b * b), h, w, axis=0)");
  burin_lower_finally(self, "Y = Y");
}

static void
resize(BurinLowering *self)
{
  if (self->opset >= PLACED_RESIZE_OPSET)
    burin_lower_resize_by_gathering(self);
}

/* Binds @name to the first @count powers of @base, and returns the next one; 0 if that overflows.
 */
static guint64
bind_powers(BurinLowering *self, const char *name, gint64 base, gint64 count)
{
  gint64 powers[MAX_BITS] = {0};
  guint64 power = 1;
  for (gint64 i = 0; i < count; i++) {
    if (i == MAX_BITS)
      return 0;
    powers[i] = (gint64)power;
    if (!g_uint64_checked_mul(&power, power, base))
      return 0;
  }
  burin_lower_bind_ints(self, name, (int)count, powers);
  return power;
}

/* Codes are the digits of a group's number, whose `width` bits follow each other through the words.
 * Binds those sizes, what each digit and bit is worth, and `x` with the packed axis last. */
static void
begin_packing(BurinLowering *self, BurinDType word_type)
{
  gint64 bits = burin_lower_get_int(self, "bits", 0);
  gint64 radix = bits > 0 ? 1 << MIN(bits, 8) : burin_lower_get_int(self, "radix", 0);
  gint64 group_size = bits > 0 ? 1 : burin_lower_get_int(self, "group_size", 0);
  guint64 n_numbers = bind_powers(self, "digit_worths", radix, MAX(group_size, 0));
  int rank = burin_lower_require_rank(self, "X");
  int axis = burin_lower_get_axis(self);
  if (n_numbers < 2 || rank < 1)
    burin_lower_refuse_operand(self, "radix");
  if (burin_lower_has_failed(self))
    return;
  guint width = g_bit_storage(n_numbers - 1);
  burin_lower_bind_int(self, "radix", radix);
  burin_lower_bind_int(self, "group_size", group_size);
  burin_lower_bind_int(self, "width", width);
  burin_lower_bind_int(self, "word_width", burin_dtype_bits(word_type));
  bind_powers(self, "group_worths", 2, width);
  bind_powers(self, "word_worths", 2, burin_dtype_bits(word_type));

  gint64 order[BURIN_MAX_RANK], pads[2 * BURIN_MAX_RANK] = {0};
  for (int i = 0; i < rank; i++)
    order[i] = i;
  order[axis] = rank - 1;
  order[rank - 1] = axis;
  pads[2 * rank - 1] = 1;
  burin_lower_bind_ints(self, "swap", rank, order);
  burin_lower_bind_ints(self, "one_more", 2 * rank, pads);
  burin_lower(self, "x = Transpose(Cast(X, to=int64), perm=swap)");
}

/* Places past the end read a 0 that is put there. */
static void
pack(BurinLowering *self)
{
  begin_packing(self, (BurinDType)burin_lower_get_int(self, "output_type", BURIN_DTYPE_UINT8));
  burin_lower_finally(
      self, "count = Gather(Shape(x), -1)\n"
            "n_groups = (count + group_size - 1) / group_size\n"
            "n_words = (n_groups * width + word_width - 1) / word_width\n"
            "place = Unsqueeze(Range(0, n_groups, 1), [1]) * group_size + Range(0, group_size, 1)\n"
            "groups = Gather(Pad(x, one_more), Min(place, count), axis=-1) @ digit_worths\n"
            "bit = Unsqueeze(Range(0, n_words, 1), [1]) * word_width + Range(0, word_width, 1)\n"
            "source = Gather(Pad(groups, one_more), Min(bit / width, n_groups), axis=-1)\n"
            "words = (source / Gather(group_worths, bit %% width) %% 2) @ word_worths\n"
            "Y = Cast(Transpose(words, perm=swap), to=output_type)");
}

static void
unpack(BurinLowering *self)
{
  begin_packing(self, burin_lower_require_dtype(self, "X"));
  burin_lower_finally(
      self, "n_groups = (count + group_size - 1) / group_size\n"
            "bit = Unsqueeze(Range(0, n_groups, 1), [1]) * width + Range(0, width, 1)\n"
            "source = Gather(x, bit / word_width, axis=-1)\n"
            "groups = (source / Gather(word_worths, bit %% word_width) %% 2) @ group_worths\n"
            "place = Range(0, count, 1)\n"
            "source = Gather(groups, place / group_size, axis=-1)\n"
            "codes = source / Gather(digit_worths, place %% group_size) %% radix\n"
            "Y = Cast(Transpose(codes, perm=swap), to=uint8)");
}

const BurinExpansion burin_shape_decompositions[] = {
    {"DepthToSpace", .lower = depth_to_space},
    {"Flatten", .lower = reshape_to_constant},
    {"Flatten", .lower = flatten},
    {"Pack", .lower = pack},
    {"Resize", .lower = resize},
    {"SpaceToDepth", .lower = space_to_depth},
    {"Split", .lower = split},
    {"Squeeze", .lower = reshape_to_constant},
    {"Squeeze", .lower = squeeze_or_unsqueeze},
    {"Unpack", .lower = unpack},
    {"Unsqueeze", .lower = reshape_to_constant},
    {"Unsqueeze", .lower = squeeze_or_unsqueeze},
    {NULL},
};

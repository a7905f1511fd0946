/* ONNX Runtime's rotary embeddings: by one position for a token, or by three for one of a video. */

#include "ops/kernels/microsoft/attention/burin-transformer.h"

enum { X, POSITIONS, COSINES, SINES };
enum { ONE_POSITION, THREE_POSITIONS };
enum { N_SECTIONS = 3 };

/* Without the attribute, a head is as wide as the tables can turn. */
static BurinDim
head_width(BurinCall *c)
{
  const BurinOperand *x = burin_ranked(c, X, 3, 4);
  if (x->rank == 4)
    return x->dims[BURIN_AXIS_WIDTH];
  if (burin_setting_int(c, "num_heads") || burin_setting_int(c, "rotary_embedding_dim"))
    return burin_divide_exactly(c, x->dims[2], burin_setting_heads(c, "num_heads"),
                                N_("the hidden size"));
  BurinDim width = burin_dim_mul(burin_dims(c, COSINES, 2)[1], burin_dim(2));
  burin_divide_exactly(c, x->dims[2], width, N_("the hidden size"));
  return width;
}

static BurinDim
count_pairs(BurinCall *c)
{
  gint64 turned = burin_setting_int(c, "rotary_embedding_dim");
  BurinDim width = head_width(c);
  burin_require(c, turned >= 0 && burin_dim_less(width, burin_dim(turned)) != BURIN_YES,
                _("more elements are to be rotated than a head has"));
  return burin_divide_exactly(c, turned ? burin_dim(turned) : width, burin_dim(2),
                              N_("the rotated elements"));
}

static void
expect_sections(BurinCall *c, BurinDim n_pairs)
{
  BurinInts sections = burin_setting_ints(c, "mrope_section");
  gint64 layout = burin_setting_int(c, "mrope_layout");
  gint64 sum = 0;
  burin_require(c, sections.n == N_SECTIONS, _("attribute “%s” has %d entries, but needs %d"),
                "mrope_section", sections.n, N_SECTIONS);
  for (int i = 0; i < N_SECTIONS; i++) {
    burin_require(c, sections.at[i] >= 0 && sections.at[i] <= G_MAXINT,
                  _("attribute “%s” holds %" PRId64 ", which is out of range"), "mrope_section",
                  sections.at[i]);
    sum += sections.at[i];
  }
  burin_match_sizes(c, burin_dim(sum), n_pairs, N_("the rotated elements"));
  burin_require_supported(c, layout == 0 || layout == 1, "mrope_layout=%" PRId64, layout);
}

static void
rotary_rule(BurinCall *c)
{
  burin_rule_same(c);
  BurinDim n_pairs = count_pairs(c);
  const BurinOperand *x = &c->in[X];
  const BurinDim *table = burin_dims(c, COSINES, 2);
  BurinDim length = x->dims[x->rank - 2];
  burin_expect(c, SINES, 2, table);
  if (burin_dim_less(table[1], n_pairs) == BURIN_YES)
    burin_expect(c, COSINES, BURIN_DIMS(table[0], n_pairs));
  burin_require_supported(c, !burin_setting_int(c, "is_packed_batching"), "is_packed_batching=1");
  /* ONNX Runtime's providers disagree on tables that are wider than the rotation. */
  burin_require_supported(c, burin_dim_same(table[1], n_pairs),
                          "cos_cache[1]≠rotary_embedding_dim/2");
  if (c->variant == THREE_POSITIONS) {
    expect_sections(c, n_pairs);
    burin_expect(c, POSITIONS, BURIN_DIMS(burin_dim(N_SECTIONS), x->dims[0], length));
  } else if (c->in[POSITIONS].rank > 1) {
    burin_expect(c, POSITIONS, BURIN_DIMS(x->dims[0], length));
  } else {
    burin_expect_broadcast(c, POSITIONS, BURIN_DIMS(burin_dim(1)));
  }
}

/* Which of a token's three positions turns this pair. */
static gint64
section_of(BurinCall *c, gint64 pair)
{
  const gint64 *sizes = burin_setting_ints(c, "mrope_section").at;
  if (burin_setting_int(c, "mrope_layout"))
    return pair / N_SECTIONS < sizes[pair % N_SECTIONS] ? pair % N_SECTIONS : 0;
  return (pair >= sizes[0]) + (pair >= sizes[0] + sizes[1]);
}

/* From a row for each of the three positions of each token, to one for each token. */
static BurinTensor *
merge_sections(BurinCall *c, const BurinTensor *angles)
{
  gint64 dims[] = {angles->dims[0] / N_SECTIONS, angles->dims[1]};
  BurinTensor *merged = burin_temporary(c, angles->dtype, 2, dims);
  float scale = (float)burin_setting_float_or(c, "scale", 1);
  for (gint64 pair = 0; pair < dims[1]; pair++) {
    const float *source = (const float *)angles->data + section_of(c, pair) * merged->count;
    for (gint64 i = pair; i < merged->count; i += dims[1])
      ((float *)merged->data)[i] = source[i] * scale;
  }
  return merged;
}

static BurinTensor *
token_angles(BurinCall *c, int table, const BurinTensor *x)
{
  BurinTensor *given = burin_tensor(c, POSITIONS);
  if (c->variant == THREE_POSITIONS)
    return merge_sections(c, burin_angles_at(c, table, given->count, given->data));
  if (given->rank == 2)
    return burin_angles_at(c, table, given->count, given->data);
  /* A single position is that of each sample's first token. */
  gint64 start = MIN(burin_tensor_get_int(given, 0), BURIN_MAX_ELEMENTS);
  gint64 length = x->dims[x->rank - 2];
  gint64 count = x->dims[0] * length;
  gint64 *positions = burin_new(c, gint64, count);
  for (gint64 i = 0; i < count; i++)
    positions[i] = start + i % length;
  return burin_angles_at(c, table, count, positions);
}

static void
rotary(BurinCall *c)
{
  BurinTensor *x = burin_working_input(c, X);
  BurinRotation rotation = {
      .cosines = token_angles(c, COSINES, x),
      .sines = token_angles(c, SINES, x),
      .interleaved = burin_setting_int(c, "interleaved") == 1,
  };
  burin_rotate(burin_write(c, 0, x->dtype), x,
               x->rank == 4 ? x->dims[BURIN_AXIS_HEADS] : x->dims[2] / head_width(c).value,
               &rotation);
}

const BurinOperator burin_microsoft_rotary_operators[] = {
    {"MRotaryEmbedding", rotary_rule, rotary, 0, THREE_POSITIONS},
    {"RotaryEmbedding", rotary_rule, rotary, 0, ONE_POSITION},
    {NULL},
};

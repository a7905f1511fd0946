/* Rotary embeddings: pairs of features, turned by angles that depend on the token's position. */

#include "ops/kernels/onnx/arrays/burin-array-kernels.h"
#include "ops/kernels/onnx/layers/burin-attention.h"

BurinTensor *
burin_angles_at(BurinCall *c, int table, gint64 count, const gint64 *positions)
{
  return burin_converted(c, burin_checked_rows(c, burin_tensor(c, table), count, positions),
                         BURIN_DTYPE_FLOAT32);
}

void
burin_rotate(BurinTensor *y, const BurinTensor *x, gint64 n_heads, const BurinRotation *rotation)
{
  if (x->count == 0)
    return;
  gint64 length = x->dims[x->rank - 2];
  gint64 width = x->count / x->dims[0] / n_heads / length;
  gint64 n_pairs = rotation->cosines->dims[rotation->cosines->rank - 1];
  gint64 step = rotation->interleaved ? 2 : 1;
  gint64 gap = rotation->interleaved ? 1 : n_pairs;
  const float *source = x->data;
  float *target = memcpy(y->data, source, x->count * sizeof *source);
  for (gint64 row = 0; row < x->count / width; row++, source += width, target += width) {
    gint64 token = x->rank == 4 ? row / n_heads / length * length + row % length : row / n_heads;
    const float *cosines = (const float *)rotation->cosines->data + token * n_pairs;
    const float *sines = (const float *)rotation->sines->data + token * n_pairs;
    for (gint64 i = 0; i < n_pairs; i++) {
      float a = source[i * step];
      float b = source[i * step + gap];
      target[i * step] = cosines[i] * a - sines[i] * b;
      target[i * step + gap] = sines[i] * a + cosines[i] * b;
    }
  }
}

static void
rotary_rule(BurinCall *c)
{
  burin_rule_same(c);
  const BurinOperand *x = burin_ranked(c, 0, 3, 4);
  BurinDim width = x->rank == 4 ? x->dims[3]
                                : burin_divide_exactly(c, x->dims[2],
                                                       burin_dim(burin_setting_int(c, "num_heads")),
                                                       N_("the hidden size"));
  BurinDim turned = burin_setting_int(c, "rotary_embedding_dim")
                        ? burin_dim(burin_setting_int(c, "rotary_embedding_dim"))
                        : width;
  burin_require(c, burin_dim_less(width, turned) != BURIN_YES,
                _("more elements are to be rotated than a head has"));
  BurinDim half = burin_divide_exactly(c, turned, burin_dim(2), N_("the rotated elements"));
  BurinDim places[] = {x->dims[0], x->dims[x->rank - 2], half};
  int rank = burin_has_input(c, 3) ? 2 : 3;
  burin_match_sizes(c, burin_dims(c, 1, rank)[rank - 1], half,
                    N_("the width of the caches and half that of the rotation"));
  burin_expect(c, 2, rank, burin_dims(c, 1, rank));
  burin_expect_broadcast(c, rank == 2 ? 3 : 1, rank, places);
}

/* The cosines or the sines of each token. */
static BurinTensor *
token_angles(BurinCall *c, int input, const BurinTensor *x)
{
  BurinTensor *table = burin_tensor(c, input);
  gint64 dims[] = {x->dims[0], x->dims[x->rank - 2], table->dims[table->rank - 1]};
  if (!burin_has_input(c, 3)) {
    BurinTensor *angles = burin_temporary(c, BURIN_DTYPE_FLOAT32, 3, dims);
    burin_copy_broadcast(angles, burin_converted(c, table, BURIN_DTYPE_FLOAT32));
    return angles;
  }
  BurinTensor *places = burin_temporary(c, BURIN_DTYPE_INT64, 2, dims);
  gint64 *positions = places->data;
  burin_copy_broadcast(places, burin_tensor(c, 3));
  for (gint64 i = 0; i < places->count; i++)
    positions[i] = burin_checked_index(c, positions[i], table->dims[0]);
  return burin_angles_at(c, input, places->count, positions);
}

static void
rotary(BurinCall *c)
{
  BurinTensor *x = burin_converted(c, burin_tensor(c, 0), BURIN_DTYPE_FLOAT32);
  BurinRotation rotation = {
      .cosines = token_angles(c, 1, x),
      .sines = token_angles(c, 2, x),
      .interleaved = burin_setting_int(c, "interleaved") != 0,
  };
  burin_rotate(burin_write(c, 0, x->dtype), x,
               x->rank == 4 ? x->dims[1] : burin_setting_int(c, "num_heads"), &rotation);
}

const BurinOperator burin_rotary_operators[] = {
    {"RotaryEmbedding", rotary_rule, rotary},
    {NULL},
};

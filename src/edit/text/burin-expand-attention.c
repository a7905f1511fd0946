/* Expansions of attention, and of the layers that go with it. */
#include "edit/text/burin-expansions.h"

/* From [batch, time, heads * size] to [batch, heads, time, size]. */
static void
split_heads(BurinLowering *self, const char *name, const char *heads)
{
  burin_lower(self,
              "heads = Reshape(%s, [1])\n"
              "parted = Concat(Gather(Shape(%s), [0, 1]), heads, Gather(Shape(%s), [2]) / heads,\n"
              "                axis=0)",
              heads, name, name);
  burin_lower_reshape(self, name, name, "parted");
  burin_lower(self, "%s = Transpose(%s, perm=[0, 2, 1, 3])", name, name);
}

static void
join_heads(BurinLowering *self, const char *name)
{
  burin_lower(self, "parted = Transpose(%s, perm=[0, 2, 1, 3])\n sizes = Shape(parted)", name);
  burin_lower_reshape(
      self, name, "parted",
      "Concat(Gather(sizes, [0, 1]), Gather(sizes, [2]) * Gather(sizes, [3]), axis=0)");
}

/* Repeats the heads of @name until there are as many as @like has. */
static void
share_heads(BurinLowering *self, const char *name, const char *like)
{
  if (burin_dim_equal(burin_lower_get_size(self, name, 1), burin_lower_get_size(self, like, 1)) ==
      BURIN_YES)
    return;
  g_autofree char *times =
      g_strdup_printf("Gather(Shape(%s), 1) / Gather(Shape(%s), 1)", like, name);
  burin_lower_repeat_items(self, name, 1, times);
}

static void
forbid(BurinLowering *self, const char *condition)
{
  burin_lower(self, "bias = Where(%s, -inf, bias)", condition);
}

/* A mask may be shorter than the keys, and then hides the rest of them. */
static void
start_bias_from_mask(BurinLowering *self)
{
  if (burin_lower_require_dtype(self, "attn_mask") == BURIN_DTYPE_BOOL)
    burin_lower(self, "bias = Where(attn_mask, CastLike(0, Q), -inf)");
  else
    burin_lower(self, "bias = CastLike(attn_mask, Q)");
  if (burin_dim_equal(burin_lower_get_size(self, "bias", -1), burin_lower_get_size(self, "K", 2)) !=
      BURIN_YES)
    burin_lower(self, "missing = Gather(Shape(K), [2]) - Gather(Shape(bias), [-1])\n"
                      "bias = Pad(bias, Concat([0], missing, axis=0), -inf, [-1])");
}

/* Binds `bias`, which is -inf where a query may not see a key. Returns whether there is any. */
static gboolean
build_bias(BurinLowering *self)
{
  burin_lower(self, "bias = CastLike(0, Q)\n"
                    "key = Range(0, Gather(Shape(K), 2), 1)\n"
                    "query = Unsqueeze(Range(0, Gather(Shape(Q), 2), 1), [1])");
  BurinValue *none = burin_lower_get_value(self, "bias");
  if (burin_lower_has(self, "attn_mask"))
    start_bias_from_mask(self);
  if (burin_lower_has(self, "past_key")) {
    burin_lower(self, "query = query + Gather(Shape(past_key), 2)");
  } else if (burin_lower_has(self, "nonpad_kv_seqlen")) {
    burin_lower_append_axes(self, "nonpad_kv_seqlen", 3);
    burin_lower(self, "query = query + (nonpad_kv_seqlen - Gather(Shape(Q), 2))");
    forbid(self, "not (key < nonpad_kv_seqlen)");
  }
  if (burin_lower_get_int(self, "is_causal", 0))
    forbid(self, "key > query");
  if (burin_lower_get_int(self, "left_window_size", -1) >= 0)
    forbid(self, "query - key > left_window_size");
  if (burin_lower_get_int(self, "right_window_size", -1) >= 0)
    forbid(self, "key - query > right_window_size");
  return burin_lower_get_value(self, "bias") != none;
}

static void
attention(BurinLowering *self)
{
  gboolean is_joined = burin_lower_require_rank(self, "Q") == 3;
  if (is_joined) {
    split_heads(self, "Q", "q_num_heads");
    split_heads(self, "K", "kv_num_heads");
    split_heads(self, "V", "kv_num_heads");
  }
  if (burin_lower_has(self, "past_key"))
    burin_lower(self, "K = Concat(past_key, K, axis=2)\n V = Concat(past_value, V, axis=2)");
  burin_lower(self, "Y1 = K\n Y2 = V");
  share_heads(self, "K", "Q");
  share_heads(self, "V", "Q");
  if (!burin_lower_has(self, "scale"))
    burin_lower(self, "scale = 1 / Sqrt(Cast(Gather(Shape(Q), 3), to=float))");
  /* Scaling both sides keeps the product within a narrow type. */
  burin_lower(self, "root = CastLike(Sqrt(scale), Q)\n"
                    "stage0 = (Q * root) @ (Transpose(K, perm=[0, 1, 3, 2]) * root)");
  burin_lower(self, "stage1 = %s",
              burin_node_get_float(self->node, "softcap", 0) > 0
                  ? "Tanh(stage0 / softcap) * softcap"
                  : "stage0");
  gboolean has_bias = build_bias(self);
  burin_lower(self, "stage2 = stage1%s", has_bias ? " + bias" : "");
  burin_lower(self, "stage3 = CastLike(Softmax(%s, axis=3), Q)",
              burin_lower_has(self, "softmax_precision") ? "Cast(stage2, to=softmax_precision)"
                                                         : "stage2");
  if (has_bias)
    burin_lower(self,
                "stage3 = Where(IsInf(Cast(ReduceMax(bias, [-1]), to=float), detect_positive=0),\n"
                "               0, stage3)");
  burin_lower(self, "Y3 = stage%d\n Y = CastLike(stage3, V) @ V",
              (int)CLAMP(burin_lower_get_int(self, "qk_matmul_output_mode", 0), 0, 3));
  if (is_joined)
    join_heads(self, "Y");
  burin_lower_finally(self, "Y = CastLike(Y, Q)");
}

static void
rotary_embedding(BurinLowering *self)
{
  gboolean is_joined = burin_lower_require_rank(self, "X") == 3;
  gboolean is_partial = burin_lower_get_int(self, "rotary_embedding_dim", 0) > 0;
  if (is_joined)
    split_heads(self, "X", "num_heads");
  if (burin_lower_has(self, "position_ids"))
    burin_lower(self, "cos_cache = Gather(cos_cache, position_ids)\n"
                      "sin_cache = Gather(sin_cache, position_ids)");
  burin_lower(self,
              "cos = Unsqueeze(cos_cache, [1])\n"
              "sin = Unsqueeze(sin_cache, [1])\n"
              "size = Gather(Shape(X), [3])\n"
              "width = %s",
              is_partial ? "Reshape(rotary_embedding_dim, [1])" : "size");
  gboolean is_interleaved = burin_lower_get_int(self, "interleaved", 0) != 0;
  if (is_interleaved)
    burin_lower(self, "a = Slice(X, [0], width, [3], [2])\n b = Slice(X, [1], width, [3], [2])");
  else
    burin_lower(self, "a = Slice(X, [0], width / 2, [3])\n b = Slice(X, width / 2, width, [3])");
  burin_lower(self, "Y = Concat(a * cos - b * sin, a * sin + b * cos, axis=3)");
  if (is_interleaved)
    burin_lower(self, "place = Range(0, Squeeze(width, [0]), 1)\n"
                      "Y = Gather(Y, place / 2 + place %% 2 * (width / 2), axis=3)");
  if (is_partial)
    burin_lower(self, "Y = Concat(Y, Slice(X, width, size, [3]), axis=3)");
  if (is_joined)
    join_heads(self, "Y");
  burin_lower_finally(self, "Y = Y");
}

static void
causal_convolution(BurinLowering *self)
{
  int channels = burin_lower_require_size(self, "weight", 0);
  if (!burin_lower_has(self, "dilation"))
    burin_lower_bind_int(self, "dilation", 1);
  burin_lower_bind_ints(self, "dilations", 1, (gint64[]){burin_lower_get_int(self, "dilation", 1)});
  if (burin_lower_has(self, "past_state"))
    burin_lower(self, "whole = Concat(past_state, X, axis=2)");
  else
    burin_lower(self, "history = (Gather(Shape(weight), [2]) - 1) * dilation\n"
                      "whole = Pad(X, Concat([0, 0], history, [0, 0, 0], axis=0))");
  /* One more step at the end keeps the window within an input that has no new steps. */
  burin_lower(self,
              "length = Gather(Shape(X), [2])\n"
              "Y1 = Slice(whole, length, Gather(Shape(whole), [2]), [2])\n"
              "Y = Conv(whole, weight%s, group=%d, dilations=dilations, pads=[0, 1])\n"
              "Y = Slice(Y, [0], [-1], [2])",
              burin_lower_has(self, "bias") ? ", bias" : "", channels);
  burin_lower_finally(self, "Y = %s",
                      burin_lower_is_choice(self, "activation", "none") ? "Y" : "Y * Sigmoid(Y)");
}

/* Leaves @name in float32 as [batch, heads, time, size, 1]: a column for each step. */
static void
split_into_columns(BurinLowering *self, const char *name, const char *heads)
{
  burin_lower(self, "%s = Cast(%s, to=float)", name, name);
  split_heads(self, name, heads);
  burin_lower(self, "%s = Unsqueeze(%s, [4])", name, name);
}

static void
scan_linear_attention(BurinLowering *self, gboolean is_gated, gboolean corrects)
{
  burin_lower(
      self,
      "Y1 = Scan(start, key, value, %s, %s, num_scan_inputs=4, scan_input_axes=[2, 2, 2, 2],\n"
      "          scan_output_axes=[2], body=(before, k, v, g, rate) => (after, state) {\n"
      "  faded = %s\n"
      "  after = faded + k * %s\n"
      "  state = Identity(after)\n"
      "})\n"
      "states = Y1[1]",
      is_gated ? "Exp(decay)" : "key", corrects ? "beta" : "key",
      is_gated ? "before * g" : "Identity(before)",
      corrects ? "(rate * (v - Transpose(k, perm=[0, 1, 3, 2]) @ faded))" : "v");
}

static void
linear_attention(BurinLowering *self)
{
  gboolean is_both = burin_lower_is_choice(self, "update_rule", "gated_delta");
  gboolean is_gated = is_both || burin_lower_is_choice(self, "update_rule", "gated");
  gboolean corrects = is_both || burin_lower_is_choice(self, "update_rule", "delta");
  gboolean has_past = burin_lower_has(self, "past_state");
  const char *heads = burin_lower_get_int(self, "v_num_heads", 0) ? "v_num_heads" : "kv_num_heads";
  split_into_columns(self, "query", "q_num_heads");
  split_into_columns(self, "key", "kv_num_heads");
  split_into_columns(self, "value", heads);
  if (is_gated)
    split_into_columns(self, "decay", heads);
  if (corrects)
    split_into_columns(self, "beta", "Gather(Shape(beta), 2)");
  share_heads(self, "key", "value");
  if (burin_lower_get_int(self, "v_num_heads", 0))
    share_heads(self, "query", "value");
  burin_lower(self, "value = Transpose(value, perm=[0, 1, 2, 4, 3])\n start = %s",
              has_past ? "Cast(past_state, to=float)"
                       : "ConstantOfShape(Concat(Gather(Shape(key), [0, 1, 3]),\n"
                         "                       Gather(Shape(value), [4]), axis=0))");
  scan_linear_attention(self, is_gated, corrects);
  burin_lower(self,
              "like = %s\n"
              "Y1 = CastLike(Y1, like)\n"
              "Y2 = CastLike(Transpose(states, perm=[0, 2, 1, 3, 4]), like)",
              has_past ? "past_state" : "X");
  share_heads(self, "states", "query");
  if (burin_node_get_float(self->node, "scale", 0) == 0)
    burin_lower(self, "scale = 1 / Sqrt(Cast(Gather(Shape(query), 3), to=float))");
  burin_lower(self, "Y = Squeeze(Transpose(query, perm=[0, 1, 2, 4, 3]) @ states, [3]) * scale");
  join_heads(self, "Y");
  burin_lower_finally(self, "Y = CastLike(Y, X)");
}

const BurinExpansion burin_attention_expansions[] = {
    {"Attention", .lower = attention},
    {"CausalConvWithState", .lower = causal_convolution},
    {"LinearAttention", .lower = linear_attention},
    {"RotaryEmbedding", .lower = rotary_embedding},
    {NULL},
};

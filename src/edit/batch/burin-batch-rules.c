/* The table that gives each operator its rule for items. */
#include "edit/batch/burin-batch-rules.h"

#include <string.h>

#define MICROSOFT_DOMAIN "com.microsoft"

static const BurinBatchRule standard_rules[] = {
    {"Abs Acos Acosh Asin Asinh Atan Atanh Bernoulli BitwiseNot Cast Ceil Celu Clip Cos Cosh "
     "Dropout Elu Erf Exp Expm1 Floor Gelu HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu "
     "Log Log1p Mish Neg Not RandomNormalLike RandomUniformLike Reciprocal RegexFullMatch Relu "
     "Round Selu SequenceAt SequenceErase Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt "
     "Swish Tan Tanh ThresholdedRelu",
     burin_follow_unary, "a-"},
    {"CastLike", burin_follow_unary, "a*"},
    {"Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less "
     "LessOrEqual Max Mean Min Mod Mul Or PRelu Pow StringConcat Sub Sum Where Xor",
     burin_follow_broadcast, "x"},

    {"AveragePool Conv ConvInteger ConvTranspose Col2Im DepthToSpace GlobalAveragePool "
     "GlobalLpPool GlobalMaxPool GroupNormalization ImageScaler InstanceNormalization LRN LpPool "
     "Multinomial QLinearConv STFT SpaceToDepth",
     burin_follow_fixed_lanes, "0-"},
    {"BatchNormalization MaxPool", burin_follow_fixed_lanes, "0-", "0-"},
    {"GridSample", burin_follow_fixed_lanes, "0"},
    {"DeformConv", burin_follow_fixed_lanes, "0-0-0"},
    {"GRU LSTM RNN", burin_follow_fixed_lanes, "1---011-", "21"},
    {"Attention", burin_follow_fixed_lanes, "000F0"},
    {"RotaryEmbedding", burin_follow_fixed_lanes, "0TT0"},
    {"MatMul", burin_follow_matmul, "x"},
    {"MatMulInteger", burin_follow_matmul, "xx-"},
    {"QLinearMatMul", burin_follow_matmul, "x--x-"},
    {"Gemm", burin_follow_gemm, "x"},
    {"Einsum", burin_follow_einsum, "x"},
    {"DynamicQuantizeLinear", burin_follow_shared_scale, "a"},
    {"ReverseSequence", burin_follow_reverse_sequence, "x"},
    {"DFT", burin_follow_fourier, "x-"},
    {"NonMaxSuppression NonZero Unique", burin_follow_selection, "a"},

    {"Concat", burin_follow_along_axis, "x"},
    {"LpNormalization Split TopK", burin_follow_along_axis, "x-"},
    {"Hardmax LogSoftmax Softmax", burin_follow_softmax, "x"},
    {"LayerNormalization RMSNormalization SimplifiedLayerNormalization", burin_follow_from_axis,
     "x"},
    {"GatherElements Scatter ScatterElements", burin_follow_elements, "x"},
    {"CumProd CumSum", burin_follow_scan_sum, "x-"},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
     "ReduceSum ReduceSumSquare",
     burin_follow_reduce, "x-"},
    {"ArgMax ArgMin", burin_follow_arg_reduce, "x"},
    {"DequantizeLinear QuantizeLinear", burin_follow_quantize, "x-"},
    {"OneHot", burin_follow_one_hot, "x-"},
    {"Compress", burin_follow_compress, "x-"},
    {"MeanVarianceNormalization", burin_follow_standardize, "x"},
    {"Det Trilu", burin_follow_matrices, "x-"},

    {"Shape Size", burin_follow_shape, "a"},
    {"Reshape", burin_follow_reshape, "as"},
    {"Flatten", burin_follow_flatten, "x"},
    {"Squeeze", burin_follow_squeeze, "x-"},
    {"Unsqueeze", burin_follow_unsqueeze, "x-"},
    {"Transpose", burin_follow_transpose, "x"},
    {"Expand", burin_follow_expand, "xs"},
    {"Tile", burin_follow_tile, "x-"},
    {"Slice", burin_follow_slice, "x-s-"},
    {"AffineGrid", burin_follow_affine_grid, "xs"},
    {"Pad", burin_follow_pad, "x-"},
    {"Resize Upsample", burin_follow_resize, "x--s"},

    {"Gather", burin_follow_gather, "x"},
    {"GatherND", burin_follow_gather_nd, "x"},
    {"ScatterND", burin_follow_scatter_nd, "x"},
    {"RoiAlign", burin_follow_roi_align, "x"},

    {"SequenceConstruct", burin_follow_sequence_building, "a"},
    {"SequenceInsert", burin_follow_sequence_building, "aa-"},
    {"SequenceLength", burin_follow_sequence_length, "a"},
    {"SplitToSequence", burin_follow_split_to_sequence, "x-"},
    {"ConcatFromSequence", burin_follow_concat_from_sequence, "x"},
    {"If", burin_follow_if, "-"},
    {"Loop", burin_follow_loop, "--a"},
    {"Scan", burin_follow_scan, "a"},
    {NULL},
};

static const BurinBatchRule ml_rules[] = {
    {"Binarizer CategoryMapper LabelEncoder OneHotEncoder", burin_follow_unary, "a"},
    {"ArrayFeatureExtractor Imputer LinearClassifier LinearRegressor Normalizer SVMClassifier "
     "SVMRegressor Scaler TreeEnsemble TreeEnsembleClassifier TreeEnsembleRegressor ZipMap",
     burin_follow_rows, "x-"},
    {"FeatureVectorizer", burin_follow_rows, "x"},
    {NULL},
};

/* What ONNX Runtime's optimisers and quantisers leave in a model. */
static const BurinBatchRule microsoft_rules[] = {
    {"Gelu QLinearLeakyRelu QLinearSigmoid QuickGelu", burin_follow_unary, "a-"},
    {"BiasGelu FastGelu MatMulNBits MatMulIntegerToFloat", burin_follow_rows, "x-"},
    {"SkipLayerNormalization SkipSimplifiedLayerNormalization", burin_follow_fixed_lanes, "00-"},
    {"FusedConv", burin_follow_fixed_lanes, "0--0"},
    {"QLinearAveragePool QLinearGlobalAveragePool", burin_follow_fixed_lanes, "0-"},
    {"Attention", burin_follow_fixed_lanes, "0--010-", "01", "35"},
    {"QAttention", burin_follow_fixed_lanes, "0----0--1", "01", "35"},
    {"MultiHeadAttention", burin_follow_fixed_lanes, "000-0000-", "0", "34"},
    {"GroupQueryAttention", burin_follow_fixed_lanes, "000000---00-", "0", "34"},
    {"RotaryEmbedding", burin_follow_fixed_lanes, "00-"},
    {"EmbedLayerNormalization", burin_follow_fixed_lanes, "00-----0", "0", "313"},
    {"QEmbedLayerNormalization", burin_follow_fixed_lanes, "00-----0-", "0", "31"},
    {"FusedMatMul", burin_follow_matmul, "x"},
    {"FusedGemm", burin_follow_gemm, "x"},
    {"QGemm", burin_follow_gemm, "x-"},
    {"QLinearAdd QLinearMul", burin_follow_broadcast, "x--x-"},
    {"QLinearSoftmax", burin_follow_from_axis, "x-"},
    {"QLinearConcat", burin_follow_along_axis, "--x--x--x--x--x--x--x--x-"},
    {"DequantizeLinear QuantizeLinear", burin_follow_quantize, "x-"},
    {"DynamicQuantizeLSTM DynamicQuantizeMatMul", burin_follow_shared_scale, "a"},
    {NULL},
};

static void
index_rules(GHashTable *index, const char *domain, const BurinBatchRule *rules)
{
  GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
  for (const BurinBatchRule *rule = rules; rule->op_types; rule++) {
    g_auto(GStrv) names = g_strsplit(rule->op_types, " ", -1);
    for (char **name = names; *name; name++)
      g_hash_table_insert(by_name, (gpointer)g_intern_string(*name), (gpointer)rule);
  }
  g_hash_table_insert(index, (gpointer)domain, by_name);
}

static gpointer
build_index(gpointer unused)
{
  GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
  index_rules(index, "", standard_rules);
  index_rules(index, "ai.onnx.ml", ml_rules);
  index_rules(index, MICROSOFT_DOMAIN, microsoft_rules);
  return index;
}

const BurinBatchRule *
burin_node_get_batch_rule(BurinNode *node)
{
  static GOnce once = G_ONCE_INIT;
  GHashTable *by_name =
      g_hash_table_lookup(g_once(&once, build_index, NULL), burin_node_get_domain(node));
  if (!by_name || burin_node_get_callee(node))
    return NULL;
  return g_hash_table_lookup(by_name, burin_node_get_op_type(node));
}

char
burin_letter_for_slot(const char *letters, guint slot)
{
  return letters[MIN(slot, strlen(letters) - 1)];
}

char
burin_node_get_batch_role(BurinNode *node, guint slot)
{
  const BurinBatchRule *rule = burin_node_get_batch_rule(node);
  return rule ? burin_letter_for_slot(rule->roles, slot) : BURIN_ROLE_ANY_RANK;
}

gboolean
burin_node_is_microsoft(BurinNode *node)
{
  return g_str_equal(burin_node_get_domain(node), MICROSOFT_DOMAIN);
}

gboolean
burin_node_reads_offset(BurinNode *node, guint slot, int rank)
{
  return slot == 1 && (rank == 0 || rank == 1) && burin_node_is_microsoft(node) &&
         g_str_equal(burin_node_get_op_type(node), "RotaryEmbedding");
}

gboolean
burin_role_takes_items(char role)
{
  return role != BURIN_ROLE_SHARED && role != BURIN_ROLE_SIZES && role != BURIN_ROLE_IGNORED;
}

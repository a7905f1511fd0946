/* The table of the operators' roles, and the few exceptions to their signatures. */
#include "edit/precision/burin-operator-roles.h"

#include <stdlib.h>
#include <string.h>

/* In the order of strcmp(). */
static const BurinOperatorTraits operators[] = {
    {"Abs", BURIN_ROLE_ABSOLUTE},
    {"Acos", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_NEAR_ZERO},
    {"Acosh", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_NEAR_ZERO},
    {"Add", BURIN_ROLE_ADD},
    {"AffineGrid", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_COORDINATE},
    {"ArgMax", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_RANKING},
    {"ArgMin", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_RANKING},
    {"Asin", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_NEAR_ZERO},
    {"Atanh", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_NEAR_ZERO},
    {"Attention", BURIN_ROLE_LAYER, .mask_slot = 3},
    {"AveragePool", BURIN_ROLE_FOLLOW},
    {"BatchNormalization", BURIN_ROLE_NORMALIZE},
    {"BitCast", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_COMPARISON},
    {"Cast", BURIN_ROLE_CAST},
    {"CastLike", BURIN_ROLE_CAST},
    {"CausalConvWithState", BURIN_ROLE_PRODUCT},
    {"Ceil", BURIN_ROLE_FOLLOW, .purpose = BURIN_PURPOSE_INTEGER},
    {"Celu", BURIN_ROLE_FOLLOW},
    {"CenterCropPad", BURIN_ROLE_MOVE},
    {"Clip", BURIN_ROLE_CLIP},
    {"Col2Im", BURIN_ROLE_FOLLOW},
    {"Compress", BURIN_ROLE_MOVE},
    {"Concat", BURIN_ROLE_MOVE},
    {"ConcatFromSequence", BURIN_ROLE_MOVE},
    {"ConstantOfShape", BURIN_ROLE_FILL},
    {"Conv", BURIN_ROLE_PRODUCT},
    {"ConvInteger", BURIN_ROLE_INTEGER_PRODUCT},
    {"ConvTranspose", BURIN_ROLE_PRODUCT},
    {"Cos", BURIN_ROLE_SIGNED_UNIT, .purpose = BURIN_PURPOSE_ANGLE},
    {"Cosh", BURIN_ROLE_EXPONENTIAL},
    {"CumProd", BURIN_ROLE_TOTAL, .is_delicate = TRUE},
    {"CumSum", BURIN_ROLE_TOTAL, .is_delicate = TRUE},
    {"DFT", BURIN_ROLE_TOTAL, .is_delicate = TRUE},
    {"DeformConv", BURIN_ROLE_PRODUCT},
    {"DepthToSpace", BURIN_ROLE_MOVE},
    {"DequantizeLinear", BURIN_ROLE_DEQUANTIZE, .purpose = BURIN_PURPOSE_QUANTIZATION,
     .first_slot = 1},
    {"DequantizePacked", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_QUANTIZATION, .first_slot = 1},
    {"Det", BURIN_ROLE_TOTAL, .is_delicate = TRUE},
    {"Div", BURIN_ROLE_DIVIDE, .purpose = BURIN_PURPOSE_NEAR_ZERO, .first_slot = 1},
    {"Dropout", BURIN_ROLE_MOVE},
    {"DynamicQuantizeLinear", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_RANKING},
    {"Einsum", BURIN_ROLE_PRODUCT},
    {"Elu", BURIN_ROLE_FOLLOW},
    {"Equal", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_COMPARISON},
    {"Erf", BURIN_ROLE_SIGNED_UNIT},
    {"Exp", BURIN_ROLE_EXPONENTIAL},
    {"Expand", BURIN_ROLE_MOVE},
    {"Expm1", BURIN_ROLE_EXPONENTIAL},
    {"EyeLike", BURIN_ROLE_UNIT},
    {"Flatten", BURIN_ROLE_MOVE},
    {"Floor", BURIN_ROLE_FOLLOW, .purpose = BURIN_PURPOSE_INTEGER},
    {"GRU", BURIN_ROLE_LAYER},
    {"Gather", BURIN_ROLE_MOVE},
    {"GatherElements", BURIN_ROLE_MOVE},
    {"GatherND", BURIN_ROLE_MOVE},
    {"Gelu", BURIN_ROLE_FOLLOW},
    {"Gemm", BURIN_ROLE_PRODUCT},
    {"GlobalAveragePool", BURIN_ROLE_SUMMARY},
    {"GlobalLpPool", BURIN_ROLE_TOTAL, .is_delicate = TRUE},
    {"GlobalMaxPool", BURIN_ROLE_SUMMARY},
    {"Greater", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_COMPARISON},
    {"GreaterOrEqual", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_COMPARISON},
    {"GridSample", BURIN_ROLE_FOLLOW, .purpose = BURIN_PURPOSE_COORDINATE, .first_slot = 1},
    {"GroupNormalization", BURIN_ROLE_NORMALIZE, .is_delicate = TRUE},
    {"GroupedMatMul", BURIN_ROLE_PRODUCT},
    {"HardSigmoid", BURIN_ROLE_UNIT},
    {"HardSwish", BURIN_ROLE_FOLLOW},
    {"Hardmax", BURIN_ROLE_UNIT, .purpose = BURIN_PURPOSE_RANKING},
    {"Identity", BURIN_ROLE_MOVE},
    {"InstanceNormalization", BURIN_ROLE_NORMALIZE, .is_delicate = TRUE},
    {"LRN", BURIN_ROLE_FOLLOW, .is_delicate = TRUE},
    {"LSTM", BURIN_ROLE_LAYER},
    {"LayerNormalization", BURIN_ROLE_NORMALIZE},
    {"LeakyRelu", BURIN_ROLE_FOLLOW},
    {"Less", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_COMPARISON},
    {"LessOrEqual", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_COMPARISON},
    {"LinearAttention", BURIN_ROLE_LAYER},
    {"Log", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_NEAR_ZERO},
    {"Log1p", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_NEAR_ZERO},
    {"LogCumSumExp", BURIN_ROLE_FOLLOW, .is_delicate = TRUE},
    {"LogSoftmax", BURIN_ROLE_FOLLOW},
    {"LpNormalization", BURIN_ROLE_NORMALIZE, .is_delicate = TRUE},
    {"LpPool", BURIN_ROLE_FOLLOW, .is_delicate = TRUE},
    {"MatMul", BURIN_ROLE_PRODUCT},
    {"MatMulInteger", BURIN_ROLE_INTEGER_PRODUCT},
    {"Max", BURIN_ROLE_MAXIMUM},
    {"MaxPool", BURIN_ROLE_FOLLOW},
    {"MaxRoiPool", BURIN_ROLE_FOLLOW, .purpose = BURIN_PURPOSE_COORDINATE, .first_slot = 1},
    {"MaxUnpool", BURIN_ROLE_MOVE},
    {"Mean", BURIN_ROLE_FOLLOW},
    {"MeanVarianceNormalization", BURIN_ROLE_NORMALIZE, .is_delicate = TRUE},
    {"MelWeightMatrix", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_COORDINATE},
    {"Min", BURIN_ROLE_MINIMUM},
    {"Mish", BURIN_ROLE_FOLLOW},
    {"Mod", BURIN_ROLE_FOLLOW, .purpose = BURIN_PURPOSE_INTEGER},
    {"Mul", BURIN_ROLE_MULTIPLY},
    {"Multinomial", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_RANKING},
    {"Neg", BURIN_ROLE_NEGATE},
    {"NegativeLogLikelihoodLoss", BURIN_ROLE_OTHER, .is_delicate = TRUE},
    {"NonMaxSuppression", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_COORDINATE},
    {"NonZero", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_COMPARISON},
    {"OneHot", BURIN_ROLE_MOVE, .purpose = BURIN_PURPOSE_INTEGER},
    {"Optional", BURIN_ROLE_MOVE},
    {"OptionalGetElement", BURIN_ROLE_MOVE},
    {"PRelu", BURIN_ROLE_FOLLOW},
    {"Pad", BURIN_ROLE_MOVE},
    {"Pow", BURIN_ROLE_POWER, .is_delicate = TRUE},
    {"QLinearConv", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_QUANTIZATION, .first_slot = 1},
    {"QLinearMatMul", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_QUANTIZATION, .first_slot = 1},
    {"QuantizeLinear", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_QUANTIZATION, .first_slot = 1},
    {"RMSNormalization", BURIN_ROLE_NORMALIZE},
    {"RNN", BURIN_ROLE_LAYER},
    {"Range", BURIN_ROLE_FOLLOW, .purpose = BURIN_PURPOSE_INTEGER},
    {"Reciprocal", BURIN_ROLE_RECIPROCAL, .purpose = BURIN_PURPOSE_NEAR_ZERO},
    {"ReduceL1", BURIN_ROLE_TOTAL, .is_delicate = TRUE},
    {"ReduceL2", BURIN_ROLE_TOTAL, .is_delicate = TRUE},
    {"ReduceLogSum", BURIN_ROLE_OTHER, .is_delicate = TRUE, .purpose = BURIN_PURPOSE_NEAR_ZERO},
    {"ReduceLogSumExp", BURIN_ROLE_SUMMARY, .is_delicate = TRUE},
    {"ReduceMax", BURIN_ROLE_SUMMARY},
    {"ReduceMean", BURIN_ROLE_SUMMARY, .is_delicate = TRUE},
    {"ReduceMin", BURIN_ROLE_SUMMARY},
    {"ReduceProd", BURIN_ROLE_TOTAL, .is_delicate = TRUE},
    {"ReduceSum", BURIN_ROLE_TOTAL, .is_delicate = TRUE},
    {"ReduceSumSquare", BURIN_ROLE_TOTAL, .is_delicate = TRUE},
    {"Relu", BURIN_ROLE_RECTIFY},
    {"Reshape", BURIN_ROLE_MOVE},
    {"Resize", BURIN_ROLE_FOLLOW, .purpose = BURIN_PURPOSE_COORDINATE, .first_slot = 1},
    {"ReverseSequence", BURIN_ROLE_MOVE},
    {"RoiAlign", BURIN_ROLE_FOLLOW, .purpose = BURIN_PURPOSE_COORDINATE, .first_slot = 1},
    {"RotaryEmbedding", BURIN_ROLE_FOLLOW},
    {"Round", BURIN_ROLE_FOLLOW, .purpose = BURIN_PURPOSE_INTEGER},
    {"STFT", BURIN_ROLE_TOTAL, .is_delicate = TRUE},
    {"Scatter", BURIN_ROLE_MOVE},
    {"ScatterElements", BURIN_ROLE_MOVE},
    {"ScatterND", BURIN_ROLE_MOVE},
    {"Selu", BURIN_ROLE_FOLLOW},
    {"SequenceAt", BURIN_ROLE_MOVE},
    {"SequenceConstruct", BURIN_ROLE_MOVE},
    {"SequenceErase", BURIN_ROLE_MOVE},
    {"SequenceInsert", BURIN_ROLE_MOVE},
    {"Shape", BURIN_ROLE_SIZE},
    {"Shrink", BURIN_ROLE_FOLLOW, .purpose = BURIN_PURPOSE_RANKING},
    {"Sigmoid", BURIN_ROLE_UNIT},
    {"Sign", BURIN_ROLE_SIGNED_UNIT, .purpose = BURIN_PURPOSE_COMPARISON},
    {"SimplifiedLayerNormalization", BURIN_ROLE_NORMALIZE},
    {"Sin", BURIN_ROLE_SIGNED_UNIT, .purpose = BURIN_PURPOSE_ANGLE},
    {"Sinh", BURIN_ROLE_EXPONENTIAL},
    {"Size", BURIN_ROLE_SIZE},
    {"Slice", BURIN_ROLE_MOVE},
    {"Softmax", BURIN_ROLE_SOFTMAX},
    {"SoftmaxCrossEntropyLoss", BURIN_ROLE_OTHER, .is_delicate = TRUE},
    {"Softplus", BURIN_ROLE_FOLLOW},
    {"Softsign", BURIN_ROLE_SIGNED_UNIT},
    {"SpaceToDepth", BURIN_ROLE_MOVE},
    {"Split", BURIN_ROLE_MOVE},
    {"SplitToSequence", BURIN_ROLE_MOVE},
    {"Sqrt", BURIN_ROLE_ROOT},
    {"Squeeze", BURIN_ROLE_MOVE},
    {"Sub", BURIN_ROLE_SUBTRACT},
    {"Sum", BURIN_ROLE_ADD},
    {"Swish", BURIN_ROLE_FOLLOW},
    {"Tan", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_ANGLE},
    {"Tanh", BURIN_ROLE_SIGNED_UNIT},
    {"TensorScatter", BURIN_ROLE_MOVE},
    {"ThresholdedRelu", BURIN_ROLE_FOLLOW, .purpose = BURIN_PURPOSE_RANKING},
    {"Tile", BURIN_ROLE_MOVE},
    {"TopK", BURIN_ROLE_MOVE, .purpose = BURIN_PURPOSE_RANKING},
    {"Transpose", BURIN_ROLE_MOVE},
    {"Trilu", BURIN_ROLE_MOVE},
    {"Unique", BURIN_ROLE_MOVE, .purpose = BURIN_PURPOSE_COMPARISON},
    {"Unsqueeze", BURIN_ROLE_MOVE},
    {"Upsample", BURIN_ROLE_FOLLOW, .purpose = BURIN_PURPOSE_COORDINATE, .first_slot = 1},
    {"Where", BURIN_ROLE_MOVE},
};

/* Those of com.microsoft that ONNX Runtime runs in float16 and float32, in the same order. */
static const BurinOperatorTraits fused_operators[] = {
    {"Attention", BURIN_ROLE_LAYER, .mask_slot = 5},
    {"BiasGelu", BURIN_ROLE_FOLLOW},
    {"EmbedLayerNormalization", BURIN_ROLE_OTHER},
    {"FastGelu", BURIN_ROLE_FOLLOW},
    {"FusedConv", BURIN_ROLE_PRODUCT},
    {"FusedGemm", BURIN_ROLE_PRODUCT},
    {"FusedMatMul", BURIN_ROLE_PRODUCT},
    {"GatherBlockQuantized", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_QUANTIZATION,
     .first_slot = 2},
    {"Gelu", BURIN_ROLE_FOLLOW},
    {"GroupQueryAttention", BURIN_ROLE_LAYER, .mask_slot = 10},
    {"MatMulNBits", BURIN_ROLE_OTHER, .purpose = BURIN_PURPOSE_QUANTIZATION, .first_slot = 2,
     .rounds_data = TRUE},
    {"MultiHeadAttention", BURIN_ROLE_LAYER, .mask_slot = 5},
    {"QuickGelu", BURIN_ROLE_FOLLOW},
    {"RotaryEmbedding", BURIN_ROLE_FOLLOW},
    {"SkipLayerNormalization", BURIN_ROLE_NORMALIZE, .adds_residual = TRUE},
    {"SkipSimplifiedLayerNormalization", BURIN_ROLE_NORMALIZE, .adds_residual = TRUE},
};

static int
compare_with_row(const void *op_type, const void *row)
{
  return strcmp(op_type, ((const BurinOperatorTraits *)row)->op_type);
}

const BurinOperatorTraits *
burin_node_get_operator_traits(BurinNode *node)
{
  static const BurinOperatorTraits other = {"", BURIN_ROLE_OTHER};
  const char *op_type = burin_node_get_op_type(node);
  const BurinOperatorTraits *row = NULL;
  if (!*burin_node_get_domain(node))
    row = bsearch(op_type, operators, G_N_ELEMENTS(operators), sizeof *row, compare_with_row);
  else if (g_str_equal(burin_node_get_domain(node), "com.microsoft"))
    row = bsearch(op_type, fused_operators, G_N_ELEMENTS(fused_operators), sizeof *row,
                  compare_with_row);
  return row ? row : &other;
}

gboolean
burin_node_is_product(BurinNode *node)
{
  BurinOperatorRole role = burin_node_get_role(node);
  return role == BURIN_ROLE_PRODUCT || role == BURIN_ROLE_LAYER;
}

static gboolean
is_among(BurinNode *node, const char *const *op_types)
{
  return !*burin_node_get_domain(node) && g_strv_contains(op_types, burin_node_get_op_type(node));
}

gboolean
burin_node_fails_in_16_bits(BurinNode *node)
{
  static const char *const failing[] = {
      "Bernoulli",       "BlackmanWindow",    "EyeLike",
      "HammingWindow",   "HannWindow",        "MeanVarianceNormalization",
      "MelWeightMatrix", "RandomNormal",      "RandomNormalLike",
      "RandomUniform",   "RandomUniformLike", NULL};
  static const char *const scatters[] = {"ScatterElements", "ScatterND", NULL};
  if (is_among(node, scatters) && burin_node_find_attribute(node, "reduction"))
    return !g_str_equal(burin_node_get_string(node, "reduction", ""), "none");
  /* ONNX Runtime shows a masked score as the lowest number of the type. */
  if (burin_node_is(node, "Attention"))
    return burin_node_get_output(node, 3) != NULL;
  return is_among(node, failing);
}

gboolean
burin_node_takes_any_type(BurinNode *node, guint slot)
{
  static const char *const op_types[] = {"Cast",  "CastLike", "IsInf", "IsNaN",
                                         "Shape", "Size",     NULL};
  return slot == 0 && is_among(node, op_types);
}

const char *
burin_node_get_type_attribute(BurinNode *node)
{
  static const char *const with_dtype[] = {
      "Bernoulli",     "EyeLike",           "RandomNormal",  "RandomNormalLike",
      "RandomUniform", "RandomUniformLike", "SequenceEmpty", NULL};
  static const char *const windows[] = {"BlackmanWindow", "HammingWindow", "HannWindow",
                                        "MelWeightMatrix", NULL};
  if (burin_node_is(node, "Cast"))
    return "to";
  if (burin_node_is(node, "ConstantOfShape"))
    return "value";
  if (burin_node_is(node, "Optional") && burin_node_find_attribute(node, "type"))
    return "type";
  if (is_among(node, with_dtype))
    return "dtype";
  if (is_among(node, windows))
    return "output_datatype";
  return burin_node_get_int(node, "output_dtype", 0) ? "output_dtype" : NULL;
}

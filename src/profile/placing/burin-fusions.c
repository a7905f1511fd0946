/* The tables of ONNX Runtime's fusions, additions and names. */

#include "profile/placing/burin-fusions.h"

#define ACTIVATION                                                                                 \
  "Relu|Clip|LeakyRelu|Sigmoid|Tanh|HardSigmoid|HardSwish|Elu|Selu|Softplus|Softsign|"             \
  "ThresholdedRelu"
#define NORMALISING "Add Sub Pow Mul Cast ReduceMean"
#define REQUANTISING "Relu|Clip QuantizeLinear"
#define RESHAPING "Reshape|Squeeze|Unsqueeze"
#define ATTENDING "MatMul Add Mul Div Reshape Transpose Split Where"

static const BurinFusion fusions[] = {
    {"Conv FusedConv NhwcConv NhwcFusedConv", "Conv", "Pad",
     "BatchNormalization Mul Add Add|Sum " ACTIVATION},
    {"Conv", "BatchNormalization Mul", "", ACTIVATION},
    {"MaxPool NhwcMaxPool", "MaxPool", "Pad", ""},
    {"AveragePool", "AveragePool", "Pad", ""},
    {"Upsample", "Resize", "", ""},
    {"Clip", "Clip", "Relu", ""},
    {"Where", "Where", "Not", ""},
    {"Transpose", "Transpose", "Transpose", ""},
    {"Reshape", "Reshape", "Reshape Squeeze Unsqueeze", RESHAPING " " RESHAPING},
    {"Split", "Gather Slice", "", ""},
    {"QuantizeLinear", "QuantizeLinear", "Relu Clip", ""},

    {"Gemm", "Gemm", "Transpose", "Sum Transpose"},
    {"Gemm", "MatMul", "Transpose", "Add|BatchNormalization"},
    {"FusedGemm", "Gemm", "Transpose", "Sum " ACTIVATION},
    {"FusedGemm", "MatMul", "Transpose", "Add|BatchNormalization " ACTIVATION},
    {"FusedMatMul", "MatMul", "Transpose Mul Div", "Mul|Div"},
    {"MatMulNBits", "MatMulNBits MatMul Gemm", "DequantizeLinear", "Add"},
    {"MatMulIntegerToFloat DynamicQuantizeMatMul", "MatMulInteger", "Mul DynamicQuantizeLinear",
     "Cast Mul Add"},
    {"MatMulIntegerToFloat", "MatMul", "DequantizeLinear", ""},
    {"QGemm", "Gemm MatMul", "DequantizeLinear", "Add " REQUANTISING},

    {"Gelu", "Erf", "Div Mul", "Add Mul Mul"},
    {"BiasGelu", "Erf", "Div Mul Add", "Add Mul Mul"},
    {"BiasGelu FastGelu", "Gelu FastGelu", "Add", ""},
    {"FastGelu", "Tanh", "Mul Add Pow Cast", "Add Mul Mul"},
    {"QuickGelu", "Sigmoid", "Mul", "Mul"},
    {"BiasSoftmax", "Softmax", "Add", ""},
    {"LayerNormalization", "Sqrt", NORMALISING, "Div Cast Mul Add"},
    {"SimplifiedLayerNormalization", "Sqrt", NORMALISING, "Div|Reciprocal Mul Cast Mul"},
    {"SkipLayerNormalization", "Sqrt", NORMALISING, "Div Mul Add"},
    {"SkipLayerNormalization", "LayerNormalization", "Add", ""},
    {"EmbedLayerNormalization", "Sqrt", NORMALISING " Gather", "Div Mul Add"},
    {"EmbedLayerNormalization", "LayerNormalization", "Add Gather", ""},
    {"Attention MultiHeadAttention", "Softmax", ATTENDING, "MatMul Transpose Reshape"},
};

const BurinFusion *
burin_fusion_find(const char *kernel_op_type, const char *head_op_type)
{
  static const BurinFusion alone = {.before = "", .after = ""};
  static const BurinFusion quantised = {.before = "DequantizeLinear", .after = REQUANTISING};

  for (gsize i = 0; i < G_N_ELEMENTS(fusions); i++)
    if (burin_word_is_among(kernel_op_type, fusions[i].kernels) &&
        burin_word_is_among(head_op_type, fusions[i].heads))
      return &fusions[i];
  if (g_str_has_prefix(kernel_op_type, "QLinear") &&
      g_str_equal(kernel_op_type + strlen("QLinear"), head_op_type))
    return &quantised;
  return g_str_equal(kernel_op_type, head_op_type) ? &alone : NULL;
}

gboolean
burin_site_may_be_expanded(const BurinSite *site)
{
  static const char always[] =
      "Attention Bernoulli CastLike Celu CenterCropPad Gelu GroupNormalization HardSwish "
      "LayerNormalization Mish NegativeLogLikelihoodLoss RMSNormalization SequenceMap "
      "RotaryEmbedding SoftmaxCrossEntropyLoss Swish";
  static const char unless_float32[] =
      "Clip Elu GreaterOrEqual HardSigmoid LeakyRelu LessOrEqual LogSoftmax "
      "MeanVarianceNormalization PRelu ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp "
      "ReduceSumSquare Relu Selu Shrink Softmax Softplus Softsign ThresholdedRelu";
  const BurinType *type =
      site->inputs->len > 0 ? ((BurinWire *)site->inputs->pdata[0])->type : NULL;

  return burin_word_is_among(site->op_type, always) ||
         (type != NULL && type->dtype != BURIN_DTYPE_FLOAT32 &&
          burin_word_is_among(site->op_type, unless_float32));
}

BurinAddition
burin_addition_find(const BurinLoggedKernel *kernel)
{
  static const struct {
    const char *op_types, *name_start;
    BurinAddition addition;
  } additions[] = {
      {"MemcpyFromHost", "", {BURIN_ROLE_COPY, BURIN_SERVES_NEXT, TRUE}},
      {"MemcpyToHost", "", {BURIN_ROLE_COPY, BURIN_SERVES_PREVIOUS, TRUE}},
      {"ReorderInput", "", {BURIN_ROLE_LAYOUT, BURIN_SERVES_NEXT, TRUE}},
      {"ReorderOutput", "", {BURIN_ROLE_LAYOUT, BURIN_SERVES_PREVIOUS, TRUE}},
      {"Reshape", "gemm_input_reshape", {BURIN_ROLE_LAYOUT, BURIN_SERVES_NEXT, TRUE}},
      {"Reshape", "gemm_output_reshape", {BURIN_ROLE_LAYOUT, BURIN_SERVES_PREVIOUS, TRUE}},
      {"Cast", BURIN_WIDENED_PREFIX, {BURIN_ROLE_CAST, BURIN_SERVES_EITHER, TRUE}},
      {"Cast QuantizeLinear DequantizeLinear", "", {BURIN_ROLE_CAST, BURIN_SERVES_EITHER, FALSE}},
      {"Squeeze", "", {BURIN_ROLE_LAYOUT, BURIN_SERVES_PREVIOUS, FALSE}},
      {"Transpose Reshape Unsqueeze", "", {BURIN_ROLE_LAYOUT, BURIN_SERVES_EITHER, FALSE}},
      /* It puts a shape in order again, once a Transpose has been moved past a Shape. */
      {"Gather", "", {BURIN_ROLE_LAYOUT, BURIN_SERVES_PREVIOUS, FALSE}},
      {"Identity", "", {BURIN_ROLE_COPY, BURIN_SERVES_EITHER, FALSE}},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(additions); i++)
    if (burin_word_is_among(kernel->op_type, additions[i].op_types) &&
        g_str_has_prefix(kernel->name, additions[i].name_start))
      return additions[i].addition;
  return (BurinAddition){.role = BURIN_ROLE_WORK};
}

static gboolean
strip_ending(GString *name, const char *ending)
{
  if (!g_str_has_suffix(name->str, ending))
    return FALSE;
  g_string_truncate(name, name->len - strlen(ending));
  return TRUE;
}

/* The number that makes a name unique. */
static gboolean
strip_token(GString *name)
{
  const char *token = g_strrstr(name->str, "_token_");
  const char *number = token != NULL ? token + strlen("_token_") : "";
  if (*number == '\0' || number[strspn(number, "0123456789")] != '\0')
    return FALSE;
  g_string_truncate(name, token - name->str);
  return TRUE;
}

/* As in "fc/MatMul/MatMulAddFusion" and "act/Mul/QuickGeluFusion/". */
static gboolean
strip_optimiser(GString *name)
{
  const char *last = strrchr(name->str, '/');
  if (last == NULL || (last[1] != '\0' && strstr(last, "Fusion") == NULL))
    return FALSE;
  g_string_truncate(name, last - name->str);
  return TRUE;
}

gboolean
burin_kernel_name_strip(GString *name)
{
  static const char *const endings[] = {"_nchwc",       "_bn",         "_mul",   "_new_reshape",
                                        "_transformed", "/duplicated", "_quant", "_pre_q",
                                        "_q",           "_dq"};

  if (g_str_has_prefix(name->str, "fused ")) {
    g_string_erase(name, 0, strlen("fused "));
    return TRUE;
  }
  if (strip_token(name) || strip_optimiser(name))
    return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS(endings); i++)
    if (strip_ending(name, endings[i]))
      return TRUE;
  if (!g_str_has_prefix(name->str, BURIN_WIDENED_PREFIX))
    return FALSE;
  g_string_erase(name, 0, strlen(BURIN_WIDENED_PREFIX));
  return TRUE;
}

gboolean
burin_kernel_is_unnamed(const BurinLoggedKernel *kernel)
{
  g_autofree char *numbered =
      g_strdup_printf("%s_%" G_GINT64_FORMAT, kernel->op_type, kernel->node_index);
  return kernel->name[0] == '\0' || g_str_equal(kernel->name, numbered);
}

gboolean
burin_kernel_has_made_up_name(const BurinLoggedKernel *kernel)
{
  g_autoptr(GString) stem = g_string_new(kernel->name);
  while (burin_kernel_name_strip(stem))
    continue;
  return stem->len == 0 || burin_kernel_is_unnamed(kernel) ||
         g_str_has_prefix(stem->str, "_inlfunc_") || g_str_has_prefix(stem->str, "_if_") ||
         strstr(kernel->op_type, stem->str) != NULL ||
         burin_word_is_among(stem->str, "GPT2Gelu MatMulBnFusion_Gemm");
}

gboolean
burin_kernel_is_compiled(const BurinLoggedKernel *kernel)
{
  const char *end = strstr(kernel->provider, "ExecutionProvider");
  g_autofree char *provider = g_strndup(kernel->provider, end != NULL ? end - kernel->provider : 0);
  return provider[0] != '\0' && !g_str_equal(provider, "CPU") &&
         strcasestr(kernel->name, provider) != NULL;
}

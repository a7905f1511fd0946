/* The category, the summary and the attributes' choices of each operator. */

#include "ops/schema/burin-catalog.h"

#include <glib/gi18n-lib.h>

typedef struct {
  const char *name;
  BurinCategory category;
  const char *summary;
} CatalogEntry;

/* Sorted by name. No name occurs in two of the standard domains. */
static const CatalogEntry entries[] = {
    {"Abs", BURIN_CATEGORY_MATH, N_("Absolute value")},
    {"Acos", BURIN_CATEGORY_MATH, N_("Inverse cosine")},
    {"Acosh", BURIN_CATEGORY_MATH, N_("Inverse hyperbolic cosine")},
    {"Adagrad", BURIN_CATEGORY_TRAINING, N_("One step of the Adagrad optimizer")},
    {"Adam", BURIN_CATEGORY_TRAINING, N_("One step of the Adam optimizer")},
    {"Add", BURIN_CATEGORY_MATH, N_("Adds two tensors")},
    {"AffineGrid", BURIN_CATEGORY_IMAGE, N_("Sampling coordinates for affine transforms")},
    {"And", BURIN_CATEGORY_LOGIC, N_("True where both are true")},
    {"ArgMax", BURIN_CATEGORY_REDUCTION, N_("Position of the largest value along an axis")},
    {"ArgMin", BURIN_CATEGORY_REDUCTION, N_("Position of the smallest value along an axis")},
    {"ArrayFeatureExtractor", BURIN_CATEGORY_CLASSICAL, N_("Picks columns by index")},
    {"Asin", BURIN_CATEGORY_MATH, N_("Inverse sine")},
    {"Asinh", BURIN_CATEGORY_MATH, N_("Inverse hyperbolic sine")},
    {"Atan", BURIN_CATEGORY_MATH, N_("Inverse tangent")},
    {"Atanh", BURIN_CATEGORY_MATH, N_("Inverse hyperbolic tangent")},
    {"Attention", BURIN_CATEGORY_LAYER,
     N_("Scaled dot-product attention with masks, grouped heads and a cache")},
    {"AveragePool", BURIN_CATEGORY_POOL, N_("Mean of each sliding window")},
    {"BatchNormalization", BURIN_CATEGORY_NORMALIZATION,
     N_("Normalizes each channel with running or batch statistics")},
    {"Bernoulli", BURIN_CATEGORY_CONSTANT, N_("Draws 0 or 1 with given probabilities")},
    {"Binarizer", BURIN_CATEGORY_CLASSICAL, N_("Gives 1 above a threshold and 0 elsewhere")},
    {"BitCast", BURIN_CATEGORY_DATA, N_("Reads the same bits as another element type")},
    {"BitShift", BURIN_CATEGORY_LOGIC, N_("Shifts bits left or right")},
    {"BitwiseAnd", BURIN_CATEGORY_LOGIC, N_("Bits set in both")},
    {"BitwiseNot", BURIN_CATEGORY_LOGIC, N_("Flips every bit")},
    {"BitwiseOr", BURIN_CATEGORY_LOGIC, N_("Bits set in either")},
    {"BitwiseXor", BURIN_CATEGORY_LOGIC, N_("Bits set in exactly one")},
    {"BlackmanWindow", BURIN_CATEGORY_SIGNAL, N_("The Blackman window of a given length")},
    {"Cast", BURIN_CATEGORY_DATA, N_("Converts to another element type")},
    {"CastLike", BURIN_CATEGORY_DATA, N_("Converts to the element type of another tensor")},
    {"CastMap", BURIN_CATEGORY_CLASSICAL, N_("Turns a map into a row of values")},
    {"CategoryMapper", BURIN_CATEGORY_CLASSICAL, N_("Translates between strings and integers")},
    {"CausalConvWithState", BURIN_CATEGORY_LAYER,
     N_("Depthwise convolution over past steps that carries its history")},
    {"Ceil", BURIN_CATEGORY_MATH, N_("Rounds up")},
    {"Celu", BURIN_CATEGORY_ACTIVATION, N_("Exponential linear unit with a continuous slope")},
    {"CenterCropPad", BURIN_CATEGORY_IMAGE, N_("Crops or pads around the center")},
    {"Clip", BURIN_CATEGORY_ACTIVATION, N_("Limits values to a range")},
    {"Col2Im", BURIN_CATEGORY_IMAGE, N_("Adds column blocks back into an image")},
    {"Compress", BURIN_CATEGORY_DATA, N_("Keeps the slices where a condition is true")},
    {"Concat", BURIN_CATEGORY_DATA, N_("Joins tensors along an axis")},
    {"ConcatFromSequence", BURIN_CATEGORY_SEQUENCE,
     N_("Joins or stacks the tensors of a sequence")},
    {"Constant", BURIN_CATEGORY_CONSTANT, N_("A fixed value")},
    {"ConstantOfShape", BURIN_CATEGORY_CONSTANT, N_("Fills a given shape with one value")},
    {"Conv", BURIN_CATEGORY_LAYER, N_("Slides learned filters over the spatial axes")},
    {"ConvInteger", BURIN_CATEGORY_QUANTIZATION,
     N_("Convolution of 8-bit integers into 32-bit sums")},
    {"ConvTranspose", BURIN_CATEGORY_LAYER,
     N_("Spreads each input position through learned filters, enlarging it")},
    {"Cos", BURIN_CATEGORY_MATH, N_("Cosine")},
    {"Cosh", BURIN_CATEGORY_MATH, N_("Hyperbolic cosine")},
    {"CumProd", BURIN_CATEGORY_REDUCTION, N_("Running product along an axis")},
    {"CumSum", BURIN_CATEGORY_REDUCTION, N_("Running sum along an axis")},
    {"DFT", BURIN_CATEGORY_SIGNAL, N_("Discrete Fourier transform or its inverse")},
    {"DeformConv", BURIN_CATEGORY_LAYER, N_("Convolution whose taps move by given offsets")},
    {"DepthToSpace", BURIN_CATEGORY_SHAPE, N_("Moves blocks of channels into height and width")},
    {"DequantizeLinear", BURIN_CATEGORY_QUANTIZATION,
     N_("Restores real values by a scale and a zero point")},
    {"DequantizePacked", BURIN_CATEGORY_QUANTIZATION,
     N_("Decodes block-quantized bytes into real values")},
    {"Det", BURIN_CATEGORY_MATH, N_("Determinant of each square matrix")},
    {"DictVectorizer", BURIN_CATEGORY_CLASSICAL, N_("Lays a map out along a vocabulary")},
    {"Div", BURIN_CATEGORY_MATH, N_("Divides one tensor by another")},
    {"Dropout", BURIN_CATEGORY_NORMALIZATION,
     N_("Zeroes random values in training, and changes nothing otherwise")},
    {"DynamicQuantizeLinear", BURIN_CATEGORY_QUANTIZATION,
     N_("Quantizes to 8 bits over the input's own range")},
    {"Einsum", BURIN_CATEGORY_LAYER, N_("Sums products of tensors as an index equation says")},
    {"Elu", BURIN_CATEGORY_ACTIVATION,
     N_("Keeps positives and bends negatives towards minus alpha")},
    {"Equal", BURIN_CATEGORY_LOGIC, N_("True where both are equal")},
    {"Erf", BURIN_CATEGORY_MATH, N_("Gauss error function")},
    {"Exp", BURIN_CATEGORY_MATH, N_("Raises e to each value")},
    {"Expand", BURIN_CATEGORY_SHAPE, N_("Broadcasts to a larger shape")},
    {"Expm1", BURIN_CATEGORY_MATH, N_("exp(x) - 1, accurate near zero")},
    {"EyeLike", BURIN_CATEGORY_CONSTANT, N_("A matrix with ones on a diagonal")},
    {"FeatureVectorizer", BURIN_CATEGORY_CLASSICAL, N_("Joins features into one row per sample")},
    {"Flatten", BURIN_CATEGORY_SHAPE, N_("Folds the axes into a matrix")},
    {"FlexAttention", BURIN_CATEGORY_LAYER,
     N_("Attention whose scores and probabilities pass through subgraphs")},
    {"Floor", BURIN_CATEGORY_MATH, N_("Rounds down")},
    {"GRU", BURIN_CATEGORY_LAYER, N_("Recurrent layer with update and reset gates")},
    {"Gather", BURIN_CATEGORY_DATA, N_("Picks slices along an axis by index")},
    {"GatherElements", BURIN_CATEGORY_DATA, N_("Picks single elements along an axis by index")},
    {"GatherND", BURIN_CATEGORY_DATA, N_("Picks slices by index tuples")},
    {"GeGLU", BURIN_CATEGORY_ACTIVATION, N_("Multiplies a value by the Gelu of its gate")},
    {"Gelu", BURIN_CATEGORY_ACTIVATION,
     N_("Weights each value by the normal distribution's share below it")},
    {"Gemm", BURIN_CATEGORY_LAYER,
     N_("Matrix product with optional transposes, scales and a bias")},
    {"GlobalAveragePool", BURIN_CATEGORY_POOL, N_("Mean of each whole channel")},
    {"GlobalLpPool", BURIN_CATEGORY_POOL, N_("P-norm of each whole channel")},
    {"GlobalMaxPool", BURIN_CATEGORY_POOL, N_("Largest value of each whole channel")},
    {"Gradient", BURIN_CATEGORY_TRAINING, N_("Derivatives of a value with respect to others")},
    {"Greater", BURIN_CATEGORY_LOGIC, N_("True where the first is larger")},
    {"GreaterOrEqual", BURIN_CATEGORY_LOGIC, N_("True where the first is at least the second")},
    {"GridSample", BURIN_CATEGORY_IMAGE, N_("Samples an image at given coordinates")},
    {"GroupNormalization", BURIN_CATEGORY_NORMALIZATION,
     N_("Normalizes groups of channels in each sample")},
    {"GroupedMatMul", BURIN_CATEGORY_LAYER,
     N_("Multiplies each row by the expert matrices chosen for it")},
    {"HammingWindow", BURIN_CATEGORY_SIGNAL, N_("The Hamming window of a given length")},
    {"HannWindow", BURIN_CATEGORY_SIGNAL, N_("The Hann window of a given length")},
    {"HardSigmoid", BURIN_CATEGORY_ACTIVATION, N_("A straight ramp from 0 to 1")},
    {"HardSwish", BURIN_CATEGORY_ACTIVATION, N_("Multiplies each value by its hard sigmoid")},
    {"Hardmax", BURIN_CATEGORY_ACTIVATION, N_("Marks the largest value along an axis with 1")},
    {"Identity", BURIN_CATEGORY_SHAPE, N_("Passes its input on")},
    {"If", BURIN_CATEGORY_CONTROL, N_("Runs one of two subgraphs")},
    {"ImageDecoder", BURIN_CATEGORY_IMAGE, N_("Decodes an image file into pixels")},
    {"Imputer", BURIN_CATEGORY_CLASSICAL, N_("Replaces missing values")},
    {"InstanceNormalization", BURIN_CATEGORY_NORMALIZATION,
     N_("Normalizes each channel of each sample")},
    {"IsInf", BURIN_CATEGORY_LOGIC, N_("True at infinities")},
    {"IsNaN", BURIN_CATEGORY_LOGIC, N_("True where a value is not a number")},
    {"LRN", BURIN_CATEGORY_NORMALIZATION, N_("Damps each value by the energy of nearby channels")},
    {"LSTM", BURIN_CATEGORY_LAYER, N_("Recurrent layer with a gated memory cell")},
    {"LabelEncoder", BURIN_CATEGORY_CLASSICAL, N_("Looks values up in a table")},
    {"LayerNormalization", BURIN_CATEGORY_NORMALIZATION,
     N_("Normalizes the trailing axes, then scales and shifts")},
    {"LeakyRelu", BURIN_CATEGORY_ACTIVATION, N_("Scales negative values by a fixed slope")},
    {"Less", BURIN_CATEGORY_LOGIC, N_("True where the first is smaller")},
    {"LessOrEqual", BURIN_CATEGORY_LOGIC, N_("True where the first is at most the second")},
    {"LinearAttention", BURIN_CATEGORY_LAYER,
     N_("Attention computed as a recurrence over a state matrix")},
    {"LinearClassifier", BURIN_CATEGORY_CLASSICAL, N_("Scores classes by weighted sums")},
    {"LinearRegressor", BURIN_CATEGORY_CLASSICAL, N_("Predicts targets by weighted sums")},
    {"Log", BURIN_CATEGORY_MATH, N_("Natural logarithm")},
    {"Log1p", BURIN_CATEGORY_MATH, N_("log(1 + x), accurate near zero")},
    {"LogCumSumExp", BURIN_CATEGORY_REDUCTION, N_("Logarithm of the running sum of exponentials")},
    {"LogSoftmax", BURIN_CATEGORY_ACTIVATION, N_("Logarithm of the softmax along an axis")},
    {"Loop", BURIN_CATEGORY_CONTROL, N_("Repeats a subgraph, carrying values along")},
    {"LpNormalization", BURIN_CATEGORY_NORMALIZATION,
     N_("Divides by the L1 or L2 length along an axis")},
    {"LpPool", BURIN_CATEGORY_POOL, N_("P-norm of each sliding window")},
    {"MatMul", BURIN_CATEGORY_LAYER, N_("Matrix product, broadcast over leading axes")},
    {"MatMulInteger", BURIN_CATEGORY_QUANTIZATION,
     N_("Matrix product of 8-bit integers into 32-bit sums")},
    {"Max", BURIN_CATEGORY_MATH, N_("Largest of several tensors, element by element")},
    {"MaxPool", BURIN_CATEGORY_POOL, N_("Largest value of each sliding window")},
    {"MaxRoiPool", BURIN_CATEGORY_POOL, N_("Max-pools regions of interest to a fixed size")},
    {"MaxUnpool", BURIN_CATEGORY_POOL, N_("Puts pooled values back where they came from")},
    {"Mean", BURIN_CATEGORY_MATH, N_("Mean of several tensors, element by element")},
    {"MeanVarianceNormalization", BURIN_CATEGORY_NORMALIZATION,
     N_("Gives zero mean and unit variance over some axes")},
    {"MelWeightMatrix", BURIN_CATEGORY_SIGNAL, N_("Weights that map a spectrum to mel bands")},
    {"Min", BURIN_CATEGORY_MATH, N_("Smallest of several tensors, element by element")},
    {"Mish", BURIN_CATEGORY_ACTIVATION, N_("Multiplies each value by the tanh of its softplus")},
    {"Mod", BURIN_CATEGORY_MATH, N_("Remainder of a division")},
    {"Momentum", BURIN_CATEGORY_TRAINING, N_("One step of gradient descent with momentum")},
    {"Mul", BURIN_CATEGORY_MATH, N_("Multiplies two tensors element by element")},
    {"Multinomial", BURIN_CATEGORY_CONSTANT, N_("Draws class indices from log-probabilities")},
    {"Neg", BURIN_CATEGORY_MATH, N_("Changes the sign")},
    {"NegativeLogLikelihoodLoss", BURIN_CATEGORY_TRAINING,
     N_("Loss from the log-probabilities of the true classes")},
    {"NonMaxSuppression", BURIN_CATEGORY_IMAGE, N_("Keeps the best of overlapping boxes")},
    {"NonZero", BURIN_CATEGORY_DATA, N_("Coordinates of the elements that are not zero")},
    {"Normalizer", BURIN_CATEGORY_CLASSICAL, N_("Scales each row by its norm")},
    {"Not", BURIN_CATEGORY_LOGIC, N_("Swaps true and false")},
    {"OneHot", BURIN_CATEGORY_DATA, N_("Turns indices into rows with one marked position")},
    {"OneHotEncoder", BURIN_CATEGORY_CLASSICAL, N_("Marks each value's category")},
    {"Optional", BURIN_CATEGORY_SEQUENCE, N_("Wraps a value that may be absent")},
    {"OptionalGetElement", BURIN_CATEGORY_SEQUENCE, N_("Unwraps an optional value")},
    {"OptionalHasElement", BURIN_CATEGORY_SEQUENCE, N_("Whether an optional value is present")},
    {"Or", BURIN_CATEGORY_LOGIC, N_("True where either is true")},
    {"PRelu", BURIN_CATEGORY_ACTIVATION, N_("Scales negative values by learned slopes")},
    {"Pack", BURIN_CATEGORY_QUANTIZATION, N_("Packs small codes into storage words")},
    {"Pad", BURIN_CATEGORY_DATA, N_("Adds or removes a border")},
    {"Pow", BURIN_CATEGORY_MATH, N_("Raises values to a power")},
    {"QLinearConv", BURIN_CATEGORY_QUANTIZATION,
     N_("Convolution with quantized inputs and output")},
    {"QLinearMatMul", BURIN_CATEGORY_QUANTIZATION,
     N_("Matrix product with quantized inputs and output")},
    {"QuantizeLinear", BURIN_CATEGORY_QUANTIZATION,
     N_("Maps real values to a narrow type by a scale and a zero point")},
    {"RMSNormalization", BURIN_CATEGORY_NORMALIZATION,
     N_("Divides the trailing axes by their root mean square, then scales")},
    {"RNN", BURIN_CATEGORY_LAYER, N_("Plain recurrent layer")},
    {"RandomNormal", BURIN_CATEGORY_CONSTANT, N_("Draws from a normal distribution")},
    {"RandomNormalLike", BURIN_CATEGORY_CONSTANT, N_("Normal draws in the shape of the input")},
    {"RandomUniform", BURIN_CATEGORY_CONSTANT, N_("Draws evenly from a range")},
    {"RandomUniformLike", BURIN_CATEGORY_CONSTANT, N_("Even draws in the shape of the input")},
    {"Range", BURIN_CATEGORY_CONSTANT, N_("Evenly spaced numbers up to a limit")},
    {"Reciprocal", BURIN_CATEGORY_MATH, N_("One divided by each value")},
    {"ReduceL1", BURIN_CATEGORY_REDUCTION, N_("Sum of absolute values over axes")},
    {"ReduceL2", BURIN_CATEGORY_REDUCTION, N_("Euclidean length over axes")},
    {"ReduceLogSum", BURIN_CATEGORY_REDUCTION, N_("Logarithm of the sum over axes")},
    {"ReduceLogSumExp", BURIN_CATEGORY_REDUCTION,
     N_("Logarithm of the sum of exponentials over axes")},
    {"ReduceMax", BURIN_CATEGORY_REDUCTION, N_("Largest value over axes")},
    {"ReduceMean", BURIN_CATEGORY_REDUCTION, N_("Mean over axes")},
    {"ReduceMin", BURIN_CATEGORY_REDUCTION, N_("Smallest value over axes")},
    {"ReduceProd", BURIN_CATEGORY_REDUCTION, N_("Product over axes")},
    {"ReduceSum", BURIN_CATEGORY_REDUCTION, N_("Sum over axes")},
    {"ReduceSumSquare", BURIN_CATEGORY_REDUCTION, N_("Sum of squares over axes")},
    {"RegexFullMatch", BURIN_CATEGORY_TEXT, N_("True where a whole string matches a pattern")},
    {"Relu", BURIN_CATEGORY_ACTIVATION, N_("Replaces negative values by zero")},
    {"Reshape", BURIN_CATEGORY_SHAPE, N_("Gives the same elements another shape")},
    {"Resize", BURIN_CATEGORY_IMAGE, N_("Scales axes by interpolation")},
    {"ReverseSequence", BURIN_CATEGORY_DATA, N_("Reverses the start of each sequence in a batch")},
    {"RoiAlign", BURIN_CATEGORY_POOL, N_("Samples regions of interest to a fixed size")},
    {"RotaryEmbedding", BURIN_CATEGORY_LAYER,
     N_("Rotates pairs of features by an angle that depends on position")},
    {"Round", BURIN_CATEGORY_MATH, N_("Rounds to the nearest integer, halves to even")},
    {"STFT", BURIN_CATEGORY_SIGNAL, N_("Fourier transforms of overlapping frames")},
    {"SVMClassifier", BURIN_CATEGORY_CLASSICAL, N_("Classifies with support vectors")},
    {"SVMRegressor", BURIN_CATEGORY_CLASSICAL, N_("Predicts with support vectors")},
    {"Scaler", BURIN_CATEGORY_CLASSICAL, N_("Shifts and scales each feature")},
    {"Scan", BURIN_CATEGORY_CONTROL, N_("Runs a subgraph on each slice of its inputs")},
    {"Scatter", BURIN_CATEGORY_DATA, N_("Writes elements by index; replaced by ScatterElements")},
    {"ScatterElements", BURIN_CATEGORY_DATA, N_("Writes single elements along an axis by index")},
    {"ScatterND", BURIN_CATEGORY_DATA, N_("Writes slices by index tuples")},
    {"Selu", BURIN_CATEGORY_ACTIVATION, N_("Exponential linear unit scaled to keep the variance")},
    {"SequenceAt", BURIN_CATEGORY_SEQUENCE, N_("One tensor of a sequence")},
    {"SequenceConstruct", BURIN_CATEGORY_SEQUENCE, N_("Makes a sequence of its inputs")},
    {"SequenceEmpty", BURIN_CATEGORY_SEQUENCE, N_("A sequence with no items")},
    {"SequenceErase", BURIN_CATEGORY_SEQUENCE, N_("Removes one tensor from a sequence")},
    {"SequenceInsert", BURIN_CATEGORY_SEQUENCE, N_("Adds one tensor to a sequence")},
    {"SequenceLength", BURIN_CATEGORY_SEQUENCE, N_("The number of items in a sequence")},
    {"SequenceMap", BURIN_CATEGORY_CONTROL, N_("Runs a subgraph on each item of a sequence")},
    {"Shape", BURIN_CATEGORY_SHAPE, N_("The dimensions of a tensor")},
    {"Shrink", BURIN_CATEGORY_ACTIVATION,
     N_("Zeroes small values and pulls the others towards zero")},
    {"Sigmoid", BURIN_CATEGORY_ACTIVATION, N_("Squeezes values into the range 0 to 1")},
    {"Sign", BURIN_CATEGORY_MATH, N_("Gives -1, 0 or 1 by sign")},
    {"Sin", BURIN_CATEGORY_MATH, N_("Sine")},
    {"Sinh", BURIN_CATEGORY_MATH, N_("Hyperbolic sine")},
    {"Size", BURIN_CATEGORY_SHAPE, N_("The number of elements")},
    {"Slice", BURIN_CATEGORY_DATA, N_("Cuts out a strided range of each axis")},
    {"Softmax", BURIN_CATEGORY_ACTIVATION, N_("Turns scores along an axis into probabilities")},
    {"SoftmaxCrossEntropyLoss", BURIN_CATEGORY_TRAINING,
     N_("Loss from the scores of the true classes")},
    {"Softplus", BURIN_CATEGORY_ACTIVATION, N_("A smooth Relu: log(1 + exp(x))")},
    {"Softsign", BURIN_CATEGORY_ACTIVATION, N_("Squeezes values as x / (1 + |x|)")},
    {"SpaceToDepth", BURIN_CATEGORY_SHAPE, N_("Moves blocks of height and width into channels")},
    {"Split", BURIN_CATEGORY_DATA, N_("Cuts a tensor into parts along an axis")},
    {"SplitToSequence", BURIN_CATEGORY_SEQUENCE, N_("Cuts a tensor into a sequence of parts")},
    {"Sqrt", BURIN_CATEGORY_MATH, N_("Square root")},
    {"Squeeze", BURIN_CATEGORY_SHAPE, N_("Removes axes of size 1")},
    {"StringConcat", BURIN_CATEGORY_TEXT, N_("Joins strings element by element")},
    {"StringNormalizer", BURIN_CATEGORY_TEXT, N_("Drops stop words and changes case")},
    {"StringSplit", BURIN_CATEGORY_TEXT, N_("Cuts strings at a delimiter")},
    {"Sub", BURIN_CATEGORY_MATH, N_("Subtracts one tensor from another")},
    {"Sum", BURIN_CATEGORY_MATH, N_("Adds several tensors")},
    {"SwiGLU", BURIN_CATEGORY_ACTIVATION, N_("Multiplies a value by the Swish of its gate")},
    {"Swish", BURIN_CATEGORY_ACTIVATION, N_("Multiplies each value by its sigmoid")},
    {"Tan", BURIN_CATEGORY_MATH, N_("Tangent")},
    {"Tanh", BURIN_CATEGORY_ACTIVATION, N_("Squeezes values into the range -1 to 1")},
    {"TensorScatter", BURIN_CATEGORY_DATA, N_("Writes new steps into a cache")},
    {"TfIdfVectorizer", BURIN_CATEGORY_TEXT, N_("Counts and weights n-grams")},
    {"ThresholdedRelu", BURIN_CATEGORY_ACTIVATION,
     N_("Zeroes values that are not above a threshold")},
    {"Tile", BURIN_CATEGORY_DATA, N_("Repeats a tensor along each axis")},
    {"TopK", BURIN_CATEGORY_REDUCTION, N_("The k largest or smallest values and their positions")},
    {"Transpose", BURIN_CATEGORY_SHAPE, N_("Reorders the axes")},
    {"TreeEnsemble", BURIN_CATEGORY_CLASSICAL, N_("Combines the leaves of decision trees")},
    {"TreeEnsembleClassifier", BURIN_CATEGORY_CLASSICAL,
     N_("Classifies by the votes of decision trees")},
    {"TreeEnsembleRegressor", BURIN_CATEGORY_CLASSICAL,
     N_("Predicts from the leaves of decision trees")},
    {"Trilu", BURIN_CATEGORY_DATA, N_("Keeps the upper or lower triangle of matrices")},
    {"Unique", BURIN_CATEGORY_REDUCTION,
     N_("Distinct values or slices, with positions and counts")},
    {"Unpack", BURIN_CATEGORY_QUANTIZATION, N_("Takes small codes out of storage words")},
    {"Unsqueeze", BURIN_CATEGORY_SHAPE, N_("Inserts axes of size 1")},
    {"Upsample", BURIN_CATEGORY_IMAGE, N_("Enlarges axes; replaced by Resize")},
    {"Where", BURIN_CATEGORY_LOGIC, N_("Picks from one of two tensors by a condition")},
    {"Xor", BURIN_CATEGORY_LOGIC, N_("True where exactly one is true")},
    {"ZipMap", BURIN_CATEGORY_CLASSICAL, N_("Pairs each row of scores with class labels")},
};

#include "ops/schema/burin-runtime-catalog.inc"

/* The first row that fits holds; a NULL operator fits any. */
static const struct {
  const char *op_type;
  const char *attribute;
  int since;
  const char *choices;
} choices[] = {
    {NULL, "activation", 1, "none silu swish"},
    {NULL, "approximate", 1, "none tanh"},
    {NULL, "auto_pad", 1, "NOTSET SAME_UPPER SAME_LOWER VALID"},
    {NULL, "case_change_action", 1, "NONE LOWER UPPER"},
    {NULL, "cast_to", 1, "TO_FLOAT TO_STRING TO_INT64"},
    {NULL, "keep_aspect_ratio_policy", 1, "stretch not_larger not_smaller"},
    {NULL, "kernel_type", 1, "LINEAR POLY RBF SIGMOID"},
    {NULL, "map_form", 1, "DENSE SPARSE"},
    {NULL, "nearest_mode", 1, "round_prefer_floor round_prefer_ceil floor ceil"},
    {NULL, "norm", 1, "MAX L1 L2"},
    {NULL, "padding_mode", 1, "zeros border reflection"},
    {NULL, "pixel_format", 1, "RGB BGR Grayscale"},
    {NULL, "post_transform", 1, "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT"},
    {NULL, "round_mode", 1, "up down nearest"},
    {NULL, "update_rule", 1, "linear gated delta gated_delta"},
    {NULL, "aggregate_function", 1, "SUM AVERAGE MIN MAX"},
    {"BitShift", "direction", 1, "LEFT RIGHT"},
    {NULL, "direction", 1, "forward reverse bidirectional"},
    {"DepthToSpace", "mode", 1, "DCR CRD"},
    {"SpaceToDepth", "mode", 1, "DCR CRD"},
    {"GridSample", "mode", 20, "linear nearest cubic"},
    {"GridSample", "mode", 1, "bilinear nearest bicubic"},
    {"Momentum", "mode", 1, "standard nesterov"},
    {"Pad", "mode", 19, "constant reflect edge wrap"},
    {"Pad", "mode", 1, "constant reflect edge"},
    {"Resize", "mode", 11, "nearest linear cubic"},
    {"Resize", "mode", 1, "nearest linear"},
    {"Upsample", "mode", 7, "nearest linear"},
    {"Upsample", "mode", 1, "nearest bilinear"},
    {"RoiAlign", "mode", 1, "avg max"},
    {"TensorScatter", "mode", 1, "linear circular"},
    {"TfIdfVectorizer", "mode", 1, "TF IDF TFIDF"},
    {"RoiAlign", "coordinate_transformation_mode", 1, "half_pixel output_half_pixel"},
    {"Resize", "coordinate_transformation_mode", 19,
     "half_pixel pytorch_half_pixel align_corners asymmetric tf_crop_and_resize "
     "half_pixel_symmetric"},
    {"Resize", "coordinate_transformation_mode", 13,
     "half_pixel pytorch_half_pixel align_corners asymmetric tf_crop_and_resize"},
    {"Resize", "coordinate_transformation_mode", 1,
     "half_pixel pytorch_half_pixel align_corners asymmetric tf_crop_and_resize "
     "tf_half_pixel_for_nn"},
    {"NegativeLogLikelihoodLoss", "reduction", 1, "mean sum none"},
    {"SoftmaxCrossEntropyLoss", "reduction", 1, "mean sum none"},
    {NULL, "reduction", 29, "none add mul max min mean"},
    {NULL, "reduction", 18, "none add mul max min"},
    {NULL, "reduction", 1, "none add mul"},
};

static int
compare_entry(const void *name, const void *entry)
{
  return strcmp(name, ((const CatalogEntry *)entry)->name);
}

static const CatalogEntry *
find_entry(const char *domain, const char *op_type)
{
  const BurinSignature *signature = burin_signature_lookup_any(domain, op_type, G_MAXINT);
  if (signature == NULL)
    return NULL;
  const CatalogEntry *own = signature->is_runtime
                                ? bsearch(op_type, runtime_entries, G_N_ELEMENTS(runtime_entries),
                                          sizeof *own, compare_entry)
                                : NULL;
  return own ? own
             : bsearch(op_type, entries, G_N_ELEMENTS(entries), sizeof *entries, compare_entry);
}

BurinCategory
burin_operator_get_category(const char *domain, const char *op_type)
{
  const CatalogEntry *entry = find_entry(domain, op_type);
  return entry ? entry->category : BURIN_CATEGORY_CUSTOM;
}

const char *
burin_operator_get_summary(const char *domain, const char *op_type)
{
  const CatalogEntry *entry = find_entry(domain, op_type);
  return entry ? _(entry->summary) : NULL;
}

const char *
burin_category_get_label(BurinCategory category)
{
  static const char *const labels[BURIN_N_CATEGORIES] = {
      N_("Custom"),     N_("Layer"),        N_("Activation"),   N_("Normalization"), N_("Pooling"),
      N_("Arithmetic"), N_("Logic"),        N_("Reduction"),    N_("Shape"),         N_("Data"),
      N_("Constant"),   N_("Quantization"), N_("Control flow"), N_("Sequence"),      N_("Text"),
      N_("Signal"),     N_("Image"),        N_("Classical ML"), N_("Training"),
  };
  return _(labels[category]);
}

char *
burin_signature_dup_docs_url(const BurinSignature *signature)
{
  g_autoptr(GString) domain = g_string_new(signature->domain);
  if (signature->is_runtime && !g_str_equal(signature->domain, "com.microsoft"))
    return NULL;
  if (signature->is_runtime)
    return g_strconcat(
        "https://github.com/microsoft/onnxruntime/blob/main/docs/ContribOperators.md#com.microsoft.",
        signature->name, NULL);
  g_string_replace(domain, ".", "", 0);
  return g_strdup_printf("https://onnx.ai/onnx/operators/onnx_%s_%s.html", domain->str,
                         signature->name);
}

GStrv
burin_signature_dup_choices(const BurinSignature *signature, const char *attribute)
{
  const BurinAttributeSpec *spec = burin_signature_find_attribute(signature, attribute);
  if (spec == NULL || spec->kind != BURIN_ATTRIBUTE_STRING)
    return NULL;
  /* ONNX Runtime uses the same names for other choices, and adds to them without a new version. */
  if (signature->is_runtime && !g_str_equal(attribute, "auto_pad"))
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS(choices); i++)
    if ((choices[i].op_type == NULL || g_str_equal(choices[i].op_type, signature->name)) &&
        g_str_equal(choices[i].attribute, attribute) && signature->since >= choices[i].since)
      return g_strsplit(choices[i].choices, " ", -1);
  return NULL;
}

gboolean
burin_attribute_spec_is_dtype(const BurinAttributeSpec *spec)
{
  static const char *const names[] = {
      "to",          "dtype",     "output_dtype",      "output_datatype",
      "output_type", "precision", "softmax_precision", "stash_type",
      NULL};
  return spec->kind == BURIN_ATTRIBUTE_INT && g_strv_contains(names, spec->name);
}

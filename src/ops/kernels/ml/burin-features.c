/* The classical operators that prepare features and label results. */

#include "ops/kernels/burin-lookup.h"
#include "ops/kernels/ml/burin-scores.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"

static void
extractor_rule(BurinCall *c)
{
  const BurinOperand *x = burin_ranked(c, 0, 1, BURIN_MAX_RANK);
  const BurinOperand *indices = burin_shaped(c, 1);
  BurinDim count = burin_product(indices->rank, indices->dims);
  if (x->rank == 1)
    burin_set_shape(c, 0, BURIN_DIMS(burin_dim(1), count));
  else
    burin_set_shape(c, 0, x->rank, x->dims)[x->rank - 1] = count;
}

static void
extract(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *indices = burin_tensor(c, 1);
  gint64 *positions = burin_new(c, gint64, indices->count);
  for (gint64 i = 0; i < indices->count; i++)
    positions[i] = burin_checked_index(c, ((gint64 *)indices->data)[i], x->dims[x->rank - 1]);
  burin_output_view(c, 0, burin_gathered(c, x, x->rank - 1, indices->count, positions), 0);
}

static void
copy_element(BurinTensor *y, gint64 target, const BurinTensor *x, gint64 source)
{
  memcpy(burin_element(y, target), burin_element(x, source), burin_dtype_size(y->dtype));
}

static BurinTensor *
count_to(BurinCall *c, gint64 count)
{
  BurinTensor *numbers = burin_temporary(c, BURIN_DTYPE_INT64, 1, &count);
  for (gint64 i = 0; i < count; i++)
    ((gint64 *)numbers->data)[i] = i;
  return numbers;
}

/* CategoryMapper and the first LabelEncoder go whichever way the input's type calls for. */
static gboolean
is_two_way(BurinCall *c)
{
  return c->version == 1;
}

static void
encoder_rule(BurinCall *c)
{
  burin_rule_same(c);
  if (!is_two_way(c))
    c->out[0].dtype = burin_list_dtype(c, burin_one_of(c, "values_"));
  else if (c->in[0].dtype)
    c->out[0].dtype = c->in[0].dtype == BURIN_DTYPE_STRING ? BURIN_DTYPE_INT64 : BURIN_DTYPE_STRING;
}

static BurinTensor *
read_default(BurinCall *c, BurinDType dtype)
{
  BurinTensor *given = burin_setting_tensor(c, "default_tensor");
  burin_require(c, !given || (given->dtype == dtype && given->count == 1),
                _("the default must be one element of the values' type"));
  if (given)
    return given;
  BurinTensor *value = burin_temporary(c, dtype, 0, (gint64[]){0});
  if (dtype == BURIN_DTYPE_STRING)
    burin_tensor_set_string(value, 0, burin_setting_text(c, "default_string"), -1);
  else if (burin_dtype_is_float(dtype))
    burin_tensor_set_double(value, 0, burin_setting_float(c, "default_float"));
  else
    burin_tensor_set_int(value, 0, burin_setting_int(c, "default_int64"));
  return value;
}

static void
encode(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *y = burin_output(c, 0);
  BurinTensor *keys;
  BurinTensor *values;
  if (is_two_way(c)) {
    BurinTensor *words = burin_needed_list(c, c->variant ? "cats_strings" : "classes_strings");
    BurinTensor *numbers =
        c->variant ? burin_needed_list(c, "cats_int64s") : count_to(c, words->count);
    keys = x->dtype == words->dtype ? words : numbers;
    values = x->dtype == words->dtype ? numbers : words;
  } else {
    keys = burin_needed_list(c, burin_one_of(c, "keys_"));
    values = burin_needed_list(c, burin_one_of(c, "values_"));
  }
  burin_require(c, burin_dtype_class(keys->dtype) == burin_dtype_class(x->dtype),
                _("the keys are of type %s"), burin_dtype_name(keys->dtype));
  burin_match_sizes(c, burin_dim(keys->count), burin_dim(values->count),
                    N_("the numbers of keys and of values"));
  const gint64 *positions = burin_lookup_positions(c, keys, x);
  BurinTensor *fallback = read_default(c, y->dtype);
  for (gint64 i = 0; i < y->count; i++)
    copy_element(y, i, positions[i] < 0 ? fallback : values, MAX(positions[i], 0));
}

static void
one_hot_rule(BurinCall *c)
{
  BurinDim count = burin_dim(burin_setting(c, burin_one_of(c, "cats_"))->count);
  const BurinOperand *x = burin_shaped(c, 0);
  BurinShape shape = {0};
  burin_shape_append_all(c, &shape, x->rank, x->dims);
  burin_shape_append(c, &shape, count);
  burin_set_shape(c, 0, shape.rank, shape.dims);
}

static void
one_hot(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *y = burin_output(c, 0);
  BurinTensor *categories = burin_needed_list(c, burin_one_of(c, "cats_"));
  burin_require(c, (x->dtype == BURIN_DTYPE_STRING) == (categories->dtype == BURIN_DTYPE_STRING),
                _("the keys are of type %s"), burin_dtype_name(categories->dtype));
  const gint64 *positions =
      burin_lookup_positions(c, categories, burin_converted(c, x, categories->dtype));
  burin_fill(y, NULL);
  for (gint64 i = 0; i < x->count; i++)
    if (positions[i] >= 0)
      ((float *)y->data)[i * categories->count + positions[i]] = 1;
    else
      burin_require(c, burin_setting_int(c, "zeros"), _("element %" PRId64 " is in no category"),
                    i);
}

static BurinTensor *
map_part(BurinCall *c, int part)
{
  BurinContainer *map = burin_datum_as_container(c->in[0].datum);
  BurinTensor *tensor =
      map && map->datum.kind == BURIN_DATUM_MAP ? burin_datum_as_tensor(map->items[part]) : NULL;
  burin_require(c, tensor, _("the input must be a map of numbers or strings"));
  return tensor;
}

static const char *
vocabulary_name(BurinCall *c)
{
  const char *name =
      burin_setting(c, "int64_vocabulary") ? "int64_vocabulary" : "string_vocabulary";
  burin_require(c, burin_setting(c, name), _("attribute “%s” is missing"), name);
  return name;
}

static void
dictionary_rule(BurinCall *c)
{
  const BurinType *map = burin_type_of(c, &c->in[0]);
  c->out[0].dtype = map && map->item ? map->item->dtype : BURIN_DTYPE_UNDEFINED;
  burin_set_shape(c, 0,
                  BURIN_DIMS(burin_dim(1), burin_dim(burin_setting(c, vocabulary_name(c))->count)));
}

static void
lay_out_dictionary(BurinCall *c)
{
  BurinTensor *keys = map_part(c, 0);
  BurinTensor *values = map_part(c, 1);
  BurinTensor *y = burin_output(c, 0);
  BurinTensor *vocabulary = burin_needed_list(c, vocabulary_name(c));
  burin_require(c, keys->dtype == vocabulary->dtype, _("the keys are of type %s"),
                burin_dtype_name(vocabulary->dtype));
  const gint64 *positions = burin_lookup_positions(c, vocabulary, keys);
  burin_fill(y, NULL);
  for (gint64 i = 0; i < keys->count; i++)
    if (positions[i] >= 0)
      copy_element(y, positions[i], values, i);
}

static void
cast_map_rule(BurinCall *c)
{
  static const BurinDType dtypes[] = {BURIN_DTYPE_FLOAT32, BURIN_DTYPE_STRING, BURIN_DTYPE_INT64};
  c->out[0].dtype = dtypes[burin_setting_choice(c, "cast_to", "TO_FLOAT TO_STRING TO_INT64")];
  burin_set_shape(c, 0,
                  BURIN_DIMS(burin_dim(1), burin_setting_choice(c, "map_form", "DENSE SPARSE")
                                               ? burin_dim(burin_setting_int(c, "max_map"))
                                               : burin_dim_unknown()));
}

static int
compare_keys(const void *a, const void *b, void *keys)
{
  gint64 first = burin_tensor_get_int(keys, *(const gint64 *)a);
  gint64 second = burin_tensor_get_int(keys, *(const gint64 *)b);
  return (first > second) - (first < second);
}

static void
cast_map(BurinCall *c)
{
  gboolean sparse = burin_setting_choice(c, "map_form", "DENSE SPARSE");
  BurinTensor *keys = map_part(c, 0);
  BurinTensor *values = burin_temporary(c, c->out[0].dtype, 1, &keys->count);
  BurinTensor *y = burin_output_shaped(
      c, 0, 2, (gint64[]){1, sparse ? burin_setting_int(c, "max_map") : keys->count});
  burin_cast(c, values, map_part(c, 1));
  gint64 *order = count_to(c, keys->count)->data;
  qsort_r(order, keys->count, sizeof *order, compare_keys, keys);
  burin_fill(y, NULL);
  for (gint64 i = 0; y->dtype == BURIN_DTYPE_STRING && i < y->count; i++)
    burin_tensor_set_string(y, i, "0.f", -1);
  for (gint64 i = 0; i < keys->count; i++) {
    gint64 column = sparse ? burin_tensor_get_int(keys, order[i]) : i;
    burin_require(c, column >= 0, _("index %" PRId64 " is out of range for size %" PRId64), column,
                  y->count);
    if (column < y->count)
      copy_element(y, column, values, order[i]);
  }
}

static void
vectorizer_rule(BurinCall *c)
{
  BurinInts widths = burin_setting_ints(c, "inputdimensions");
  burin_require(c, widths.n == c->n_inputs, _("attribute “%s” has %d entries, but needs %d"),
                "inputdimensions", widths.n, c->n_inputs);
  BurinDim *y = burin_set_shape(c, 0, BURIN_DIMS(burin_dim_unknown(), burin_dim(0)));
  for (int i = 0; i < widths.n; i++)
    y[1] = burin_dim_add(y[1], burin_dim(burin_checked_product(c, widths.at[i], 1)));
  for (int i = 0; i < c->n_inputs; i++)
    y[0] =
        burin_match_sizes(c, y[0], burin_shaped(c, i)->rank > 1 ? c->in[i].dims[0] : burin_dim(1),
                          N_("the numbers of rows"));
}

static void
vectorize(BurinCall *c)
{
  BurinTensor *y = burin_output(c, 0);
  const gint64 *widths = burin_setting_ints(c, "inputdimensions").at;
  burin_fill(y, NULL);
  for (gint64 i = 0, column = 0; i < c->n_inputs; column += widths[i++]) {
    gint64 given = burin_tensor(c, i)->count / y->dims[0];
    burin_copy_strided(burin_element(y, column), (gint64[]){y->dims[1], 1},
                       burin_read(c, i, y->dtype), (gint64[]){given, 1}, 2,
                       (gint64[]){y->dims[0], MIN(given, widths[i])}, sizeof(float));
  }
}

/* A list with one entry, or one for each feature. */
static BurinTensor *
per_feature(BurinCall *c, const char *name, BurinDType dtype)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *list = burin_converted(c, burin_needed_list(c, name), dtype);
  gint64 n_features = x->rank > 1 ? burin_count_between_axes(x, 1, x->rank) : x->count;
  burin_require(c, list->count == 1 || list->count == n_features,
                _("attribute “%s” has %" PRId64 " entries for %" PRId64 " features"), name,
                list->count, n_features);
  return list;
}

static void
impute(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *y = burin_output(c, 0);
  gboolean real = burin_dtype_is_float(x->dtype);
  BurinTensor *values =
      per_feature(c, real ? "imputed_value_floats" : "imputed_value_int64s", x->dtype);
  double marker = burin_setting_float(c, "replaced_value_float");
  gint64 integer_marker = burin_setting_int(c, "replaced_value_int64");
  for (gint64 i = 0; i < x->count; i++) {
    double value = burin_tensor_get_double(x, i);
    gboolean missing = real ? value == marker || (isnan(value) && isnan(marker))
                            : burin_tensor_get_int(x, i) == integer_marker;
    copy_element(y, i, missing ? values : x, missing ? i % values->count : i);
  }
}

static void
scale(BurinCall *c)
{
  BurinTensor *y = burin_output(c, 0);
  BurinTensor *offsets = per_feature(c, "offset", y->dtype);
  BurinTensor *scales = per_feature(c, "scale", y->dtype);
  const double *x = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  gboolean single = c->in[0].dtype != BURIN_DTYPE_FLOAT64;
  for (gint64 i = 0; i < y->count; i++) {
    /* Trees downstream split on exact values, so this rounds where other runtimes do. */
    double shifted = x[i] - ((float *)offsets->data)[i % offsets->count];
    ((float *)y->data)[i] =
        (float)((single ? (float)shifted : shifted) * ((float *)scales->data)[i % scales->count]);
  }
}

static void
normalizer_rule(BurinCall *c)
{
  burin_rule_same(c);
  burin_ranked(c, 0, 1, 2);
}

static void
normalize(BurinCall *c)
{
  enum { LARGEST, L1, L2 } kind = burin_setting_choice(c, "norm", "MAX L1 L2");
  BurinTensor *y = burin_output(c, 0);
  const double *x = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  for (gint64 start = 0, n = y->dims[y->rank - 1]; start < y->count; start += n) {
    double norm = kind == LARGEST ? -INFINITY : 0;
    for (gint64 i = start; i < start + n; i++) {
      if (kind == LARGEST)
        norm = fmax(norm, x[i]);
      else if (kind == L1)
        norm += fabs(x[i]);
      else
        norm = hypot(norm, x[i]);
    }
    for (gint64 i = start; i < start + n; i++)
      ((float *)y->data)[i] = (float)(norm == 0 ? x[i] : x[i] / norm);
  }
}

static void
zip_rule(BurinCall *c)
{
  const char *labels = burin_one_of(c, "classlabels_");
  BurinType *value = burin_own_type(c, burin_type_new_tensor(BURIN_DTYPE_FLOAT32, 0, NULL));
  BurinType *map = burin_own_type(
      c, burin_type_new(BURIN_KIND_MAP, burin_list_dtype(c, labels), value, -1, NULL));
  burin_set_type(c, 0, burin_type_new(BURIN_KIND_SEQUENCE, BURIN_DTYPE_UNDEFINED, map, -1, NULL));
  const BurinOperand *x = burin_ranked(c, 0, 1, 2);
  burin_match_sizes(c, x->dims[x->rank - 1], burin_dim(burin_setting(c, labels)->count),
                    N_("the numbers of scores and of labels"));
}

static void
zip(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *labels = burin_needed_list(c, burin_one_of(c, "classlabels_"));
  gint64 count = x->rank == 2 ? x->dims[0] : 1;
  BurinDatum **maps = burin_new(c, BurinDatum *, count);
  for (gint64 i = 0; i < count; i++)
    maps[i] = burin_own(
        c,
        burin_map_new(labels, BURIN_DATUM(burin_viewed(c, x, i * labels->count, 1, labels->dims))),
        (GDestroyNotify)burin_datum_unref);
  burin_output_datum(c, 0,
                     burin_own(c, burin_sequence_new(c->out[0].type->item, count, maps),
                               (GDestroyNotify)burin_datum_unref));
}

const BurinOperator burin_feature_operators[] = {
    {"ArrayFeatureExtractor", extractor_rule, extract},
    {"LabelEncoder", encoder_rule, encode, 0, FALSE},
    {"CategoryMapper", encoder_rule, encode, 0, TRUE},
    {"OneHotEncoder", one_hot_rule, one_hot},
    {"DictVectorizer", dictionary_rule, lay_out_dictionary},
    {"CastMap", cast_map_rule, cast_map},
    {"FeatureVectorizer", vectorizer_rule, vectorize},
    {"Imputer", burin_rule_same, impute},
    {"Scaler", burin_rule_same, scale},
    {"Normalizer", normalizer_rule, normalize},
    {"ZipMap", zip_rule, zip},
    {NULL},
};

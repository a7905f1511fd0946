/* Makes up inputs. What a model does with an input, or calls it, tells which values are valid. */

#include "inputs/burin-input-private.h"

#include "analysis/burin-analysis.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define DEFAULT_LENGTH 8
#define DEFAULT_PICTURE_SIDE 224
#define SEQUENCE_ITEMS 2
#define BLOCK 1024

typedef struct {
  BurinInputKind kind; /* random, constant or range */
  double first;        /* the low bound, the constant or the start */
  double second;       /* the high bound, which is excluded, or the step */
  const char *text;    /* of a constant that was typed in */
  gboolean per_row;    /* a range starts again in each row */
  BurinAttribute *words;
} Recipe;

gboolean
burin_name_mentions(const char *name, const char *word)
{
  g_autofree char *lower = g_ascii_strdown(name, -1);
  return strstr(lower, word) != NULL;
}

static gint64
default_size(BurinType *type, int axis, const char *symbol)
{
  if (burin_name_mentions(symbol, "batch"))
    return 1;
  if (burin_name_mentions(symbol, "channel"))
    return 3;
  if (burin_name_mentions(symbol, "height") || burin_name_mentions(symbol, "width"))
    return DEFAULT_PICTURE_SIDE;
  if (burin_name_mentions(symbol, "seq") || burin_name_mentions(symbol, "len"))
    return DEFAULT_LENGTH;
  /* The two sizes beside an axis of 1 or 3 colours are those of a picture. */
  int rank = type->rank;
  if ((rank == 4 || (rank == 3 && axis > 0)) && axis >= rank - 3 &&
      ((axis >= rank - 2 && burin_dim_is(type->dims[rank - 3], 3)) ||
       (rank == 4 && (burin_dim_is(type->dims[1], 1) || burin_dim_is(type->dims[3], 3)))))
    return DEFAULT_PICTURE_SIDE;
  return axis == 0 ? 1 : DEFAULT_LENGTH;
}

static void
note_required_size(BurinDim found, BurinDim wanted, gpointer required)
{
  const char *symbol = burin_dim_get_symbol(found);
  if (symbol != NULL && burin_dim_is_constant(wanted) && wanted.value > 0)
    burin_sizes_set(required, symbol, wanted.value);
}

static void
ask_shape_rule(BurinNode *node, BurinAnalysis *analysis, GHashTable *required)
{
  guint n_inputs = burin_node_get_n_inputs(node);
  guint n_outputs = burin_node_get_n_outputs(node);
  g_autofree BurinFact **facts = g_new0(BurinFact *, (gsize)n_inputs + n_outputs + 1);
  BurinInferContext context = {.expect_size = note_required_size, .data = required};
  g_autoptr(GError) failure = NULL; /* for the run to report */
  for (guint i = 0; i < n_inputs; i++)
    facts[i] = burin_analysis_get_fact(analysis, burin_node_get_input(node, i));
  burin_infer_node(node, &context, facts, facts + n_inputs, &failure);
  for (guint i = 0; i < n_outputs; i++)
    burin_fact_unref(facts[n_inputs + i]);
}

/* What the value gives a new shape to, or NULL. */
static BurinValue *
find_reshaped(BurinValue *shape)
{
  for (guint i = 0; i < burin_value_get_n_uses(shape); i++) {
    const BurinUse *use = &burin_value_get_uses(shape)[i];
    if (use->node != NULL && burin_node_is(use->node, "Reshape") && use->index == 1)
      return burin_node_get_input(use->node, 0);
  }
  return NULL;
}

/* Adds the named sizes that the value's readers fix, as attention does the width of its cache. */
static void
find_required_sizes(BurinValue *value, BurinAnalysis *analysis, GHashTable *required)
{
  g_autoptr(GArray) readers = burin_value_dup_readers(value);
  for (guint i = 0; i < readers->len; i++) {
    BurinNode *node = g_array_index(readers, BurinUse, i).node;
    if (!burin_node_runs_graphs(node))
      ask_shape_rule(node, analysis, required);
  }
  BurinType *type = burin_analysis_get_value_type(analysis, value);
  BurinType *reshaped = burin_analysis_get_value_type(analysis, find_reshaped(value));
  if (type != NULL && type->rank == 1 && reshaped != NULL)
    note_required_size(type->dims[0], burin_dim(reshaped->rank), required);
}

/* Adds the guesses for the named sizes of @type that neither table has. */
static void
guess_sizes(BurinType *type, GHashTable *given, GHashTable *guesses)
{
  for (; type != NULL; type = type->item) {
    for (int axis = 0; axis < type->rank; axis++) {
      g_autoptr(GPtrArray) symbols = g_ptr_array_new();
      burin_dim_collect_symbols(type->dims[axis], symbols);
      for (guint i = 0; i < symbols->len; i++)
        if (!g_hash_table_contains(given, symbols->pdata[i]) &&
            !g_hash_table_contains(guesses, symbols->pdata[i]))
          burin_sizes_set(guesses, symbols->pdata[i], default_size(type, axis, symbols->pdata[i]));
    }
  }
}

void
burin_inputs_choose_default_sizes(BurinInputs *inputs, BurinModel *model)
{
  g_autoptr(GHashTable) guesses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (guint i = 0; i < inputs->inputs->len; i++)
    guess_sizes(((BurinInput *)inputs->inputs->pdata[i])->type, inputs->sizes, guesses);
  if (g_hash_table_size(guesses) == 0)
    return;

  g_autoptr(BurinAnalysis) analysis = burin_analysis_new_types(model, NULL, inputs->sizes, NULL);
  g_autoptr(GHashTable) required = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(burin_model_get_graph(model)))
    find_required_sizes(burin_declaration_get_value(input), analysis, required);

  GHashTableIter iter;
  gpointer symbol, guess;
  g_hash_table_iter_init(&iter, guesses);
  while (g_hash_table_iter_next(&iter, &symbol, &guess)) {
    const gint64 *size = g_hash_table_lookup(required, symbol);
    burin_sizes_set(inputs->sizes, symbol, size != NULL ? *size : *(const gint64 *)guess);
  }
}

/* The last size of the first input that has several axes. */
static gint64
sequence_length(BurinValue *input, GHashTable *sizes)
{
  BURIN_FOR_EACH (BurinDeclaration, other, burin_graph_get_inputs(burin_value_get_graph(input))) {
    g_autoptr(BurinType) type =
        burin_type_interpret(burin_declaration_get_stored_type(other), sizes);
    if (type != NULL && type->rank >= 2 && burin_dim_is_constant(type->dims[1]))
      return type->dims[1].value;
  }
  return 1;
}

static Recipe
valid_recipe(BurinValue *input, BurinType *type, GHashTable *sizes)
{
  const char *name = burin_value_get_name(input);
  Recipe recipe = {
      .kind = BURIN_INPUT_RANDOM,
      .first = 0,
      .second = burin_dtype_is_float(type->dtype) ? 1 : 2,
      .words = burin_input_find_vocabulary(input),
  };
  gint64 table_size = burin_input_find_table_size(input);
  if (type->dtype == BURIN_DTYPE_STRING || recipe.words != NULL)
    return recipe;
  if (burin_name_mentions(name, "mask"))
    return (Recipe){.kind = BURIN_INPUT_CONSTANT, .first = !burin_name_mentions(name, "padding")};
  if (type->dtype == BURIN_DTYPE_BOOL &&
      (type->rank <= 0 || burin_dim_is(burin_type_count(type), 1)))
    return (Recipe){.kind = BURIN_INPUT_CONSTANT, .first = 1};
  /* Speech at a random speed near 0 would have no end. */
  if (burin_name_mentions(name, "speed") && burin_dim_is(burin_type_count(type), 1))
    return (Recipe){.kind = BURIN_INPUT_CONSTANT, .first = 1};
  if (!burin_dtype_is_integer(type->dtype))
    return recipe;
  /* To Reshape, a 0 keeps the size as it is. */
  if (find_reshaped(input) != NULL || burin_name_mentions(name, "type_id") ||
      burin_name_mentions(name, "segment"))
    return (Recipe){.kind = BURIN_INPUT_CONSTANT, .first = 0};
  if (burin_name_mentions(name, "position"))
    return (Recipe){.kind = BURIN_INPUT_RANGE, .first = 0, .second = 1, .per_row = TRUE};
  if (table_size > 0)
    recipe.second = MIN((double)table_size, burin_dtype_highest(type->dtype) + 1);
  else if (burin_name_mentions(name, "len") && type->rank <= 1)
    return (Recipe){
        .kind = BURIN_INPUT_CONSTANT,
        .first = (double)sequence_length(input, sizes),
    };
  else if (type->rank == 0)
    return (Recipe){.kind = BURIN_INPUT_CONSTANT, .first = 1};
  else if (type->dtype == BURIN_DTYPE_UINT8)
    recipe.second = 256;
  return recipe;
}

static gboolean
parse_pair(const char *text, guint least, Recipe *recipe, const char *form, GError **error)
{
  g_auto(GStrv) parts = g_strsplit(text, ",", 2);
  guint count = g_strv_length(parts);
  if (count == 0 || (count >= least && burin_parse_double(g_strstrip(parts[0]), &recipe->first) &&
                     (count < 2 || burin_parse_double(g_strstrip(parts[1]), &recipe->second)) &&
                     isfinite(recipe->first) && isfinite(recipe->second)))
    return TRUE;
  return burin_fail(error, _("“%s” is not of the form %s"), text, form);
}

static gboolean
make_recipe(BurinValue *input, BurinType *type, const BurinInputSpec *spec, GHashTable *sizes,
            Recipe *recipe, GError **error)
{
  *recipe = valid_recipe(input, type, sizes);
  if (spec->kind == BURIN_INPUT_CONSTANT) {
    gboolean is_blank = spec->text[0] == '\0' && type->dtype != BURIN_DTYPE_STRING;
    *recipe = (Recipe){.kind = BURIN_INPUT_CONSTANT, .text = is_blank ? NULL : spec->text};
  } else if (spec->kind == BURIN_INPUT_RANGE) {
    *recipe = (Recipe){.kind = BURIN_INPUT_RANGE, .first = 0, .second = 1};
    return parse_pair(spec->text, 1, recipe, _("START,STEP"), error);
  } else if (spec->kind == BURIN_INPUT_RANDOM) {
    if (recipe->kind != BURIN_INPUT_RANDOM || spec->text[0] != '\0')
      *recipe = (Recipe){
          .kind = BURIN_INPUT_RANDOM,
          .first = 0,
          .second = burin_dtype_is_float(type->dtype) ? 1 : 2,
      };
    if (!parse_pair(spec->text, 2, recipe, _("LOW,HIGH"), error))
      return FALSE;
    if (recipe->first >= recipe->second)
      return burin_fail(error, _("the low bound must be below the high one, which is left out"));
  }
  return TRUE;
}

static void
set_word(BurinTensor *tensor, gint64 index, BurinAttribute *words, guint choice)
{
  if (burin_attribute_get_ints(words) == NULL && burin_attribute_get_string(words, choice) == NULL)
    return;
  g_autofree char *number =
      burin_attribute_get_ints(words) != NULL
          ? g_strdup_printf("%" G_GINT64_FORMAT, burin_attribute_get_ints(words)[choice])
          : NULL;
  burin_tensor_parse_element(
      tensor, index, number != NULL ? number : burin_attribute_get_string(words, choice)->text,
      NULL);
}

static gboolean
fill_numbers(BurinTensor *tensor, const Recipe *recipe, GRand *random, GError **error)
{
  gboolean is_whole = burin_dtype_is_integer(tensor->dtype) || tensor->dtype == BURIN_DTYPE_BOOL;
  gint64 row = recipe->per_row && tensor->rank > 0 ? tensor->dims[tensor->rank - 1] : tensor->count;
  double lowest = is_whole ? burin_dtype_lowest(tensor->dtype) : -INFINITY;
  double highest = is_whole ? burin_dtype_highest(tensor->dtype) : INFINITY;
  for (gint64 start = 0; start < tensor->count; start += BLOCK) {
    double block[BLOCK];
    gint64 count = MIN(BLOCK, tensor->count - start);
    for (gint64 i = 0; i < count; i++) {
      if (recipe->kind == BURIN_INPUT_RANDOM)
        block[i] = recipe->first + (recipe->second - recipe->first) * g_rand_int(random) * 0x1p-32;
      else
        block[i] = recipe->first + recipe->second * (double)((start + i) % row);
      if (is_whole)
        block[i] = floor(block[i]);
      if (block[i] < lowest || block[i] > highest)
        return burin_fail(error, _("%s cannot hold %.0f"), burin_dtype_name(tensor->dtype),
                          block[i]);
    }
    char *out = (char *)tensor->data + start * burin_dtype_size(tensor->dtype);
    burin_dtype_convert(BURIN_DTYPE_FLOAT64, block, tensor->dtype, out, count);
  }
  return TRUE;
}

static gboolean
fill(BurinTensor *tensor, const Recipe *recipe, GRand *random, GError **error)
{
  static const char *const words[] = {"one", "two", "three", "four"};
  if (recipe->text == NULL && recipe->words == NULL && tensor->dtype != BURIN_DTYPE_STRING)
    return fill_numbers(tensor, recipe, random, error);
  for (gint64 i = 0; i < tensor->count; i++) {
    if (recipe->text != NULL) {
      if (!burin_tensor_parse_element(tensor, i, recipe->text, error))
        return FALSE;
    } else if (recipe->words != NULL) {
      set_word(tensor, i, recipe->words,
               g_rand_int(random) % burin_attribute_get_count(recipe->words));
    } else {
      guint choice = recipe->kind == BURIN_INPUT_RANGE ? i : g_rand_int(random);
      burin_tensor_set_string(tensor, i, words[choice % G_N_ELEMENTS(words)], -1);
    }
  }
  return TRUE;
}

static char *
describe(const Recipe *recipe, BurinDType dtype)
{
  if (recipe->text != NULL)
    return g_strdup_printf(_("all %s"), recipe->text);
  if (recipe->words != NULL)
    return g_strdup(_("random, from the model’s vocabulary"));
  if (dtype == BURIN_DTYPE_STRING)
    return g_strdup(_("made-up words"));
  g_autoptr(GString) first = g_string_new(NULL);
  g_autoptr(GString) second = g_string_new(NULL);
  gboolean is_whole_bound = recipe->kind == BURIN_INPUT_RANDOM && !burin_dtype_is_float(dtype);
  burin_append_float(first, recipe->first, BURIN_DTYPE_FLOAT64);
  burin_append_float(second, is_whole_bound ? ceil(recipe->second) - 1 : recipe->second,
                     BURIN_DTYPE_FLOAT64);
  if (recipe->kind == BURIN_INPUT_CONSTANT)
    return g_strdup_printf(_("all %s"), first->str);
  return g_strdup_printf(recipe->kind == BURIN_INPUT_RANGE ? _("from %s in steps of %s")
                                                           : _("random, %s to %s"),
                         first->str, second->str);
}

typedef struct {
  BurinValue *input;
  const BurinInputSpec *spec;
  GHashTable *sizes;
  GRand *random;
  char **description;
} Generator;

static BurinDatum *
generate_tensor(Generator *generator, BurinType *type, GError **error)
{
  Recipe recipe;
  if (!make_recipe(generator->input, type, generator->spec, generator->sizes, &recipe, error))
    return NULL;
  gint64 dims[BURIN_MAX_RANK] = {1};
  for (int i = 0; i < type->rank; i++)
    dims[i] =
        burin_dim_is_constant(type->dims[i]) ? type->dims[i].value : default_size(type, i, "");
  g_autoptr(BurinTensor) tensor =
      burin_tensor_new_zeros(type->dtype, type->rank >= 0 ? type->rank : 1, dims, error);
  if (tensor == NULL || !fill(tensor, &recipe, generator->random, error))
    return NULL;
  g_free(*generator->description);
  *generator->description = describe(&recipe, type->dtype);
  return BURIN_DATUM(g_steal_pointer(&tensor));
}

static BurinDatum *
generate_map(Generator *generator, BurinType *type, GError **error)
{
  Recipe recipe = {
      .kind = BURIN_INPUT_RANGE,
      .first = 0,
      .second = 1,
      .words = burin_input_find_vocabulary(generator->input),
  };
  gint64 count = recipe.words != NULL ? burin_attribute_get_count(recipe.words) : SEQUENCE_ITEMS;
  g_autoptr(BurinTensor) keys = burin_tensor_new_zeros(type->dtype, 1, &count, error);
  if (keys == NULL || (recipe.words == NULL && !fill(keys, &recipe, generator->random, error)))
    return NULL;
  for (guint i = 0; recipe.words != NULL && i < count; i++)
    set_word(keys, i, recipe.words, i);
  g_autoptr(BurinTensor) values = burin_tensor_new_zeros(type->item->dtype, 1, &count, error);
  recipe = (Recipe){.kind = BURIN_INPUT_RANDOM, .first = 0, .second = 1};
  if (values == NULL || !fill(values, &recipe, generator->random, error))
    return NULL;
  g_free(*generator->description);
  *generator->description = describe(&recipe, values->dtype);
  return burin_map_new(keys, BURIN_DATUM(values));
}

static BurinDatum *
generate(Generator *generator, BurinType *type, GError **error)
{
  if (type != NULL && type->item == NULL && burin_dtype_class(type->dtype) != BURIN_CLASS_NONE &&
      type->kind != BURIN_KIND_MAP)
    return generate_tensor(generator, type, error);
  if (type == NULL || type->item == NULL) {
    burin_fail(error, _("the model does not say its type, so no value can be generated. Give one"));
    return NULL;
  }
  if (type->kind == BURIN_KIND_MAP)
    return generate_map(generator, type, error);
  g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func((GDestroyNotify)burin_datum_unref);
  while (items->len < (type->kind == BURIN_KIND_SEQUENCE ? SEQUENCE_ITEMS : 1)) {
    BurinDatum *item = generate(generator, type->item, error);
    if (item == NULL)
      return NULL;
    g_ptr_array_add(items, item);
  }
  return type->kind == BURIN_KIND_SEQUENCE
             ? burin_sequence_new(type->item, items->len, (BurinDatum **)items->pdata)
             : burin_optional_new(type->item, items->pdata[0]);
}

BurinDatum *
burin_generate(BurinValue *input, BurinType *type, const BurinInputSpec *spec, GHashTable *sizes,
               guint32 seed, char **description, GError **error)
{
  g_autoptr(GRand) random =
      g_rand_new_with_seed_array((guint32[]){seed, g_str_hash(burin_value_get_name(input))}, 2);
  g_autoptr(BurinType) sized = burin_type_interpret(type, sizes);
  return generate(
      &(Generator){
          .input = input,
          .spec = spec,
          .sizes = sizes,
          .random = random,
          .description = description,
      },
      sized, error);
}

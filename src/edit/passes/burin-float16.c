/* Values change their element type in place, and casts go wherever a float16 value meets a node
 * that stays in float32, or the reverse. Subgraphs and functions keep the types of their inputs and
 * outputs, so each graph is converted by itself. */
#include "edit/surgery/burin-derived-weight.h"
#include "edit/passes/burin-rewrite.h"
#include "tensor/burin-stats.h"

#include <math.h>

/* A constant this large is a mask, for which the largest float16 does as well. */
#define MASK_MAGNITUDE 1e9
/* A node with a constant of more elements is a layer, and worth converting wherever it stands. */
#define LAYER_ELEMENTS 1024

/* Their results overflow float16 or need its missing digits, as do those of casts from integers:
 * sizes and positions. What is computed from them alone stays float32 too. */
static const char *const delicate[] = {"CumSum",     "Pow",       "Range",           "ReduceL2",
                                       "ReduceProd", "ReduceSum", "ReduceSumSquare", NULL};
static const char *const unconverted[] = {
    "Constant",          "DFT",      "STFT",    "DequantizeLinear", "QuantizeLinear",
    "NonMaxSuppression", "RoiAlign", "BitCast", "CastLike",         NULL};

typedef struct {
  BurinRewrite *rewrite;
  BurinAnalysis *types; /* from before */
  GStrv kept;
  GHashTable *halves, *precise; /* sets of values */
  GHashTable *twins;            /* from a value to the latest copy in the other precision */
  GHashTable *weights;          /* from each constant looked at to its float16 form, or to NULL */
} Halving;

static gboolean
was_float32(Halving *self, BurinValue *value)
{
  BurinType *type = burin_analysis_get_value_type(self->types, value);
  return burin_type_is_tensor(type) && type->dtype == BURIN_DTYPE_FLOAT32;
}

static BurinValue *
get_twin(Halving *self, BurinValue *value, BurinGraph *graph, BurinNode *next)
{
  BurinValue *twin = g_hash_table_lookup(self->twins, value);
  if (twin && burin_graph_contains(burin_value_get_graph(twin), graph))
    return twin;
  gboolean to_half = !g_hash_table_contains(self->halves, value);
  g_autofree char *name =
      g_strconcat(burin_value_get_name(value), to_half ? "_float16" : "_float32", NULL);
  BurinNode *cast = burin_graph_add_node(graph, next, "Cast", 1, &value);
  burin_node_take_attribute(
      cast, burin_attribute_new_int("to", to_half ? BURIN_DTYPE_FLOAT16 : BURIN_DTYPE_FLOAT32));
  twin = burin_value_new_unique(self->rewrite->model, name);
  burin_node_set_output(cast, 0, twin);
  g_hash_table_insert(self->twins, value, twin);
  return twin;
}

static BurinWeight *
dup_clamped(BurinWeight *weight)
{
  g_autoptr(BurinTensor) tensor = burin_weight_load(weight, NULL);
  double most = burin_dtype_highest(BURIN_DTYPE_FLOAT16);
  g_autoptr(BurinTensor) half =
      tensor ? burin_tensor_convert(tensor, BURIN_DTYPE_FLOAT16, NULL) : NULL;
  for (gint64 i = 0; half && i < tensor->count; i++) {
    double number = burin_tensor_get_double(tensor, i);
    if (isfinite(number) && fabs(number) > most) {
      if (fabs(number) < MASK_MAGNITUDE)
        return NULL;
      burin_tensor_set_double(half, i, copysign(most, number));
    }
  }
  return half ? burin_weight_new(half) : NULL;
}

/* Negative if it cannot be read. It is kept with the weight, so that applying the pass after a
 * preview reads nothing again. */
static double
get_largest_magnitude(BurinWeight *weight)
{
  const double *known = g_object_get_data(G_OBJECT(weight), "burin-magnitude");
  if (known)
    return *known;
  g_autoptr(BurinTensor) tensor =
      burin_weight_is_sparse(weight) ? NULL : burin_weight_load(weight, NULL);
  if (!tensor)
    return -1;
  BurinStats stats;
  burin_tensor_compute_stats(tensor, &stats);
  double largest = MAX(fabs(stats.minimum), fabs(stats.maximum));
  double *kept = g_memdup2(&largest, sizeof largest);
  if (!g_object_replace_data(G_OBJECT(weight), "burin-magnitude", NULL, kept, g_free, NULL))
    g_free(kept);
  return largest;
}

/* The constant in float16, borrowed, or NULL if that cannot hold it. */
static BurinWeight *
get_half_weight(Halving *self, BurinValue *value, BurinWeight *weight)
{
  gpointer half = NULL;
  if (g_hash_table_lookup_extended(self->weights, value, NULL, &half))
    return half;
  double largest = get_largest_magnitude(weight);
  if (largest > burin_dtype_highest(BURIN_DTYPE_FLOAT16)) {
    half = dup_clamped(weight);
    burin_rewrite_notice(
        self->rewrite,
        half ? _("“%s” reaches %g, which overflows float16; as a mask, it is clamped to 65504.")
             : _("“%s” reaches %g, which overflows float16, so its users stay float32."),
        burin_value_get_name(value), largest);
  } else if (!(largest < 0) && !(largest > 0 && largest < 0x1p-14)) {
    half = burin_weight_new_cast(weight, BURIN_DTYPE_FLOAT16);
  }
  g_hash_table_insert(self->weights, value, half);
  return half;
}

static gboolean
slot_takes_half(BurinNode *node, const BurinParam *param, guint slot)
{
  return param && param->types->tensors >> BURIN_DTYPE_FLOAT16 & 1 &&
         !(burin_node_is(node, "Resize") && slot > 0);
}

static gboolean
follows_input(BurinNode *node, guint index, const char *variable)
{
  const BurinParam *output = burin_signature_get_output(burin_node_get_signature(node), index);
  return variable && output && g_strcmp0(output->variable, variable) == 0;
}

/* Whether the signature leaves open what a float32 output becomes with float16 inputs. */
static gboolean
has_loose_output(Halving *self, BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    gboolean loose = was_float32(self, burin_node_get_output(node, i));
    for (guint j = 0; loose && j < burin_node_get_n_inputs(node); j++) {
      const BurinParam *input = burin_signature_get_input(burin_node_get_signature(node), j);
      loose = !burin_node_get_input(node, j) || !input || !follows_input(node, i, input->variable);
    }
    if (loose)
      return !burin_node_is(node, "Cast");
  }
  return FALSE;
}

static gboolean
is_eligible(Halving *self, BurinNode *node)
{
  const char *op_type = burin_node_get_op_type(node);
  if (!burin_node_get_signature(node) || *burin_node_get_domain(node) ||
      burin_node_get_callee(node) || burin_node_get_subgraph(node, 0) ||
      burin_node_is_random(node) || burin_analysis_get_failure(self->types, node) ||
      !burin_rewrite_is_chosen(self->rewrite, node) || g_strv_contains(unconverted, op_type) ||
      g_strv_contains((const char *const *)self->kept, op_type))
    return FALSE;
  guint n_inputs = burin_node_get_n_inputs(node);
  for (guint i = 0; i < n_inputs + burin_node_get_n_outputs(node); i++) {
    BurinValue *value =
        i < n_inputs ? burin_node_get_input(node, i) : burin_node_get_output(node, i - n_inputs);
    BurinType *type = burin_analysis_get_value_type(self->types, value);
    if (value && (!burin_type_is_tensor(type) || !type->dtype))
      return FALSE;
  }
  return !has_loose_output(self, node);
}

typedef enum { STAYS, STAYS_PRECISE, CONVERTS } Fate;

static Fate
decide(Halving *self, BurinNode *node)
{
  gboolean has_half = FALSE, has_precise = FALSE, has_plain = FALSE, has_layer = FALSE, fits = TRUE;
  if (!is_eligible(self, node))
    return STAYS;
  if (g_strv_contains(delicate, burin_node_get_op_type(node)) ||
      (burin_node_is(node, "Cast") && !was_float32(self, burin_node_get_input(node, 0))))
    return STAYS_PRECISE;
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinValue *value = burin_node_get_input(node, i);
    if (!was_float32(self, value) ||
        !slot_takes_half(node, burin_signature_get_input(burin_node_get_signature(node), i), i))
      continue;
    g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
    has_layer |= weight && burin_weight_get_count(weight) > LAYER_ELEMENTS;
    has_half |= g_hash_table_contains(self->halves, value);
    has_precise |= g_hash_table_contains(self->precise, value);
    has_plain |= !g_hash_table_contains(self->precise, value);
    fits = fits && (!weight || get_half_weight(self, value, weight));
  }
  if (has_precise && !has_half && !has_layer)
    return STAYS_PRECISE;
  return !fits ? STAYS_PRECISE : has_plain ? CONVERTS : STAYS;
}

static BurinValue *
get_half_input(Halving *self, BurinNode *node, BurinValue *value)
{
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  if (!weight)
    return g_hash_table_contains(self->halves, value)
               ? value
               : get_twin(self, value, burin_node_get_graph(node), node);
  BurinValue *twin = g_hash_table_lookup(self->twins, value);
  if (!twin) {
    g_autofree char *name = g_strconcat(burin_value_get_name(value), "_float16", NULL);
    twin = burin_value_new_unique(self->rewrite->model, name);
    burin_graph_define_constant(burin_value_get_graph(value), twin,
                                get_half_weight(self, value, weight));
    g_hash_table_insert(self->twins, value, twin);
  }
  return twin;
}

static void
convert_node(Halving *self, BurinNode *node)
{
  Fate fate = decide(self, node);
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinValue *value = burin_node_get_input(node, i);
    const BurinParam *param =
        fate == CONVERTS ? burin_signature_get_input(burin_node_get_signature(node), i) : NULL;
    if (was_float32(self, value) && slot_takes_half(node, param, i)) {
      burin_node_set_input(node, i, get_half_input(self, node, value));
      for (guint j = 0; j < burin_node_get_n_outputs(node); j++)
        if (burin_node_get_output(node, j) && follows_input(node, j, param->variable))
          g_hash_table_add(self->halves, burin_node_get_output(node, j));
    } else if (g_hash_table_contains(self->halves, value)) {
      burin_node_set_input(node, i, get_twin(self, value, burin_node_get_graph(node), node));
    }
  }
  BurinValue *result = burin_node_get_output(node, 0);
  if (fate == CONVERTS && burin_node_is(node, "Cast") && was_float32(self, result)) {
    burin_node_take_attribute(node, burin_attribute_new_int("to", BURIN_DTYPE_FLOAT16));
    g_hash_table_add(self->halves, result);
  }
  if (fate == STAYS_PRECISE && result)
    g_hash_table_add(self->precise, result);
  if (fate == CONVERTS)
    burin_rewrite_note(self->rewrite, node, _("works in float16"));
}

static void
retype(BurinDeclaration *entry)
{
  BurinType *type = burin_declaration_get_stored_type(entry);
  g_autoptr(BurinType) half =
      type ? burin_type_new_tensor(BURIN_DTYPE_FLOAT16, type->rank, type->dims) : NULL;
  burin_declaration_set_stored_type(entry, half);
}

static void
convert_graph(Halving *self, BurinGraph *graph, gboolean converts_ends)
{
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, NULL);
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph)) {
    BurinValue *value = burin_declaration_get_value(input);
    if (converts_ends && was_float32(self, value) && !burin_value_is_initializer(value)) {
      retype(input);
      g_hash_table_add(self->halves, value);
    }
  }
  for (guint i = 0; i < nodes->len; i++) {
    convert_node(self, nodes->pdata[i]);
    for (guint j = 0; burin_node_get_subgraph(nodes->pdata[i], j); j++)
      convert_graph(self, burin_node_get_subgraph(nodes->pdata[i], j), FALSE);
  }
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph)) {
    BurinValue *value = burin_declaration_get_value(output);
    if (!was_float32(self, value))
      continue;
    if (converts_ends)
      retype(output);
    if (g_hash_table_contains(self->halves, value) != converts_ends) {
      g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
      if (weight)
        g_hash_table_remove(self->twins, value);
      burin_output_feed(output, get_twin(self, value, graph, NULL));
    }
  }
}

/* A constant that nothing reads in float32 any more hands its name on. */
static void
drop_old_constants(Halving *self, GPtrArray *values)
{
  for (guint i = 0; i < values->len; i++) {
    BurinValue *value = values->pdata[i], *twin = g_hash_table_lookup(self->twins, value);
    if (!twin || burin_value_get_n_uses(value) > 0)
      continue;
    if (burin_value_get_info(value))
      burin_list_remove(
          burin_graph_get_value_infos(burin_declaration_get_graph(burin_value_get_info(value))),
          burin_value_get_info(value));
    burin_value_remove_if_unused(value);
    burin_object_set_text(twin, BURIN_TEXT_NAME, burin_value_get_name(value));
  }
}

static void
unref_if_any(gpointer object)
{
  g_clear_object(&object);
}

void
burin_rewrite_to_float16(BurinRewrite *rewrite)
{
  g_autoptr(BurinAnalysis) types = burin_analysis_ref(burin_model_get_types(rewrite->model));
  g_autoptr(GPtrArray) values = burin_model_dup_values(rewrite->model);
  g_auto(GStrv) kept = g_strsplit_set(g_hash_table_lookup(rewrite->options, "keep"), "+ ", -1);
  g_autoptr(GHashTable) halves = g_hash_table_new(NULL, NULL),
                        precise = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) twins = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) weights = g_hash_table_new_full(NULL, NULL, NULL, unref_if_any);
  Halving self = {rewrite, types, kept, halves, precise, twins, weights};
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(rewrite->model))
    convert_graph(&self, burin_function_get_body(function), FALSE);
  convert_graph(&self, burin_model_get_graph(rewrite->model),
                !burin_rewrite_get_number(rewrite, "keep-io-types"));
  drop_old_constants(&self, values);
}

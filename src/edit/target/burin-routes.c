/* Finds a route from a node to listed operators by trying: it takes one step, looks for a route
 * from each unlisted node that the step has made, and rolls the step back if one has none.
 *
 * Routes of one step are tried before those of two, and so on, which also ends the circles that
 * patterns such as Relu to Max and Max to Relu make. Failures are remembered for nodes that are
 * alike, so a model's thousandth HardSwish goes straight the way that its first one found. */
#include "edit/target/burin-routes.h"

#include "analysis/burin-early-broadcast.h"
#include "edit/opset/burin-conversion.h"
#include "edit/opset/burin-opset-rules.h"
#include "edit/patterns/burin-substitution.h"
#include "edit/surgery/burin-clone.h"
#include "edit/target/burin-decompositions.h"
#include "edit/target/burin-lowerings-resource.h"
#include "edit/target/burin-shortcuts.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MAX_STEPS 8
#define NEVER (MAX_STEPS + 1)
/* Functions that each call the next one twice would else fill the memory. */
#define MAX_OBJECTS_FOR_A_NODE (1 << 21)
#define MAX_DESCRIBED_ITEMS 16
#define LAST_RESORTS_HEADING "\n# Last resorts\n"

/* One way to replace a node, and what came of it for nodes like that one. */
typedef struct {
  const BurinSubstitution *substitution; /* or else */
  const BurinExpansion *expansion;
  gboolean is_own;  /* the user's */
  int fewest_steps; /* with fewer it is known to fail; NEVER if it always does */
  char *needed;     /* the operator at which it got stuck, or NULL */
  char *refusal;    /* why it could not be taken, or NULL */
} Way;

struct _BurinRouter {
  BurinModel *model;
  const BurinLowerOptions *options;
  BurinBuilder builder;
  GHashTable *ways;    /* from each description of a node to a GArray of Ways */
  GHashTable *omitted; /* the set of the inputs of functions that some call leaves out */
  GHashTable *entered; /* the set of the functions and the user's patterns on the present route */
  GHashTable *told;    /* the set of the user's patterns whose failure has been told */
  gboolean takes_last_resorts;
  guint first_id; /* of what has been made for the present node of the model */
};

static gboolean lower_within(BurinRouter *self, BurinNode *node, int n_steps, char **obstacle);

static void
clear_way(gpointer data)
{
  Way *way = data;
  g_free(way->needed);
  g_free(way->refusal);
}

BurinRouter *
burin_router_new(BurinModel *model, const BurinLowerOptions *options)
{
  BurinRouter *self = g_new0(BurinRouter, 1);
  self->model = model;
  self->options = options;
  self->ways =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
  self->omitted = burin_model_dup_omitted_inputs(model);
  self->entered = g_hash_table_new(NULL, NULL);
  self->told = g_hash_table_new(NULL, NULL);
  burin_builder_init_with_types(&self->builder, model,
                                burin_analysis_new_proven(model, NULL, NULL, NULL));
  return self;
}

void
burin_router_free(BurinRouter *self)
{
  burin_builder_clear(&self->builder);
  g_hash_table_unref(self->ways);
  g_hash_table_unref(self->omitted);
  g_hash_table_unref(self->entered);
  g_hash_table_unref(self->told);
  g_free(self);
}

/* So that the layers of a model are alike, a size counts only as 0, 1, fixed or open, unless the
 * user's patterns may ask for more. */
static void
describe_input(BurinRouter *self, BurinValue *value, GString *text)
{
  BurinFact *fact = burin_analysis_get_fact(self->builder.types, value);
  BurinType *type = burin_fact_get_type(fact);
  g_string_append_printf(text, "|%d %d", value != NULL, type ? type->rank : -2);
  if (!type)
    return;
  g_string_append_printf(text, " %d %d ", type->kind, type->dtype);
  for (int i = 0; i < type->rank; i++) {
    gint64 size = burin_dim_is_constant(type->dims[i]) ? type->dims[i].value : -1;
    g_string_append_printf(text, "%" G_GINT64_FORMAT ",",
                           self->options->patterns ? size : MIN(size, 2));
  }
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  g_string_append_c(text, weight ? 'c' : 'v');
  BurinDim count = burin_type_count(type);
  gboolean is_brief =
      burin_dim_is_constant(count) &&
      count.value <= (burin_dtype_is_integer(type->dtype) ? MAX_DESCRIBED_ITEMS : 1);
  g_autoptr(BurinTensor) content =
      is_brief ? burin_value_dup_small_tensor(value, self->builder.types) : NULL;
  if (content)
    g_string_append_printf(text, "%x", burin_tensor_hash(content));
}

/* What decides which ways suit a node. It only guides the search: each step is still taken on the
 * node itself, so nodes that are wrongly taken for alike cannot get a wrong result. */
static char *
dup_description(BurinRouter *self, BurinNode *node)
{
  g_autofree char *name = burin_node_dup_operator_name(node);
  GString *text = g_string_new(name);
  g_string_append_printf(text, " %d %d %d", self->takes_last_resorts, burin_node_get_opset(node),
                         burin_graph_get_function(burin_node_get_graph(node)) != NULL);
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++) {
    BurinAttribute *attribute = burin_node_get_attribute(node, i);
    g_autofree char *value = burin_attribute_to_string(attribute, MAX_DESCRIBED_ITEMS);
    g_string_append_printf(text, " %s=%s", burin_attribute_get_name(attribute), value);
    if (burin_attribute_get_graph(attribute, 0))
      g_string_append_printf(text, "#%u", burin_object_get_id(node));
  }
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    describe_input(self, burin_node_get_input(node, i), text);
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *output = burin_node_get_output(node, i);
    g_string_append_printf(text, ">%d%d", output && burin_value_get_n_uses(output) > 0,
                           output && burin_value_get_output(output));
  }
  return g_string_free(text, FALSE);
}

/* With @takes_all false, those before the last resorts. */
static gpointer
parse_shipped_patterns(gpointer takes_all)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) bytes = g_resource_lookup_data(burin_lowerings_get_resource(),
                                                   "/org/burin/target/lowerings.txt", 0, NULL);
  g_autofree char *text = g_strdup(g_bytes_get_data(bytes, NULL));
  if (!takes_all)
    *strstr(text, LAST_RESORTS_HEADING) = '\0';
  GPtrArray *patterns = burin_substitutions_parse(text, "lowerings.txt", &error);
  g_assert_no_error(error);
  return patterns;
}

static void
add_pattern_ways(GArray *ways, BurinNode *node, GPtrArray *patterns, gboolean is_own)
{
  for (guint i = 0; patterns && i < patterns->len; i++)
    if (burin_pattern_may_end_in(burin_substitution_get_pattern(patterns->pdata[i]), node))
      g_array_append_vals(ways, &(Way){.substitution = patterns->pdata[i], .is_own = is_own}, 1);
}

static GArray *
get_ways(BurinRouter *self, BurinNode *node)
{
  static GOnce shipped[2] = {G_ONCE_INIT, G_ONCE_INIT};
  g_autofree char *description = dup_description(self, node);
  GArray *ways = g_hash_table_lookup(self->ways, description);
  if (ways)
    return ways;
  ways = g_array_new(FALSE, TRUE, sizeof(Way));
  g_array_set_clear_func(ways, clear_way);
  add_pattern_ways(ways, node, self->options->patterns, TRUE);
  GPtrArray *patterns = g_once(&shipped[self->takes_last_resorts], parse_shipped_patterns,
                               GINT_TO_POINTER(self->takes_last_resorts));
  add_pattern_ways(ways, node, patterns, FALSE);
  g_autoptr(GPtrArray) expansions = burin_node_dup_decompositions(node);
  for (guint i = 0; i < expansions->len; i++)
    g_array_append_vals(ways, &(Way){.expansion = expansions->pdata[i]}, 1);
  g_hash_table_insert(self->ways, g_steal_pointer(&description), ways);
  return ways;
}

static gboolean
is_unlisted_node(BurinRouter *self, gpointer object)
{
  return BURIN_IS_NODE(object) && !burin_target_lists(self->options->target, object);
}

/* Finds a route for each unlisted node from @first_id on. Returns the first that has none. */
static BurinNode *
lower_new_nodes(BurinRouter *self, guint first_id, int n_steps, char **obstacle)
{
  guint end = burin_model_get_n_ids(self->model);
  for (guint id = first_id; id < end; id++) {
    gpointer node = burin_model_lookup(self->model, id);
    if (is_unlisted_node(self, node) && !lower_within(self, node, n_steps, obstacle))
      return node;
  }
  return NULL;
}

/* Ends the transaction of one step. */
static gboolean
end_step(BurinRouter *self, BurinNode *node, gboolean is_kept)
{
  if (is_kept) {
    burin_model_commit(self->model, NULL);
    return TRUE;
  }
  burin_model_rollback(self->model);
  /* The step may have told inference something else of the node's outputs. */
  burin_analysis_add_node(self->builder.types, node);
  return FALSE;
}

static void
fold_new_nodes(BurinRouter *self, BurinGraph *graph, guint first_id)
{
  burin_fold_new_nodes(&self->builder, graph, first_id);
  for (guint id = first_id, end = burin_model_get_n_ids(self->model); id < end; id++)
    if (BURIN_IS_NODE(burin_model_lookup(self->model, id)))
      burin_node_fold_if_transposed_weight(burin_model_lookup(self->model, id),
                                           self->builder.types);
}

/* In a function, what the calls decide cannot be built on. */
static char *
dup_dependence(BurinRouter *self, BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++)
    if (burin_attribute_get_reference(burin_node_get_attribute(node, i)))
      return g_strdup_printf(_("its attribute “%s” comes from the caller"),
                             burin_attribute_get_name(burin_node_get_attribute(node, i)));
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    if (g_hash_table_contains(self->omitted, burin_node_get_input(node, i)))
      return g_strdup_printf(_("some calls leave out its input “%s”"),
                             burin_value_get_name(burin_node_get_input(node, i)));
  return NULL;
}

static gboolean
is_independent(BurinNode *node, gpointer self)
{
  g_autofree char *dependence = dup_dependence(self, node);
  return dependence == NULL;
}

static BurinMatch *
find_match(BurinRouter *self, const BurinSubstitution *substitution, BurinNode *node,
           GError **error)
{
  BurinMatcher matcher = {.types = self->builder.types, .may_take = is_independent, .data = self};
  return burin_pattern_match(burin_substitution_get_pattern(substitution), &matcher, node, error);
}

static gboolean
substitute(BurinRouter *self, BurinNode *node, const BurinSubstitution *substitution,
           GError **error)
{
  g_autoptr(BurinMatch) match = find_match(self, substitution, node, error);
  g_autofree char *loss = match ? burin_substitution_dup_loss(substitution, match) : NULL;
  if (loss)
    return burin_fail(error, "%s", loss);
  return match && burin_substitution_apply(substitution, match, &self->builder, error) &&
         !burin_object_is_attached(node);
}

/* FALSE without an error if the way does not suit the node. */
static gboolean
replace_node(BurinRouter *self, BurinNode *node, const Way *way, GError **error)
{
  if (way->substitution)
    return substitute(self, node, way->substitution, error);
  BurinLowering lowering;
  burin_lowering_begin(&lowering, node, burin_node_get_any_signature(node), &self->builder);
  burin_expansion_apply(way->expansion, &lowering);
  return burin_lowering_end(&lowering, error) && !burin_object_is_attached(node);
}

/* Expansions are written for the opsets that broadcast. */
static gboolean
check_broadcasting(BurinRouter *self, guint first_id, GError **error)
{
  for (guint id = first_id; id < burin_model_get_n_ids(self->model); id++) {
    gpointer node = burin_model_lookup(self->model, id);
    int opset =
        BURIN_IS_NODE(node) ? burin_node_find_broadcast_need(node, self->builder.types, TRUE) : 0;
    if (opset > 0)
      return burin_fail(error, _("%s needs opset %d to broadcast"), burin_node_get_op_type(node),
                        opset);
  }
  return TRUE;
}

static gboolean
take_way(BurinRouter *self, BurinNode *node, Way *way, int n_steps)
{
  if (n_steps < way->fewest_steps || g_hash_table_contains(self->entered, way->substitution))
    return FALSE;
  BurinGraph *graph = burin_node_get_graph(node);
  guint first_id = burin_model_get_n_ids(self->model);
  g_autoptr(GPtrArray) reads = burin_node_dup_reads(node);
  g_autoptr(GError) error = NULL;
  burin_model_begin(self->model);
  if (!replace_node(self, node, way, &error) || !check_broadcasting(self, first_id, &error)) {
    way->fewest_steps = NEVER;
    if (error && !way->refusal)
      way->refusal = g_strndup(error->message, strcspn(error->message, "\n"));
    return end_step(self, node, FALSE);
  }
  fold_new_nodes(self, graph, first_id);
  for (guint i = 0; i < reads->len; i++)
    burin_value_remove_if_unused(reads->pdata[i]);

  /* The user's patterns go first whatever their length, so nothing else would end their circles. */
  if (way->is_own)
    g_hash_table_add(self->entered, (gpointer)way->substitution);
  BurinNode *stuck = lower_new_nodes(self, first_id, n_steps - 1, NULL);
  g_hash_table_remove(self->entered, way->substitution);
  if (stuck) {
    way->fewest_steps = MAX(way->fewest_steps, n_steps + 1);
    g_free(way->needed);
    way->needed = burin_node_dup_operator_name(stuck);
  }
  return end_step(self, node, !stuck);
}

static char *
dup_obstacle(BurinNode *node, const Way *ways, guint n_ways)
{
  g_autofree char *own = burin_node_dup_operator_name(node);
  g_autoptr(GPtrArray) needed = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  const char *refusal = NULL;
  for (guint i = 0; i < n_ways; i++) {
    const Way *way = &ways[i];
    if (way->needed && !g_str_equal(way->needed, own) &&
        !g_ptr_array_find_with_equal_func(needed, way->needed, g_str_equal, NULL))
      g_ptr_array_add(needed, way->needed);
    refusal = refusal ? refusal : way->refusal;
  }
  if (needed->len == 0 && refusal)
    return g_strdup(refusal);
  if (needed->len == 0)
    return g_strdup(n_ways > 0 ? _("none of the ways to rewrite this operator suits the node")
                               : _("there is no known way to rewrite this operator"));
  g_autofree char *names = g_strjoinv(", ", (char **)needed->pdata);
  return g_strdup_printf(
      ngettext("its rewrite needs %s, which cannot be had either",
               "each of its rewrites needs one of %s, which cannot be had either", needed->len),
      names);
}

static gboolean
fail(char **obstacle, char *text)
{
  if (obstacle)
    *obstacle = text;
  else
    g_free(text);
  return FALSE;
}

/* This is no step, as a function that calls itself is the only circle that it can meet. */
static gboolean
inline_call(BurinRouter *self, BurinNode *call, int n_steps, char **obstacle)
{
  BurinFunction *function = burin_node_get_callee(call);
  BurinGraph *graph = burin_node_get_graph(call);
  guint first_id = burin_model_get_n_ids(self->model);
  g_autoptr(GError) error = NULL;
  if (g_hash_table_size(self->entered) > BURIN_MAX_NESTING ||
      first_id - self->first_id > MAX_OBJECTS_FOR_A_NODE)
    return fail(obstacle, g_strdup(_("the model would grow too large")));
  if (!g_hash_table_add(self->entered, function))
    return fail(obstacle, g_strdup_printf(_("the function %s calls itself"),
                                          burin_function_get_name(function)));

  burin_model_begin(self->model);
  g_autofree char *inner = NULL;
  BurinNode *stuck = NULL;
  if (burin_node_inline_call(call, &error)) {
    burin_analysis_add_new(self->builder.types, graph, first_id);
    stuck = lower_new_nodes(self, first_id, n_steps, &inner);
  }
  if (stuck)
    burin_fail(&error, _("its function holds %s: %s"), burin_node_get_op_type(stuck), inner);
  g_hash_table_remove(self->entered, function);
  return end_step(self, call, !error) || fail(obstacle, g_strdup(error->message));
}

static gboolean
dissolve(BurinRouter *self, BurinNode *node)
{
  guint first_id = burin_model_get_n_ids(self->model);
  burin_model_begin(self->model);
  if (burin_node_dissolve(node, self->builder.types))
    /* In a function the result is a Constant node, which may not be listed either. */
    return end_step(self, node, !lower_new_nodes(self, first_id, 0, NULL));
  burin_model_rollback(self->model);
  return FALSE;
}

/* 41 / 41 is 1, but 41 times the reciprocal of 41 is a little less, which Floor would make 0. */
static gboolean
needs_exact_quotient(BurinRouter *self, BurinNode *node)
{
  BurinValue *quotient = burin_node_is(node, "Div") ? burin_node_get_output(node, 0) : NULL;
  g_autoptr(BurinTensor) divisor =
      quotient ? burin_value_dup_small_tensor(burin_node_get_input(node, 1), self->builder.types)
               : NULL;
  int exponent;
  if (divisor && divisor->count == 1 &&
      fabs(frexp(burin_tensor_get_double(divisor, 0), &exponent)) == 0.5)
    return FALSE;
  for (guint i = 0; quotient && i < burin_value_get_n_uses(quotient); i++) {
    BurinNode *user = burin_value_get_uses(quotient)[i].node;
    if (burin_node_is(user, "Floor") || burin_node_is(user, "Ceil") ||
        (burin_node_is(user, "Cast") &&
         burin_dtype_is_integer((BurinDType)burin_node_get_int(user, "to", 0))))
      return TRUE;
  }
  return FALSE;
}

/* @obstacle may be NULL. */
static gboolean
lower_within(BurinRouter *self, BurinNode *node, int n_steps, char **obstacle)
{
  if (g_cancellable_is_cancelled(self->options->watcher->cancellable))
    return fail(obstacle, g_strdup(""));
  if (burin_node_get_callee(node))
    return inline_call(self, node, n_steps, obstacle);
  char *dependence = dup_dependence(self, node);
  if (dependence)
    return fail(obstacle, dependence);
  const GError *failure = burin_analysis_get_failure(self->builder.types, node);
  if (failure && failure->code != BURIN_ERROR_UNSUPPORTED)
    return fail(obstacle, g_strdup(failure->message));
  if (dissolve(self, node))
    return TRUE;
  if (needs_exact_quotient(self, node))
    return fail(
        obstacle,
        g_strdup(_(
            "its result is cut to a whole number, which a product with the reciprocal could get wrong by 1")));
  if (n_steps == 0 && !obstacle)
    return FALSE;

  GArray *ways = get_ways(self, node);
  for (guint i = 0; n_steps > 0 && i < ways->len && g_array_index(ways, Way, i).is_own; i++)
    if (take_way(self, node, &g_array_index(ways, Way, i), n_steps))
      return TRUE;
  for (int length = 1; length <= n_steps; length++)
    for (guint i = 0; i < ways->len; i++)
      if (take_way(self, node, &g_array_index(ways, Way, i), length))
        return TRUE;
  return obstacle && fail(obstacle, dup_obstacle(node, (Way *)ways->data, ways->len));
}

static void
begin_route(BurinRouter *self)
{
  self->first_id = burin_model_get_n_ids(self->model);
  burin_model_begin(self->model);
  /* Before this version, each new constant would have to be an input too. */
  burin_model_raise_ir_version(self->model, 4);
}

static gboolean
end_route(BurinRouter *self, gboolean is_kept)
{
  if (is_kept)
    burin_model_commit(self->model, NULL);
  else
    burin_model_rollback(self->model);
  return is_kept;
}

static guint
count_unlisted(BurinRouter *self, GPtrArray *nodes)
{
  guint count = 0;
  for (guint i = 0; i < nodes->len; i++)
    count += burin_object_is_attached(nodes->pdata[i]) && is_unlisted_node(self, nodes->pdata[i]);
  return count;
}

/* Else the user would wonder why another rewrite was taken. */
static void
tell_of_failure(BurinRouter *self, guint index, BurinNode *node, const Way *way)
{
  GPtrArray *notices = self->options->watcher->notices;
  if (!notices || (!way->needed && !way->refusal) ||
      !g_hash_table_add(self->told, (gpointer)way->substitution))
    return;
  g_autofree char *reason = dup_obstacle(node, way, 1);
  g_ptr_array_add(notices, g_strdup_printf(_("Your pattern %u is not used at “%s”: %s."), index + 1,
                                           burin_node_get_label(node), reason));
}

static gboolean
try_own_pattern(BurinRouter *self, BurinNode *node, guint index)
{
  Way way = {.substitution = self->options->patterns->pdata[index], .is_own = TRUE};
  g_autoptr(BurinMatch) match = find_match(self, way.substitution, node, NULL);
  g_autoptr(GPtrArray) nodes = match ? burin_match_dup_nodes(match) : NULL;
  guint n_unlisted = nodes ? count_unlisted(self, nodes) : 0;
  if (n_unlisted == 0)
    return FALSE;
  begin_route(self);
  gboolean is_taken = take_way(self, node, &way, MAX_STEPS);
  self->takes_last_resorts = TRUE;
  way.fewest_steps = 0;
  is_taken = is_taken || take_way(self, node, &way, MAX_STEPS);
  self->takes_last_resorts = FALSE;
  gboolean helps = is_taken && count_unlisted(self, nodes) < n_unlisted;
  if (!end_route(self, helps))
    tell_of_failure(self, index, node, &way);
  clear_way(&way);
  return helps;
}

gboolean
burin_router_try_own_patterns(BurinRouter *self, BurinNode *node)
{
  GPtrArray *patterns = self->options->patterns;
  for (guint i = 0; i < patterns->len; i++)
    if (burin_pattern_may_end_in(burin_substitution_get_pattern(patterns->pdata[i]), node) &&
        is_independent(node, self) && try_own_pattern(self, node, i))
      return TRUE;
  return FALSE;
}

gboolean
burin_router_lower(BurinRouter *self, BurinNode *node, char **obstacle)
{
  begin_route(self);
  gboolean is_lowered = lower_within(self, node, MAX_STEPS, NULL);
  self->takes_last_resorts = TRUE;
  is_lowered = is_lowered || lower_within(self, node, MAX_STEPS, obstacle);
  self->takes_last_resorts = FALSE;
  return end_route(self, is_lowered);
}

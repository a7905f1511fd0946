/* Matches a pattern at one node. What is still to be matched is a list of goals, so that a choice,
 * of an order or an alternative, is taken back when anything after it fails. */
#include "edit/patterns/burin-pattern-private.h"

#include "edit/surgery/burin-operands.h"

/* Each commutative operator may double the work. */
#define MAX_STEPS 1000000
#define MAX_REORDERED_INPUTS 6
#define FIRST_BROADCASTING_OPSET 7

typedef struct _MatchGoal MatchGoal;
struct _MatchGoal {
  const BurinPatternTerm *term;
  BurinBinding operand;
  BurinNode *user; /* that has the operand */
  const MatchGoal *next;
  gboolean is_left_out; /* the attribute is a default */
};

typedef struct {
  BurinMatcher *matcher;
  BurinMatch state;
  guint8 *is_bound; /* for each name */
  BurinMatch *found;
  gboolean is_undecided;
  guint n_steps;
} MatchSearch;

/* The operands of a node, and the terms that they are to match. */
typedef struct {
  GArray *goals;       /* the inputs by slot, and then the attributes */
  guint n_slots;       /* how many are inputs */
  GPtrArray *defaults; /* owns the attributes that the node leaves to its signature */
} NodeOperands;

static gboolean solve(MatchSearch *search, const MatchGoal *goal);

static gboolean
is_one_of(BurinNode *node, const char *const *op_types)
{
  return !*burin_node_get_domain(node) && g_strv_contains(op_types, burin_node_get_op_type(node));
}

static gboolean
is_commutative(BurinNode *node)
{
  static const char *const op_types[] = {"Add",   "And", "BitwiseAnd", "BitwiseOr", "BitwiseXor",
                                         "Equal", "Max", "Mean",       "Min",       "Mul",
                                         "Or",    "Sum", "Xor",        NULL};
  return is_one_of(node, op_types) && (burin_node_get_opset(node) >= FIRST_BROADCASTING_OPSET ||
                                       !burin_node_get_int(node, "broadcast", 0));
}

static gboolean
broadcasts(BurinNode *node)
{
  static const char *const op_types[] = {"BitShift", "Div",         "Greater", "GreaterOrEqual",
                                         "Less",     "LessOrEqual", "Mod",     "PRelu",
                                         "Pow",      "Sub",         "Where",   NULL};
  return is_commutative(node) || is_one_of(node, op_types);
}

static const BurinMovedOperand *
find_moved(BurinNode *node, guint index)
{
  return *burin_node_get_domain(node) ? NULL
                                      : burin_moved_operand_at(burin_node_get_op_type(node), index);
}

/* The highest rank at which a constant of one element does what a plain number would. */
static int
find_highest_rank_of_number(MatchSearch *search, const MatchGoal *goal)
{
  if (!goal->operand.value || find_moved(goal->user, 0))
    return 1;
  int highest = 0;
  for (guint i = 0; broadcasts(goal->user) && i < burin_node_get_n_inputs(goal->user); i++) {
    BurinValue *other = burin_node_get_input(goal->user, i);
    BurinType *type = burin_analysis_get_value_type(search->matcher->types, other);
    if (type && other != goal->operand.value)
      highest = MAX(highest, type->rank);
  }
  return highest;
}

static gboolean
is_element_written_as(const BurinTensor *stored, const BurinTensor *written, gint64 index)
{
  BurinDTypeClass kind = burin_dtype_class(stored->dtype);
  if (kind == BURIN_CLASS_STRING || written->dtype == BURIN_DTYPE_STRING) {
    if (stored->dtype != written->dtype)
      return FALSE;
    const BurinString *a = burin_tensor_get_string(stored, index);
    const BurinString *b = burin_tensor_get_string(written, index);
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
  }
  /* A double has too few digits to tell the largest integers apart. */
  if (burin_dtype_is_integer(stored->dtype) && burin_dtype_is_integer(written->dtype) &&
      burin_tensor_get_int(stored, index) != burin_tensor_get_int(written, index))
    return FALSE;
  return kind != BURIN_CLASS_COMPLEX &&
         burin_number_is_written_as(burin_tensor_get_double(stored, index), stored->dtype,
                                    burin_tensor_get_double(written, index));
}

static gboolean
has_same_shape(const BurinTensor *a, const BurinTensor *b)
{
  return a->rank == b->rank && memcmp(a->dims, b->dims, a->rank * sizeof(gint64)) == 0;
}

static gboolean
has_elements_of(const BurinTensor *stored, const BurinTensor *written)
{
  for (gint64 i = 0; i < stored->count; i++)
    if (!is_element_written_as(stored, written, i))
      return FALSE;
  return TRUE;
}

static gboolean
matches_constant(MatchSearch *search, const MatchGoal *goal)
{
  const BurinPatternTerm *term = goal->term;
  BurinValue *value = goal->operand.value;
  if (term->text && value && g_str_equal(term->text, burin_value_get_name(value)))
    return TRUE;
  /* The type says whether it is worth reading. */
  BurinDim count = burin_type_count(burin_analysis_get_value_type(search->matcher->types, value));
  if (value && burin_dim_is_constant(count) && count.value != term->constant->count)
    return FALSE;
  g_autoptr(BurinTensor) stored = burin_binding_dup_tensor(&goal->operand, search->matcher->types);
  if (!stored || stored->count != term->constant->count ||
      (term->is_typed && stored->dtype != term->constant->dtype))
    return FALSE;
  gboolean is_number =
      term->constant->rank == 0 && stored->rank <= find_highest_rank_of_number(search, goal);
  return (is_number || has_same_shape(stored, term->constant)) &&
         has_elements_of(stored, term->constant);
}

static gboolean
are_alike(MatchSearch *search, const BurinBinding *a, const BurinBinding *b)
{
  if (a->attribute && b->attribute) {
    g_autoptr(BurinAttribute) renamed =
        burin_attribute_new_renamed(a->attribute, burin_attribute_get_name(b->attribute));
    return burin_attribute_equal(renamed, b->attribute);
  }
  if (a->value == b->value && a->attribute == b->attribute)
    return TRUE;
  g_autoptr(BurinTensor) first = burin_binding_dup_tensor(a, search->matcher->types);
  g_autoptr(BurinTensor) second =
      first ? burin_binding_dup_tensor(b, search->matcher->types) : NULL;
  return second && burin_tensor_equal(first, second);
}

static gboolean
solve_name(MatchSearch *search, const MatchGoal *goal)
{
  const BurinPatternName *name = goal->term->name;
  BurinBinding *binding = &search->state.bindings[name->index];
  if (search->is_bound[name->index])
    return are_alike(search, binding, &goal->operand) && solve(search, goal->next);
  /* An attribute may be absent, and so has no user here. An input has to be there. */
  if (!name->definition && goal->user && !goal->operand.value && !goal->operand.attribute)
    return FALSE;
  MatchGoal definition = *goal;
  definition.term = name->definition;
  *binding = goal->operand;
  search->is_bound[name->index] = TRUE;
  gboolean is_solved = solve(search, name->definition ? &definition : goal->next);
  search->is_bound[name->index] = FALSE;
  *binding = (BurinBinding){NULL};
  return is_solved;
}

static MatchGoal *
goal_at(NodeOperands *operands, guint index)
{
  return &g_array_index(operands->goals, MatchGoal, index);
}

/* The input that a keyword stands for, or -1 if it is an attribute. */
static int
find_slot(BurinNode *node, const BurinSignature *signature, const char *keyword)
{
  const BurinMovedOperand *moved;
  for (guint i = 0; (moved = find_moved(node, i)); i++)
    if (g_str_equal(moved->attribute, keyword))
      return moved->slot;
  if (!signature || burin_signature_find_attribute(signature, keyword))
    return -1;
  for (int i = 0; i < signature->n_inputs; i++)
    if (g_str_equal(signature->inputs[i].name, keyword))
      return i;
  return -1;
}

static MatchGoal *
get_slot(NodeOperands *operands, guint slot)
{
  operands->n_slots = MAX(operands->n_slots, slot + 1);
  g_array_set_size(operands->goals, operands->n_slots);
  return goal_at(operands, slot);
}

/* An operand that later opsets made an input counts as that input in every opset. */
static void
list_inputs(NodeOperands *operands, const BurinCallTerm *call, BurinNode *node,
            const BurinSignature *signature)
{
  const BurinMovedOperand *moved;
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    get_slot(operands, i)->operand.value = burin_node_get_input(node, i);
  for (guint i = 0; (moved = find_moved(node, i)); i++)
    if (burin_node_get_opset(node) < moved->since)
      get_slot(operands, moved->slot)->operand.attribute =
          burin_node_find_attribute(node, moved->attribute);
  for (guint i = 0; i < call->inputs->len; i++)
    get_slot(operands, i)->term = call->inputs->pdata[i];
  for (guint i = 0; i < call->keywords->len; i++) {
    const BurinKeywordTerm *keyword = call->keywords->pdata[i];
    int slot = find_slot(node, signature, keyword->name);
    if (slot >= 0)
      get_slot(operands, slot)->term = keyword->term;
  }
  for (guint i = 0; i < operands->n_slots; i++)
    goal_at(operands, i)->user = node;
}

static void
list_attributes(NodeOperands *operands, const BurinCallTerm *call, BurinNode *node,
                const BurinSignature *signature, BurinAnalysis *types)
{
  for (guint i = 0; i < call->keywords->len; i++) {
    const BurinKeywordTerm *keyword = call->keywords->pdata[i];
    if (find_slot(node, signature, keyword->name) >= 0)
      continue;
    BurinAttribute *attribute = burin_node_find_attribute(node, keyword->name);
    gboolean is_left_out = !attribute;
    if (is_left_out && g_str_equal(keyword->name, "num_outputs"))
      attribute = burin_node_dup_count_of_parts(node);
    if (!attribute)
      attribute = burin_node_dup_default_attribute(node, keyword->name, types);
    if (attribute && is_left_out)
      g_ptr_array_add(operands->defaults, attribute);
    MatchGoal goal = {keyword->term, {.attribute = attribute}, .is_left_out = is_left_out};
    g_array_append_val(operands->goals, goal);
  }
}

/* The inputs for which the call has no term go into its rest, or else must be absent. */
static gboolean
solve_operands(MatchSearch *search, const BurinCallTerm *call, NodeOperands *operands,
               const MatchGoal *next)
{
  const BurinPatternName *name =
      burin_pattern_find_name(search->state.pattern, call->syntax->rest_inputs);
  g_autoptr(GPtrArray) rest = name ? g_ptr_array_new() : NULL;
  for (guint i = operands->goals->len; i-- > 0;) {
    MatchGoal *goal = goal_at(operands, i);
    if (goal->term) {
      goal->next = next;
      next = goal;
    } else if (!call->syntax->rest_inputs && (goal->operand.value || goal->operand.attribute)) {
      return FALSE;
    }
  }
  for (guint i = call->inputs->len; rest && i < operands->n_slots; i++)
    g_ptr_array_add(rest, goal_at(operands, i)->term ? NULL : goal_at(operands, i)->operand.value);
  while (rest && rest->len > 0 && !rest->pdata[rest->len - 1])
    g_ptr_array_set_size(rest, rest->len - 1);
  if (name)
    search->state.bindings[name->index].values = rest;
  gboolean is_solved = solve(search, next);
  if (name)
    search->state.bindings[name->index].values = NULL;
  return is_solved;
}

static void
swap_inputs(NodeOperands *operands, guint a, guint b)
{
  BurinBinding first = goal_at(operands, a)->operand;
  goal_at(operands, a)->operand = goal_at(operands, b)->operand;
  goal_at(operands, b)->operand = first;
}

/* Tries each input from @slot on in that slot, its own first. */
static gboolean
solve_in_any_order(MatchSearch *search, const BurinCallTerm *call, NodeOperands *operands,
                   guint slot, const MatchGoal *next)
{
  if (slot >= call->inputs->len)
    return solve_operands(search, call, operands, next);
  for (guint other = slot; other < operands->n_slots; other++) {
    if (other > slot &&
        goal_at(operands, other)->operand.value == goal_at(operands, slot)->operand.value)
      continue;
    swap_inputs(operands, slot, other);
    gboolean is_solved = solve_in_any_order(search, call, operands, slot + 1, next);
    swap_inputs(operands, slot, other);
    if (is_solved)
      return TRUE;
  }
  return FALSE;
}

static gboolean
solve_call(MatchSearch *search, const BurinCallTerm *call, BurinNode *node, const MatchGoal *next)
{
  const BurinSignature *signature = call->keywords->len ? burin_node_get_any_signature(node) : NULL;
  g_autoptr(GArray) goals = g_array_new(FALSE, TRUE, sizeof(MatchGoal));
  g_autoptr(GPtrArray) defaults = g_ptr_array_new_with_free_func(g_object_unref);
  NodeOperands operands = {goals, 0, defaults};
  list_inputs(&operands, call, node, signature);
  list_attributes(&operands, call, node, signature, search->matcher->types);
  search->state.nodes[call->index] = node;
  gboolean is_solved = operands.n_slots <= MAX_REORDERED_INPUTS && is_commutative(node)
                           ? solve_in_any_order(search, call, &operands, 0, next)
                           : solve_operands(search, call, &operands, next);
  search->state.nodes[call->index] = NULL;
  return is_solved;
}

/* Optional outputs may be there or not, but the number of a Split's is part of what it computes. */
static gboolean
has_named_outputs(const BurinCallTerm *call, BurinNode *node)
{
  const BurinSignature *signature = call->n_outputs ? burin_node_get_any_signature(node) : NULL;
  return !signature || signature->max_outputs != G_MAXINT ||
         burin_node_get_n_outputs(node) == call->n_outputs;
}

static gboolean
solve_output(MatchSearch *search, const MatchGoal *goal)
{
  const BurinMatcher *matcher = search->matcher;
  const BurinCallTerm *call = goal->term->call;
  BurinValue *value = goal->operand.value;
  BurinNode *node = value ? burin_value_get_producer(value) : NULL;
  if (!node || burin_value_get_producer_index(value) != goal->term->slot)
    return FALSE;
  if (search->state.nodes[call->index])
    return search->state.nodes[call->index] == node && solve(search, goal->next);
  return burin_call_names_operator(call->syntax, node) && has_named_outputs(call, node) &&
         burin_node_get_graph(node) == burin_node_get_graph(search->state.root) &&
         (!matcher->may_take || matcher->may_take(node, matcher->data)) &&
         solve_call(search, call, node, goal->next);
}

static BurinMatch *
copy_match(const BurinMatch *state)
{
  const BurinPattern *pattern = state->pattern;
  BurinMatch *match = g_memdup2(state, sizeof *state);
  match->nodes = g_memdup2(state->nodes, pattern->calls->len * sizeof(BurinNode *));
  match->bindings = g_memdup2(state->bindings, (pattern->names->len + 1) * sizeof(BurinBinding));
  for (guint i = 0; i < pattern->names->len; i++) {
    const BurinPatternName *name = pattern->names->pdata[i];
    const BurinCallTerm *call = name->definition ? name->definition->call : NULL;
    BurinBinding *binding = &match->bindings[i];
    /* Of a node's several outputs, the pattern may have gone through one only. */
    if (call && match->nodes[call->index])
      binding->value = burin_node_get_output(match->nodes[call->index], name->definition->slot);
    if (binding->attribute)
      g_object_ref(binding->attribute);
    if (binding->values)
      g_ptr_array_ref(binding->values);
  }
  return match;
}

static gboolean
finish(MatchSearch *search)
{
  const BurinMatcher *matcher = search->matcher;
  const BurinCondition *condition = search->state.pattern->condition;
  g_autoptr(BurinMatch) match = copy_match(&search->state);
  BurinTruth truth = condition ? burin_condition_test(condition, match, matcher->types) : BURIN_YES;
  search->is_undecided |= truth == BURIN_MAYBE;
  if (truth != BURIN_YES || (matcher->accepts && !matcher->accepts(match, matcher->data)))
    return FALSE;
  search->found = g_steal_pointer(&match);
  return TRUE;
}

static gboolean
solve(MatchSearch *search, const MatchGoal *goal)
{
  if (search->n_steps == MAX_STEPS)
    return FALSE;
  search->n_steps++;
  if (!goal)
    return finish(search);
  const BurinPatternTerm *term = goal->term;
  switch (term->kind) {
  case BURIN_TERM_ANY:
    return solve(search, goal->next);
  case BURIN_TERM_NONE:
    return (goal->is_left_out || (!goal->operand.value && !goal->operand.attribute)) &&
           solve(search, goal->next);
  case BURIN_TERM_NAME:
    return solve_name(search, goal);
  case BURIN_TERM_CONSTANT:
    return matches_constant(search, goal) && solve(search, goal->next);
  case BURIN_TERM_OUTPUT:
    return solve_output(search, goal);
  case BURIN_TERM_EITHER:
    for (guint i = 0; i < term->choices->len; i++) {
      MatchGoal choice = *goal;
      choice.term = term->choices->pdata[i];
      if (solve(search, &choice))
        return TRUE;
    }
  }
  return FALSE;
}

BurinMatch *
burin_pattern_match(const BurinPattern *self, BurinMatcher *matcher, BurinNode *node,
                    GError **error)
{
  if (!burin_pattern_may_end_in(self, node))
    return NULL;
  g_autofree BurinNode **nodes = g_new0(BurinNode *, self->calls->len);
  g_autofree BurinBinding *bindings = g_new0(BurinBinding, self->names->len + 1);
  g_autofree guint8 *is_bound = g_new0(guint8, self->names->len + 1);
  MatchSearch search = {matcher, {self, node, .nodes = nodes, .bindings = bindings}, is_bound};
  for (guint i = 0; !search.found && i < burin_node_get_n_outputs(node); i++) {
    search.state.result = burin_node_get_output(node, i);
    solve(&search, &(MatchGoal){self->root, {search.state.result}, node});
  }
  if (!search.found && search.n_steps == MAX_STEPS)
    burin_fail(error, _("the pattern could match in too many ways at %s: the limit is %d steps"),
               burin_node_get_label(node), MAX_STEPS);
  matcher->n_undecided += !search.found && search.is_undecided;
  return search.found;
}

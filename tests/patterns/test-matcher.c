/* Holds the matcher against a brute-force one, on seeded random graphs and patterns. */
#include "edit/patterns/burin-pattern.h"

#define N_ROUNDS 100
#define N_NODES 14
#define N_PATTERNS 25
#define N_NAMES 3
#define MAX_CALLS 4
#define MAX_TERMS (2 * MAX_CALLS + 1)

static const struct {
  const char *op_type;
  guint n_inputs;
  gboolean commutes;
} operators[] = {{"Add", 2, TRUE}, {"Mul", 2, TRUE}, {"Sub", 2}, {"Neg", 1}, {"Elu", 1}};
enum { ELU = 4 };

typedef enum { TERM_NAME, TERM_NUMBER, TERM_CALL } TestTermKind;

typedef struct {
  TestTermKind kind;
  int which; /* the name, the number or the operator */
  int alpha; /* of an Elu; 0 if the pattern does not say */
  int inputs[2];
} TestTerm;

typedef struct {
  TestTerm terms[MAX_TERMS];
  int n_terms, n_calls;
} TestPattern;

typedef struct {
  BurinModel *model;
  GPtrArray *values;
  GHashTable *numbers; /* from each constant to its number */
} TestGraph;

static void
add_constant(TestGraph *self, int number, gboolean as_node)
{
  BurinGraph *graph = burin_model_get_graph(self->model);
  g_autoptr(BurinTensor) tensor = burin_tensor_new_scalar(BURIN_DTYPE_FLOAT32, number);
  g_autoptr(BurinWeight) weight = burin_weight_new(tensor);
  BurinValue *value = burin_value_new_unique(self->model, "c");
  if (as_node)
    burin_graph_add_constant_node(graph, value, weight);
  else
    burin_graph_define_constant(graph, value, weight);
  g_ptr_array_add(self->values, value);
  g_hash_table_insert(self->numbers, value, GINT_TO_POINTER(number));
}

static TestGraph
make_graph(GRand *random)
{
  TestGraph self = {burin_model_new_blank(), g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
  BurinGraph *graph = burin_model_get_graph(self.model);
  add_constant(&self, 1, FALSE);
  add_constant(&self, 1, TRUE);
  add_constant(&self, 2, g_rand_boolean(random));
  guint n_constants = self.values->len;
  for (int i = 0; i < 2; i++)
    g_ptr_array_add(self.values, burin_graph_add_body_input(graph, "x", BURIN_DTYPE_FLOAT32));
  for (int i = 0; i < N_NODES; i++) {
    int which = g_rand_int_range(random, 0, G_N_ELEMENTS(operators));
    guint n_inputs = operators[which].n_inputs, count = self.values->len;
    /* One input is recent and no constant, so that the graph is deep and nothing folds. */
    guint recent = g_rand_int_range(random, MAX(n_constants, count - 3), count);
    guint slot = g_rand_int_range(random, 0, n_inputs);
    BurinValue *inputs[2];
    inputs[slot] = self.values->pdata[recent];
    inputs[!slot] = self.values->pdata[g_rand_int_range(random, 0, count)];
    BurinNode *node = burin_graph_add_node(graph, NULL, operators[which].op_type, n_inputs, inputs);
    if (which == ELU && g_rand_boolean(random))
      burin_node_take_attribute(node,
                                burin_attribute_new_float("alpha", g_rand_int_range(random, 1, 3)));
    g_ptr_array_add(self.values, burin_node_get_output(node, 0));
  }
  return self;
}

/* Mostly that of @example, which may be NULL, so that many patterns match or nearly do. */
static int
draw_operator(GRand *random, BurinNode *example)
{
  for (guint i = 0; i < G_N_ELEMENTS(operators); i++)
    if (burin_node_is(example, operators[i].op_type) && g_rand_int_range(random, 0, 10) > 0)
      return i;
  return g_rand_int_range(random, 0, G_N_ELEMENTS(operators));
}

static int
add_term(TestPattern *self, GRand *random, BurinValue *example, GString *text)
{
  int index = self->n_terms++;
  TestTerm *term = &self->terms[index];
  BurinNode *node = example ? burin_value_get_producer(example) : NULL;
  if (index > 0 && (self->n_calls == MAX_CALLS || !node || g_rand_int_range(random, 0, 3) == 0)) {
    gboolean is_number = g_rand_int_range(random, 0, node ? 10 : 3) == 0;
    term->kind = is_number ? TERM_NUMBER : TERM_NAME;
    term->which = is_number ? g_rand_int_range(random, 1, 3) : g_rand_int_range(random, 0, N_NAMES);
    g_string_append_printf(text, is_number ? "%d" : "v%d", term->which);
    return index;
  }
  self->n_calls++;
  *term = (TestTerm){TERM_CALL, draw_operator(random, node)};
  guint swap = operators[term->which].n_inputs == 2 && g_rand_boolean(random);
  g_string_append_printf(text, "%s(", operators[term->which].op_type);
  for (guint i = 0; i < operators[term->which].n_inputs; i++) {
    g_string_append(text, i > 0 ? ", " : "");
    term->inputs[i] =
        add_term(self, random, node ? burin_node_get_input(node, i ^ swap) : NULL, text);
  }
  if (term->which == ELU && (term->alpha = g_rand_int_range(random, 0, 3)))
    g_string_append_printf(text, ", alpha=%d", term->alpha);
  g_string_append_c(text, ')');
  return index;
}

/* With every name given its value, there is nothing to choose but the order of two inputs. */
static gboolean
spells(const TestGraph *graph, const TestPattern *pattern, int index, BurinValue *const *named,
       BurinValue *value)
{
  const TestTerm *term = &pattern->terms[index];
  int number = GPOINTER_TO_INT(g_hash_table_lookup(graph->numbers, value));
  if (term->kind == TERM_NUMBER)
    return number == term->which;
  if (term->kind == TERM_NAME)
    return named[term->which] == value ||
           (number &&
            GINT_TO_POINTER(number) == g_hash_table_lookup(graph->numbers, named[term->which]));
  BurinNode *node = burin_value_get_producer(value);
  if (!burin_node_is(node, operators[term->which].op_type) ||
      (term->alpha && burin_node_get_float(node, "alpha", 1) != term->alpha))
    return FALSE;
  for (guint swap = 0; swap <= (guint)operators[term->which].commutes; swap++) {
    gboolean fits = TRUE;
    for (guint i = 0; fits && i < operators[term->which].n_inputs; i++)
      fits = spells(graph, pattern, term->inputs[i], named, burin_node_get_input(node, i ^ swap));
    if (fits)
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_constant(const TestGraph *graph, BurinValue *value)
{
  return g_hash_table_contains(graph->numbers, value);
}

static gboolean
matches_by_force(const TestGraph *graph, const TestPattern *pattern, gboolean wants_constant,
                 BurinNode *node)
{
  guint count = graph->values->len;
  if (!burin_node_is(node, operators[pattern->terms[0].which].op_type))
    return FALSE;
  for (guint code = 0; code < count * count * count; code++) {
    BurinValue *named[N_NAMES] = {graph->values->pdata[code % count],
                                  graph->values->pdata[code / count % count],
                                  graph->values->pdata[code / count / count]};
    if ((!wants_constant || is_constant(graph, named[0])) &&
        spells(graph, pattern, 0, named, burin_node_get_output(node, 0)))
      return TRUE;
  }
  return FALSE;
}

/* The nodes of a match are an example whose own pattern matches them. */
static void
check_like_this(const BurinMatch *match, BurinMatcher *matcher)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) nodes = burin_match_dup_nodes(match);
  g_autofree char *text = burin_nodes_dup_pattern(nodes, &error);
  g_assert_no_error(error);
  g_autoptr(BurinPattern) pattern = burin_pattern_new(text, NULL, &error);
  g_assert_no_error(error);
  g_autoptr(BurinMatch) again = burin_pattern_match(pattern, matcher, match->root, NULL);
  g_assert_nonnull(again);
  g_autoptr(GPtrArray) found = burin_match_dup_nodes(again);
  g_assert_cmpuint(found->len, ==, nodes->len);
}

/* Returns how many matches of more than one node there are. */
static guint
check_pattern(const TestGraph *graph, GRand *random)
{
  TestPattern drawn = {0};
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GError) error = NULL;
  guint example = graph->values->len - 1 - g_rand_int_range(random, 0, N_NODES);
  add_term(&drawn, random, graph->values->pdata[example], text);
  gboolean wants_constant = strstr(text->str, "v0") && g_rand_int_range(random, 0, 4) == 0;
  g_autoptr(BurinPattern) pattern =
      burin_pattern_new(text->str, wants_constant ? "constant(v0)" : NULL, &error);
  g_assert_no_error(error);
  BurinMatcher matcher = {burin_model_get_proven_types(graph->model)};
  guint n_deep = 0;
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(burin_model_get_graph(graph->model))) {
    g_autoptr(BurinMatch) match = burin_pattern_match(pattern, &matcher, node, &error);
    g_assert_no_error(error);
    if ((match != NULL) != matches_by_force(graph, &drawn, wants_constant, node))
      g_error("the matchers differ on %s at %s", text->str, burin_node_get_label(node));
    if (!match)
      continue;
    BurinValue *named[N_NAMES] = {burin_match_get_value(match, "v0"),
                                  burin_match_get_value(match, "v1"),
                                  burin_match_get_value(match, "v2")};
    g_assert_true(spells(graph, &drawn, 0, named, match->result));
    g_assert_true(!wants_constant || is_constant(graph, named[0]));
    check_like_this(match, &matcher);
    n_deep += drawn.n_calls > 1;
  }
  return n_deep;
}

static void
test_against_brute_force(void)
{
  guint n_deep = 0;
  for (guint seed = 0; seed < N_ROUNDS; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    TestGraph graph = make_graph(random);
    for (int i = 0; i < N_PATTERNS; i++)
      n_deep += check_pattern(&graph, random);
    g_object_unref(graph.model);
    g_ptr_array_unref(graph.values);
    g_hash_table_unref(graph.numbers);
  }
  g_test_message("%u matches of several nodes", n_deep);
  g_assert_cmpuint(n_deep, >, 2 * N_ROUNDS);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/matcher/against-brute-force", test_against_brute_force);
  return g_test_run();
}

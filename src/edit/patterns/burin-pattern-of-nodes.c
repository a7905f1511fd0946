/* Writes the pattern of which some nodes are a match, for Find Like This. */
#include "edit/patterns/burin-pattern-private.h"

#include "analysis/burin-constants.h"
#include "edit/surgery/burin-operands.h"
#include "edit/text/burin-printer.h"
#include "ops/schema/burin-catalog.h"
#include "tensor/burin-format.h"

#define MAX_NODES 400
/* Longer constants are weights, which differ from layer to layer. */
#define MAX_WRITTEN_ELEMENTS 8
/* A longer expression gets a statement of its own. */
#define MAX_NESTED_LENGTH 100

typedef enum { BINDS_SUM = 1, BINDS_PRODUCT, BINDS_POWER, BINDS_ATOM } Precedence;

typedef struct {
  char *text;
  Precedence precedence;
} Phrase;

typedef struct {
  GHashTable *chosen;  /* the set of nodes */
  GHashTable *phrases; /* from values */
  GString *statements;
  guint n_inputs, n_weights, n_inner, n_attributes;
} PatternWriter;

static void
free_phrase(gpointer phrase)
{
  g_free(((Phrase *)phrase)->text);
  g_free(phrase);
}

/* Takes @text. */
static const Phrase *
set_phrase(PatternWriter *self, BurinValue *value, char *text, Precedence precedence)
{
  Phrase *phrase = g_memdup2(&(Phrase){text, precedence}, sizeof(Phrase));
  g_hash_table_insert(self->phrases, value, phrase);
  return phrase;
}

/* x, then x2, x3 and so on. */
static char *
dup_next_name(const char *stem, guint *count)
{
  return ++*count == 1 ? g_strdup(stem) : g_strdup_printf("%s%u", stem, *count);
}

static char *
dup_literal(BurinTensor *tensor)
{
  if (!tensor || tensor->count == 0 || tensor->count > MAX_WRITTEN_ELEMENTS ||
      burin_dtype_class(tensor->dtype) == BURIN_CLASS_COMPLEX)
    return NULL;
  return burin_tensor_to_string(tensor, -1);
}

static const Phrase *
get_phrase(PatternWriter *self, BurinValue *value)
{
  const Phrase *phrase = g_hash_table_lookup(self->phrases, value);
  if (phrase)
    return phrase;
  BurinValue *constant = burin_value_find_constant(value);
  g_autoptr(BurinTensor) tensor = constant ? burin_value_dup_small_tensor(constant, NULL) : NULL;
  /* Several floats are a weight too, however few. */
  gboolean is_weight = tensor && burin_dtype_is_float(tensor->dtype) && tensor->count > 1;
  char *text = is_weight ? NULL : dup_literal(tensor);
  if (!text)
    text = constant ? dup_next_name("w", &self->n_weights) : dup_next_name("x", &self->n_inputs);
  return set_phrase(self, value, text, *text == '-' ? BINDS_PRODUCT : BINDS_ATOM);
}

static void
append_operand(PatternWriter *self, GString *text, BurinValue *value, Precedence least)
{
  const Phrase *phrase = get_phrase(self, value);
  g_string_append_printf(text, phrase->precedence < least ? "(%s)" : "%s", phrase->text);
}

static Precedence
append_infix(PatternWriter *self, GString *text, BurinNode *node)
{
  static const struct {
    const char *op_type, *token;
    Precedence precedence;
  } infixes[] = {
      {"Add", " + ", BINDS_SUM},        {"Sub", " - ", BINDS_SUM},
      {"Mul", " * ", BINDS_PRODUCT},    {"Div", " / ", BINDS_PRODUCT},
      {"MatMul", " @ ", BINDS_PRODUCT}, {"Pow", " ** ", BINDS_POWER},
  };
  BurinValue *left = burin_node_get_input(node, 0), *right = burin_node_get_input(node, 1);
  /* Between two literals the parser would do the arithmetic itself. */
  if (!left || !right || burin_node_get_n_inputs(node) != 2 || burin_node_get_n_attributes(node) ||
      (burin_value_find_constant(left) && burin_value_find_constant(right)))
    return 0;
  for (guint i = 0; i < G_N_ELEMENTS(infixes); i++) {
    Precedence precedence = infixes[i].precedence;
    if (!burin_node_is(node, infixes[i].op_type))
      continue;
    append_operand(self, text, left, precedence == BINDS_POWER ? BINDS_ATOM : precedence);
    g_string_append(text, infixes[i].token);
    append_operand(self, text, right, precedence + 1);
    return precedence;
  }
  return 0;
}

static void
append_attribute(PatternWriter *self, GString *text, BurinNode *node, BurinAttribute *attribute)
{
  const char *name = burin_attribute_get_name(attribute);
  const BurinSignature *signature = burin_node_get_any_signature(node);
  const BurinAttributeSpec *spec =
      signature ? burin_signature_find_attribute(signature, name) : NULL;
  g_autoptr(BurinTensor) tensor = burin_binding_dup_tensor(&(BurinBinding){NULL, attribute}, NULL);
  g_autofree char *content = dup_literal(tensor);
  burin_append_text_name(text, name);
  g_string_append_c(text, '=');
  if (!content) {
    content = dup_next_name("a", &self->n_attributes);
    g_string_append_printf(text, "@%s", content);
    return;
  }
  BurinDType dtype = spec && spec->kind == burin_attribute_get_kind(attribute) &&
                             burin_attribute_spec_is_dtype(spec)
                         ? (BurinDType)burin_node_get_int(node, name, 0)
                         : BURIN_DTYPE_UNDEFINED;
  g_string_append(text, burin_dtype_class(dtype) ? burin_dtype_name(dtype) : content);
}

static void
append_call(PatternWriter *self, GString *text, BurinNode *node)
{
  const char *separator = "";
  if (*burin_node_get_domain(node)) {
    burin_append_text_name(text, burin_node_get_domain(node));
    g_string_append_c(text, '.');
  }
  burin_append_text_name(text, burin_node_get_op_type(node));
  g_string_append_c(text, '(');
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++, separator = ", ") {
    BurinValue *input = burin_node_get_input(node, i);
    g_string_append_printf(text, "%s%s", separator, input ? get_phrase(self, input)->text : "none");
  }
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++) {
    BurinAttribute *attribute = burin_node_get_attribute(node, i);
    if (burin_node_has_usual_attribute(node, attribute))
      continue;
    g_string_append(text, separator);
    append_attribute(self, text, node, attribute);
    separator = ", ";
  }
  g_string_append_c(text, ')');
}

static guint
count_chosen_readers(PatternWriter *self, BurinNode *node)
{
  guint count = 0;
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *output = burin_node_get_output(node, i);
    for (guint j = 0; output && j < burin_value_get_n_uses(output); j++)
      count += g_hash_table_contains(self->chosen, burin_value_get_uses(output)[j].node);
  }
  return count;
}

static void
write_node(PatternWriter *self, BurinNode *node, gboolean is_root)
{
  g_autoptr(GString) text = g_string_new(NULL);
  Precedence precedence = append_infix(self, text, node);
  if (!precedence)
    append_call(self, text, node);
  guint n_outputs = burin_node_get_n_outputs(node);
  if (n_outputs == 1 && !is_root && text->len <= MAX_NESTED_LENGTH &&
      count_chosen_readers(self, node) == 1) {
    set_phrase(self, burin_node_get_output(node, 0), g_strdup(text->str),
               precedence ? precedence : BINDS_ATOM);
    return;
  }
  for (guint i = 0; (!is_root || n_outputs > 1) && i < n_outputs; i++) {
    char *name = dup_next_name("t", &self->n_inner);
    g_string_append_printf(self->statements, i + 1 < n_outputs ? "%s, " : "%s = ", name);
    set_phrase(self, burin_node_get_output(node, i), name, BINDS_ATOM);
  }
  g_string_append_printf(self->statements, is_root ? "%s" : "%s; ", text->str);
}

static BurinNode *
find_root(PatternWriter *self, GPtrArray *nodes, GError **error)
{
  BurinNode *root = NULL;
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    if (!g_hash_table_contains(self->chosen, node))
      continue;
    if (burin_node_get_graph(node) != burin_node_get_graph(nodes->pdata[0])) {
      burin_fail(error, _("the nodes are not all in one graph"));
      return NULL;
    }
    if (count_chosen_readers(self, node) > 0)
      continue;
    if (root) {
      burin_fail(error, _("a pattern ends in one node, but these end in both %s and %s"),
                 burin_node_get_label(root), burin_node_get_label(node));
      return NULL;
    }
    root = node;
  }
  if (!root)
    burin_fail(error, _("select the nodes of one example first"));
  return root;
}

char *
burin_nodes_dup_pattern(GPtrArray *nodes, GError **error)
{
  g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) phrases = g_hash_table_new_full(NULL, NULL, NULL, free_phrase);
  g_autoptr(GString) statements = g_string_new(NULL);
  PatternWriter self = {chosen, phrases, statements};
  for (guint i = 0; i < nodes->len; i++)
    if (nodes->len == 1 || !burin_node_is_mere_constant(nodes->pdata[i]))
      g_hash_table_add(chosen, nodes->pdata[i]);
  if (g_hash_table_size(chosen) > MAX_NODES) {
    burin_fail(error, _("an example has at most %d nodes"), MAX_NODES);
    return NULL;
  }
  BurinNode *root = find_root(&self, nodes, error);
  if (!root)
    return NULL;
  g_autoptr(GPtrArray) sorted = burin_graph_dup_sorted_nodes(burin_node_get_graph(root), NULL);
  for (guint i = 0; i < sorted->len; i++)
    if (sorted->pdata[i] != root && g_hash_table_contains(chosen, sorted->pdata[i]))
      write_node(&self, sorted->pdata[i], FALSE);
  write_node(&self, root, TRUE);
  return g_string_free(g_steal_pointer(&statements), FALSE);
}

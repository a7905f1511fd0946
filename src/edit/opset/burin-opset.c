/* Converts a model's nodes to another opset, and lists those that cannot go. */
#include "edit/opset/burin-opset.h"

#include "analysis/burin-versions.h"
#include "edit/opset/burin-opset-rules.h"
#include "edit/surgery/burin-tidy.h"
#include "edit/text/burin-expansions.h"

#include <glib/gi18n-lib.h>

#define OLDEST_TARGET 7
#define MAX_LISTED 20

static BurinEntries *
dup_with_version(BurinEntries *opsets, const char *domain, int version)
{
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(BurinEntry));
  gboolean found = FALSE;
  for (guint i = 0; i < burin_entries_length(opsets); i++) {
    BurinEntry entry = opsets->at[i];
    gboolean matches = g_str_equal(burin_domain_normalize(entry.key), domain);
    entry.number = matches ? version : entry.number;
    if (!matches || !found)
      g_array_append_val(entries, entry);
    found = found || matches;
  }
  if (!found)
    g_array_append_vals(entries, &(BurinEntry){domain, NULL, version}, 1);
  return burin_entries_new(entries->len, (BurinEntry *)(gpointer)entries->data);
}

static gboolean
uses_domain(BurinFunction *function, const char *domain)
{
  g_autoptr(GPtrArray) graphs = g_ptr_array_new();
  burin_graph_collect_graphs(burin_function_get_body(function), graphs);
  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      if (g_str_equal(burin_node_get_domain(node), domain))
        return TRUE;
  return burin_opsets_find(burin_function_get_opsets(function), domain) != NULL;
}

void
burin_model_set_opset_number(BurinModel *model, const char *domain, int version)
{
  g_autoptr(BurinEntries) opsets = dup_with_version(burin_model_get_opsets(model), domain, version);
  burin_model_set_opsets(model, opsets);
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model)) {
    g_autoptr(BurinEntries) own =
        dup_with_version(burin_function_get_opsets(function), domain, version);
    if (uses_domain(function, domain))
      burin_function_set_opsets(function, own);
  }
}

static gboolean
has_reference(BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++)
    if (burin_attribute_get_reference(burin_node_get_attribute(node, i)))
      return TRUE;
  return FALSE;
}

static gboolean
apply_rules(BurinConversion *c)
{
  guint count;
  const BurinOpsetRule *rules = burin_opset_rules_get(&count);
  gboolean rising = c->to > c->from;
  for (guint i = 0; i < count && burin_object_is_attached(c->node); i++) {
    const BurinOpsetRule *rule = &rules[rising ? i : count - 1 - i];
    gboolean (*step)(BurinConversion *) = rising ? rule->up : rule->down;
    if (!step || rule->version <= MIN(c->from, c->to) || rule->version > MAX(c->from, c->to) ||
        !g_pattern_match_simple(rule->op_type, burin_node_get_op_type(c->node)))
      continue;
    if (*rule->op_type != '*' && has_reference(c->node))
      return burin_fail(c->error, _("its attributes come from the caller"));
    if (!step(c))
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_all_ones(BurinAttribute *attribute)
{
  const gint64 *ints = burin_attribute_get_ints(attribute);
  for (guint i = 0; ints && i < burin_attribute_get_count(attribute); i++)
    if (ints[i] != 1)
      return FALSE;
  return ints != NULL;
}

/* An attribute that only one version has leaves the meaning alone at its default. One that both
 * have is spelt out where its default changes. */
static gboolean
carry_attributes(BurinConversion *c, const BurinSignature *old, const BurinSignature *new)
{
  for (int i = 0; i < old->n_attributes; i++) {
    const char *name = old->attributes[i].name;
    const BurinAttributeSpec *spec = burin_signature_find_attribute(new, name);
    BurinAttribute *given = burin_node_find_attribute(c->node, name);
    g_autoptr(BurinAttribute) old_default = burin_attribute_spec_dup_default(&old->attributes[i]);
    g_autoptr(BurinAttribute) new_default = spec ? burin_attribute_spec_dup_default(spec) : NULL;
    if (given && !spec) {
      if (!burin_attribute_equal(given, old_default) &&
          !(g_str_equal(name, "dilations") && is_all_ones(given)))
        return burin_fail(c->error, _("opset %d has no equivalent for its “%s”"), c->to, name);
      burin_node_remove_attribute(c->node, name);
    } else if (!given && spec && old_default && !burin_attribute_equal(old_default, new_default) &&
               !burin_node_is(c->node, "GridSample")) {
      burin_node_take_attribute(c->node, g_steal_pointer(&old_default));
    }
  }
  return TRUE;
}

static gboolean
convert_node(BurinConversion *c, BurinBuilder *builder)
{
  const char *domain = burin_node_get_domain(c->node);
  const BurinSignature *old =
      burin_signature_lookup(domain, burin_node_get_op_type(c->node), c->from);
  if (!old || old == burin_node_get_signature(c->node) || burin_node_get_callee(c->node))
    return TRUE;
  if (!*domain && c->to < OLDEST_TARGET)
    return burin_fail(c->error, _("nodes convert to opset %d or later"), OLDEST_TARGET);
  if (!*domain && !apply_rules(c))
    return FALSE;
  if (!burin_object_is_attached(c->node))
    return TRUE;
  const BurinSignature *new = burin_node_get_signature(c->node);
  if (!new && !*domain && burin_operator_has_expansion(old->name)) {
    return burin_node_expand(c->node, old, builder, c->error);
  }
  if (!new || new->deprecated)
    return burin_fail(c->error, _("opset %d does not have this operator"), c->to);
  if (!burin_node_place_operands(c->node, c->types, c->error) || !carry_attributes(c, old, new))
    return FALSE;
  for (guint i = 0; i < burin_node_get_n_outputs(c->node); i++) {
    const BurinParam *output = burin_signature_get_output(new, i);
    BurinType *type = burin_analysis_get_value_type(c->types, burin_node_get_output(c->node, i));
    g_autofree char *text =
        output && !burin_type_set_allows(output->types, type) ? burin_type_to_string(type) : NULL;
    if (text)
      return burin_fail(c->error, _("it cannot give %s at opset %d"), text, c->to);
  }
  if (burin_node_get_n_inputs(c->node) > (guint) new->max_inputs)
    burin_node_trim_inputs(c->node);
  return TRUE;
}

typedef struct {
  GString *list;
  guint count;
} Obstacles;

static void
add_obstacle(Obstacles *obstacles, BurinNode *node, const GError *reason)
{
  if (obstacles->count++ < MAX_LISTED)
    g_string_append_printf(obstacles->list, "\n  %s (%s): %s", burin_node_get_label(node),
                           burin_node_get_op_type(node), reason->message);
}

/* Element types and counts that the other version does not allow show up in inference. */
static void
add_new_failures(Obstacles *obstacles, BurinModel *model, BurinAnalysis *before)
{
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(model);
  BurinAnalysis *after = burin_model_get_types(model);
  for (guint i = 0; i < nodes->len; i++) {
    const GError *failure = burin_analysis_get_failure(after, nodes->pdata[i]);
    if (failure && !burin_analysis_get_failure(before, nodes->pdata[i]) &&
        !burin_node_get_callee(nodes->pdata[i]) && !has_reference(nodes->pdata[i]))
      add_obstacle(obstacles, nodes->pdata[i], failure);
  }
}

gboolean
burin_model_convert_opset(BurinModel *model, const char *domain, int version, GError **error)
{
  int newest = burin_domain_get_newest_opset(domain);
  if (newest && version > newest)
    return burin_fail(error, _("the newest opset that Burin can convert to is %d"), newest);
  g_autoptr(BurinAnalysis) types = burin_analysis_ref(burin_model_get_types(model));
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(model);
  g_auto(BurinBuilder) builder = {NULL};
  burin_builder_init(&builder, NULL, model, TRUE);
  g_autofree int *versions = g_new(int, nodes->len + 1);
  for (guint i = 0; i < nodes->len; i++)
    versions[i] = g_str_equal(burin_node_get_domain(nodes->pdata[i]), domain)
                      ? burin_node_get_opset(nodes->pdata[i])
                      : 0;
  if (version > burin_graph_get_opset(burin_model_get_graph(model), domain))
    burin_model_raise_ir_version(model, burin_opset_get_ir_version(domain, version));
  burin_model_set_opset_number(model, domain, version);

  g_autoptr(GString) list = g_string_new(NULL);
  Obstacles obstacles = {list};

  for (guint i = 0; i < nodes->len; i++) {
    g_autoptr(GError) reason = NULL;
    BurinConversion conversion = {nodes->pdata[i], versions[i], version, types, &reason};
    if (versions[i] && burin_object_is_attached(conversion.node) &&
        !convert_node(&conversion, &builder))
      add_obstacle(&obstacles, conversion.node, reason);
  }
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++)
    burin_graph_sort(graphs->pdata[i]);
  if (obstacles.count == 0)
    add_new_failures(&obstacles, model, types);
  if (obstacles.count == 0)
    return TRUE;
  return burin_fail(error,
                    ngettext("%u node stands in the way of opset %d:%s%s",
                             "%u nodes stand in the way of opset %d:%s%s", obstacles.count),
                    obstacles.count, version, list->str,
                    obstacles.count > MAX_LISTED ? "\n  …" : "");
}

/* The graph and io views. */

#include "listing/burin-listing-private.h"

#include "tensor/burin-format.h"

/* A chain steps to the right, and starts again at the left after this many nodes. */
#define CHAIN_STEPS 10
#define SHORT_VALUE 8
#define SHORT_LIST 12
#define LONGEST_ATTRIBUTE 200
/* More weights than this would fill the margin with lines that say little. */
#define MOST_LINKED_WEIGHTS 12

typedef struct {
  BurinListing *listing;
  const BurinListingOptions *options;
  gboolean with_nodes;
  GString *line;
  guint8 *steps;             /* by value id: the indent of the nodes that read it */
  BurinMarginLink **link_of; /* by value id */
  GPtrArray *links;
} GraphPrinter;

static void
link_free(gpointer data)
{
  g_array_unref(((BurinMarginLink *)data)->targets);
  g_free(data);
}

/* These two concern the line that is being put together. */
static void
define(GraphPrinter *self, BurinValue *value)
{
  if (value == NULL || self->link_of[burin_object_get_id(value)] != NULL)
    return;
  BurinMarginLink *link = g_new(BurinMarginLink, 1);
  *link = (BurinMarginLink){
      .source = self->listing->ids->len,
      .targets = g_array_new(FALSE, FALSE, sizeof(guint)),
  };
  self->link_of[burin_object_get_id(value)] = link;
  g_ptr_array_add(self->links, link);
}

static void
use(GraphPrinter *self, BurinValue *value)
{
  BurinMarginLink *link = value != NULL ? self->link_of[burin_object_get_id(value)] : NULL;
  if (link != NULL)
    g_array_append_val(link->targets, self->listing->ids->len);
}

static void
end_line(GraphPrinter *self, gpointer object, guint indent)
{
  burin_listing_add(self->listing, object != NULL ? burin_object_get_id(object) : 0, indent,
                    self->line->str);
  g_string_truncate(self->line, 0);
}

static void
add_opsets(GraphPrinter *self, BurinEntries *opsets, guint indent)
{
  for (guint i = 0; i < burin_entries_length(opsets); i++) {
    g_string_printf(self->line, "opset: domain='%s' version=%" G_GINT64_FORMAT, opsets->at[i].key,
                    opsets->at[i].number);
    end_line(self, NULL, indent);
  }
}

static void
start_value(GraphPrinter *self, const char *role, BurinValue *value, BurinType *type)
{
  g_string_printf(self->line, "%s: name='%s'", role, burin_value_get_name(value));
  if (type == NULL)
    return;
  g_string_append(self->line, " type=");
  burin_type_append(type, self->line);
}

static void
add_declarations(GraphPrinter *self, const char *role, BurinList *list, guint indent,
                 void (*link)(GraphPrinter *, BurinValue *))
{
  BURIN_FOR_EACH (BurinDeclaration, entry, list) {
    BurinValue *value = burin_declaration_get_value(entry);
    start_value(self, role, value, burin_declaration_get_stored_type(entry));
    link(self, value);
    end_line(self, value, indent);
  }
}

static void
add_initializers(GraphPrinter *self, BurinList *list, guint indent)
{
  BURIN_FOR_EACH (BurinValue, value, list) {
    BurinWeight *weight = burin_value_get_weight(value);
    start_value(self, burin_weight_is_sparse(weight) ? "sparse init" : "init", value,
                burin_weight_get_tensor_type(weight));
    g_autoptr(BurinTensor) tensor =
        self->with_nodes && burin_weight_get_count(weight) <= SHORT_VALUE
            ? burin_weight_load(weight, NULL)
            : NULL;
    if (tensor != NULL) {
      g_autofree char *text = burin_tensor_to_string(tensor, SHORT_VALUE);
      g_string_append_printf(self->line, " -- %s", text);
    }
    if (burin_list_length(list) <= MOST_LINKED_WEIGHTS)
      define(self, value);
    end_line(self, value, indent);
  }
}

static void
append_attribute(GString *line, BurinAttribute *attribute)
{
  g_autofree char *text = burin_attribute_to_string(attribute, SHORT_LIST);
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  gboolean is_long = g_utf8_strlen(valid, -1) > LONGEST_ATTRIBUTE;
  if (is_long)
    *g_utf8_offset_to_pointer(valid, LONGEST_ATTRIBUTE) = '\0';
  g_string_append_printf(line, "%s=%s%s", burin_attribute_get_name(attribute), valid,
                         is_long ? "…" : "");
}

static const char *
name_of(BurinValue *value)
{
  return value != NULL ? burin_value_get_name(value) : "\"\"";
}

static void
append_call(GraphPrinter *self, BurinNode *node)
{
  const char *domain = burin_node_get_domain(node);
  const char *separator = "";
  const char *overload = burin_object_get_text(node, BURIN_TEXT_OVERLOAD);
  g_string_printf(self->line, "%s%s%s%s%s(", domain, domain[0] != '\0' ? "." : "",
                  burin_node_get_op_type(node), overload[0] != '\0' ? ":" : "", overload);
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++, separator = ", ")
    g_string_append_printf(self->line, "%s%s", separator, name_of(burin_node_get_input(node, i)));

  const char *const *shown = self->options->attributes;
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++) {
    BurinAttribute *attribute = burin_node_get_attribute(node, i);
    if (shown != NULL && !g_strv_contains(shown, burin_attribute_get_name(attribute)))
      continue;
    g_string_append(self->line, separator);
    append_attribute(self->line, attribute);
    separator = ", ";
  }

  g_string_append(self->line, ")");
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    g_string_append_printf(self->line, "%s%s", i == 0 ? " -> " : ", ",
                           name_of(burin_node_get_output(node, i)));
}

static void add_graph(GraphPrinter *self, BurinGraph *graph, guint indent);

static void
add_node(GraphPrinter *self, BurinNode *node, guint indent)
{
  g_autoptr(GPtrArray) reads = g_ptr_array_new();
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    if (burin_node_get_input(node, i) != NULL)
      g_ptr_array_add(reads, burin_node_get_input(node, i));
  if (!self->options->recursive)
    burin_node_collect_captures(node, reads);

  guint step = 0;
  for (guint i = 0; i < reads->len; i++) {
    guint own = self->steps[burin_object_get_id(reads->pdata[i])];
    if (own > 0 && burin_value_get_graph(reads->pdata[i]) == burin_node_get_graph(node))
      step = step > 0 ? MIN(step, own) : own;
    use(self, reads->pdata[i]);
  }
  step %= CHAIN_STEPS;

  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *output = burin_node_get_output(node, i);
    if (output != NULL && reads->len > 0)
      self->steps[burin_object_get_id(output)] = step + 1;
    define(self, output);
  }
  append_call(self, node);
  end_line(self, node, indent + step);

  BurinGraph *inner;
  for (guint i = 0; self->options->recursive && (inner = burin_node_get_subgraph(node, i)); i++) {
    g_string_printf(self->line, "----- %s of %s", burin_graph_get_attribute_name(inner),
                    burin_node_get_label(node));
    end_line(self, node, indent + step + 1);
    add_graph(self, inner, indent + step + 1);
  }
}

static void
add_graph(GraphPrinter *self, BurinGraph *graph, guint indent)
{
  add_declarations(self, "input", burin_graph_get_inputs(graph), indent, define);
  add_initializers(self, burin_graph_get_initializers(graph), indent);
  if (self->with_nodes)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
      add_node(self, node, indent);
  add_declarations(self, "output", burin_graph_get_outputs(graph), indent, use);
}

static void
add_function(GraphPrinter *self, BurinFunction *function)
{
  const char *overload = burin_object_get_text(function, BURIN_TEXT_OVERLOAD);
  g_string_printf(self->line, "----- function name='%s' domain='%s'",
                  burin_function_get_name(function),
                  burin_object_get_text(function, BURIN_TEXT_DOMAIN));
  if (overload[0] != '\0')
    g_string_append_printf(self->line, " overload='%s'", overload);
  end_line(self, NULL, 0);
  add_opsets(self, burin_function_get_opsets(function), 1);

  BurinEntries *parameters = burin_function_get_parameters(function);
  for (guint i = 0; i < burin_entries_length(parameters); i++) {
    g_string_printf(self->line, "attribute: %s", parameters->at[i].key);
    end_line(self, NULL, 1);
  }
  for (guint i = 0; i < burin_function_get_n_defaults(function); i++) {
    g_string_assign(self->line, "attribute: ");
    append_attribute(self->line, burin_function_get_default(function, i));
    end_line(self, NULL, 1);
  }
  add_graph(self, burin_function_get_body(function), 1);
}

void
burin_listing_add_graphs(BurinListing *listing, BurinModel *model, gboolean with_nodes,
                         const BurinListingOptions *options)
{
  g_autoptr(GString) line = g_string_new(NULL);
  g_autofree guint8 *steps = g_new0(guint8, burin_model_get_n_ids(model));
  g_autofree BurinMarginLink **link_of = g_new0(BurinMarginLink *, burin_model_get_n_ids(model));
  g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(link_free);
  GraphPrinter self = {
      .listing = listing,
      .options = options,
      .with_nodes = with_nodes,
      .line = line,
      .steps = steps,
      .link_of = link_of,
      .links = links,
  };

  add_opsets(&self, burin_model_get_opsets(model), 0);
  add_graph(&self, burin_model_get_graph(model), 0);
  if (with_nodes && options->recursive)
    BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model))
      add_function(&self, function);
  if (with_nodes && options->links)
    burin_listing_draw_links(listing, links);
}

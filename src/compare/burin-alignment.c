/* Lists the differences between two models, once their nodes are paired. */

#include "compare/burin-alignment-private.h"

#include <glib/gi18n-lib.h>

#define SHORT_LIST 8

static void
change_free(gpointer data)
{
  BurinChange *change = data;
  g_free(change->name);
  g_free(change->detail);
  g_free(change);
}

void
burin_alignment_add_change(BurinAlignment *self, BurinChangeKind kind, const char *subject,
                           gpointer first, gpointer second, const char *name, const char *detail)
{
  BurinChange *change = g_new(BurinChange, 1);
  *change = (BurinChange){
      kind,
      subject,
      {first ? burin_object_get_id(first) : 0, second ? burin_object_get_id(second) : 0},
      g_strdup(name),
      g_strdup(detail)};
  g_ptr_array_add(self->changes, change);
  self->counts[kind]++;
}

static void
add_lone(BurinAlignment *self, int side, const char *subject, gpointer object, const char *name,
         const char *detail)
{
  if (side == BURIN_FIRST)
    burin_alignment_add_change(self, BURIN_REMOVED, subject, object, NULL, name, detail);
  else
    burin_alignment_add_change(self, BURIN_ADDED, subject, NULL, object, name, detail);
}

static GString *
next_part(GString *detail)
{
  return g_string_append(detail, detail->len > 0 ? "; " : "");
}

static void
compare_types(GString *detail, const char *what, const BurinType *a, const BurinType *b)
{
  g_autofree char *before = burin_type_to_string(a);
  g_autofree char *after = burin_type_to_string(b);
  if (!g_str_equal(before, after))
    g_string_append_printf(next_part(detail), "%s: %s → %s", what, before, after);
}

static void
compare_weights(GString *detail, const char *name, BurinWeight *a, BurinWeight *b)
{
  g_autofree char *what = g_strdup_printf(_("weight “%s”"), name);
  if (!burin_type_equal(burin_weight_get_tensor_type(a), burin_weight_get_tensor_type(b)))
    compare_types(detail, what, burin_weight_get_tensor_type(a), burin_weight_get_tensor_type(b));
  else if (!burin_weight_equal(a, b))
    g_string_append_printf(next_part(detail), "%s: %s", what,
                           burin_weight_check(a, NULL) && burin_weight_check(b, NULL)
                               ? _("other numbers")
                               : _("cannot be read"));
}

static void
compare_attribute(GString *detail, BurinAttribute *a, BurinAttribute *b)
{
  if (a != NULL && b != NULL &&
      ((burin_attribute_get_graph(a, 0) && burin_attribute_get_graph(b, 0)) ||
       burin_attribute_equal(a, b)))
    return;
  g_autofree char *before = a ? burin_attribute_to_string(a, SHORT_LIST) : g_strdup(_("unset"));
  g_autofree char *after = b ? burin_attribute_to_string(b, SHORT_LIST) : g_strdup(_("unset"));
  g_string_append_printf(next_part(detail), "%s: ", burin_attribute_get_name(a != NULL ? a : b));
  if (g_str_equal(before, after))
    g_string_append(detail, _("other content"));
  else
    g_string_append_printf(detail, "%s → %s", before, after);
}

/* Whether it comes from a node that the other side lacks, which is a change of its own. */
static gboolean
has_lone_producer(const BurinAlignment *self, int side, BurinValue *value)
{
  BurinNode *producer = value != NULL ? burin_value_get_producer(value) : NULL;
  return producer != NULL && burin_alignment_get_partner(self, side, producer) == NULL;
}

static gboolean
is_rewired(const BurinAlignment *self, BurinValue *a, BurinValue *b)
{
  if (a == NULL || b == NULL)
    return a != b;
  if (burin_value_get_graph(a) == NULL && burin_value_get_graph(b) == NULL)
    return !g_str_equal(burin_value_get_name(a), burin_value_get_name(b));
  return burin_alignment_get_partner(self, BURIN_FIRST, a) != b &&
         !has_lone_producer(self, BURIN_FIRST, a) && !has_lone_producer(self, BURIN_SECOND, b);
}

static void
compare_sources(BurinAlignment *self, GString *detail, const char *what, BurinValue *a,
                BurinValue *b)
{
  if (a != NULL && b != NULL && burin_value_get_weight(a) && burin_value_get_weight(b)) {
    burin_alignment_pair(self, a, b);
    compare_weights(detail, burin_value_get_name(b), burin_value_get_weight(a),
                    burin_value_get_weight(b));
  } else if (is_rewired(self, a, b)) {
    g_string_append_printf(next_part(detail), "%s: %s → %s", what,
                           a != NULL ? burin_value_get_name(a) : _("none"),
                           b != NULL ? burin_value_get_name(b) : _("none"));
  }
}

static void
compare_nodes(BurinAlignment *self, BurinNode *a, BurinNode *b)
{
  g_autoptr(GString) detail = g_string_new(NULL);
  if (!g_str_equal(burin_node_get_op_type(a), burin_node_get_op_type(b)))
    g_string_printf(detail, "%s → %s", burin_node_get_op_type(a), burin_node_get_op_type(b));
  if (!g_str_equal(burin_node_get_domain(a), burin_node_get_domain(b)))
    g_string_append_printf(next_part(detail), _("domain: “%s” → “%s”"), burin_node_get_domain(a),
                           burin_node_get_domain(b));
  for (guint i = 0; i < burin_node_get_n_attributes(a); i++) {
    BurinAttribute *own = burin_node_get_attribute(a, i);
    compare_attribute(detail, own, burin_node_find_attribute(b, burin_attribute_get_name(own)));
  }
  for (guint i = 0; i < burin_node_get_n_attributes(b); i++)
    if (!burin_node_find_attribute(a, burin_attribute_get_name(burin_node_get_attribute(b, i))))
      compare_attribute(detail, NULL, burin_node_get_attribute(b, i));

  for (guint i = 0; i < MAX(burin_node_get_n_inputs(a), burin_node_get_n_inputs(b)); i++) {
    g_autofree char *what = g_strdup_printf(_("input %u"), i);
    compare_sources(self, detail, what, burin_node_get_input(a, i), burin_node_get_input(b, i));
  }
  if (burin_node_get_n_outputs(a) != burin_node_get_n_outputs(b))
    g_string_append_printf(next_part(detail), _("outputs: %u → %u"), burin_node_get_n_outputs(a),
                           burin_node_get_n_outputs(b));
  /* Inner sizes follow from the inputs', and would repeat each change there a thousand times. */
  for (guint i = 0; burin_node_get_output(a, i) && burin_node_get_output(b, i); i++) {
    BurinType *own = burin_value_get_stored_type(burin_node_get_output(a, i)),
              *other = burin_value_get_stored_type(burin_node_get_output(b, i));
    if (own != NULL && other != NULL && own->dtype != other->dtype)
      compare_types(detail, _("type"), own, other);
  }

  if (detail->len > 0) {
    burin_alignment_add_change(self, BURIN_CHANGED, "node", a, b, burin_node_get_label(b),
                               detail->str);
  } else {
    self->n_same++;
    self->n_renamed += !g_str_equal(burin_node_get_label(a), burin_node_get_label(b));
  }
}

static void
add_lone_entry(BurinAlignment *self, int side, const char *subject, BurinDeclaration *entry)
{
  BurinValue *value = burin_declaration_get_value(entry);
  g_autofree char *type = burin_type_to_string(burin_declaration_get_stored_type(entry));
  add_lone(self, side, subject, value, burin_value_get_name(value), type);
}

static void
compare_entries(BurinAlignment *self, const char *subject, BurinDeclaration *first,
                BurinDeclaration *second, gboolean is_main)
{
  BurinValue *a = burin_declaration_get_value(first), *b = burin_declaration_get_value(second);
  g_autoptr(GString) detail = g_string_new(NULL);
  if (is_main && !g_str_equal(burin_value_get_name(a), burin_value_get_name(b)))
    g_string_printf(detail, _("was named “%s”"), burin_value_get_name(a));
  if (is_main)
    compare_types(detail, _("type"), burin_declaration_get_stored_type(first),
                  burin_declaration_get_stored_type(second));
  if (g_str_equal(subject, "output"))
    compare_sources(self, detail, _("source"), a, b);
  if (detail->len > 0)
    burin_alignment_add_change(self, BURIN_CHANGED, subject, a, b, burin_value_get_name(b),
                               detail->str);
}

static void
compare_ends(BurinAlignment *self, BurinGraph *const *graphs)
{
  gboolean is_main = graphs[BURIN_FIRST] == burin_model_get_graph(self->models[BURIN_FIRST]);
  for (int side = BURIN_FIRST; side <= BURIN_SECOND; side++) {
    BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_inputs(graphs[side])) {
      BurinValue *other =
          burin_alignment_get_partner(self, side, burin_declaration_get_value(entry));
      if (other == NULL || burin_value_get_input(other) == NULL)
        add_lone_entry(self, side, "input", entry);
      else if (side == BURIN_FIRST)
        compare_entries(self, "input", entry, burin_value_get_input(other), is_main);
    }
  }

  BurinList *first = burin_graph_get_outputs(graphs[BURIN_FIRST]),
            *second = burin_graph_get_outputs(graphs[BURIN_SECOND]);
  g_autofree int *places = burin_graphs_match_outputs(graphs[BURIN_FIRST], graphs[BURIN_SECOND]);
  g_autofree guint8 *is_matched = g_malloc0(burin_list_length(first) + 1);
  for (guint i = 0; i < burin_list_length(second); i++) {
    if (places[i] < 0) {
      add_lone_entry(self, BURIN_SECOND, "output", burin_list_at(second, i));
      continue;
    }
    is_matched[places[i]] = TRUE;
    compare_entries(self, "output", burin_list_at(first, places[i]), burin_list_at(second, i),
                    is_main);
  }
  for (guint i = 0; i < burin_list_length(first); i++)
    if (!is_matched[i])
      add_lone_entry(self, BURIN_FIRST, "output", burin_list_at(first, i));
}

/* A weight that is in use shows in the nodes that use it. */
static void
compare_unused_weights(BurinAlignment *self, BurinGraph *const *graphs, int side)
{
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graphs[side])) {
    const char *name = burin_value_get_name(value);
    if (burin_value_get_n_uses(value) == 0 && !burin_graph_find_value(graphs[!side], name))
      add_lone(self, side, "weight", value, name, _("unused"));
  }
}

static void
compare_graphs(BurinAlignment *self, int side)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(self->models[side]);
  for (guint i = 0; i < graphs->len; i++) {
    BurinGraph *pair[2];
    pair[side] = graphs->pdata[i];
    pair[!side] = burin_alignment_get_partner(self, side, pair[side]);
    if (pair[!side] != NULL && side == BURIN_SECOND)
      compare_ends(self, pair);
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(pair[side])) {
      BurinNode *other = burin_alignment_get_partner(self, side, node);
      if (other == NULL)
        add_lone(self, side, "node", node, burin_node_get_label(node),
                 burin_node_get_op_type(node));
      else if (side == BURIN_SECOND)
        compare_nodes(self, other, node);
    }
    if (pair[!side] != NULL)
      compare_unused_weights(self, pair, side);
  }
}

static void
compare_opsets(BurinAlignment *self, int side)
{
  BurinEntries *own = burin_model_get_opsets(self->models[side]);
  for (guint i = 0; i < burin_entries_length(own); i++) {
    const BurinEntry *other =
        burin_opsets_find(burin_model_get_opsets(self->models[!side]), own->at[i].key);
    const char *name = own->at[i].key[0] != '\0' ? own->at[i].key : "ai.onnx";
    g_autofree char *detail = other == NULL
                                  ? g_strdup_printf("%lld", (long long)own->at[i].number)
                                  : g_strdup_printf("%lld → %lld", (long long)own->at[i].number,
                                                    (long long)other->number);
    if (other == NULL)
      add_lone(self, side, "opset", NULL, name, detail);
    else if (side == BURIN_FIRST && other->number != own->at[i].number)
      burin_alignment_add_change(self, BURIN_CHANGED, "opset", NULL, NULL, name, detail);
  }
}

static void
match_functions(BurinAlignment *self, int side)
{
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(self->models[side])) {
    const char *domain = burin_object_get_text(function, BURIN_TEXT_DOMAIN);
    BurinFunction *other =
        burin_model_find_function(self->models[!side], domain, burin_function_get_name(function),
                                  burin_object_get_text(function, BURIN_TEXT_OVERLOAD));
    if (other == NULL)
      add_lone(self, side, "function", NULL, burin_function_get_name(function), domain);
    else if (side == BURIN_FIRST)
      burin_alignment_match_graphs(self, burin_function_get_body(function),
                                   burin_function_get_body(other));
  }
}

BurinAlignment *
burin_alignment_new_unpaired(BurinModel *first, BurinModel *second)
{
  BurinAlignment *self = g_atomic_rc_box_new(BurinAlignment);
  *self = (BurinAlignment){
      .models = {g_object_ref(first), g_object_ref(second)},
      .partners = {g_new0(guint, burin_model_get_n_ids(first)),
                   g_new0(guint, burin_model_get_n_ids(second))},
      .changes = g_ptr_array_new_with_free_func(change_free),
  };
  return self;
}

BurinAlignment *
burin_alignment_new(BurinModel *first, BurinModel *second)
{
  BurinAlignment *self = burin_alignment_new_unpaired(first, second);
  burin_alignment_match_graphs(self, burin_model_get_graph(first), burin_model_get_graph(second));
  for (int side = BURIN_FIRST; side <= BURIN_SECOND; side++) {
    compare_opsets(self, side);
    match_functions(self, side);
  }
  compare_graphs(self, BURIN_FIRST);
  compare_graphs(self, BURIN_SECOND);
  return self;
}

BurinAlignment *
burin_alignment_ref(BurinAlignment *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
alignment_clear(gpointer data)
{
  BurinAlignment *self = data;
  for (int side = BURIN_FIRST; side <= BURIN_SECOND; side++) {
    g_object_unref(self->models[side]);
    g_free(self->partners[side]);
  }
  g_ptr_array_unref(self->changes);
}

void
burin_alignment_unref(BurinAlignment *self)
{
  g_atomic_rc_box_release_full(self, alignment_clear);
}

BurinValue *
burin_alignment_find_counterpart(const BurinAlignment *self, BurinValue *second)
{
  BurinValue *partner = burin_alignment_get_partner(self, BURIN_SECOND, second), *found = NULL;
  for (guint i = 0; i < burin_value_get_n_uses(second); i++) {
    const BurinUse *use = &burin_value_get_uses(second)[i];
    BurinNode *reader = burin_alignment_get_partner(self, BURIN_SECOND, use->node);
    BurinValue *read = reader != NULL ? burin_node_get_input(reader, use->index) : NULL;
    if (read != NULL && read == partner)
      return partner;
    if (read != NULL &&
        g_str_equal(burin_node_get_op_type(reader), burin_node_get_op_type(use->node)) &&
        (has_lone_producer(self, BURIN_FIRST, read) || partner == NULL))
      found = read;
  }

  BurinValue *namesake = burin_graph_find_value(burin_model_get_graph(self->models[BURIN_FIRST]),
                                                burin_value_get_name(second));
  if (found == NULL && has_lone_producer(self, BURIN_FIRST, namesake))
    found = namesake;
  return found != NULL ? found : partner;
}

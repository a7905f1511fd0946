/* Commands that change what reads what. */

#include "analysis/burin-liveness.h"
#include "edit/commands/burin-wiring.h"

gboolean
burin_request_edge(BurinRequest *request, BurinSplice *edge)
{
  const char *word = burin_request_option_word(request, "--on");
  char **user = burin_request_option(request, "--for");
  *edge = (BurinSplice){NULL};
  if (!word)
    return !user || burin_fail(request->error, _("--for needs --on"));
  edge->value = burin_request_value(request, word);
  if (!user) {
    edge->graph = edge->value ? burin_value_get_graph(edge->value) : NULL;
    return edge->value != NULL;
  }
  edge->user = burin_request_node(request, user[0]);
  if (!burin_request_slot(request, edge->user, user[1], &edge->slot))
    return FALSE;
  edge->graph = burin_node_get_graph(edge->user);
  return burin_node_get_input(edge->user, edge->slot) == edge->value ||
         burin_fail(request->error, _("input %u of %s is not “%s”"), edge->slot,
                    burin_node_get_label(edge->user), burin_value_get_name(edge->value));
}

/* Gives @other to the users of @value that it can serve: those that see it and do not feed it. */
static guint
hand_over(BurinValue *value, BurinValue *other)
{
  BurinGraph *home = burin_value_get_graph(other);
  g_autofree guint8 *upstream =
      g_new0(guint8, burin_model_get_n_ids(burin_object_get_model(value)));
  guint count = 0;
  /* None of its users lies behind @value, so the walk can stop there. */
  upstream[burin_object_get_id(value)] = TRUE;
  burin_value_mark_needed(other, upstream);
  for (guint i = burin_value_get_n_uses(value); i-- > 0;) {
    BurinUse use = burin_value_get_uses(value)[i];
    BurinNode *holder = use.node ? burin_node_get_ancestor_in(use.node, home) : NULL;
    if (holder && !upstream[burin_object_get_id(holder)]) {
      burin_node_set_input(use.node, use.index, other);
      count++;
    }
  }
  for (BurinDeclaration *output;
       (output = burin_value_get_output(value)) && burin_declaration_get_graph(output) == home;
       count++)
    burin_output_feed(output, other);
  return count;
}

gboolean
burin_request_splice(BurinRequest *request, const BurinSplice *edge, BurinNode *node)
{
  BurinValue *result = burin_node_get_output(node, 0);
  if (!result)
    return burin_fail(request->error, _("%s has no output"), burin_node_get_label(node));
  if (!edge->user)
    hand_over(edge->value, result);
  else if (burin_request_check_link(request, result, edge->user))
    burin_node_set_input(edge->user, edge->slot, result);
  return !*request->error;
}

gboolean
burin_request_set_inputs(BurinRequest *request, BurinNode *node, GPtrArray *values)
{
  for (guint i = 0; i < values->len; i++)
    if (values->pdata[i] != burin_node_get_input(node, i) &&
        !burin_request_check_link(request, values->pdata[i], node))
      return FALSE;
  burin_node_set_inputs(node, values->len, (BurinValue **)values->pdata);
  return TRUE;
}

/* A name that the node has already keeps its value, and so its users. */
static BurinValue *
find_output(GPtrArray *outputs, const char *name)
{
  for (guint i = 0; i < outputs->len; i++)
    if (outputs->pdata[i] && g_str_equal(burin_value_get_name(outputs->pdata[i]), name))
      return g_ptr_array_steal_index(outputs, i);
  return NULL;
}

gboolean
burin_request_set_outputs(BurinRequest *request, BurinNode *node, char **names)
{
  g_autoptr(GPtrArray) former = g_ptr_array_new();
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    g_ptr_array_add(former, burin_node_get_output(node, i));
  burin_node_set_outputs(node, 0, NULL);
  for (guint i = 0; names[i] && !*request->error; i++) {
    BurinValue *value = find_output(former, names[i]);
    if (!value && *names[i])
      value = burin_request_new_value(request, burin_node_get_graph(node), names[i]);
    burin_node_set_output(node, i, value);
  }
  return !*request->error;
}

static gboolean
insert(BurinRequest *request)
{
  BurinNode *node = burin_request_node(request, request->words[0]);
  BurinSplice edge;
  if (!node || !burin_request_edge(request, &edge))
    return FALSE;
  if (!edge.value)
    return burin_fail(request->error, _("give the edge with --on"));
  if (burin_value_get_producer(edge.value) == node || edge.user == node)
    return burin_fail(request->error, _("%s is on that edge already"), burin_node_get_label(node));

  /* It leaves its old place as if bypassed. */
  BurinValue *source = burin_node_get_input(node, 0), *result = burin_node_get_output(node, 0);
  if (source && result)
    burin_value_replace(result, source);
  if (!burin_request_check_link(request, edge.value, node))
    return FALSE;
  burin_node_set_input(node, 0, edge.value);
  return burin_request_splice(request, &edge, node);
}

static gboolean
connect_slot(BurinRequest *request)
{
  BurinValue *value = burin_request_value(request, request->words[0]);
  BurinNode *node = burin_request_node(request, request->words[1]);
  guint slot;
  if (!burin_request_slot(request, node, request->words[2], &slot) ||
      !burin_request_check_link(request, value, node))
    return FALSE;
  burin_node_set_input(node, slot, value);
  return TRUE;
}

static gboolean
disconnect_slot(BurinRequest *request)
{
  BurinNode *node = burin_request_node(request, request->words[0]);
  guint slot;
  if (!burin_request_slot(request, node, request->words[1], &slot))
    return FALSE;
  if (slot < burin_node_get_n_inputs(node))
    burin_node_set_input(node, slot, NULL);
  burin_node_trim_inputs(node);
  return TRUE;
}

static gboolean
set_inputs(BurinRequest *request)
{
  BurinNode *node = burin_request_node(request, request->words[0]);
  g_autoptr(GPtrArray) values = burin_request_dup_values(request, request->words + 1, TRUE);
  return values && burin_request_set_inputs(request, node, values);
}

static gboolean
set_outputs(BurinRequest *request)
{
  BurinNode *node = burin_request_node(request, request->words[0]);
  return node && burin_request_set_outputs(request, node, request->words + 1);
}

static gboolean
replace(BurinRequest *request)
{
  BurinValue *value = burin_request_value(request, request->words[0]);
  BurinValue *other = burin_request_value(request, request->words[1]);
  if (!other)
    return FALSE;
  if (value == other || !burin_value_get_graph(other) || hand_over(value, other) == 0)
    return burin_fail(request->error, _("no user of “%s” can take “%s”"), request->words[0],
                      request->words[1]);
  return TRUE;
}

static gboolean
bypass_node(BurinRequest *request, BurinNode *node)
{
  BurinValue *source = burin_node_get_input(node, 0), *result = burin_node_get_output(node, 0);
  if (!source || burin_value_get_producer(source) == node)
    return burin_fail(request->error, _("%s has no first input to hand on"),
                      burin_node_get_label(node));
  for (guint i = 1; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *other = burin_node_get_output(node, i);
    if (other && burin_value_get_n_uses(other) > 0)
      return burin_fail(request->error, _("%s cannot be bypassed while its output “%s” is in use"),
                        burin_node_get_label(node), burin_value_get_name(other));
  }
  if (result)
    burin_value_replace(result, source);
  burin_node_remove(node);
  return TRUE;
}

static gboolean
bypass(BurinRequest *request)
{
  g_autoptr(GPtrArray) nodes = burin_request_dup_nodes(request, request->words);
  for (guint i = 0; nodes && i < nodes->len; i++)
    if (burin_object_is_attached(nodes->pdata[i]) && !bypass_node(request, nodes->pdata[i]))
      return FALSE;
  return nodes != NULL;
}

static gboolean
rename_value(BurinRequest *request)
{
  BurinValue *value = burin_request_value(request, request->words[0]);
  if (!value)
    return FALSE;
  BurinGraph *home = burin_value_get_graph(value);
  if (!g_str_equal(burin_value_get_name(value), request->words[1]) &&
      !burin_request_check_name(request, home ? home : burin_model_get_graph(request->model),
                                request->words[1]))
    return FALSE;
  burin_object_set_text(value, BURIN_TEXT_NAME, request->words[1]);
  return TRUE;
}

const BurinVerbSpec burin_wiring_verbs[] = {
    {"insert", "NODE --on VALUE [--for NODE SLOT]", insert, BURIN_VERB_INSERT, BURIN_VERB_IS_SHORT},
    {"connect", "VALUE NODE SLOT", connect_slot, BURIN_VERB_CONNECT, BURIN_VERB_IS_SHORT},
    {"disconnect", "NODE SLOT", disconnect_slot, BURIN_VERB_DISCONNECT, BURIN_VERB_IS_SHORT},
    {"set-inputs", "NODE [VALUE...]", set_inputs, BURIN_VERB_SET_INPUTS, BURIN_VERB_IS_SHORT},
    {"set-outputs", "NODE [NAME...]", set_outputs, BURIN_VERB_SET_OUTPUTS, BURIN_VERB_IS_SHORT},
    {"replace", "VALUE OTHER", replace, BURIN_VERB_REPLACE, BURIN_VERB_IS_SHORT},
    {"bypass", "NODE...", bypass, BURIN_VERB_BYPASS, BURIN_VERB_IS_SHORT},
    {"rename", "OLD NEW", rename_value, BURIN_VERB_RENAME, BURIN_VERB_IS_SHORT},
    {NULL},
};

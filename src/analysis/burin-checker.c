/* Collects problems with their fixes, and drives the checks of a model. */

#include "analysis/burin-checker.h"

#include "analysis/burin-liveness.h"

#include <glib/gi18n-lib.h>

void
burin_problem_clear(gpointer data)
{
  BurinProblem *problem = data;
  g_free(problem->place);
  g_free(problem->message);
  g_free(problem->fix);
}

static char *
describe_graph(BurinGraph *graph)
{
  BurinNode *owner = burin_graph_get_owner(graph);
  BurinFunction *function = burin_graph_get_function(graph);
  if (owner)
    return g_strdup_printf(_("%s of %s"), burin_graph_get_attribute_name(graph),
                           burin_node_get_label(owner));
  if (function)
    return g_strdup_printf(_("function %s"), burin_function_get_name(function));
  return g_strdup(_("main graph"));
}

static char *
describe(gpointer object)
{
  if (BURIN_IS_MODEL(object))
    return g_strdup(_("model"));
  if (BURIN_IS_FUNCTION(object))
    return describe_graph(burin_function_get_body(object));
  if (BURIN_IS_GRAPH(object))
    return describe_graph(object);

  gboolean is_node = BURIN_IS_NODE(object);
  BurinGraph *graph = is_node ? burin_node_get_graph(object) : burin_value_get_graph(object);
  char *own = is_node ? g_strdup_printf(_("node %s (%s)"), burin_node_get_label(object),
                                        burin_node_get_op_type(object))
                      : g_strdup_printf(_("value %s"), burin_value_get_name(object));
  if (!graph || graph == burin_model_get_graph(burin_object_get_model(object)))
    return own;
  g_autofree char *inner = own;
  g_autofree char *outer = describe_graph(graph);
  return g_strdup_printf(_("%s in %s"), inner, outer);
}

static BurinNode *
node_to_show(gpointer object)
{
  if (BURIN_IS_GRAPH(object))
    return burin_graph_get_owner(object);
  if (!BURIN_IS_VALUE(object))
    return BURIN_IS_NODE(object) ? object : NULL;
  /* A weight is drawn inside the nodes that read it. */
  if (burin_value_is_initializer(object) && burin_value_get_n_uses(object) > 0)
    return burin_value_get_uses(object)[0].node;
  return burin_value_get_producer(object);
}

static char *
take_as_utf8(char *text)
{
  g_autofree char *raw = text;
  return g_utf8_make_valid(raw, -1);
}

static void
report(BurinChecker *self, BurinSeverity severity, gpointer object, const char *code, char *message)
{
  BurinNode *node = node_to_show(object);
  BurinProblem problem = {
      .severity = severity,
      .code = code,
      .object_id = burin_object_get_id(object),
      .node_id = node ? burin_object_get_id(node) : 0,
      .place = take_as_utf8(describe(object)),
      .message = take_as_utf8(message),
  };
  g_array_append_val(self->found, problem);
}

void
burin_checker_error(BurinChecker *self, gpointer object, const char *code, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  report(self, BURIN_SEVERITY_ERROR, object, code, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

void
burin_checker_warn(BurinChecker *self, gpointer object, const char *code, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  report(self, BURIN_SEVERITY_WARNING, object, code, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

void
burin_checker_report(BurinChecker *self, gboolean is_error, gpointer object, const char *code,
                     const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  report(self, is_error ? BURIN_SEVERITY_ERROR : BURIN_SEVERITY_WARNING, object, code,
         g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

BurinAnalysis *
burin_checker_get_proof(BurinChecker *self)
{
  if (!self->proof)
    self->proof = burin_analysis_new_proven(self->model, NULL, NULL, NULL);
  return self->proof;
}

void
burin_checker_offer(BurinChecker *self, const char *label, const char *script)
{
  BurinProblem *problem = &g_array_index(self->found, BurinProblem, self->found->len - 1);
  problem->fix_label = label;
  problem->fix = g_strdup(script);
}

static void
keep(BurinAnalysis *self, GArray *found, BurinSeverity severity)
{
  for (guint i = 0; i < found->len; i++)
    if (g_array_index(found, BurinProblem, i).severity == severity)
      g_array_append_val(self->problems, g_array_index(found, BurinProblem, i));
}

void
burin_analysis_check(BurinAnalysis *self, BurinModel *model)
{
  g_autofree guint8 *needed = burin_model_dup_needed(model);
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(BurinProblem));
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  BurinChecker checker = {.analysis = self, .model = model, .needed = needed, .found = found};

  burin_check_model(&checker);
  for (guint i = 0; i < graphs->len; i++)
    burin_check_graph(&checker, graphs->pdata[i]);
  burin_analysis_unref(checker.proof);
  keep(self, found, BURIN_SEVERITY_ERROR);
  self->n_errors = self->problems->len;
  keep(self, found, BURIN_SEVERITY_WARNING);
}

void
burin_analysis_add_errors(BurinAnalysis *self, const char *code, GPtrArray *nodes,
                          GPtrArray *messages, const char *fix_label, const char *fix)
{
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(BurinProblem));
  BurinChecker checker = {.found = found};

  for (guint i = 0; i < nodes->len; i++) {
    burin_checker_error(&checker, nodes->pdata[i], code, "%s", (const char *)messages->pdata[i]);
    if (fix)
      burin_checker_offer(&checker, fix_label, fix);
  }
  g_array_insert_vals(self->problems, self->n_errors, found->data, found->len);
  self->n_errors += found->len;
}

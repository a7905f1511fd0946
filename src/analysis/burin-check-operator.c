/* Problems of one node with its operator: whether there is one, and whether the node fits it. */

#include "analysis/burin-checker.h"
#include "analysis/burin-early-broadcast.h"

#include <glib/gi18n-lib.h>

static void
check_runtime_operator(BurinChecker *self, BurinNode *node, const BurinSignature *signature)
{
  BurinAttribute *attribute;
  for (guint i = 0; (attribute = burin_node_get_attribute(node, i)); i++) {
    const char *name = burin_attribute_get_name(attribute);
    if (!burin_signature_find_attribute(signature, name) && !g_str_has_prefix(name, "__"))
      burin_checker_warn(self, node, "unknown-attribute",
                         _("Burin does not know the attribute “%s” of %s"), name, signature->name);
  }
  if (!burin_operator_is_supported(signature->domain, signature->name, signature->since))
    burin_checker_warn(self, node, "no-kernel",
                       _("%s is an operator of ONNX Runtime that Burin cannot run"),
                       signature->name);
}

/* What the standard forbids beyond the signature, although a kernel can make sense of it. */
static const char *
find_fine_print_breach(BurinChecker *self, BurinNode *node)
{
  int opset = burin_node_get_opset(node);
  if (burin_node_is(node, "Split") && opset >= 18 &&
      !burin_node_get_input(node, 1) == !burin_node_find_attribute(node, "num_outputs"))
    return _("it needs either the input “split” or the attribute “num_outputs”");
  if (burin_node_is(node, "BatchNormalization") && opset >= 14 &&
      burin_node_get_n_outputs(node) > 1 && !burin_node_find_attribute(node, "training_mode"))
    return _("it has one output only, unless training_mode is set");
  for (guint slot = 1; burin_node_is(node, "Dropout") && slot <= 2; slot++) {
    BurinType *type =
        burin_analysis_get_value_type(self->analysis, burin_node_get_input(node, slot));
    if (type && type->rank > 0)
      return _("its ratio and its mode must be scalars");
  }
  return NULL;
}

static void
check_fine_print(BurinChecker *self, BurinNode *node)
{
  const char *breach = find_fine_print_breach(self, node);
  gint64 keeps_axes = *burin_node_get_domain(node) ? 1 : burin_node_get_int(node, "keepdims", 1);
  int needed_opset = burin_node_find_broadcast_need(node, self->analysis, FALSE);
  if (breach)
    burin_checker_error(self, node, "signature", "%s", breach);
  else if (needed_opset > 0)
    burin_checker_warn(self, node, "signature",
                       _("its inputs differ in shape, which needs opset %d"), needed_opset);
  else if (keeps_axes != 0 && keeps_axes != 1)
    burin_checker_warn(self, node, "signature", _("keepdims must be 0 or 1"));
}

static const GError *
get_fault(BurinAnalysis *analysis, BurinNode *node)
{
  const GError *failure = analysis ? burin_analysis_get_failure(analysis, node) : NULL;
  return failure && failure->code != BURIN_ERROR_UNSUPPORTED ? failure : NULL;
}

/* Whether there is a fault. A runtime checks every signature when it loads the model, while sizes
 * that do not fit do harm only if the node runs. */
static gboolean
check_fit(BurinChecker *self, BurinNode *node, BurinReach reach)
{
  const GError *guessed = get_fault(self->analysis, node);
  /* Behind a fault the guesses end, so the proof may see another that they do not. */
  const GError *proven = get_fault(guessed ? burin_checker_get_proof(self) : self->proof, node);
  const GError *fault = proven ? proven : guessed;
  if (!fault)
    return FALSE;
  if (fault->code == BURIN_ERROR_USAGE)
    burin_checker_report(self, proven != NULL, node, "signature", "%s", fault->message);
  else if (reach != BURIN_REACH_NEVER)
    burin_checker_report(self, proven && reach == BURIN_REACH_ALWAYS, node, "mismatch", "%s",
                         fault->message);
  return TRUE;
}

static void
report_unknown(BurinChecker *self, BurinNode *node)
{
  const char *domain = burin_node_get_domain(node);
  const char *domain_name = *domain ? domain : "ai.onnx";
  const char *op_type = burin_node_get_op_type(node);
  int opset = burin_node_get_opset(node);
  if (opset <= burin_domain_get_newest_opset(domain))
    burin_checker_error(self, node, "unknown-operator", _("opset %d of %s has no operator %s"),
                        opset, domain_name, op_type);
  else
    burin_checker_warn(self, node, "unknown-operator",
                       _("the operator %s of %s, version %d, is unknown, and so is not checked"),
                       op_type, domain_name, opset);
}

void
burin_check_operator(BurinChecker *self, BurinNode *node, BurinReach reach)
{
  const BurinSignature *signature = burin_node_get_any_signature(node);
  if (!*burin_node_get_op_type(node)) {
    burin_checker_error(self, node, "unknown-operator", _("it names no operator"));
    return;
  }
  if (signature && signature->deprecated) {
    burin_checker_error(self, node, "deprecated-operator", _("%s is deprecated from opset %d on"),
                        signature->name, signature->since);
    return;
  }
  if (check_fit(self, node, reach))
    return;
  if (signature && signature->is_runtime)
    check_runtime_operator(self, node, signature);
  else if (!burin_analysis_get_failure(self->analysis, node))
    check_fine_print(self, node);
  else if (!signature && !burin_node_get_callee(node) && burin_node_get_opset(node) > 0)
    report_unknown(self, node);
}

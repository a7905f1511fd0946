/* Problems of the model as a whole: versions, imports, metadata and functions. */

#include "analysis/burin-checker.h"
#include "analysis/burin-versions.h"
#include "base/burin-quoting.h"

#include <glib/gi18n-lib.h>

static const char *
domain_name(const char *domain)
{
  return *domain ? domain : "ai.onnx";
}

static void
offer_import(BurinChecker *self, const char *label, const char *domain, gint64 version)
{
  g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, version);
  g_autofree char *fix = burin_words_join("set-opset", domain_name(domain), number, "--bare", NULL);
  burin_checker_offer(self, label, fix);
}

static void
check_ir_version(BurinChecker *self)
{
  gint64 version = burin_model_get_ir_version(self->model);
  if (version > BURIN_NEWEST_IR_VERSION)
    burin_checker_warn(self, self->model, "ir-version",
                       _("IR version %d is newer than %d, the newest that Burin knows"),
                       (int)MIN(version, G_MAXINT), BURIN_NEWEST_IR_VERSION);

  BurinVersionNeed need = burin_model_find_version_need(self->model);
  g_autofree char *reason = need.reason;
  if (!reason)
    return;
  g_autofree char *fix = g_strdup_printf("set-model ir-version %d", need.version);
  burin_checker_report(self, version < 1, self->model, "ir-version",
                       _("the IR version is %d, but %s needs %d"), (int)MAX(version, G_MININT),
                       reason, need.version);
  burin_checker_offer(self, _("Raise the IR version"), fix);
}

static void
check_imports(BurinChecker *self, gpointer holder, const BurinEntries *opsets)
{
  for (guint i = 0; i < burin_entries_length(opsets); i++) {
    const BurinEntry *import = &opsets->at[i];
    const BurinEntry *last = burin_opsets_find(opsets, import->key);
    int newest = burin_domain_get_newest_opset(burin_domain_normalize(import->key));
    if (import->number != last->number) {
      burin_checker_error(self, holder, "conflicting-imports",
                          _("%s is imported as both version %d and version %d"),
                          domain_name(import->key), (int)import->number, (int)last->number);
      if (holder == self->model)
        offer_import(self, _("Keep the last import"), import->key, last->number);
    } else if (newest > 0 && import->number > newest) {
      burin_checker_warn(self, holder, "unknown-opset",
                         _("version %d of %s is newer than %d, the newest that Burin knows"),
                         (int)MIN(import->number, G_MAXINT), domain_name(import->key), newest);
    }
  }
}

/* Runtimes inline a function, so its operators must mean the same at the model's version. */
static void
check_function_opset(BurinChecker *self, BurinNode *node)
{
  const char *domain = burin_node_get_domain(node);
  const char *op_type = burin_node_get_op_type(node);
  int own = burin_node_get_opset(node);
  int outer = burin_graph_get_opset(burin_model_get_graph(self->model), domain);
  if (outer && own != outer &&
      burin_signature_lookup(domain, op_type, own) !=
          burin_signature_lookup(domain, op_type, outer))
    burin_checker_warn(self, node, "conflicting-imports",
                       _("%s differs between the function's opset %d and the model's %d"), op_type,
                       own, outer);
}

/* Each missing import is reported once, at the first node that needs it. */
static void
check_domains(BurinChecker *self, BurinGraph *outermost, const BurinEntries *opsets)
{
  gboolean in_function = burin_graph_get_function(outermost) != NULL;
  g_autoptr(GHashTable) reported = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) graphs = g_ptr_array_new();
  burin_graph_collect_graphs(outermost, graphs);
  for (guint i = 0; i < graphs->len; i++) {
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i])) {
      const char *domain = burin_node_get_domain(node);
      if (in_function)
        check_function_opset(self, node);
      if (burin_opsets_find(opsets, domain) || !g_hash_table_add(reported, (gpointer)domain) ||
          (!*domain && burin_model_get_ir_version(self->model) < 3))
        continue;
      int version = burin_node_get_opset(node);
      /* ONNX Runtime imports its own domains by itself. */
      const BurinSignature *signature = burin_node_get_any_signature(node);
      burin_checker_report(self, in_function || !signature || !signature->is_runtime, node,
                           "missing-import",
                           in_function ? _("the function imports no version of %s")
                                       : _("the model imports no version of %s"),
                           domain_name(domain));
      offer_import(self, _("Add the import"), domain,
                   version ? version : MAX(burin_domain_get_newest_opset(domain), 1));
    }
  }
}

static void
check_keys(BurinChecker *self, gpointer holder, const BurinEntries *entries, const char *format)
{
  g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < burin_entries_length(entries); i++)
    if (!g_hash_table_add(keys, (gpointer)entries->at[i].key))
      burin_checker_report(self, holder != self->model, holder, "duplicate-key", format,
                           entries->at[i].key);
}

static void
check_function(BurinChecker *self, BurinFunction *function)
{
  const char *name = burin_function_get_name(function);
  if (!*name)
    burin_checker_error(self, function, "missing-name", _("the function has no name"));
  if (burin_model_find_function(self->model, burin_object_get_text(function, BURIN_TEXT_DOMAIN),
                                name,
                                burin_object_get_text(function, BURIN_TEXT_OVERLOAD)) != function)
    burin_checker_error(self, function, "duplicate-function", _("%s is defined twice"), name);
  if (!self->needed[burin_object_get_id(function)]) {
    burin_checker_warn(self, function, "unused-function", _("no output needs this function"));
    burin_checker_offer(self, _("Prune"), "prune");
  }
  check_keys(self, function, burin_function_get_parameters(function),
             _("the attribute “%s” is declared twice"));
  check_imports(self, function, burin_function_get_opsets(function));
  check_domains(self, burin_function_get_body(function), burin_function_get_opsets(function));
}

void
burin_check_model(BurinChecker *self)
{
  const BurinEntries *opsets = burin_model_get_opsets(self->model);
  BurinGraph *graph = burin_model_get_graph(self->model);
  check_ir_version(self);
  check_imports(self, self->model, opsets);
  check_domains(self, graph, opsets);
  if (!opsets && burin_model_get_ir_version(self->model) >= 3 &&
      burin_list_length(burin_graph_get_nodes(graph)) == 0) {
    burin_checker_error(self, self->model, "missing-import", _("the model imports no opset"));
    offer_import(self, _("Add the import"), "", burin_domain_get_newest_opset(""));
  }
  check_keys(self, self->model, burin_object_get_metadata(self->model),
             _("the metadata key “%s” stands twice"));
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(self->model))
    check_function(self, function);
}

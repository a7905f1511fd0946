/* Finds the lowest IR version that a model's opsets and content allow. */

#include "analysis/burin-versions.h"

#include <glib/gi18n-lib.h>

int
burin_opset_get_ir_version(const char *domain, gint64 version)
{
  static const guint8 standard[] = {3, 3, 3, 3, 3, 3, 3,  3,  3,  4,  5,  6,  7,  7,  7,
                                    8, 8, 8, 8, 9, 9, 10, 10, 11, 12, 13, 13, 13, 14, 14};
  static const guint8 classical[] = {3, 3, 6, 8, 9, 10};
  if (!*burin_domain_normalize(domain))
    return standard[CLAMP(version, 0, (gint64)G_N_ELEMENTS(standard) - 1)];
  if (g_str_equal(domain, "ai.onnx.ml"))
    return classical[CLAMP(version, 0, (gint64)G_N_ELEMENTS(classical) - 1)];
  return 3;
}

typedef struct {
  gint64 present;
  BurinVersionNeed need;
} VersionSearch;

G_GNUC_PRINTF(3, 4)
static void
require(VersionSearch *search, int version, const char *format, ...)
{
  if (version <= search->present || version <= search->need.version)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_free(search->need.reason);
  search->need.reason = g_strdup_vprintf(format, arguments);
  search->need.version = version;
  va_end(arguments);
}

static void
require_type(VersionSearch *search, const BurinType *type)
{
  for (; type; type = type->item) {
    require(search, burin_dtype_ir_version(type->dtype), _("the element type %s"),
            burin_dtype_name(type->dtype));
    if (type->kind == BURIN_KIND_OPTIONAL || type->kind == BURIN_KIND_SPARSE_TENSOR)
      require(search, 8, _("an optional or sparse type"));
  }
}

static void
require_graph(VersionSearch *search, BurinGraph *graph)
{
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph)) {
    BurinWeight *weight = burin_value_get_weight(value);
    if (!weight)
      continue;
    require_type(search, burin_weight_get_tensor_type(weight));
    if (burin_weight_is_sparse(weight))
      require(search, 6, _("a sparse initializer"));
    else if (!burin_value_get_input(value))
      require(search, 4, _("an initializer that is not an input"));
  }
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph))
    require_type(search, burin_declaration_get_stored_type(input));
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph))
    require_type(search, burin_declaration_get_stored_type(output));
}

BurinVersionNeed
burin_model_find_version_need(BurinModel *model)
{
  VersionSearch search = {burin_model_get_ir_version(model)};
  const BurinEntries *opsets = burin_model_get_opsets(model);
  if (search.present < 1)
    require(&search, 3, _("any model"));
  for (guint i = 0; i < burin_entries_length(opsets); i++) {
    require(&search, 3, _("an opset import"));
    require(&search, burin_opset_get_ir_version(opsets->at[i].key, opsets->at[i].number),
            _("opset %d"), (int)opsets->at[i].number);
  }
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model)) {
    require(&search, 8, _("a function"));
    if (burin_function_get_n_defaults(function) > 0)
      require(&search, 9, _("a function's default attribute"));
    if (*burin_object_get_text(function, BURIN_TEXT_OVERLOAD))
      require(&search, 10, _("a function overload"));
  }
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++)
    require_graph(&search, graphs->pdata[i]);
  return search.need;
}

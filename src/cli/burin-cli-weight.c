/* Prints or saves one weight, dequantised unless it is wanted raw. */
#include "cli/burin-cli-weight.h"

#include "analysis/burin-quantised-weight.h"
#include "analysis/scopes/burin-scopes.h"
#include "edit/surgery/burin-address.h"
#include "edit/surgery/burin-surgery.h"
#include "inputs/burin-run-watch.h"
#include "charts/burin-slice.h"

static BurinTensor *
load_raw(BurinValue *value, GError **error)
{
  BurinValue *constant = burin_value_find_constant(value);
  g_autoptr(BurinWeight) weight = constant && burin_value_get_weight(constant)
                                      ? g_object_ref(burin_value_get_weight(constant))
                                      : burin_value_dup_constant(constant);
  if (!weight)
    burin_fail(error, _("“%s” is not a weight"), burin_value_get_name(value));
  return weight ? burin_weight_load(weight, error) : NULL;
}

gboolean
burin_cli_show_weight(BurinCli *cli, BurinModel *model, const char *address, gboolean raw,
                      GError **error)
{
  BurinValue *value = burin_address_find_value(model, address, error);
  if (!value)
    return FALSE;
  g_autoptr(BurinQuantisedWeight) quantised = raw ? NULL : burin_value_dup_quantised_weight(value);
  g_autoptr(BurinTensor) tensor =
      quantised ? burin_quantised_weight_load(quantised, error) : load_raw(value, error);
  if (!tensor) {
    g_prefix_error(error, "%s: ", address);
    return FALSE;
  }
  if (cli->output)
    return burin_tensor_save(tensor, burin_value_get_name(value), cli->output, error);

  BurinStats stats;
  g_autoptr(GString) summary = g_string_new(NULL);
  burin_tensor_compute_stats(tensor, &stats);
  burin_datum_append_summary(BURIN_DATUM(tensor), &stats, summary);
  burin_cli_print_line("%s", summary->str);
  if (quantised) {
    g_autofree char *how = burin_quantised_weight_describe(quantised);
    burin_cli_print_line("%s: %s", _("Stored in"), how);
    burin_cli_print_line("%s: %s", _("Scale"),
                         burin_value_get_name(burin_model_lookup(model, quantised->scale_id)));
    g_autofree char *usual = g_strdup_printf("%g", quantised->default_zero_point);
    burin_cli_print_line("%s: %s", _("Zero point"),
                         quantised->zero_points ? burin_value_get_name(burin_model_lookup(
                                                      model, quantised->zero_point_id))
                                                : usual);
  }
  return TRUE;
}

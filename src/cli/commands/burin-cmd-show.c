/* `burin-cli show`: prints a model as text. */

#include "cli/burin-cli.h"

#include "cli/burin-cli-weight.h"
#include "listing/burin-listing.h"

#include <stdio.h>

static void
print_piece(const char *text, gsize length, gpointer user_data)
{
  fwrite(text, 1, length, stdout);
}

static gboolean
run(BurinCli *cli, GError **error)
{
  BurinListingOptions options = {0};
  g_autofree char *view_name = NULL;
  g_autofree char *attributes = NULL;
  g_autofree char *weight = NULL;
  gboolean raw = FALSE;
  const GOptionEntry entries[] = {
      {"view", 0, 0, G_OPTION_ARG_FILENAME, &view_name,
       N_("graph (the default), io, tree or proto"), N_("VIEW")},
      {"links", 0, 0, G_OPTION_ARG_NONE, &options.links,
       N_("Draw lines from producers to consumers in the margin"), NULL},
      {"recursive", 0, 0, G_OPTION_ARG_NONE, &options.recursive,
       N_("Show subgraphs and functions too"), NULL},
      {"attributes", 0, 0, G_OPTION_ARG_FILENAME, &attributes,
       N_("Show only these attributes; “none” names none"), N_("NAME,…")},
      {"abbreviate", 0, 0, G_OPTION_ARG_NONE, &options.abbreviate,
       N_("Leave the content of large tensors out of the proto view"), NULL},
      {"weight", 0, 0, G_OPTION_ARG_FILENAME, &weight,
       N_("Show one weight, dequantised; -o saves it as .npy, .csv or .pb"), N_("NAME")},
      {"raw", 0, 0, G_OPTION_ARG_NONE, &raw, N_("Leave that weight as it is stored"), NULL},
      G_OPTION_ENTRY_NULL,
  };
  if (!burin_cli_parse(cli, entries, BURIN_CLI_OUTPUT, 1, error))
    return FALSE;
  if (weight == NULL && (raw || cli->output != NULL))
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("--raw and -o go with --weight"));
  BurinListingView view = burin_listing_view_from_name(view_name != NULL ? view_name : "graph");
  if (view == BURIN_N_LISTING_VIEWS)
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("--view takes graph, io, tree or proto, not “%s”"), view_name);
  g_auto(GStrv) names = attributes != NULL ? g_strsplit(attributes, ",", -1) : NULL;
  options.attributes = (const char *const *)names;

  g_autoptr(BurinModel) model = burin_cli_load_model(cli->arguments[0], error);
  if (model == NULL)
    return FALSE;
  if (weight != NULL)
    return burin_cli_show_weight(cli, model, weight, raw, error);
  /* It is several times the size of the file, so it is not gathered first. */
  if (view == BURIN_LISTING_PROTO)
    return burin_model_print_proto(model, options.abbreviate, print_piece, NULL, error);

  g_autoptr(BurinListing) listing = burin_listing_new(model, view, &options, error);
  if (listing != NULL)
    print_piece(listing->text->str, listing->text->len, NULL);
  return listing != NULL;
}

const BurinSubcommand burin_cmd_show = {
    .usage = N_("MODEL [--view graph|io|tree|proto] [--links] [--recursive] [--weight NAME]"),
    .summary = N_("Print a model as text"),
    .examples = "  burin-cli show model.onnx --links --attributes axis,perm\n"
                "  burin-cli show forest.onnx --view tree\n"
                "  burin-cli show model.onnx --view proto > model.pbtxt\n",
    .run = run,
};

/* `burin-cli export`: draws the graph as a picture, or writes it as DOT. */

#include "arrangement/burin-arrangement-file.h"
#include "cli/burin-cli.h"
#include "render/burin-export.h"
#include "analysis/burin-search.h"
#include "tensor/burin-format.h"

#define MIN_SLIDE_SIDE 200
#define MAX_SLIDE_SIDE 14000

typedef struct {
  gboolean flat, recursive, subgraphs, functions, expand, dark;
  gboolean no_legend, unfold, no_arrangement;
  char *colour, *fit, *layer;
  char *engine, *orientation, *scope, *select, *scale, *prefix, *ranksep, *nodesep, *size;
  char **show, **hide, **dims;
} ExportOptions;

static void
clear_options(ExportOptions *options)
{
  char *texts[] = {options->engine,  options->orientation, options->scope,
                   options->select,  options->scale,       options->prefix,
                   options->ranksep, options->nodesep,     options->size};

  for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
    g_free(texts[i]);
  g_free(options->colour);
  g_free(options->fit);
  g_free(options->layer);
  g_strfreev(options->show);
  g_strfreev(options->hide);
  g_strfreev(options->dims);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExportOptions, clear_options)

/* The index of @text among @choices; the first if it is NULL. */
static gboolean
parse_choice(const char *option, const char *text, const char *const *choices, int *index,
             GError **error)
{
  for (*index = 0; choices[*index] != NULL; (*index)++)
    if (text == NULL || g_ascii_strcasecmp(text, choices[*index]) == 0)
      return TRUE;

  g_autofree char *list = g_strjoinv(", ", (char **)choices);

  return burin_fail_with(error, BURIN_ERROR_USAGE, _("%s takes one of %s, not “%s”"), option, list,
                         text);
}

static gboolean
parse_positive(const char *option, const char *text, double *value, GError **error)
{
  if (text == NULL || (burin_parse_double(text, value) && *value >= 0.001 && *value <= 1000))
    return TRUE;
  return burin_fail_with(error, BURIN_ERROR_USAGE,
                         _("%s takes a number from 0.001 to 1000, not “%s”"), option, text);
}

static gboolean
parse_slide(const char *text, BurinExportOptions *export, GError **error)
{
  if (text == NULL)
    return TRUE;

  g_auto(GStrv) sides = g_strsplit_set(text, "xX,", -1);
  gint64 width;
  gint64 height;

  if (g_strv_length(sides) != 2 || !burin_parse_int(sides[0], &width) ||
      !burin_parse_int(sides[1], &height) || MIN(width, height) < MIN_SLIDE_SIDE ||
      MAX(width, height) > MAX_SLIDE_SIDE)
    return burin_fail_with(
        error, BURIN_ERROR_USAGE,
        _("--fit takes a size such as 1920x1080, with sides from %d to %d, not “%s”"),
        MIN_SLIDE_SIDE, MAX_SLIDE_SIDE, text);
  export->slide_width = width;
  export->slide_height = height;
  return TRUE;
}

static gboolean
parse_details(const char *option, char **lists, BurinShow *details, GError **error)
{
  static const char *const names[] = {
      "names", "attributes", "weights", "types", "shape-arithmetic", "constants", "qdq", NULL};
  static const BurinShow flags[] = {
      BURIN_SHOW_NAMES,         BURIN_SHOW_ATTRIBUTES,       BURIN_SHOW_WEIGHTS,
      BURIN_SHOW_TYPES,         BURIN_SHOW_SHAPE_ARITHMETIC, BURIN_SHOW_CONSTANT_NODES,
      BURIN_SHOW_QUANTISE_NODES};

  for (; lists != NULL && *lists != NULL; lists++) {
    g_auto(GStrv) words = g_strsplit(*lists, ",", -1);
    int index;

    for (char **word = words; *word != NULL; word++) {
      if (!parse_choice(option, *word, names, &index, error))
        return FALSE;
      *details |= flags[index];
    }
  }
  return TRUE;
}

static gboolean
fill_view(const ExportOptions *options, BurinView *view, GError **error)
{
  static const char *const engines[] = {"dot", "neato", NULL};
  static const char *const orientations[] = {"TB", "LR", NULL};
  static const char *const colourings[] = {"operator", "precision", NULL};
  int colouring;
  BurinShow hidden = options->flat ? BURIN_SHOW_SCOPES : 0;
  int engine;
  int direction;

  if (!parse_choice("--engine", options->engine, engines, &engine, error) ||
      !parse_choice("--orientation", options->orientation, orientations, &direction, error) ||
      !parse_choice("--colour", options->colour, colourings, &colouring, error) ||
      !parse_details("--show", options->show, &view->show, error) ||
      !parse_details("--hide", options->hide, &hidden, error))
    return FALSE;
  view->engine = engine;
  view->direction = direction;
  if (colouring == 1)
    view->show |= BURIN_SHOW_PRECISION;
  /* These promise every node. */
  if (options->flat || options->expand || options->select != NULL)
    view->show |= BURIN_SHOW_QUANTISE_NODES;
  view->show &= ~hidden;
  if (options->recursive || options->subgraphs)
    view->show |= BURIN_SHOW_SUBGRAPHS;
  if (options->recursive || options->functions)
    view->show |= BURIN_SHOW_FUNCTIONS;
  if (options->expand || options->select != NULL)
    view->open_scopes = BURIN_OPEN_ALL;
  /* A fold would hide the subgraphs and the calls of all its layers. */
  if (options->unfold || options->recursive || options->subgraphs || options->functions)
    view->show |= BURIN_SHOW_EVERY_LAYER;
  if (options->layer != NULL && !burin_view_folds(view))
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("--layer does not go with an option that unfolds the layers"));
  return TRUE;
}

static const BurinScope *
find_scope(const BurinScope *scope, const char *name)
{
  g_autofree char *ending = g_strconcat("/", name[0] == '/' ? name + 1 : name, NULL);
  const BurinScope *found = NULL;

  if (scope->parent != NULL &&
      (g_str_equal(scope->path, name) || g_str_has_suffix(scope->key, ending)))
    return scope;
  for (guint i = 0; found == NULL && i < scope->children->len; i++)
    found = find_scope(scope->children->pdata[i], name);
  return found;
}

static gboolean show_layer(BurinScopes *scopes, const BurinScope *scope, gint64 number,
                           BurinView *view);

static gboolean
show_layer_in_subgraphs(BurinNode *node, gint64 number, BurinView *view)
{
  gboolean is_shown = FALSE;
  BurinGraph *graph;

  for (guint i = 0; (graph = burin_node_get_subgraph(node, i)) != NULL; i++) {
    g_autoptr(GPtrArray) groups = burin_arrangement_dup_groups(view->arrangement);
    g_autoptr(BurinScopes) scopes = burin_scopes_new(graph, groups);

    is_shown |= show_layer(scopes, burin_scopes_get_root(scopes), number, view);
  }
  if (is_shown) {
    g_autofree char *key = burin_view_dup_node_key(burin_object_get_id(node));

    burin_view_set_open(view, key, TRUE);
  }
  return is_shown;
}

/* Opens each outermost fold in @scope that has such a layer, and the way to it. Returns whether any
 * has. */
static gboolean
show_layer(BurinScopes *scopes, const BurinScope *scope, gint64 number, BurinView *view)
{
  const BurinScope *layer = scope->repeats ? burin_fold_find_layer(scope, number) : NULL;
  gboolean is_shown = layer != NULL;

  if (is_shown)
    burin_view_show_layer(view, layer);
  for (guint i = 0; !scope->repeats && i < scope->children->len; i++)
    is_shown |= show_layer(scopes, scope->children->pdata[i], number, view);
  for (guint i = 0; !scope->repeats && i < scope->nodes->len; i++) {
    BurinNode *node = scope->nodes->pdata[i];
    guint position = burin_list_find(burin_graph_get_nodes(burin_node_get_graph(node)), node);

    if (burin_scopes_get_scope(scopes, position) == scope)
      is_shown |= show_layer_in_subgraphs(node, number, view);
  }
  if (is_shown)
    burin_view_set_open(view, scope->key, TRUE);
  return is_shown;
}

/* Whether @scope has every box of @named, which is of another tree. */
static gboolean
has_all_boxes(const BurinScope *scope, const BurinScope *named)
{
  g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);

  for (guint i = 0; i < scope->nodes->len; i++)
    g_hash_table_add(nodes, scope->nodes->pdata[i]);
  for (guint i = 0; i < named->nodes->len; i++)
    if (!burin_node_is_mere_constant(named->nodes->pdata[i]) &&
        !g_hash_table_contains(nodes, named->nodes->pdata[i]))
      return FALSE;
  return TRUE;
}

static gboolean
choose_scopes(const ExportOptions *options, BurinGraph *graph, BurinView *view, GError **error)
{
  g_autoptr(GPtrArray) groups = burin_arrangement_dup_groups(view->arrangement);
  g_autoptr(BurinScopes) scopes = burin_scopes_new(graph, groups);
  g_autoptr(BurinScopes) as_named = burin_scopes_new_as_named(graph);
  const BurinScope *scope = burin_scopes_get_root(scopes);
  gint64 number;

  if (options->scope != NULL) {
    const BurinScope *named = find_scope(burin_scopes_get_root(as_named), options->scope);

    scope =
        named != NULL ? burin_scopes_find(scopes, named->key) : find_scope(scope, options->scope);
    /* A scope that the model names has all the nodes that bear its name. */
    view->is_as_named = named != NULL && (scope == NULL || !has_all_boxes(scope, named));
    scope = view->is_as_named ? named : scope;
    if (scope == NULL)
      return burin_fail(error, _("The model has no scope “%s”"), options->scope);
    view->scope = g_strdup(scope->key);
  }
  if (options->layer == NULL)
    return TRUE;
  if (!burin_parse_int(options->layer, &number) || number < 0)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("--layer takes a number from 0, not “%s”"),
                           options->layer);
  return show_layer(view->is_as_named ? as_named : scopes, scope, number, view) ||
         burin_fail(error, _("No stack of repeated layers has a layer %s"), options->layer);
}

static gboolean
choose_part(const ExportOptions *options, BurinModel *model, BurinAnalysis *analysis,
            BurinView *view, GError **error)
{
  BurinGraph *graph = burin_model_get_graph(model);

  if ((options->scope != NULL || options->layer != NULL) &&
      !choose_scopes(options, graph, view, error))
    return FALSE;
  if (options->select == NULL)
    return TRUE;

  g_autofree char *query = g_utf8_make_valid(options->select, -1);
  g_autoptr(GArray) found = burin_search(model, analysis, query, NULL, error);

  if (found == NULL)
    return FALSE;
  view->only = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < found->len; i++) {
    gpointer object = burin_model_lookup(model, g_array_index(found, guint, i));
    BurinNode *node = BURIN_IS_NODE(object) ? burin_node_get_ancestor_in(object, graph) : NULL;
    if (node != NULL)
      g_hash_table_add(view->only, GUINT_TO_POINTER(burin_object_get_id(node)));
  }
  return g_hash_table_size(view->only) > 0 || burin_fail(error, _("No node matches “%s”"), query);
}

static gboolean
write_scene(BurinScene *scene, const char *path, BurinExportFormat format,
            const BurinExportOptions *export, GError **error)
{
  g_autofree char *notice = NULL;

  if (format != BURIN_EXPORT_DOT) {
    g_autoptr(BurinPlacer) placer = burin_placer_new(NULL);

    if (!burin_scene_lay_out(scene, placer, NULL, error))
      return FALSE;

    g_autofree char *fault = burin_scene_dup_notice(scene);

    if (fault != NULL)
      burin_cli_notice("%s", fault);
  }
  if (!burin_scene_export(scene, path, export, &notice, NULL, error))
    return FALSE;
  if (notice != NULL)
    burin_cli_notice("%s", notice);
  return TRUE;
}

static gboolean
run(BurinCli *cli, GError **error)
{
  g_auto(ExportOptions) options = {0};
  const GOptionArg flag = G_OPTION_ARG_NONE;
  const GOptionArg text = G_OPTION_ARG_FILENAME;
  const GOptionArg texts = G_OPTION_ARG_FILENAME_ARRAY;
  const GOptionEntry entries[] = {
      {"flat", 0, 0, flag, &options.flat, N_("Open every scope, without frames")},
      {"expand", 0, 0, flag, &options.expand, N_("Open every scope, keeping the frames")},
      {"unfold", 0, 0, flag, &options.unfold, N_("Give every layer, input and output its own box")},
      {"layer", 0, 0, text, &options.layer,
       N_("Open the repeated layers at the one of this number"), "N"},
      {"no-arrangement", 0, 0, flag, &options.no_arrangement,
       N_("Leave out the notes, groups and positions in MODEL.burin")},
      {"recursive", 0, 0, flag, &options.recursive, N_("Open every subgraph and function")},
      {"subgraphs", 0, 0, flag, &options.subgraphs, N_("Open every subgraph")},
      {"functions", 0, 0, flag, &options.functions, N_("Open every function call")},
      {"scope", 0, 0, text, &options.scope, N_("Only this module scope"), N_("PATH")},
      {"select", 0, 0, text, &options.select, N_("Only the nodes that this search finds"),
       N_("QUERY")},
      {"show", 0, 0, texts, &options.show,
       N_("Also show names, or constants and quantise pairs as nodes"), "names,constants,qdq"},
      {"hide", 0, 0, texts, &options.hide,
       N_("Hide attributes, weights, types, shape-arithmetic or qdq"), N_("LIST")},
      {"dim", 0, 0, texts, &options.dims, N_("Show shapes at this size"), N_("NAME=N")},
      {"engine", 0, 0, text, &options.engine, N_("The layout of a picture"), "dot|neato"},
      {"orientation", 0, 0, text, &options.orientation, N_("Top-down or left-right"), "TB|LR"},
      {"dark", 0, 0, flag, &options.dark, N_("Use dark colours")},
      {"colour", 0, 0, text, &options.colour, N_("What the colours tell"), "operator|precision"},
      {"color", 0, G_OPTION_FLAG_HIDDEN, text, &options.colour},
      {"no-legend", 0, 0, flag, &options.no_legend, N_("Leave the legend out")},
      {"fit", 0, 0, text, &options.fit, N_("Scale the picture to a slide of this size"), "WxH"},
      {"scale", 0, 0, text, &options.scale, N_("PNG: pixels to the point"), "N"},
      {"prefix", 0, 0, text, &options.prefix, N_("DOT: start every identifier so"), N_("TEXT")},
      {"ranksep", 0, 0, text, &options.ranksep, N_("DOT: the gap between ranks"), N_("INCHES")},
      {"nodesep", 0, 0, text, &options.nodesep, N_("DOT: the gap between nodes"), N_("INCHES")},
      {"size", 0, 0, text, &options.size, N_("DOT: the largest drawing, in inches"), "W,H"},
      {NULL}};
  g_autoptr(BurinView) view = burin_view_new();
  BurinExportOptions export = {0};
  BurinExportFormat format;

  if (!burin_cli_parse(cli, entries, BURIN_CLI_NEEDS_OUTPUT, 1, error) ||
      !burin_export_format_from_path(cli->output, &format, error) ||
      !fill_view(&options, view, error) || !parse_slide(options.fit, &export, error) ||
      !parse_positive("--scale", options.scale, &export.scale, error) ||
      !parse_positive("--ranksep", options.ranksep, &export.ranksep, error) ||
      !parse_positive("--nodesep", options.nodesep, &export.nodesep, error))
    return FALSE;
  if (options.fit != NULL && (options.scale != NULL || format == BURIN_EXPORT_DOT))
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("--fit goes neither with --scale nor with DOT, which has --size"));
  export.omits_legend = options.no_legend;
  export.dark = options.dark;
  export.prefix = options.prefix;
  export.size = options.size;

  g_autoptr(GHashTable) sizes = burin_cli_parse_sizes(options.dims, error);
  g_autoptr(BurinModel) model = sizes ? burin_cli_load_model(cli->arguments[0], error) : NULL;

  if (model == NULL)
    return FALSE;
  if (!options.no_arrangement) {
    view->arrangement = burin_arrangement_load(cli->arguments[0], model, error);
    if (view->arrangement == NULL)
      return FALSE;
  }

  g_autoptr(BurinAnalysis) analysis = burin_analysis_new_named(model, NULL, sizes, FALSE, NULL);

  if (!choose_part(&options, model, analysis, view, error))
    return FALSE;

  g_autoptr(BurinScene) scene = burin_scene_new(model, analysis, view);

  return write_scene(scene, cli->output, format, &export, error);
}

const BurinSubcommand burin_cmd_export = {
    .usage = N_("MODEL -o OUT.{png,svg,pdf,dot} [--flat] [--recursive] [--engine dot|neato]"),
    .summary = N_("Draw the graph as a picture, or write it as DOT"),
    .examples = "  burin-cli export model.onnx -o model.png\n"
                "  burin-cli export model.onnx -o layer.svg --layer 3\n"
                "  burin-cli export model.onnx -o all.svg --flat --recursive\n"
                "  burin-cli export model.onnx -o model.dot --orientation LR --ranksep 0.3\n",
    .run = run,
};

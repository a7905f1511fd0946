/* A scene in Graphviz's language. Identifiers are numbers, so no name can break the syntax. */
#include "render/burin-draw-private.h"
#include "render/burin-export.h"
#include "render/burin-fold-card.h"
#include "render/burin-font.h"
#include "render/burin-scene-colours.h"
#include "tensor/burin-format.h"

#include <locale.h>

#define MAX_PREFIX_CHARS 200
#define ENTRIES_PER_LEGEND_ROW 5

typedef struct {
  const BurinScene *scene;
  const BurinExportOptions *options;
  const BurinTheme *theme;
  const BurinPainter *painter; /* for the colours alone */
  GString *out;
  char *prefix;
  guint8 *included; /* by item */
} DotWriter;

/* Graphviz reads escapes after a backslash, and HTML entities after an ampersand. */
static void
append_escaped(GString *out, const char *text)
{
  for (; *text != '\0'; text++) {
    if (*text == '"' || *text == '\\')
      g_string_append_c(out, '\\');
    g_string_append_c(out, *text);
    if (*text == '&')
      g_string_append(out, "amp;");
  }
}

static void
append_id(DotWriter *self, const char *kind, int index)
{
  g_string_append_printf(self->out, "\"%s", kind);
  append_escaped(self->out, self->prefix);
  g_string_append_printf(self->out, "n%d\"", index);
}

static void
append_label(DotWriter *self, const BurinItem *item)
{
  append_escaped(g_string_append(self->out, "label=\""), item->title);
  if (item->caption != NULL)
    append_escaped(g_string_append(self->out, "\\n"), item->caption);
  for (guint i = 0; i < item->n_rows; i++) {
    const BurinRow *row = burin_scene_row(self->scene, item, i);
    append_escaped(g_string_append(self->out, "\\n"), row->name);
    append_escaped(g_string_append(self->out, *row->name && *row->text ? ": " : ""), row->text);
    if (row->badge != NULL)
      append_escaped(g_string_append_c(self->out, ' '), row->badge->text);
  }
  if (item->folds && self->painter->heat != NULL) {
    g_autofree char *sum = NULL;
    g_autofree char *spread = NULL;

    burin_fold_describe_heat(item->fold, self->options->marks, &sum, &spread);
    append_escaped(g_string_append(self->out, "\\n"), sum);
    append_escaped(g_string_append(self->out, ": "), spread);
  }
  g_string_append_c(self->out, '"');
}

static void
append_difference(DotWriter *self, int index)
{
  guint flags = self->painter->flags[index];

  if (burin_scene_item(self->scene, index)->differs)
    g_string_append(self->out, ", xlabel=\"≠\"");
  else if (flags & BURIN_MARK_CHANGED)
    g_string_append(self->out, ", xlabel=\"~\"");
  else if (flags & (BURIN_MARK_ADDED | BURIN_MARK_REMOVED))
    g_string_append_printf(self->out, ", xlabel=\"%c\"", flags & BURIN_MARK_ADDED ? '+' : '-');
}

static const char *
get_shape(const BurinItem *item)
{
  if (item->kind == BURIN_ITEM_NOTE)
    return ", shape=note";
  if (item->fold != NULL)
    return ", shape=box3d";
  return item->kind >= BURIN_ITEM_INPUT ? ", shape=ellipse" : "";
}

static void
write_box(DotWriter *self, int index, int depth)
{
  const BurinItem *item = burin_scene_item(self->scene, index);
  const BurinTheme *theme = self->theme;
  BurinColour colour = burin_painter_get_colour(self->painter, index);

  g_string_append_printf(self->out, "%*s", 2 * depth, "");
  append_id(self, "", index);
  g_string_append(self->out, " [");
  append_label(self, item);
  append_difference(self, index);
  g_string_append_printf(self->out, ", color=\"#%06x\", fillcolor=\"#%06x\"%s];\n", colour,
                         item->kind == BURIN_ITEM_NOTE ? theme->note
                                                       : burin_colour_mix(theme->card, colour, 0.2),
                         get_shape(item));
}

static void
write_level(DotWriter *self, const int *first_child, const int *next, int index, int depth)
{
  for (; index >= 0; index = next[index]) {
    const BurinItem *item = burin_scene_item(self->scene, index);

    if (!self->included[index])
      continue;
    if (!item->open) {
      write_box(self, index, depth);
      continue;
    }
    g_string_append_printf(self->out, "%*ssubgraph ", 2 * depth, "");
    append_id(self, "cluster_", index);
    g_string_append_printf(self->out, " {\n%*s", 2 * depth + 2, "");
    append_label(self, item);
    g_string_append(self->out, ";\n");
    /* Edges cannot end at a cluster, so an open node stands inside its own. */
    if (item->kind == BURIN_ITEM_NODE)
      write_box(self, index, depth + 1);
    write_level(self, first_child, next, first_child[index + 1], depth + 1);
    g_string_append_printf(self->out, "%*s}\n", 2 * depth, "");
  }
}

static void
write_edges(DotWriter *self)
{
  const BurinLayout *layout = self->scene->layout;

  for (guint e = 0; e < layout->edges->len; e++) {
    const BurinLayoutEdge *edge = burin_layout_edge(layout, e);
    const BurinNet *net = burin_scene_net(self->scene, edge->net);
    int source = burin_layout_net(layout, edge->net)->source;

    if (!self->included[source] || !self->included[edge->sink])
      continue;

    /* An open scope has no node, so its note is tied to the first box inside. */
    int sink = edge->sink;

    while (burin_scene_item(self->scene, sink)->open &&
           burin_scene_item(self->scene, sink)->scope != NULL)
      sink++;

    g_autofree char *seen = burin_type_dup_label(
        net->bundle == NULL ? burin_marks_get_observed(self->options->marks, net->value) : NULL);
    const char *label = seen != NULL ? seen : net->label;

    g_string_append(self->out, "  ");
    append_id(self, "", source);
    g_string_append(self->out, " -> ");
    append_id(self, "", sink);
    if (net->value == 0)
      g_string_append(self->out, " [style=dotted, arrowhead=none]");
    if (label != NULL || net->badge != NULL) {
      append_escaped(g_string_append(self->out, " [label=\""), label != NULL ? label : "");
      if (net->badge != NULL)
        append_escaped(g_string_append(self->out, label != NULL ? "\\n" : ""), net->badge->text);
      g_string_append(self->out, net->bundle != NULL ? "\", penwidth=3]" : "\"]");
    }
    g_string_append(self->out, ";\n");
  }
}

static void
append_colour_cell(DotWriter *self, BurinColour colour)
{
  g_string_append_printf(self->out,
                         "<td width=\"14\" border=\"1\" color=\"#%06x\" bgcolor=\"#%06x\"></td>",
                         colour, burin_colour_mix(self->theme->card, colour, 0.2));
}

static void
append_legend_entry(DotWriter *self, const BurinLegendEntry *entry)
{
  g_autofree char *label = g_markup_escape_text(entry->label, -1);

  if (entry->kind == BURIN_LEGEND_RAMP) {
    append_colour_cell(self, burin_theme_get_heat_colour(self->theme, 0));
    g_string_append(self->out, "<td align=\"left\">0</td>");
    append_colour_cell(self, burin_theme_get_heat_colour(self->theme, 1));
  } else if (entry->kind == BURIN_LEGEND_SIGN) {
    g_string_append_printf(self->out, "<td>%s</td>", entry->sign);
  } else if (entry->kind != BURIN_LEGEND_HEADING) {
    append_colour_cell(self, entry->colour);
  }
  g_string_append_printf(self->out, "<td align=\"left\">%s</td>", label);
}

/* As the graph's label, it adds no node for other tools to trip over. It comes last, or the
 * clusters would inherit it. */
static void
write_legend(DotWriter *self, const BurinScene *placed)
{
  const BurinExportOptions *options = self->options;
  g_autoptr(BurinLegend) legend = burin_scene_dup_legend(
      placed, options->area.width > 0 ? &options->area : NULL, self->theme, options->marks);
  int in_row = 0;

  if (legend->entries->len == 0)
    return;
  g_string_append(self->out, "  label=<<font point-size=\"10\"><table border=\"0\"><tr>");
  for (guint i = 0; i < legend->entries->len; i++) {
    const BurinLegendEntry *entry = &g_array_index(legend->entries, BurinLegendEntry, i);
    gboolean is_heading = entry->kind == BURIN_LEGEND_HEADING;

    if (i > 0 && (is_heading || in_row == ENTRIES_PER_LEGEND_ROW)) {
      g_string_append(self->out, is_heading ? "</tr>\n    <tr>" : "</tr>\n    <tr><td></td>");
      in_row = 0;
    }
    append_legend_entry(self, entry);
    in_row += !is_heading;
  }
  g_string_append(self->out, "</tr></table></font>>;\n");
}

static void
write_distance(DotWriter *self, const char *name, double inches)
{
  if (inches <= 0)
    return;
  g_string_append_printf(self->out, "  %s=\"", name);
  burin_append_float(self->out, inches, BURIN_DTYPE_FLOAT32);
  g_string_append(self->out, "\";\n");
}

static void
write_preamble(DotWriter *self)
{
  const BurinExportOptions *options = self->options;
  const BurinTheme *theme = self->theme;

  g_string_append_printf(
      self->out,
      "digraph model {\n"
      "  graph [fontname=\"sans-serif\", style=rounded, color=\"#%06x\", fontcolor=\"#%06x\", "
      "bgcolor=\"#%06x\"];\n"
      "  node [fontname=\"sans-serif\", fontsize=11, shape=box, style=\"filled,rounded\", "
      "fontcolor=\"#%06x\"];\n"
      "  edge [fontname=\"sans-serif\", fontsize=9, color=\"#%06x\", fontcolor=\"#%06x\"];\n"
      "  rankdir=%s;\n",
      theme->group, theme->text, theme->background, theme->text, theme->wire, theme->faint_text,
      self->scene->view->direction == BURIN_DIRECTION_DOWN ? "TB" : "LR");
  write_distance(self, "ranksep", options->ranksep);
  write_distance(self, "nodesep", options->nodesep);
  if (options->size != NULL && options->size[0] != '\0') {
    g_autofree char *size = burin_text_for_display(options->size, MAX_PREFIX_CHARS);
    append_escaped(g_string_append(self->out, "  size=\""), size);
    g_string_append(self->out, "\";\n");
  }
}

/* The two scenes have the same items: @scene gives their words, and @placed their places. */
static GString *
write_dot(const BurinScene *scene, const BurinScene *placed, const BurinExportOptions *options)
{
  int n = scene->items->len;
  g_autofree char *prefix =
      burin_text_for_display(options->prefix != NULL ? options->prefix : "", MAX_PREFIX_CHARS);
  g_autofree guint8 *included = g_new(guint8, n + 1);
  g_autofree int *first_child = g_new(int, n + 1);
  g_autofree int *next = g_new(int, n + 1);
  g_auto(BurinPainter) painter = {
      .scene = scene, .theme = burin_theme_get(options->dark), .marks = options->marks};
  DotWriter writer = {
      .painter = &painter,
      .scene = scene,
      .options = options,
      .theme = burin_theme_get(options->dark),
      .out = g_string_new(NULL),
      .prefix = prefix,
      .included = included,
  };

  for (int i = 0; i <= n; i++)
    first_child[i] = -1;
  for (int i = n - 1; i >= 0; i--) {
    included[i] = options->area.width <= 0 ||
                  burin_rect_intersects(&options->area, burin_scene_rect(placed, i));
    next[i] = first_child[burin_scene_parent(scene, i) + 1];
    first_child[burin_scene_parent(scene, i) + 1] = i;
  }
  burin_painter_resolve_marks(&painter);
  write_preamble(&writer);
  write_level(&writer, first_child, next, first_child[0], 1);
  write_edges(&writer);
  if (!options->omits_legend)
    write_legend(&writer, placed);
  return g_string_append(writer.out, "}\n");
}

/* DOT is the same in every locale, so its words are made anew. */
GString *
burin_scene_to_dot(const BurinScene *scene, const BurinExportOptions *options)
{
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  locale_t usual = uselocale(plain);
  g_autoptr(BurinScene) untranslated = burin_scene_new(scene->model, scene->analysis, scene->view);
  GString *text = write_dot(untranslated, scene, options);

  uselocale(usual);
  freelocale(plain);
  return text;
}

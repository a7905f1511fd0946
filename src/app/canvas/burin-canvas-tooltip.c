/* What the canvas says about its parts, in tooltips and to screen readers. */
#include "app/canvas/burin-canvas-private.h"

#include "render/burin-fold-card.h"
#include "render/burin-font.h"

#include <glib/gi18n-lib.h>

#define MAX_TOOLTIP_CHARS 100
#define MAX_LISTED_VALUES 6

static void
add_line(GString *text, const char *line)
{
  g_autofree char *shown = burin_text_for_display(line, MAX_TOOLTIP_CHARS);

  if (shown[0] != '\0')
    g_string_append_printf(text, "%s%s", text->len > 0 ? "\n" : "", shown);
}

static void
describe_value(BurinCanvas *self, GString *text, const char *prefix, BurinValue *value)
{
  const BurinFact *fact = burin_analysis_get_fact(self->scene->analysis, value);
  g_autofree char *type = burin_type_to_string(burin_fact_get_type(fact));
  g_autofree char *content = burin_fact_content_to_string(fact, 8);
  g_autofree char *line = g_strconcat(prefix, type, content ? " = " : NULL, content, NULL);

  if (prefix[0] == '\0')
    add_line(text, burin_value_get_name(value));
  add_line(text, line);
}

void
burin_canvas_describe_object(BurinCanvas *self, GString *text, guint id)
{
  gpointer object = burin_model_lookup(self->scene->model, id);
  BurinAnalysis *analysis = self->scene->analysis;

  if (BURIN_IS_VALUE(object))
    describe_value(self, text, "", object);
  if (BURIN_IS_NODE(object)) {
    const char *summary =
        burin_operator_get_summary(burin_node_get_domain(object), burin_node_get_op_type(object));

    add_line(text, burin_node_get_label(object));
    add_line(text, summary != NULL ? summary : burin_node_get_domain(object));
    for (guint i = 0; i < MIN(burin_node_get_n_outputs(object), 4); i++)
      if (burin_node_get_output(object, i) != NULL)
        describe_value(self, text, "→ ", burin_node_get_output(object, i));
  }
  for (guint i = 0, shown = 0; i < burin_analysis_get_n_problems(analysis) && shown < 4; i++) {
    const BurinProblem *problem = burin_analysis_get_problem(analysis, i);
    if (problem->object_id == id || problem->node_id == id) {
      g_autofree char *message = g_utf8_make_valid(problem->message, -1);
      g_string_append_printf(text, "\n⚠ %s", message);
      shown++;
    }
  }
}

/* The bar of a closed group in words, for those who cannot tell its colours apart. */
static void
describe_shares(BurinCanvas *self, GString *text, const BurinItem *item)
{
  g_autoptr(GString) line = g_string_new(NULL);

  for (int i = 0; item->shares != NULL && i < BURIN_MAX_SHARES; i++)
    if (item->shares[i] > 0)
      g_string_append_printf(line, "%s%s", line->len > 0 ? " · " : "",
                             burin_scene_get_share_label(self->scene, i));
  add_line(text, line->str);
}

static void
list_values(GString *text, const GPtrArray *values)
{
  for (guint i = 0; i < values->len; i++) {
    if (i < MAX_LISTED_VALUES - 1 || i + 1 == values->len)
      add_line(text, burin_value_get_name(values->pdata[i]));
    else if (i == MAX_LISTED_VALUES - 1)
      add_line(text, "…");
  }
}

static void
describe_layer(BurinCanvas *self, GString *text, const BurinScope *layer)
{
  g_autoptr(BurinMarks) marks = burin_document_dup_marks(self->document);
  g_autofree char *about = burin_scene_describe_layer(self->scene, layer, marks);

  add_line(g_string_append(text, about), _("Click to show this layer"));
}

void
burin_canvas_describe_item(BurinCanvas *self, const BurinItem *item, GString *text)
{
  if (item->members != NULL) {
    list_values(text, item->members);
  } else if (item->scope != NULL) {
    add_line(text, item->scope->path);
    describe_shares(self, text, item);
  } else if (item->id != 0) {
    burin_canvas_describe_object(self, text, item->id);
  }
}

gboolean
burin_canvas_query_tooltip(GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  BurinCanvas *self = BURIN_CANVAS(widget);
  BurinHit hit = burin_canvas_hit(self, x, y);
  const BurinItem *item = hit.item >= 0 ? burin_scene_item(self->scene, hit.item) : NULL;
  const BurinRow *row = hit.row >= 0 ? burin_scene_row(self->scene, item, hit.row) : NULL;
  g_autoptr(GString) text = g_string_new(NULL);

  if (keyboard || self->drag != BURIN_DRAG_NONE)
    return FALSE;
  if (hit.badge != NULL) {
    g_autofree char *about = burin_badge_describe(hit.badge, self->scene->analysis);

    add_line(g_string_append(text, about), _("Click to show its nodes"));
  } else if (item != NULL && hit.layer >= 0) {
    describe_layer(self, text, item->fold->children->pdata[hit.layer]);
  } else if (item != NULL && item->kind == BURIN_ITEM_NOTE) {
    add_line(text, _("Double-click to edit or remove"));
  } else if (item != NULL && (item->members != NULL || item->scope != NULL)) {
    burin_canvas_describe_item(self, item, text);
    add_line(text, item->open ? _("Double-click to close") : _("Double-click to open"));
  } else if (item != NULL) {
    burin_canvas_describe_object(self, text,
                                 row != NULL && row->value != 0 ? row->value : item->id);
  } else if (hit.net >= 0 && burin_scene_net(self->scene, hit.net)->bundle != NULL) {
    list_values(text, burin_scene_net(self->scene, hit.net)->bundle);
  } else if (hit.net >= 0) {
    burin_canvas_describe_object(self, text, burin_scene_net(self->scene, hit.net)->value);
    if (hit.tag >= 0)
      add_line(text, _("Double-click to go to the other end"));
  }
  gtk_tooltip_set_text(tooltip, text->str);
  gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){x - 8, y - 8, 16, 16});
  return text->len > 0;
}

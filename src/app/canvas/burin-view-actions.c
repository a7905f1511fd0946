/* The actions that choose what the canvas shows, and how large. */
#include "app/canvas/burin-canvas-actions.h"

#include "app/canvas/burin-export-dialog.h"
#include "app/widgets/burin-actions.h"
#include "app/widgets/burin-settings.h"
#include "app/widgets/burin-template.h"
#include "render/burin-badges.h"

#include <glib/gi18n-lib.h>

#define ZOOM_STEP 1.25

static const BurinActionInfo view_infos[] = {
    {"page.zoom-in", N_("Zoom In"), "<Control>plus|<Control>equal|<Control>KP_Add"},
    {"page.zoom-out", N_("Zoom Out"), "<Control>minus|<Control>KP_Subtract"},
    {"page.zoom-reset", N_("Actual Size"), "<Control>1"},
    {"page.fit", N_("Fit the Graph"), "<Control>0"},
    {"page.flat", N_("Flat View"), "<Control>l"},
    {"page.expand-all", N_("Expand Everything"), "<Control>bracketright"},
    {"page.collapse-all", N_("Collapse Everything"), "<Control>bracketleft"},
    {"page.overview", N_("Architecture Overview"), "<Control>backslash"},
    {"page.fold-layers", N_("Fold Repeated Layers")},
    {"page.left-to-right", N_("Left to Right")},
    {"page.show-names", N_("Show Names"), "<Control>u"},
    {"page.show-attributes", N_("Show Attributes")},
    {"page.show-weights", N_("Show Weights")},
    {"page.show-types", N_("Show Types and Shapes")},
    {"page.show-shape-arithmetic", N_("Show Shape Arithmetic")},
    {"page.show-constants", N_("Show Constants as Nodes")},
    {"page.show-quantise-nodes", N_("Show Quantise Pairs as Nodes")},
    {"page.colour-precision", N_("Colour by Precision")},
    {"page.show-legend", N_("Show Legend")},
    {"page.show-minimap", N_("Show Minimap")},
};

static const BurinActionInfo file_infos[] = {
    {"page.export", N_("Export Picture…"), "<Control><Shift>e",
     .about = N_("An image of the graph or of one layer: PNG, SVG, PDF or DOT")}};

static const struct {
  const char *key;
  BurinShow flag;
} details[] = {
    {"show-names", BURIN_SHOW_NAMES},
    {"show-attributes", BURIN_SHOW_ATTRIBUTES},
    {"show-weights", BURIN_SHOW_WEIGHTS},
    {"show-types", BURIN_SHOW_TYPES},
    {"show-shape-arithmetic", BURIN_SHOW_SHAPE_ARITHMETIC},
    {"show-constants", BURIN_SHOW_CONSTANT_NODES},
};

/* The switches that belong to one page, and are not kept in the settings. */
static const struct {
  const char *action;
  BurinShow flag;
  gboolean is_inverse;
} switches[] = {
    {"flat", BURIN_SHOW_SCOPES, TRUE},
    {"fold-layers", BURIN_SHOW_EVERY_LAYER, TRUE},
    {"show-quantise-nodes", BURIN_SHOW_QUANTISE_NODES, FALSE},
    {"colour-precision", BURIN_SHOW_PRECISION, FALSE},
};

static void
set_flag(BurinView *view, BurinShow flag, gboolean on)
{
  view->show = on ? view->show | flag : view->show & ~flag;
}

static gboolean
read_settings(BurinCanvas *canvas)
{
  BurinView *view = burin_canvas_get_view(canvas);
  BurinView before = *view;

  for (guint i = 0; i < G_N_ELEMENTS(details); i++)
    set_flag(view, details[i].flag, g_settings_get_boolean(burin_settings_get(), details[i].key));
  view->direction = g_settings_get_boolean(burin_settings_get(), "left-to-right")
                        ? BURIN_DIRECTION_RIGHT
                        : BURIN_DIRECTION_DOWN;
  return view->show != before.show || view->direction != before.direction;
}

static void
on_settings_changed(BurinCanvas *canvas)
{
  if (read_settings(canvas))
    burin_canvas_update(canvas);
}

static void
on_zoom_in(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  burin_canvas_zoom_to(canvas, burin_canvas_get_zoom(canvas) * ZOOM_STEP);
}

static void
on_zoom_out(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  burin_canvas_zoom_to(canvas, burin_canvas_get_zoom(canvas) / ZOOM_STEP);
}

static void
on_zoom_reset(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  burin_canvas_zoom_to(canvas, 1);
}

static void
on_fit(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  if (burin_canvas_get_scene(canvas) == NULL)
    return;

  BurinRect bounds = burin_scene_get_bounds(burin_canvas_get_scene(canvas));

  burin_canvas_fit(canvas, &bounds);
}

static void
on_switched(GSimpleAction *action, GVariant *state, gpointer canvas)
{
  BurinView *view = burin_canvas_get_view(canvas);
  BurinScene *scene = burin_canvas_get_scene(canvas);
  BurinShow before = view->show;

  for (guint i = 0; i < G_N_ELEMENTS(switches); i++)
    if (g_str_equal(g_action_get_name(G_ACTION(action)), switches[i].action))
      set_flag(view, switches[i].flag, g_variant_get_boolean(state) != switches[i].is_inverse);
  if ((before & ~view->show & BURIN_SHOW_EVERY_LAYER) && view->open_scopes == BURIN_OPEN_ALL)
    view->open_scopes = BURIN_OPEN_SOME;
  if (scene != NULL && ((view->show ^ before) & BURIN_SHOW_QUANTISE_NODES))
    burin_view_forget_pairs(view, scene->model);
  burin_canvas_update(canvas);
}

static void
open_groups(BurinCanvas *canvas, BurinOpenScopes opening)
{
  BurinView *view = burin_canvas_get_view(canvas);

  view->open_scopes = opening;
  set_flag(view,
           BURIN_SHOW_SUBGRAPHS | BURIN_SHOW_FUNCTIONS | BURIN_SHOW_QUANTISE_NODES |
               BURIN_SHOW_EVERY_LAYER,
           opening == BURIN_OPEN_ALL);
  if (opening != BURIN_OPEN_ALL)
    set_flag(view, BURIN_SHOW_SCOPES, TRUE);
  g_hash_table_remove_all(view->choices);
  if (opening == BURIN_OPEN_SOME)
    burin_canvas_enter(canvas, view->graph, view->scope);
  else
    burin_canvas_update(canvas);
}

static void
on_expand_all(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  open_groups(canvas, BURIN_OPEN_ALL);
}

static void
on_overview(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  open_groups(canvas, BURIN_OPEN_SOME);
}

static void
on_collapse_all(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  open_groups(canvas, BURIN_OPEN_NONE);
}

static void
on_export(GSimpleAction *action, GVariant *parameter, gpointer canvas)
{
  burin_export_dialog_show(canvas);
}

static void
update_switches(BurinCanvas *canvas, GActionMap *map)
{
  for (guint i = 0; i < G_N_ELEMENTS(switches); i++) {
    gboolean is_set = (burin_canvas_get_view(canvas)->show & switches[i].flag) != 0;

    g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(map, switches[i].action)),
                              g_variant_new_boolean(is_set != switches[i].is_inverse));
  }
}

static void
add_setting_action(GActionMap *map, const char *key)
{
  g_autoptr(GAction) action = g_settings_create_action(burin_settings_get(), key);

  g_action_map_add_action(map, action);
}

void
burin_canvas_add_view_actions(BurinCanvas *canvas, GActionMap *map)
{
  static const GActionEntry entries[] = {
      {"zoom-in", on_zoom_in},
      {"zoom-out", on_zoom_out},
      {"zoom-reset", on_zoom_reset},
      {"fit", on_fit},
      {"expand-all", on_expand_all},
      {"collapse-all", on_collapse_all},
      {"overview", on_overview},
      {"flat", NULL, NULL, "false", on_switched},
      {"fold-layers", NULL, NULL, "true", on_switched},
      {"show-quantise-nodes", NULL, NULL, "false", on_switched},
      {"colour-precision", NULL, NULL, "false", on_switched},
      {"export", on_export},
  };

  BURIN_FOLLOW(burin_settings_get(), "changed", on_settings_changed, canvas);
  read_settings(canvas);
  set_flag(burin_canvas_get_view(canvas), BURIN_SHOW_SCOPES,
           !g_settings_get_boolean(burin_settings_get(), "open-flat"));

  burin_actions_describe(file_infos, G_N_ELEMENTS(file_infos));
  burin_actions_describe(view_infos, G_N_ELEMENTS(view_infos));
  g_action_map_add_action_entries(map, entries, G_N_ELEMENTS(entries), canvas);
  for (guint i = 0; i < G_N_ELEMENTS(details); i++)
    add_setting_action(map, details[i].key);
  add_setting_action(map, "left-to-right");
  add_setting_action(map, "show-minimap");
  add_setting_action(map, "show-legend");
  g_signal_connect_object(canvas, "view-changed", G_CALLBACK(update_switches), map,
                          G_CONNECT_DEFAULT);
  update_switches(canvas, map);
}

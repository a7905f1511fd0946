/* Brings the user's arrangement into a scene: a card for each note, and the offsets of moved boxes.
 */
#include "render/burin-font.h"
#include "render/burin-scene-builder.h"

#define NONE BURIN_LAYOUT_NONE

/* The box that stands for the anchor and for nothing more; or NONE. */
static int
find_own_item(const BurinScene *scene, const BurinAnchor *anchor)
{
  gpointer object = burin_anchor_get_object(anchor, scene->model);

  for (guint i = 0; anchor->scope != NULL && i < scene->items->len; i++) {
    const BurinScope *scope = burin_scene_item(scene, i)->scope;

    if (scope != NULL && burin_anchor_means_scope(anchor, scene->model, scope))
      return i;
  }
  if (anchor->scope != NULL || object == NULL)
    return NONE;
  if (BURIN_IS_VALUE(object) && burin_value_get_output(object) != NULL)
    object = burin_value_get_output(object);

  int index = burin_scene_find(scene, burin_object_get_id(object));

  return index != NONE && burin_scene_item(scene, index)->id == anchor->id ? index : NONE;
}

/* The node or the value by which the anchor is found where it is hidden; NULL if it is gone. */
static gpointer
find_subject(BurinSceneBuilder *self, const BurinAnchor *anchor)
{
  BurinModel *model = self->scene->model;
  const BurinScope *scope =
      anchor->scope == NULL
          ? NULL
          : burin_anchor_find_scope(
                anchor, burin_scene_builder_get_scopes(self, burin_model_get_graph(model)));

  return scope != NULL ? burin_scope_get_first_box(scope) : burin_anchor_get_object(anchor, model);
}

static gboolean
shows_whole_model(const BurinScene *scene)
{
  return scene->graph == burin_model_get_graph(scene->model) && scene->view->scope == NULL &&
         scene->view->only == NULL;
}

static void
add_tie(BurinScene *scene, int note, int target)
{
  BurinNet net = {.tag = burin_scene_item(scene, note)->title, .minor = TRUE};
  BurinEdge use = {.slot = -1};
  float tag_width = burin_font_measure(BURIN_FONT_LABEL, net.tag) + 2 * BURIN_TEXT_MARGIN;

  g_array_append_val(scene->nets, net);
  g_array_append_val(scene->edges, use);
  burin_layout_add_edge(scene->layout, burin_layout_add_net(scene->layout, note, 0, tag_width, 1),
                        target);
}

static void
set_offset(BurinScene *scene, int index, BurinOffset offset)
{
  if (index != NONE)
    burin_layout_box(scene->layout, index)->offset = (BurinPoint){offset.across, offset.along};
}

/* A note on what is hidden goes to the box that hides it. One whose node is gone stands by itself
 * in the main graph, so that its text is not lost. */
static void
add_note(BurinSceneBuilder *self, const BurinPin *pin)
{
  BurinScene *scene = self->scene;
  const BurinAnchor *anchor = burin_pin_anchor(pin, 0);
  int target = find_own_item(scene, anchor);
  gboolean is_own = target != NONE;
  gpointer object = find_subject(self, anchor);

  if (!is_own && object != NULL)
    target = burin_scene_find(scene, burin_object_get_id(object));
  if (target == NONE && !shows_whole_model(scene))
    return;

  g_auto(BurinAnchor) current = burin_anchor_copy(anchor);
  BurinItem item = {.kind = BURIN_ITEM_NOTE, .note = pin->serial};

  burin_anchor_take_names(&current, scene->model);

  BurinPoint size = burin_card_fill_note(
      scene, &item, pin->text, is_own ? "" : burin_anchor_get_label(&current), object == NULL);
  int index = burin_scene_builder_add_item(
      self, target != NONE ? burin_scene_parent(scene, target) : NONE, &item, size);

  set_offset(scene, index, pin->offset);
  if (target != NONE)
    add_tie(scene, index, target);
}

void
burin_scene_builder_arrange(BurinSceneBuilder *self)
{
  const BurinArrangement *arrangement = self->view->arrangement;

  for (guint i = 0; arrangement != NULL && i < arrangement->pins->len; i++) {
    const BurinPin *pin = arrangement->pins->pdata[i];

    if (pin->kind == BURIN_PIN_NOTE)
      add_note(self, pin);
    else if (pin->kind == BURIN_PIN_MOVE)
      set_offset(self->scene, find_own_item(self->scene, burin_pin_anchor(pin, 0)), pin->offset);
  }
}

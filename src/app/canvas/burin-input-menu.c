/* The menu that offers a node's inputs by name, when a wire is dropped on that node. */
#include "app/canvas/burin-canvas-private.h"

#include "app/widgets/burin-popover.h"
#include "render/burin-font.h"

#include <glib/gi18n-lib.h>

#define MAX_NAME_CHARS 36

static char *
dup_effect(BurinCanvas *self, BurinCanvasPort port, BurinValue *dropped)
{
  BurinValue *held = burin_canvas_get_port_value(self, port);

  if (held == NULL)
    return g_strdup(_("empty"));
  if (held == dropped)
    return g_strdup(_("has it already"));

  g_autofree char *name = burin_text_for_display(burin_value_get_name(held), MAX_NAME_CHARS);

  return g_strdup_printf(burin_canvas_port_holds_weight(self, port) ? _("replaces the weight “%s”")
                                                                    : _("replaces “%s”"),
                         name);
}

static void
add_item(BurinCanvas *self, GMenu *menu, BurinCanvasPort from, BurinCanvasPort to)
{
  BurinValue *value = burin_canvas_get_port_value(self, from);
  g_autofree char *name = burin_canvas_dup_port_name(self, to);
  g_autofree char *effect = dup_effect(self, to, value);
  const char *misfit = burin_canvas_describe_misfit(self, self->drag_port.is_input ? from : to);
  g_autoptr(GString) label = g_string_new(NULL);

  g_string_printf(label, _("%s: %s"), name, effect);
  if (misfit != NULL)
    g_string_append_printf(label, " (%s)", misfit);
  /* One alone would mark a mnemonic. */
  g_string_replace(label, "_", "__", 0);

  g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);

  g_menu_item_set_action_and_target(item, "wire.connect", "(uuu)", burin_object_get_id(value),
                                    burin_scene_item(self->scene, to.item)->id, to.slot);
  g_menu_append_item(menu, item);
}

static void
on_chosen(BurinCanvas *self, GVariant *choice, GObject *action)
{
  guint value;
  guint node;
  guint slot;

  g_variant_get(choice, "(uuu)", &value, &node, &slot);
  /* After a reload the ids mean other objects. */
  if (g_object_get_data(action, "model") == burin_document_get_model(self->document))
    burin_canvas_connect(self, value, node, slot);
}

void
burin_canvas_offer_inputs(BurinCanvas *self, BurinCanvasPort from, BurinCanvasPort to)
{
  g_autoptr(GMenu) inputs = g_menu_new();
  g_autoptr(GMenu) menu = g_menu_new();
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_autoptr(GSimpleAction) connect = g_simple_action_new("connect", G_VARIANT_TYPE("(uuu)"));
  g_autofree char *heading =
      g_strdup_printf(_("Connect to %s"), burin_scene_item(self->scene, to.item)->title);

  for (int slot = 0; slot < burin_canvas_count_ports(self, to.item, TRUE); slot++)
    if ((!self->drag_port.is_input && !self->is_on_port) || slot == to.slot)
      add_item(self, inputs, from, (BurinCanvasPort){to.item, slot, TRUE});
  g_menu_append_section(menu, heading, G_MENU_MODEL(inputs));
  g_object_set_data_full(G_OBJECT(connect), "model",
                         g_object_ref(burin_document_get_model(self->document)), g_object_unref);
  g_signal_connect_object(connect, "activate", G_CALLBACK(on_chosen), self, G_CONNECT_SWAPPED);
  g_action_map_add_action(G_ACTION_MAP(actions), G_ACTION(connect));

  GtkWidget *popover = gtk_popover_menu_new_from_model(G_MENU_MODEL(menu));

  gtk_widget_insert_action_group(popover, "wire", G_ACTION_GROUP(actions));
  burin_pop_up(popover, GTK_WIDGET(self), self->pointer_x, self->pointer_y);
}

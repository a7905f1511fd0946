/* Puts the parts that edit into a page: the editor's actions and their menus, the inspector and the
 * expression bar. */
#include "app/shell/burin-page-private.h"

#include "app/editing/burin-submit.h"
#include "app/inspector/burin-inspector.h"
#include "app/shell/burin-window.h"

#include <glib/gi18n-lib.h>

static void
add_menus(BurinPage *self)
{
  g_autoptr(GMenu) context = burin_menu_new(
      "edit.add-node edit.insert-node edit.change-op edit.rename edit.show-values | edit.cut edit.copy "
      "edit.paste edit.duplicate | edit.bypass edit.delete edit.delete-upstream",
      TRUE);
  g_autoptr(GMenu) more = burin_menu_new(
      "edit.add-input edit.add-initializer | edit.add-output edit.remove-output edit.to-input "
      "edit.to-constant edit.to-initializer | edit.import-values edit.export-values | edit.start-here "
      "edit.end-here edit.extract-selection page.export",
      TRUE);
  g_autoptr(GMenu) trace = burin_menu_new(
      "page.producer page.consumers page.upstream page.downstream | page.previous-layer "
      "page.next-layer | page.back page.forward",
      FALSE);
  g_autoptr(GMenu) groups = burin_menu_new("page.toggle page.enter page.leave", TRUE);
  g_autoptr(GMenu) arranging =
      burin_menu_new("page.note page.group page.rename-group page.ungroup page.reset-layout", TRUE);
  g_autoptr(GMenu) functions = burin_menu_new("compose.make-function compose.inline-call", TRUE);
  g_autoptr(GMenu) submenus = g_menu_new();
  g_autoptr(GMenu) model = burin_menu_new(
      "edit.add-node edit.add-input edit.add-initializer edit.choose-output | edit.dynamic-batch "
      "edit.set-opset edit.pin-dims edit.extract edit.prune edit.store-types edit.drop-types | "
      "edit.replay-script edit.save-script | compose.expression compose.insert-model compose.passes",
      FALSE);

  g_menu_append_submenu(submenus, _("Navigate"), G_MENU_MODEL(trace));
  g_menu_append_submenu(submenus, _("Arrange"), G_MENU_MODEL(arranging));
  g_menu_append_submenu(submenus, _("More"), G_MENU_MODEL(more));
  burin_page_add_context_section(self, G_MENU_MODEL(groups));
  burin_page_add_context_section(self, G_MENU_MODEL(context));
  burin_page_add_context_section(self, G_MENU_MODEL(submenus));
  burin_page_add_context_section(self, G_MENU_MODEL(functions));
  burin_page_add_menu_section(self, G_MENU_MODEL(model));
}

static void
show_values(BurinPage *self)
{
  burin_page_show_panel(self, "initializers");
}

static void
write_expression(BurinPage *self)
{
  burin_page_show_view(self, "graph");
  burin_expression_bar_begin(self->expression_bar);
}

static void
open_extracted(BurinPage *self, BurinModel *model)
{
  GtkRoot *window = gtk_widget_get_root(GTK_WIDGET(self));

  if (window == NULL)
    return;

  g_autoptr(BurinDocument) document = burin_document_new(model);

  burin_window_add_document(BURIN_WINDOW(window), document);
}

static void
add_node_on_wire(BurinPage *self, guint value_id)
{
  burin_document_select(self->document, value_id);
  gtk_widget_activate_action(GTK_WIDGET(self), "edit.add-node", NULL);
}

static void
submit_dragged_edit(BurinPage *self, BurinCommand *command)
{
  burin_submit(self->document, self, command, NULL);
}

static void
add_editor(BurinPage *self)
{
  self->editor = burin_editor_new(self->document, GTK_WIDGET(self));
  burin_page_add_actions(self, "edit", burin_editor_get_edit_actions(self->editor));
  burin_page_add_actions(self, "compose", burin_editor_get_compose_actions(self->editor));
  BURIN_FOLLOW(self->editor, "show-values", show_values, self);
  BURIN_FOLLOW(self->editor, "write-expression", write_expression, self);
  BURIN_FOLLOW(self->editor, "extracted", open_extracted, self);
  BURIN_FOLLOW(self->canvas, "wire-dropped", add_node_on_wire, self);
  BURIN_FOLLOW(self->canvas, "edit", submit_dragged_edit, self);
}

void
burin_page_init_editing(BurinPage *self)
{
  GtkWidget *bar = burin_panel_new(BURIN_TYPE_EXPRESSION_BAR, self->document);

  self->expression_bar = BURIN_EXPRESSION_BAR(bar);
  gtk_box_append(self->bars, bar);
  gtk_viewport_set_child(self->inspector_viewport,
                         burin_inspector_new(self->document, self->canvas));
  add_editor(self);
  add_menus(self);
}

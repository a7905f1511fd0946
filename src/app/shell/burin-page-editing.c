#include "app/shell/burin-page-editing.h"

#include "app/editing/burin-script.h"
#include "app/editing/burin-compose.h"
#include "app/shell/burin-page-panels.h"

#include <glib/gi18n-lib.h>

static void
add_menus(BurinPage *page)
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
      "page.producer page.consumers page.upstream page.downstream | page.back page.forward", FALSE);
  g_autoptr(GMenu) submenus = g_menu_new();
  g_autoptr(GMenu) model = burin_menu_new(
      "edit.add-node edit.add-input edit.add-initializer edit.choose-output | edit.dynamic-batch "
      "edit.pin-dims edit.extract edit.prune edit.store-types edit.drop-types",
      FALSE);

  g_menu_append_submenu(submenus, _("Navigate"), G_MENU_MODEL(trace));
  g_menu_append_submenu(submenus, _("More"), G_MENU_MODEL(more));
  burin_page_add_context_section(page, G_MENU_MODEL(context));
  burin_page_add_context_section(page, G_MENU_MODEL(submenus));
  burin_page_add_menu_section(page, G_MENU_MODEL(model));
}

void
burin_features_attach(BurinPage *page)
{
  burin_script_attach(page);
  burin_export_attach(page);
  burin_edit_actions_attach(page);
  burin_clipboard_attach(page);
  burin_weights_attach(page);
  burin_job_actions_attach(page);
  add_menus(page);
  burin_problems_attach(page);
  burin_history_attach(page);
  burin_initializers_attach(page);
  burin_search_attach(page);
  burin_inspector_attach(page);
  burin_compose_attach(page);
  burin_page_init_panels(page);
}

/* The table of all menus, grouped by job, and the making of menus from it. */
#include "app/shell/burin-menus.h"

#include "app/widgets/burin-popover.h"

#include <glib/gi18n-lib.h>

typedef struct {
  const char *id;
  const char *title;
  const char *items; /* actions; "|" starts a section, and "@ID" is a submenu */
} MenuSpec;

const char *const burin_toolbar_menus[] = {"edit", "model", "view", "go", "run", "measure", NULL};

static const MenuSpec menus[] = {
    {"main", N_("Main Menu"),
     "win.new win.open | page.save page.save-as page.save-embedded page.save-external page.export | "
     "page.reload win.close-tab | win.commands win.preferences win.shortcuts win.about win.quit"},
    {"welcome", N_("Main Menu"),
     "win.new win.open | win.commands win.preferences win.shortcuts win.about win.quit"},

    {"edit", N_("_Edit"),
     "page.undo page.redo | edit.cut edit.copy edit.paste edit.duplicate page.select-all | "
     "@add compose.expression edit.change-op edit.rename @value @functions | "
     "patterns.like-this page.panel::patterns | "
     "edit.bypass edit.delete edit.delete-upstream | "
     "page.panel::history edit.save-script edit.replay-script"},
    {"add", N_("Add"),
     "edit.add-node edit.insert-node | edit.add-input edit.choose-output edit.add-initializer | "
     "compose.insert-model"},
    {"value", N_("Value"),
     "edit.add-output edit.remove-output | edit.to-input edit.to-constant edit.to-initializer | "
     "edit.show-values edit.import-values edit.export-values"},
    {"functions", N_("Functions"), "compose.make-function compose.inline-call"},

    {"model", N_("_Model"),
     "edit.dynamic-batch edit.pin-dims edit.resize-input edit.add-preprocessing | "
     "edit.set-opset compose.passes edit.change-precision @device @tidy | "
     "@parts @weights | page.panel::problems page.panel::initializers"},
    {"device", N_("Device"), "edit.check-target edit.lower edit.forget-target"},
    {"tidy", N_("Tidy Up"),
     "edit.prune edit.prune-inputs edit.freeze-defaults edit.sort | "
     "edit.store-types edit.drop-types"},
    {"parts", N_("Parts"),
     "edit.extract edit.extract-selection edit.start-here edit.end-here | "
     "edit.split edit.bypass-scope"},
    {"weights", N_("Weights"), "edit.export-weights edit.import-weights"},

    {"view", N_("_View"),
     "page.view::graph page.view::text | page.show-outline page.show-inspector page.show-panel | "
     "page.overview page.expand-all page.collapse-all page.flat page.fold-layers | "
     "@zoom @details @colours @arrange | page.export"},
    {"zoom", N_("Zoom"), "page.zoom-in page.zoom-out page.zoom-reset page.fit"},
    {"details", N_("Details"),
     "page.show-names page.show-attributes page.show-weights page.show-types | "
     "page.show-shape-arithmetic page.show-constants page.show-quantise-nodes | "
     "page.show-legend page.show-minimap"},
    {"colours", N_("Colours"),
     "page.colour-precision | run.colour::none run.colour::time | run.colour::minimum "
     "run.colour::maximum run.colour::mean run.colour::deviation run.colour::zeros "
     "run.colour::nans run.colour::infinities"},
    {"arrange", N_("Arrange"),
     "page.note page.group page.rename-group page.ungroup | page.left-to-right page.reset-layout"},

    {"go", N_("_Go"),
     "page.find page.find-next page.find-previous page.select-matches | page.back page.forward | "
     "page.producer page.consumers page.upstream page.downstream | "
     "page.toggle page.enter page.leave page.previous-layer page.next-layer | "
     "page.focus-outline page.focus-inspector"},

    {"run", N_("_Run"),
     "page.panel::inputs inputs.load @samples run.runtime | run.continue run.pause run.restart run.stop | "
     "run.find-nan @generation @step @breakpoints @override page.panel::debug run.reduce | "
     "page.panel::tensor run.evaluate @tensor"},
    {"samples", N_("Many Samples"),
     "samples.folder samples.lines | samples.again page.panel::samples"},
    {"generation", N_("Generate"),
     "generate.more run.next-token generate.again page.panel::generate | generate.pair | "
     "generate.compare-saved generate.compare-file generate.compare-runtime generate.go-to-parting"},
    {"step", N_("Step Through"),
     "run.step run.back | run.into run.out run.iteration | run.to-selected"},
    {"breakpoints", N_("Breakpoints"),
     "run.breakpoint run.break-at-operator | run.break-at-nan run.break-at-infinity"},
    {"override", N_("Override"), "run.override run.remove-override run.skip"},
    {"tensor", N_("Value on Show"), "tensor.copy tensor.export tensor.name-classes"},

    {"measure", N_("Mea_sure"),
     "profile.measure profile.measure-tokens page.panel::profile @profile page.view::optimized | "
     "page.panel::memory memory.go-to-peak memory.export | "
     "compare.saved compare.file compare.runtime @compare-on page.panel::compare @comparison"},
    {"profile", N_("Profiles"),
     "profile.import profile.import-with-graph | "
     "profile.keep-baseline profile.load-baseline profile.forget-baseline | "
     "profile.export-chart profile.export-table profile.export-trace | optimized.save"},
    {"compare-on", N_("Compare On"),
     "compare.on-inputs compare.on-samples | compare.on-folder compare.on-lines"},
    {"comparison", N_("This Comparison"),
     "page.view::compare compare.first-divergence compare.reduce | "
     "compare.again compare.export compare.end"},

    {"context", NULL,
     "page.toggle page.enter page.leave | "
     "edit.add-node edit.insert-node edit.change-op edit.rename edit.show-values "
     "patterns.like-this | "
     "edit.cut edit.copy edit.paste edit.duplicate | edit.bypass edit.delete edit.delete-upstream | "
     "run.evaluate run.breakpoint @context-debug | "
     "@context-go @arrange @context-part @context-more"},
    {"context-debug", N_("Debug"),
     "run.to-selected run.break-at-operator | run.override run.remove-override run.skip"},
    {"context-go", N_("Navigate"),
     "page.producer page.consumers page.upstream page.downstream | "
     "page.previous-layer page.next-layer | page.back page.forward"},
    {"context-part", N_("Extract or Export"),
     "edit.extract-selection edit.extract edit.start-here edit.end-here | "
     "edit.split edit.bypass-scope | page.export"},
    {"context-more", N_("More"),
     "edit.add-input edit.add-initializer | edit.add-output edit.remove-output edit.to-input "
     "edit.to-constant edit.to-initializer | edit.import-values edit.export-values | "
     "compose.make-function compose.inline-call"},
};

static const MenuSpec *
find_menu(const char *id)
{
  for (gsize i = 0; i < G_N_ELEMENTS(menus); i++)
    if (g_str_equal(menus[i].id, id))
      return &menus[i];
  g_assert_not_reached();
}

const char *
burin_menu_get_title(const char *id)
{
  return _(find_menu(id)->title);
}

static void
append_action(GMenu *section, const BurinActionInfo *info, gboolean is_brief)
{
  g_assert(info != NULL);

  g_autoptr(GMenuItem) item = g_menu_item_new(_(info->title), info->action);
  g_autofree char *key = burin_action_info_dup_key(info);

  if (key != NULL)
    g_menu_item_set_attribute(item, "accel", "s", key);
  if (is_brief)
    g_menu_item_set_attribute(item, "hidden-when", "s", "action-disabled");
  g_menu_append_item(section, item);
}

static GMenu *
make_menu(const char *id, gboolean is_brief)
{
  g_auto(GStrv) words = g_strsplit(find_menu(id)->items, " ", -1);
  g_autoptr(GMenu) section = NULL;
  GMenu *menu = g_menu_new();

  for (char **word = words; *word != NULL; word++) {
    if (g_str_equal(*word, "|")) {
      g_clear_object(&section);
      continue;
    }
    if (section == NULL) {
      section = g_menu_new();
      g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
    }
    if (**word == '@') {
      g_autoptr(GMenu) inner = make_menu(*word + 1, is_brief);

      g_menu_append_submenu(section, burin_menu_get_title(*word + 1), G_MENU_MODEL(inner));
    } else {
      append_action(section, burin_actions_find(*word), is_brief);
    }
  }
  return menu;
}

GMenu *
burin_menu_new(const char *id)
{
  return make_menu(id, g_str_equal(id, "context"));
}

static void
prepare_popup(GtkMenuButton *button, gpointer id)
{
  if (gtk_menu_button_get_menu_model(button) == NULL) {
    g_autoptr(GMenu) menu = burin_menu_new(id);

    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
    if (g_strv_contains(burin_toolbar_menus, id))
      gtk_widget_set_halign(GTK_WIDGET(gtk_menu_button_get_popover(button)), GTK_ALIGN_START);
  }
  burin_popover_keep_focus(GTK_WIDGET(gtk_menu_button_get_popover(button)));
}

void
burin_menu_attach(GtkMenuButton *button, const char *id)
{
  gtk_menu_button_set_menu_model(button, NULL);
  gtk_menu_button_set_create_popup_func(button, prepare_popup, (gpointer)id, NULL);
  /* The keys of the graph are to work after a click in a menu as they did before. */
  gtk_widget_set_focus_on_click(gtk_widget_get_first_child(GTK_WIDGET(button)), FALSE);
}

static void
visit(const char *id, const char *menu, const char *place, BurinMenuItemFunc func, gpointer data)
{
  g_auto(GStrv) words = g_strsplit(find_menu(id)->items, " ", -1);

  for (char **word = words; *word != NULL; word++) {
    if (**word == '@') {
      g_autofree char *inner = g_strconcat(place, " › ", burin_menu_get_title(*word + 1), NULL);

      visit(*word + 1, menu, inner, func, data);
    } else if (burin_actions_find(*word) != NULL) {
      func(burin_actions_find(*word), menu, place, data);
    }
  }
}

static void
visit_outermost(const char *id, BurinMenuItemFunc func, gpointer data)
{
  g_autoptr(GString) title = g_string_new(burin_menu_get_title(id));

  g_string_replace(title, "_", "", 1);
  visit(id, title->str, title->str, func, data);
}

void
burin_menus_for_each(BurinMenuItemFunc func, gpointer user_data)
{
  for (const char *const *id = burin_toolbar_menus; *id != NULL; id++)
    visit_outermost(*id, func, user_data);
  visit_outermost("main", func, user_data);
}

/* Swaps the Run and Pause buttons as the run goes, and fills the menu beside them. */
#include "app/running/burin-run-controls.h"

#include "app/widgets/burin-actions.h"
#include "document/burin-document-run.h"

#include <glib/gi18n-lib.h>

struct _BurinRunControls {
  BurinPanel parent_instance;

  GtkWidget *start;
  GtkWidget *pause;
  GtkMenuButton *menu;
};

G_DEFINE_FINAL_TYPE(BurinRunControls, burin_run_controls, BURIN_TYPE_PANEL)

static void
update(BurinRunControls *self, BurinDocumentRun *run)
{
  gboolean is_running = burin_document_run_get_view(run)->state == BURIN_SESSION_RUNNING;

  gtk_widget_set_visible(self->start, !is_running);
  gtk_widget_set_visible(self->pause, is_running);
}

static void
make_menu(GtkMenuButton *button, gpointer data)
{
  if (gtk_menu_button_get_menu_model(button) != NULL)
    return;

  g_autoptr(GMenu) menu = burin_menu_new(
      "run.runtime page.view::optimized | run.back run.iteration run.to-selected run.evaluate run.restart | "
      "run.breakpoint run.break-at-nan run.break-at-infinity | "
      "run.profile run.import-profile run.import-profile-with-graph run.compare-saved run.compare-file "
      "run.compare-runtime run.reduce",
      FALSE);
  g_autoptr(GMenu) colours =
      burin_menu_new("run.colour::none run.colour::time | run.colour::minimum run.colour::maximum "
                     "run.colour::mean run.colour::deviation run.colour::zeros run.colour::nans "
                     "run.colour::infinities",
                     FALSE);

  g_menu_append_submenu(menu, _("Colour the Graph"), G_MENU_MODEL(colours));
  gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

static void
burin_run_controls_constructed(GObject *object)
{
  BurinRunControls *self = BURIN_RUN_CONTROLS(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_run_controls_parent_class)->constructed(object);
  BURIN_FOLLOW(burin_document_get_run(document), "changed", update, self);
  update(self, burin_document_get_run(document));
}

static void
burin_run_controls_class_init(BurinRunControlsClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_run_controls_constructed;
  BURIN_SET_TEMPLATE(klass, "running/run-controls.ui");
  BURIN_BIND(klass, BurinRunControls, start);
  BURIN_BIND(klass, BurinRunControls, pause);
  BURIN_BIND(klass, BurinRunControls, menu);
}

static void
burin_run_controls_init(BurinRunControls *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_menu_button_set_create_popup_func(self->menu, make_menu, NULL, NULL);
}

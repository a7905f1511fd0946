/* The buttons in the header bar, and the line under the canvas that tells where the run is. */

#include "app/panels/burin-run-control.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static char *
describe_state(const BurinSessionView *view, gboolean is_busy)
{
  gboolean is_running = view->state == BURIN_SESSION_RUNNING;
  if (is_running || (is_busy && view->state == BURIN_SESSION_STOPPED))
    return g_strdup(_("Running…"));
  if (view->message != NULL)
    return g_strdup(view->message);
  if (view->state == BURIN_SESSION_FINISHED)
    return g_strdup(_("Finished"));
  if (view->current_id == 0)
    return g_strdup("");

  BurinNode *node = burin_model_lookup(view->model, view->current_id);
  GString *text = g_string_new(NULL);
  g_string_printf(text, _("Paused before “%s” (%s)"), burin_node_get_label(node),
                  burin_node_get_op_type(node));
  for (guint i = 0; i < view->frames->len; i++) {
    gint64 iteration = g_array_index(view->frames, BurinRunFrame, i).iteration;
    if (iteration >= 0)
      g_string_append_printf(text, _(", iteration %lld"), (long long)iteration);
  }
  return g_string_free(text, FALSE);
}

static char *
describe_progress(BurinRunControl *control, const BurinSessionView *view)
{
  GString *text = g_string_new(NULL);
  if (g_str_equal(control->colouring, "time") && control->profile == NULL) {
    g_string_append(text, _("No profile to colour by"));
  } else if (g_str_equal(control->colouring, "time")) {
    g_autofree char *time = burin_format_time(control->hottest);
    g_string_append_printf(text, _("Hottest node: %s"), time);
  } else if (!isnan(control->hottest)) {
    g_string_append_printf(text, _("Hottest node: %.4g"), control->hottest);
  }
  if (view->state != BURIN_SESSION_STOPPED) {
    g_string_append(text, text->len > 0 ? "  ·  " : "");
    g_string_append_printf(text, _("%u of %u"), view->n_done, view->n_nodes);
  }
  return g_string_free(text, FALSE);
}

static void
update(GtkBuilder *builder, BurinRunControl *control)
{
  static const char *const icons[] = {
      [BURIN_SESSION_RUNNING] = "media-playback-start-symbolic",
      [BURIN_SESSION_PAUSED] = "media-playback-pause-symbolic",
      [BURIN_SESSION_FAILED] = "dialog-error-symbolic",
      [BURIN_SESSION_FINISHED] = "object-select-symbolic",
  };
  const BurinSessionView *view = burin_run_control_get_view(control);
  g_autofree char *state =
      describe_state(view, control->follows && burin_debugger_is_busy(control->debugger));
  g_autofree char *progress = describe_progress(control, view);
  gboolean is_running = view->state == BURIN_SESSION_RUNNING;

  g_object_set(gtk_builder_get_object(builder, "run"), "visible", !is_running, NULL);
  g_object_set(gtk_builder_get_object(builder, "pause"), "visible", is_running, NULL);
  g_object_set(gtk_builder_get_object(builder, "bar"), "visible", state[0] || progress[0], NULL);
  g_object_set(gtk_builder_get_object(builder, "bar_icon"), "icon-name",
               view->culprit_id != 0 ? icons[BURIN_SESSION_FAILED] : icons[view->state], NULL);
  GtkLabel *label = GTK_LABEL(gtk_builder_get_object(builder, "bar_label"));
  burin_label_set_plain(label, state);
  gtk_widget_set_tooltip_text(GTK_WIDGET(label), view->message ? gtk_label_get_text(label) : NULL);
  gtk_label_set_text(GTK_LABEL(gtk_builder_get_object(builder, "bar_progress")), progress);
}

static void
on_page_destroyed(GtkBuilder *builder, GObject *page)
{
  g_object_set_data(page, "run-controls", NULL);
}

void
burin_run_controls_attach(BurinRunControl *control)
{
  GtkBuilder *builder = gtk_builder_new_from_resource("/org/burin/Burin/panels/controls.ui");
  g_autoptr(GMenu) menu =
      burin_menu_new("run.back run.iteration run.to-selected run.evaluate run.restart | "
                     "run.breakpoint run.break-at-nan run.break-at-infinity | "
                     "run.profile run.import-profile run.compare-saved run.compare-file",
                     FALSE);
  g_autoptr(GMenu) colours =
      burin_menu_new("run.colour::none run.colour::time | run.colour::minimum run.colour::maximum "
                     "run.colour::mean run.colour::deviation run.colour::zeros run.colour::nans "
                     "run.colour::infinities",
                     FALSE);
  g_menu_append_submenu(menu, _("Colour the Graph"), G_MENU_MODEL(colours));
  g_object_set(gtk_builder_get_object(builder, "menu"), "menu-model", menu, NULL);

  burin_page_set_controls(control->page, GTK_WIDGET(gtk_builder_get_object(builder, "controls")));
  burin_page_add_bar(control->page, GTK_WIDGET(gtk_builder_get_object(builder, "bar")));
  g_object_set_data_full(G_OBJECT(control->page), "run-controls", builder, g_object_unref);
  BURIN_FOLLOW(control, "changed", update, builder);
  BURIN_FOLLOW(control->page, "destroy", on_page_destroyed, builder);
}

/* The table of a page's panels and views, and what the page does when they or the run ask. */
#include "app/shell/burin-page-panels.h"

#include "app/panels/burin-compare-panel.h"
#include "app/panels/burin-history-panel.h"
#include "app/panels/burin-initializers-panel.h"
#include "app/running/burin-inputs-panel.h"
#include "app/panels/burin-memory-panel.h"
#include "app/panels/burin-optimized-view.h"
#include "app/panels/burin-outline.h"
#include "app/panels/burin-problems-panel.h"
#include "app/panels/burin-profile-panel.h"
#include "app/running/burin-run-actions.h"
#include "app/running/burin-run-bar.h"
#include "app/running/burin-run-controls.h"
#include "app/running/burin-run-panel.h"
#include "app/running/burin-tensor-panel.h"
#include "app/panels/burin-text-view.h"
#include "app/shell/burin-page-private.h"
#include "app/shell/burin-page-tabs.h"
#include "app/widgets/burin-settings.h"
#include "document/burin-document-run.h"

#include <glib/gi18n-lib.h>

#define BYTES_PER_MB 1000000

static void
link_compare_view(BurinPage *page, GtkWidget *view)
{
  burin_compare_panel_set_view(BURIN_COMPARE_PANEL(burin_page_get_panel(page, "compare")),
                               BURIN_COMPARE_VIEW(view));
}

/* The tabs of the bottom panel, in their order. */
static const BurinTabInfo panels[] = {
    {
        .name = "problems",
        .title = N_("Problems"),
        .get_type = burin_problems_panel_get_type,
        .command = N_("Problems"),
        .keys = "<Control><Shift>m",
        .group = N_("Panels"),
    },
    {
        .name = "history",
        .title = N_("History"),
        .get_type = burin_history_panel_get_type,
        .command = N_("History"),
        .keys = "<Control>h",
        .group = N_("Panels"),
    },
    {
        .name = "initializers",
        .title = N_("Initializers"),
        .get_type = burin_initializers_panel_get_type,
        .command = N_("Initializers"),
        .keys = "<Control><Shift>w",
        .group = N_("Panels"),
    },
    {
        .name = "inputs",
        .title = N_("Inputs"),
        .get_type = burin_inputs_panel_get_type,
        .command = N_("Inputs"),
        .keys = "<Control>i",
        .group = N_("Running"),
    },
    {
        .name = "run",
        .title = N_("Run"),
        .get_type = burin_run_panel_get_type,
        .command = N_("Stack and Breakpoints"),
        .group = N_("Running"),
    },
    {
        .name = "tensor",
        .title = N_("Tensor"),
        .get_type = burin_tensor_panel_get_type,
        .command = N_("Tensor Viewer"),
        .keys = "F4",
        .group = N_("Running"),
    },
    {.name = "profile", .title = N_("Profile"), .get_type = burin_profile_panel_get_type},
    {
        .name = "memory",
        .title = N_("Memory"),
        .get_type = burin_memory_panel_get_type,
        .command = N_("Memory"),
        .group = N_("Panels"),
    },
    {.name = "compare", .title = N_("Compare"), .get_type = burin_compare_panel_get_type},
};

/* The tabs beside "Graph". */
static const BurinTabInfo views[] = {
    {
        .name = "text",
        .title = N_("Text"),
        .get_type = burin_text_view_get_type,
        .command = N_("Text View"),
        .keys = "<Control>t",
        .group = N_("View"),
    },
    {
        .name = "compare",
        .title = N_("Side by Side"),
        .get_type = burin_compare_view_get_type,
        .starts_hidden = TRUE,
        .on_made = link_compare_view,
    },
    {
        .name = "optimized",
        .title = N_("Optimised"),
        .get_type = burin_optimized_view_get_type,
        .command = N_("Graph as the Runtime Runs It"),
        .group = N_("Running"),
        .starts_hidden = TRUE,
    },
};

static void
on_measure(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  burin_profile_panel_measure(BURIN_PROFILE_PANEL(burin_page_show_panel(page, "profile")));
}

static void
on_import_profile(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  gboolean has_graph = g_str_has_suffix(g_action_get_name(G_ACTION(action)), "with-graph");

  burin_profile_panel_import(BURIN_PROFILE_PANEL(burin_page_show_panel(page, "profile")),
                             has_graph);
}

static void
on_compare_saved(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  burin_compare_panel_compare_with_saved(
      BURIN_COMPARE_PANEL(burin_page_show_panel(page, "compare")));
}

static void
on_compare_file(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  burin_compare_panel_choose_file(BURIN_COMPARE_PANEL(burin_page_show_panel(page, "compare")));
}

static void
on_compare_runtime(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  burin_compare_panel_choose_runtime(BURIN_COMPARE_PANEL(burin_page_show_panel(page, "compare")));
}

static void
on_evaluated(BurinPage *page)
{
  burin_page_show_panel(page, "tensor");
}

static void
reveal_again(BurinDocument *document, GdkFrameClock *clock)
{
  g_signal_handlers_disconnect_by_func(clock, reveal_again, document);
  burin_document_reveal_selection(document);
}

/* Opens the panel that tells most about where the run has come to. */
static void
on_arrived(BurinPage *page, BurinDocumentRun *run)
{
  const BurinSessionView *view = burin_document_run_get_view(run);
  const char *open = burin_page_get_open_panel(page);
  GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(page));

  /* The panel that opens now takes room from the canvas, and may hide the node. */
  if (clock != NULL && open == NULL)
    BURIN_FOLLOW(clock, "after-paint", reveal_again, page->document);
  if (view->state == BURIN_SESSION_FAILED)
    burin_page_show_panel(page, view->frames->len > 0 ? "run" : "inputs");
  else if (open == NULL || g_str_equal(open, "inputs"))
    burin_page_show_panel(page, "tensor");
}

static void
apply_budget(BurinDocumentRun *run)
{
  gsize megabytes = g_settings_get_int(burin_settings_get(), "run-budget");

  burin_document_run_set_budget(run, megabytes * BYTES_PER_MB);
}

static void
add_run_actions(BurinPage *page)
{
  /* These need a panel, and join the actions that need only the document. */
  static const GActionEntry entries[] = {
      {"profile", on_measure},
      {"import-profile", on_import_profile},
      {"import-profile-with-graph", on_import_profile},
      {"compare-saved", on_compare_saved},
      {"compare-file", on_compare_file},
      {"compare-runtime", on_compare_runtime},
  };
  static const BurinActionInfo infos[] = {
      {"run.profile", N_("Profile"), "<Control>F5"},
      {"run.import-profile", N_("Import a Profile…")},
      {"run.import-profile-with-graph", N_("Import a Profile and Its Optimised Model…")},
      {"run.compare-saved", N_("Compare with Saved")},
      {"run.compare-file", N_("Compare with File…")},
      {"run.compare-runtime", N_("Compare with Another Runtime…")},
  };
  g_autoptr(BurinRunActions) actions = burin_run_actions_new(page->document, GTK_WIDGET(page));
  g_autoptr(GMenu) section = burin_run_actions_make_context_section();

  burin_actions_describe(N_("Running"), infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), page);
  BURIN_FOLLOW(g_action_map_lookup_action(G_ACTION_MAP(actions), "evaluate"), "activate",
               on_evaluated, page);
  burin_page_add_actions(page, "run", G_ACTION_GROUP(actions));
  burin_page_add_context_section(page, G_MENU_MODEL(section));
}

static void
add_run(BurinPage *page)
{
  BurinDocumentRun *run = burin_document_get_run(page->document);

  apply_budget(run);
  BURIN_FOLLOW(burin_settings_get(), "changed::run-budget", apply_budget, run);
  BURIN_FOLLOW(run, "arrived", on_arrived, page);
  add_run_actions(page);
  page->controls = g_object_ref_sink(burin_panel_new(BURIN_TYPE_RUN_CONTROLS, page->document));
  gtk_box_append(page->bars, burin_panel_new(BURIN_TYPE_RUN_BAR, page->document));
}

static guint
wait_for_canvas(gpointer canvas, GSourceFunc func, gpointer data)
{
  return burin_canvas_call_when_settled(canvas, func, data);
}

static void
on_outline_menu(BurinPage *page, double x, double y, GtkWidget *outline)
{
  burin_page_pop_up_menu(page, outline, x, y);
}

static void
add_outline(BurinPage *page)
{
  GtkWidget *outline = burin_panel_new(BURIN_TYPE_OUTLINE, page->document);

  burin_outline_set_scheduler(BURIN_OUTLINE(outline), wait_for_canvas, page->canvas);
  BURIN_FOLLOW(outline, "context-menu", on_outline_menu, page);
  adw_bin_set_child(page->outline_bin, outline);
}

static void
update_problems_title(BurinPage *page)
{
  BurinAnalysis *analysis = burin_document_get_analysis(page->document);
  g_autofree char *title = burin_problems_panel_dup_title(analysis);

  burin_page_set_panel_title(page, "problems", title, burin_analysis_get_n_errors(analysis) > 0);
}

void
burin_page_init_panels(BurinPage *page)
{
  add_outline(page);
  add_run(page);
  for (gsize i = 0; i < G_N_ELEMENTS(panels); i++)
    burin_page_add_panel_tab(page, &panels[i]);
  for (gsize i = 0; i < G_N_ELEMENTS(views); i++)
    burin_page_add_view_tab(page, &views[i]);
  BURIN_FOLLOW(page->document, "analysed", update_problems_title, page);
  update_problems_title(page);
}

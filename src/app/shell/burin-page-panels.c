/* The table of a page's panels and views, and what the page does when they or the run ask. */
#include "app/shell/burin-page-panels.h"

#include "app/generating/burin-generate-panel.h"
#include "app/panels/burin-compare-panel.h"
#include "app/panels/burin-history-panel.h"
#include "app/panels/burin-initializers-panel.h"
#include "app/panels/burin-memory-panel.h"
#include "app/panels/burin-optimized-view.h"
#include "app/panels/burin-outline.h"
#include "app/panels/burin-problems-panel.h"
#include "app/panels/burin-profile-panel.h"
#include "app/patterns/burin-patterns-panel.h"
#include "app/running/burin-debug-panel.h"
#include "app/running/burin-inputs-panel.h"
#include "app/running/burin-run-actions.h"
#include "app/running/burin-run-bar.h"
#include "app/running/burin-tensor-panel.h"
#include "app/samples/burin-samples-panel.h"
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

static const BurinJobInfo checking = {"problems", N_("Problems"), "dialog-warning-symbolic",
                                      N_("What is wrong with the model, and how to fix it")};
static const BurinJobInfo editing = {
    "edits", N_("Edits"), "document-edit-symbolic",
    N_("The history of your edits, the model’s weights, and find and replace")};
static const BurinJobInfo running = {"run", N_("Run"), "media-playback-start-symbolic",
                                     N_("Choose inputs, see results, and step through"),
                                     .side_by_side = TRUE};
static const BurinJobInfo sampling = {
    "samples", N_("Samples"), "folder-symbolic",
    N_("Run a folder of pictures, sounds or arrays, or lines of text")};
static const BurinJobInfo generating = {"generate", N_("Generate"), "format-justify-left-symbolic",
                                        N_("Let the decoder write, token by token"),
                                        .suits = burin_model_looks_like_decoder};
static const BurinJobInfo profiling = {"profile", N_("Profile"), "alarm-symbolic",
                                       N_("Where the time and the memory go")};
static const BurinJobInfo comparing = {"compare", N_("Compare"), "view-dual-symbolic",
                                       N_("Set the model against another version or runtime")};

static const BurinTabAction patterns_actions[] = {
    {{"patterns.like-this", N_("Find Like This"), "<Control><Shift>f",
      .about = N_("Find all that is wired as the selected nodes are")},
     .starts = TRUE},
    {{NULL}},
};

static const BurinTabAction inputs_actions[] = {
    {{"inputs.load", N_("Load All Inputs…")}, .starts = TRUE},
    {{NULL}},
};

static const BurinTabAction tensor_actions[] = {
    {{"tensor.copy", N_("Copy These Rows and Columns")}},
    {{"tensor.export", N_("Export the Tensor…")}},
    {{"tensor.name-classes", N_("Load Class Names…")}},
    {{NULL}},
};

static const BurinTabAction samples_actions[] = {
    {{"samples.folder", N_("Run a Folder of Samples…"),
      .about = N_("Many pictures, sounds or arrays, and the worst of them")},
     .starts = TRUE},
    {{"samples.lines", N_("Run Each Line of a Text File…"),
      .about = N_("Many sentences, and the worst of them")},
     .starts = TRUE},
    {{"samples.again", N_("Run the Samples Again")}},
    {{NULL}},
};

static const BurinTabAction generate_actions[] = {
    {{"generate.more", N_("Generate Text"), "<Control>F12",
      .about = N_("Run a language model token by token")},
     .starts = TRUE},
    {{"generate.again", N_("Generate Again from the Prompt")}},
    {{"generate.pair", N_("Pair the Cache, and Set End Tokens…")}, .starts = TRUE},
    {{"generate.compare-saved", N_("Compare Tokens with Saved")}, .starts = TRUE},
    {{"generate.compare-file", N_("Compare Tokens with File…"),
      .about = N_("Find the first token at which two decoders part")},
     .starts = TRUE},
    {{"generate.compare-runtime", N_("Compare Tokens with Another Runtime…")}, .starts = TRUE},
    {{"generate.go-to-parting", N_("Go to the Token Where They Part")}},
    {{NULL}},
};

static const BurinTabAction profile_actions[] = {
    {{"profile.measure", N_("Measure the Time"), "<Control>F5",
      .about = N_("Profile the model, and find its slowest layers")},
     .starts = TRUE},
    {{"profile.measure-tokens", N_("Measure Tokens a Second"),
      .about = N_("Profile a decoder’s prompt and its later tokens")},
     .starts = TRUE},
    {{"profile.import", N_("Import a Profile…")}, .starts = TRUE},
    {{"profile.import-with-graph", N_("Import a Profile and Its Optimised Model…")},
     .starts = TRUE},
    {{"profile.keep-baseline", N_("Keep This Profile as the Baseline")}},
    {{"profile.load-baseline", N_("Load a Baseline…")}},
    {{"profile.forget-baseline", N_("Forget the Baseline")}},
    {{"profile.export-chart", N_("Export the Profile’s Chart…")}},
    {{"profile.export-table", N_("Export the Profile’s Table…")}},
    {{"profile.export-trace", N_("Export a Chrome Trace…")}},
    {{NULL}},
};

static const BurinTabAction memory_actions[] = {
    {{"memory.go-to-peak", N_("Go to the Peak of Memory")}},
    {{"memory.export", N_("Export the Memory Chart…")}},
    {{NULL}},
};

static const BurinTabAction compare_actions[] = {
    {{"compare.saved", N_("Compare with Saved"),
      .about = N_("Check that your edits give the same results")},
     .starts = TRUE},
    {{"compare.file", N_("Compare with File…")}, .starts = TRUE},
    {{"compare.runtime", N_("Compare with Another Runtime…")}, .starts = TRUE},
    {{"compare.on-inputs", N_("Compare on the Chosen Inputs")}},
    {{"compare.on-samples", N_("Compare on the Last Samples")}, .starts = TRUE},
    {{"compare.on-folder", N_("Compare on a Folder of Samples…"),
      .about = N_("Signal-to-noise ratio and top-1 agreement over many samples")},
     .starts = TRUE},
    {{"compare.on-lines", N_("Compare on Each Line of a Text File…")}, .starts = TRUE},
    {{"compare.first-divergence", N_("Go to the First Divergence")}},
    {{"compare.reduce", N_("Reduce the Difference…")}},
    {{"compare.again", N_("Compare Again")}},
    {{"compare.export", N_("Export the Comparison’s Chart…")}},
    {{"compare.end", N_("End the Comparison")}},
    {{NULL}},
};

static const BurinTabAction optimized_actions[] = {
    {{"optimized.save", N_("Save the Optimised Model…")}},
    {{NULL}},
};

/* The views, and then the panels job by job. */
static const BurinTabInfo tabs[] = {
    {
        .name = "text",
        .title = N_("Text"),
        .get_type = burin_text_view_get_type,
        .command = {"page.view::text", N_("Text View"), "<Control>t"},
    },
    {
        .name = "compare",
        .title = N_("Side by Side"),
        .get_type = burin_compare_view_get_type,
        .command = {"page.view::compare", N_("Side by Side")},
        .starts_hidden = TRUE,
        .on_made = link_compare_view,
    },
    {
        .name = "optimized",
        .title = N_("Optimised"),
        .get_type = burin_optimized_view_get_type,
        .command = {"page.view::optimized", N_("Graph as the Runtime Runs It")},
        .actions = optimized_actions,
        .starts_hidden = TRUE,
    },
    {
        .name = "problems",
        .title = N_("Problems"),
        .job = &checking,
        .get_type = burin_problems_panel_get_type,
        .command = {"page.panel::problems", N_("Problems"), "<Control><Shift>m",
                    .about = N_("Check the model for errors")},
    },
    {
        .name = "history",
        .title = N_("History"),
        .job = &editing,
        .get_type = burin_history_panel_get_type,
        .command = {"page.panel::history", N_("History"), "<Control>h",
                    .about = N_("Go back to any edit, or type a command")},
    },
    {
        .name = "initializers",
        .title = N_("Initializers"),
        .job = &editing,
        .get_type = burin_initializers_panel_get_type,
        .command = {"page.panel::initializers", N_("Initializers"), "<Control><Shift>w",
                    .about = N_("List and edit the weights")},
    },
    {
        .name = "patterns",
        .title = N_("Replace"),
        .job = &editing,
        .get_type = burin_patterns_panel_get_type,
        .command = {"page.panel::patterns", N_("Find and Replace"), "<Control><Shift>h",
                    .about = N_("Substitute an expression for every match of a pattern")},
        .actions = patterns_actions,
    },
    {
        .name = "inputs",
        .title = N_("Inputs"),
        .job = &running,
        .get_type = burin_inputs_panel_get_type,
        .command = {"page.panel::inputs", N_("Choose the Inputs"), "<Control>i",
                    .about = N_("Feed it a photograph or other image, a file, or numbers")},
        .actions = inputs_actions,
    },
    {
        .name = "tensor",
        .title = N_("Values"),
        .job = &running,
        .get_type = burin_tensor_panel_get_type,
        .command = {"page.panel::tensor", N_("See the Values"), "F4",
                    .about = N_("Results and tensors as numbers, heatmaps or top classes")},
        .actions = tensor_actions,
    },
    {
        .name = "debug",
        .title = N_("Debug"),
        .job = &running,
        .get_type = burin_debug_panel_get_type,
        .command = {"page.panel::debug", N_("Stack and Breakpoints")},
    },
    {
        .name = "samples",
        .title = N_("Samples"),
        .job = &sampling,
        .get_type = burin_samples_panel_get_type,
        .command = {"page.panel::samples", N_("See the Samples")},
        .actions = samples_actions,
    },
    {
        .name = "generate",
        .title = N_("Generate"),
        .job = &generating,
        .get_type = burin_generate_panel_get_type,
        .command = {"page.panel::generate", N_("See the Generated Text")},
        .actions = generate_actions,
    },
    {
        .name = "profile",
        .title = N_("Time"),
        .job = &profiling,
        .get_type = burin_profile_panel_get_type,
        .command = {"page.panel::profile", N_("See the Profile")},
        .actions = profile_actions,
    },
    {
        .name = "memory",
        .title = N_("Memory"),
        .job = &profiling,
        .get_type = burin_memory_panel_get_type,
        .command = {"page.panel::memory", N_("See the Memory")},
        .actions = memory_actions,
    },
    {
        .name = "compare",
        .title = N_("Compare"),
        .job = &comparing,
        .get_type = burin_compare_panel_get_type,
        .command = {"page.panel::compare", N_("See the Comparison")},
        .actions = compare_actions,
    },
};

static void
on_evaluated(BurinPage *page)
{
  burin_page_show_panel(page, "tensor");
}

/* Now, and not when the run ends, by when the user may be at work in another panel. */
static void
on_run_started(BurinPage *page)
{
  if (burin_page_get_open_panel(page) != NULL && !burin_page_shows_job_of(page, "tensor"))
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
    burin_page_show_panel(page, view->frames->len > 0 ? "debug" : "inputs");
  else if (view->generation_error != NULL && view->generation_error->domain == BURIN_PAIRING_ERROR)
    gtk_widget_activate_action(GTK_WIDGET(page), "generate.pair", NULL);
  else if (view->generation_error != NULL || (open == NULL && view->tokens != NULL))
    burin_page_show_panel(page, "generate");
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
add_run(BurinPage *page)
{
  BurinDocumentRun *run = burin_document_get_run(page->document);
  g_autoptr(BurinRunActions) actions = burin_run_actions_new(page->document, GTK_WIDGET(page));

  apply_budget(run);
  BURIN_FOLLOW(burin_settings_get(), "changed::run-budget", apply_budget, run);
  BURIN_FOLLOW(run, "arrived", on_arrived, page);
  BURIN_FOLLOW(g_action_map_lookup_action(G_ACTION_MAP(actions), "evaluate"), "activate",
               on_evaluated, page);
  BURIN_FOLLOW(g_action_map_lookup_action(G_ACTION_MAP(actions), "continue"), "activate",
               on_run_started, page);
  BURIN_FOLLOW(g_action_map_lookup_action(G_ACTION_MAP(actions), "find-nan"), "activate",
               on_run_started, page);
  burin_page_add_actions(page, "run", G_ACTION_GROUP(actions));
  adw_bin_set_child(page->run_bar_bin, burin_panel_new(BURIN_TYPE_RUN_BAR, page->document));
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
  const char *icon =
      burin_analysis_get_n_problems(analysis) > 0 ? checking.icon : "object-select-symbolic";

  burin_page_set_job_title(page, "problems", title, icon,
                           burin_analysis_get_n_errors(analysis) > 0);
}

void
burin_page_init_panels(BurinPage *page)
{
  add_outline(page);
  add_run(page);
  for (gsize i = 0; i < G_N_ELEMENTS(tabs); i++)
    burin_page_add_tab(page, &tabs[i]);
  BURIN_FOLLOW(page->document, "analysed", update_problems_title, page);
  update_problems_title(page);
}

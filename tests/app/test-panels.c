/* Each panel works from a document alone, with no page, and lets go of it when it is destroyed. */
#include "burin-debug-testing.h"

#include "app/panels/burin-compare-panel.h"
#include "app/panels/burin-history-panel.h"
#include "app/panels/burin-initializers-panel.h"
#include "app/running/burin-inputs-panel.h"
#include "app/panels/burin-outline.h"
#include "app/panels/burin-problems-panel.h"
#include "app/panels/burin-profile-panel.h"
#include "app/running/burin-run-actions.h"
#include "app/running/burin-run-bar.h"
#include "app/running/burin-debug-panel.h"
#include "app/running/burin-tensor-panel.h"
#include "app/panels/burin-text-view.h"
#include "edit/commands/burin-edit.h"

typedef struct {
  BurinDocument *document;
  BurinDocumentRun *run;
  GtkWindow *window;
  gpointer panel;
} LonePanel;

static void
on_loaded(GObject *source, GAsyncResult *result, gpointer data)
{
  LonePanel *lone = data;
  g_autoptr(GError) error = NULL;

  lone->document = burin_document_load_finish(result, &error);
  g_assert_no_error(error);
}

static LonePanel
show_panel(BurinFixture *f, GType type)
{
  const char *path = burin_test_write_model(f, "model.onnx", burin_test_chain);
  g_autoptr(BurinDocument) lent = NULL;
  LonePanel lone = {0};

  burin_document_load_async(path, NULL, on_loaded, &lone);
  BURIN_WAIT_FOR(lone.document != NULL);
  lone.run = burin_document_get_run(lone.document);
  lone.panel = g_object_new(type, "document", lone.document, NULL);
  g_object_get(lone.panel, "document", &lent, NULL);
  g_assert_true(lent == lone.document);
  lone.window = burin_test_show_alone(f, lone.panel);
  return lone;
}

static void
close_panel(LonePanel *lone)
{
  g_object_add_weak_pointer(G_OBJECT(lone->document), (gpointer *)&lone->document);
  g_object_unref(lone->document);
  gtk_window_destroy(lone->window);
  BURIN_WAIT_FOR(lone->document == NULL);
}

static void
edit(LonePanel *lone, const char *script)
{
  g_autoptr(GError) error = NULL;

  burin_edit_apply(burin_document_get_model(lone->document), script, &error);
  g_assert_no_error(error);
}

static void
advance(LonePanel *lone, BurinStepKind kind)
{
  burin_debugger_advance(burin_document_run_follow(lone->run), kind);
  BURIN_WAIT_FOR(!burin_document_run_is_following(lone->run));
}

static void
test_problems(BurinFixture *f)
{
  LonePanel lone = show_panel(f, BURIN_TYPE_PROBLEMS_PANEL);

  burin_test_find("no-problems");
  edit(&lone, "add-node Relu --name stray --inputs x --outputs unused");
  burin_test_assert_row("problems", 0, "stray");
  close_panel(&lone);
}

static void
test_history(BurinFixture *f)
{
  LonePanel lone = show_panel(f, BURIN_TYPE_HISTORY_PANEL);

  edit(&lone, "bypass leaky");
  burin_test_assert_row("history", 1, "bypass leaky");
  close_panel(&lone);
}

static void
test_initializers(BurinFixture *f)
{
  LonePanel lone = show_panel(f, BURIN_TYPE_INITIALIZERS_PANEL);

  edit(&lone, "add-initializer bias float32[2] [1,2]");
  burin_test_assert_row("initializers", 0, "w,");
  burin_test_click_header(f, "initializers", 0);
  burin_test_assert_row("initializers", 0, "bias,");
  close_panel(&lone);
}

static void
test_inputs(BurinFixture *f)
{
  LonePanel lone = show_panel(f, BURIN_TYPE_INPUTS_PANEL);
  BurinInputSetup *setup = burin_debugger_get_setup(burin_document_run_get_debugger(lone.run));

  burin_test_enter(f, "input-text-x", "[[1, 2, 3, 4]]");
  g_assert_cmpstr(burin_input_setup_get(setup, "x")->text, ==, "[[1, 2, 3, 4]]");
  close_panel(&lone);
}

static void
test_run(BurinFixture *f)
{
  LonePanel lone = show_panel(f, BURIN_TYPE_DEBUG_PANEL);

  advance(&lone, BURIN_STEP_OVER);
  burin_test_assert_row("stack", 0, "Main graph scale");
  burin_test_assert_operand(2, "Out: scaled, not computed yet");
  burin_document_run_toggle_operator_breakpoint(lone.run, "Softmax");
  burin_test_assert_row("breakpoints", 0, "Softmax every node");
  close_panel(&lone);
}

static void
test_tensor(BurinFixture *f)
{
  LonePanel lone = show_panel(f, BURIN_TYPE_TENSOR_PANEL);

  advance(&lone, BURIN_STEP_CONTINUE);
  g_assert_cmpint(burin_test_get_shown()->rank, ==, 2);
  close_panel(&lone);
}

static void
test_profile(BurinFixture *f)
{
  enum { NODE_TABLE = 4 };
  LonePanel lone = show_panel(f, BURIN_TYPE_PROFILE_PANEL);

  burin_test_click(f, burin_test_find("start-measuring"));
  BURIN_WAIT_FOR(burin_document_run_get_profile(lone.run) != NULL);
  gtk_drop_down_set_selected(burin_test_find("profile-mode"), NODE_TABLE);
  burin_test_click_header(f, "profile-table", 0);
  burin_test_assert_row("profile-table", 0, "leaky, LeakyRelu");
  burin_test_assert_row("profile-table", 2, "soft, Softmax");
  close_panel(&lone);
}

static void
test_compare(BurinFixture *f)
{
  LonePanel lone = show_panel(f, BURIN_TYPE_COMPARE_PANEL);
  GtkWidget *view = burin_panel_new(BURIN_TYPE_COMPARE_VIEW, lone.document);

  gtk_box_append(lone.panel, view);
  burin_compare_panel_set_view(lone.panel, BURIN_COMPARE_VIEW(view));
  g_assert_nonnull(burin_test_find_text("Choose what to compare with"));
  burin_test_edit_document(lone.document, "bypass leaky");
  burin_test_click(f, burin_test_find("compare-saved"));
  burin_test_assert_row("compare-list", 0, "removed node, leaky");
  BURIN_WAIT_FOR(burin_canvas_get_scene(burin_test_find("first-canvas")) != NULL);
  g_assert_null(burin_test_find_text("Choose what to compare with"));
  close_panel(&lone);
}

static void
test_outline(BurinFixture *f)
{
  LonePanel lone = show_panel(f, BURIN_TYPE_OUTLINE);
  BurinTable *outline = burin_test_find("outline");

  advance(&lone, BURIN_STEP_OVER);
  BURIN_WAIT_FOR(burin_table_get_selected(outline) >= 0);
  burin_test_assert_row("outline", burin_table_get_selected(outline), "Mul scale");
  close_panel(&lone);
}

static void
test_text(BurinFixture *f)
{
  LonePanel lone = show_panel(f, BURIN_TYPE_TEXT_VIEW);
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(burin_test_find("text"));
  g_autofree char *text = NULL;

  BURIN_WAIT_FOR(gtk_text_buffer_get_char_count(buffer) > 0);
  g_object_get(buffer, "text", &text, NULL);
  burin_assert_contains(text, "LeakyRelu");
  close_panel(&lone);
}

static void
test_run_bar(BurinFixture *f)
{
  LonePanel lone = show_panel(f, BURIN_TYPE_RUN_BAR);
  g_autoptr(BurinRunActions) actions = burin_run_actions_new(lone.document, lone.panel);

  gtk_widget_insert_action_group(GTK_WIDGET(lone.window), "run", G_ACTION_GROUP(actions));
  g_clear_object(&actions);
  g_assert_false(gtk_widget_get_visible(lone.panel));
  advance(&lone, BURIN_STEP_OVER);
  g_assert_cmpstr(burin_test_label("run-status"), ==, "Paused before “scale” (Mul)");
  burin_test_click(f, burin_test_find("continue"));
  BURIN_WAIT_FOR(burin_document_run_get_view(lone.run)->state == BURIN_SESSION_FINISHED);
  close_panel(&lone);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/panels/problems", test_problems);
  burin_test_add("/panels/history", test_history);
  burin_test_add("/panels/initializers", test_initializers);
  burin_test_add("/panels/inputs", test_inputs);
  burin_test_add("/panels/run", test_run);
  burin_test_add("/panels/tensor", test_tensor);
  burin_test_add("/panels/profile", test_profile);
  burin_test_add("/panels/compare", test_compare);
  burin_test_add("/panels/outline", test_outline);
  burin_test_add("/panels/text", test_text);
  burin_test_add("/panels/run-bar", test_run_bar);
  return burin_test_run();
}

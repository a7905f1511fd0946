/* Edits whose answers come later: cancelling them, and what the widgets do while they wait. */
#include "burin-app-testing.h"

#include "app/widgets/burin-number-grid.h"

#define N_SLOW_LINES 200000

/* Starts an edit that would outlast the test. Others wait behind it, so nothing settles until it
 * ends. */
static BurinCommand *
close_gate(BurinFixture *f)
{
  g_autoptr(GString) script = g_string_new(NULL);

  for (guint i = 0; i < N_SLOW_LINES; i++)
    g_string_append(script, "add-node Neg --inputs x\n");

  BurinCommand *gate = burin_command_new_script(script->str);

  burin_document_edit(f->document, gate);
  return gate;
}

static void
open_gate(BurinFixture *f, BurinCommand *gate)
{
  burin_document_cancel_edit(f->document, gate);
  burin_command_unref(gate);
  burin_test_settle(f);
}

static void
press_enter(GtkEditable *entry)
{
  g_signal_emit_by_name(gtk_editable_get_delegate(entry), "activate");
}

static GtkEditable *
enter(const char *name, const char *text)
{
  GtkEditable *entry = burin_test_find(name);

  gtk_widget_grab_focus(GTK_WIDGET(entry));
  gtk_editable_set_text(entry, text);
  press_enter(entry);
  return entry;
}

static void
close_dialog_of(gpointer widget)
{
  gtk_window_close(GTK_WINDOW(gtk_widget_get_root(widget)));
}

static guint
count_steps(BurinFixture *f)
{
  return burin_model_get_n_steps(burin_document_get_model(f->document));
}

static void
select_named(BurinFixture *f, const char *name)
{
  burin_document_select(f->document, burin_object_get_id(burin_test_lookup(f, name)));
}

static void
test_cancel_button(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);

  BurinModel *model = burin_document_get_model(f->document);
  g_autoptr(GBytes) before = burin_model_save_bytes(model, BURIN_STORAGE_EMBED, NULL);
  g_autoptr(BurinCommand) command = close_gate(f);

  g_signal_emit_by_name(burin_find_widget(burin_test_find("busy"), "GtkButton"), "clicked");
  burin_test_settle(f);

  g_autoptr(GBytes) after = burin_model_save_bytes(model, BURIN_STORAGE_EMBED, NULL);

  g_assert_true(g_bytes_equal(before, after));
  g_assert_cmpuint(count_steps(f), ==, 0);
  g_assert_false(burin_document_is_modified(f->document));
  g_assert_false(burin_window_can_activate(f->window, "page.undo"));
}

static void
test_closing_dialogs(BurinFixture *f)
{
  burin_test_open(f, "add-input x float32[N,3]\ny = Neg(x * 1)\nadd-output y");
  burin_test_activate(f, "edit.pin-dims");

  BurinCommand *gate = close_gate(f);

  close_dialog_of(enter("answer-0", "N=2"));
  open_gate(f, gate);
  g_assert_cmpuint(count_steps(f), ==, 0);

  burin_test_activate(f, "compose.passes");
  BURIN_WAIT_FOR(burin_test_find_text("Nodes: 2 before, 1 after") != NULL);
  gate = close_gate(f);
  g_signal_emit_by_name(burin_test_find("confirm"), "clicked");
  close_dialog_of(burin_test_find("confirm"));
  open_gate(f, gate);
  g_assert_cmpuint(count_steps(f), ==, 0);
}

static void
test_prompt(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_activate(f, "edit.add-input");

  BurinCommand *gate = close_gate(f);
  GtkEditable *entry = enter("answer-0", "x");

  open_gate(f, gate);
  g_assert_nonnull(strstr(gtk_label_get_text(burin_test_find("refusal")), "“x”"));
  g_assert_cmpstr(gtk_editable_get_text(entry), ==, "x");

  gate = close_gate(f);
  enter("answer-0", "first");
  enter("answer-0", "second");
  open_gate(f, gate);
  g_assert_cmpuint(count_steps(f), ==, 1);
  g_assert_nonnull(burin_test_lookup(f, "first"));
}

static void
test_expression(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_activate(f, "compose.expression");

  BurinCommand *gate = close_gate(f);
  GtkEditable *entry = enter("expression", "Neg(x)");

  press_enter(entry);
  g_assert_cmpstr(gtk_editable_get_text(entry), ==, "");
  enter("expression", "Exp(x)");
  gtk_editable_set_text(entry, "Abs(");
  open_gate(f, gate);
  g_assert_cmpuint(count_steps(f), ==, 2);
  g_assert_cmpstr(gtk_editable_get_text(entry), ==, "Abs(");

  gate = close_gate(f);
  enter("expression", "Neg(missing)");
  open_gate(f, gate);
  g_assert_cmpuint(count_steps(f), ==, 2);
  g_assert_cmpstr(gtk_editable_get_text(entry), ==, "Neg(missing)");
}

/* The form is made anew while the answer is due. */
static void
test_field(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  select_named(f, "leaky");
  burin_test_settle(f);

  BurinCommand *gate = close_gate(f);
  g_autoptr(GtkEditable) first = g_object_ref(enter("attribute-alpha", "fast"));

  burin_document_set_trial_size(f->document, "N", 2);
  BURIN_WAIT_FOR(burin_test_find("attribute-alpha") != first);
  open_gate(f, gate);
  g_assert_nonnull(strstr(gtk_label_get_text(burin_test_find("refusal")), "fast"));
  g_assert_cmpstr(gtk_editable_get_text(burin_test_find("attribute-alpha")), ==, "fast");

  gate = close_gate(f);
  press_enter(enter("attribute-alpha", "0.25"));
  enter("attribute-alpha", "0.5");
  open_gate(f, gate);
  g_assert_cmpuint(count_steps(f), ==, 2);
  burin_assert_step(f, "set-attr leaky alpha 0.5");
}

static void
test_field_gone(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  select_named(f, "leaky");
  burin_test_settle(f);

  BurinCommand *gate = close_gate(f);

  enter("attribute-alpha", "sluggish");
  select_named(f, "soft");
  burin_test_find("attribute-axis");
  open_gate(f, gate);
  g_assert_nonnull(burin_test_find_text("sluggish"));
  g_assert_cmpuint(count_steps(f), ==, 0);
}

static void
test_weight_grid(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  select_named(f, "w");
  burin_test_activate(f, "edit.show-values");

  BurinNumberGrid *grid = burin_test_find("weight-grid");

  burin_test_click(f, grid);
  burin_test_input(f, "key Home");

  BurinCommand *gate = close_gate(f);

  g_assert_true(
      g_spawn_command_line_sync("xdotool key 8 Return Down 9 Return Down", NULL, NULL, NULL, NULL));
  BURIN_WAIT_FOR(burin_number_grid_get_cursor(grid) == 2);
  open_gate(f, gate);
  burin_assert_step(f, "set-element w [1] 9");
  burin_test_activate(f, "page.undo");
  burin_assert_step(f, "set-element w [0] 8");
}

static void
test_closing_the_tab(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_activate(f, "compose.expression");

  g_autoptr(BurinCommand) gate = close_gate(f);

  enter("producer-name", "someone");
  enter("expression", "Neg(x)");
  g_object_add_weak_pointer(G_OBJECT(f->document), (gpointer *)&f->document);
  gtk_widget_activate_action(GTK_WIDGET(f->window), "win.close-tab", NULL);
  burin_test_respond(f, "discard");
  BURIN_WAIT_FOR(f->document == NULL);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/long-edits/cancel-button", test_cancel_button);
  burin_test_add("/long-edits/closing-dialogs", test_closing_dialogs);
  burin_test_add("/long-edits/prompt", test_prompt);
  burin_test_add("/long-edits/expression", test_expression);
  burin_test_add("/long-edits/field", test_field);
  burin_test_add("/long-edits/field-gone", test_field_gone);
  burin_test_add("/long-edits/weight-grid", test_weight_grid);
  burin_test_add("/long-edits/closing-the-tab", test_closing_the_tab);
  return burin_test_run();
}

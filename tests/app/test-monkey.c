/* Seeded random actions, often without waiting for the last to finish. Any crash, warning or leak
 * fails it, and undoing everything must give each model its first bytes back. BURIN_MONKEY_SEED
 * (the first) and BURIN_MONKEY_STEPS choose other or longer runs. */
#include "burin-app-testing.h"

#include "app/widgets/burin-picker.h"

#define MAX_TABS 3
#define N_SEEDS 3

static guint n_alive; /* pages and documents */

static const char *const words[] = {"1",    "0.5",  "[1,2]", "Relu",         "x",   "If",
                                    "Loop", "",     "w",     "float32[2,N]", "Add", "<b>&",
                                    "13",   "a 'b", "-1",    "Concat"};

static guint
read_number(const char *variable, guint usual)
{
  return g_getenv(variable) != NULL ? g_ascii_strtoull(g_getenv(variable), NULL, 10) : usual;
}

static void
collect(GtkWidget *widget, GType type, GPtrArray *found)
{
  if (!gtk_widget_get_mapped(widget) || !gtk_widget_is_sensitive(widget) ||
      GTK_IS_WINDOW_CONTROLS(widget))
    return;
  if (G_TYPE_CHECK_INSTANCE_TYPE(widget, type))
    g_ptr_array_add(found, widget);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    collect(child, type, found);
}

static gpointer
pick_widget(GRand *rand, gpointer root, GType type)
{
  g_autoptr(GPtrArray) found = g_ptr_array_new();

  collect(root, type, found);
  return found->len > 0 ? found->pdata[g_rand_int_range(rand, 0, found->len)] : NULL;
}

static void
type_something(GRand *rand, gpointer root)
{
  GtkText *text = pick_widget(rand, root, GTK_TYPE_TEXT);

  if (text == NULL)
    return;
  gtk_editable_set_text(GTK_EDITABLE(text), words[g_rand_int_range(rand, 0, G_N_ELEMENTS(words))]);
  g_signal_emit_by_name(text, "activate");
}

static GtkWindow *
find_dialog(BurinFixture *f)
{
  GListModel *windows = gtk_window_get_toplevels();

  for (guint i = g_list_model_get_n_items(windows); i-- > 0;) {
    g_autoptr(GtkWindow) window = g_list_model_get_item(windows, i);
    if (window != (GtkWindow *)f->window && gtk_widget_get_visible(GTK_WIDGET(window)))
      return window;
  }
  return NULL;
}

static gboolean
has_folder(GtkFileChooser *chooser)
{
  g_autoptr(GFile) folder = gtk_file_chooser_get_current_folder(chooser);

  return folder != NULL;
}

static void
answer_dialogs(BurinFixture *f, GRand *rand)
{
  GtkWindow *dialog;

  for (int tries = 0; (dialog = find_dialog(f)) != NULL; tries++) {
    GtkButton *button =
        ADW_IS_MESSAGE_DIALOG(dialog) ? pick_widget(rand, dialog, GTK_TYPE_BUTTON) : NULL;

    /* A chooser that is cancelled before it has found its folder reports that in a dialog. */
    if (GTK_IS_FILE_CHOOSER(dialog))
      BURIN_WAIT_FOR(has_folder(GTK_FILE_CHOOSER(dialog)));
    if (GTK_IS_DIALOG(dialog))
      gtk_dialog_response(GTK_DIALOG(dialog), GTK_RESPONSE_CANCEL);
    else if (tries > 2)
      gtk_window_close(dialog);
    else if (button != NULL)
      g_signal_emit_by_name(button, "clicked");
    else
      type_something(rand, dialog);
    while (tries > 2 && g_main_context_iteration(NULL, FALSE))
      continue;
  }
}

static void
activate_something(BurinFixture *f, GRand *rand)
{
  /* These would end the run, overwrite the models, or only slow it down. */
  static const char *const spared[] = {
      "win.quit",        "win.new",   "win.about",   "win.shortcuts",
      "win.preferences", "page.save", "page.reload", NULL};
  const GArray *all = burin_actions_get_all();

  for (;;) {
    const char *action =
        g_array_index(all, BurinActionInfo, g_rand_int_range(rand, 0, all->len)).action;
    g_autoptr(GVariant) target = NULL;
    g_autofree char *name = NULL;

    if (g_strv_contains(spared, action) || !burin_window_can_activate(f->window, action))
      continue;
    g_test_message("%s", action);
    g_action_parse_detailed_name(action, &name, &target, NULL);
    gtk_widget_activate_action_variant(GTK_WIDGET(f->window), name, target);
    return;
  }
}

static void
select_something(BurinDocument *document, GRand *rand)
{
  BurinModel *model = burin_document_get_model(document);
  guint id = g_rand_int_range(rand, 0, burin_model_get_n_ids(model));

  if (g_rand_int_range(rand, 0, 4) == 0 && BURIN_IS_NODE(burin_model_lookup(model, id)))
    burin_document_toggle_selected(document, id);
  else
    burin_document_reveal(document, id);
}

static void
click_something(BurinPage *page, GRand *rand)
{
  GtkWidget *button = pick_widget(rand, page, GTK_TYPE_BUTTON);

  /* A popover would hold on to the pointer. */
  if (g_object_get_data(G_OBJECT(button), "menu") == NULL &&
      !GTK_IS_MENU_BUTTON(gtk_widget_get_parent(button)) &&
      !GTK_IS_DROP_DOWN(gtk_widget_get_parent(button)))
    g_signal_emit_by_name(button, "clicked");
}

static void
assert_undoes_to_file(BurinDocument *document)
{
  BurinModel *model = burin_document_get_model(document);
  guint position = burin_model_get_position(model);
  g_autofree char *original = NULL;
  gsize size;

  if (burin_document_get_path(document) == NULL)
    return;
  burin_model_jump(model, 0);

  g_autoptr(GBytes) bytes = burin_model_save_bytes(model, BURIN_STORAGE_KEEP, NULL);

  g_assert_true(g_file_get_contents(burin_document_get_path(document), &original, &size, NULL));
  g_assert_cmpmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), original, size);
  burin_model_jump(model, position);
}

static void
write_models(BurinFixture *f, const char **paths)
{
  g_autoptr(GString) layers =
      g_string_new("set-opset 18\nadd-input v0 float32[N,4]\nadd-initializer w float32[4] 2\n");
  g_autofree char *nested =
      g_strconcat(burin_test_chain,
                  "add-initializer n int64[] 3\nadd-initializer c bool[] true\n"
                  "add-node Loop --name loop --inputs n c y --outputs looped\n"
                  "add-node If --name choose --inputs c --in loop.body\nadd-output looped",
                  NULL);

  for (int i = 0; i < 24; i++)
    g_string_append_printf(layers,
                           "add-node Add --name /block.%d/n%d --inputs v%d w --outputs v%d\n",
                           i / 4, i % 4, i, i + 1);
  g_string_append(layers, "add-output v24");
  paths[0] = burin_test_write_model(f, "chain.onnx", burin_test_chain);
  paths[1] = burin_test_write_model(f, "nested.onnx", nested);
  paths[2] = burin_test_write_model(f, "layers.onnx", layers->str);
}

static void
count_death(gpointer data)
{
  n_alive--;
}

static void
watch(gpointer object)
{
  if (g_object_get_data(object, "watched") == NULL) {
    g_object_set_data_full(object, "watched", object, count_death);
    n_alive++;
  }
}

static void
open_and_watch(BurinFixture *f, const char *path)
{
  burin_test_open_file(f, path);
  watch(f->page);
  watch(f->document);
}

static void
discard_if_asked(BurinFixture *f)
{
  gpointer dialog = find_dialog(f);

  if (ADW_IS_MESSAGE_DIALOG(dialog) && adw_message_dialog_has_response(dialog, "save"))
    burin_test_respond(f, "discard");
}

static void
close_at_once(BurinFixture *f)
{
  gtk_widget_activate_action(GTK_WIDGET(f->window), "win.close-tab", NULL);
  discard_if_asked(f);
}

/* None of this work would end by itself, or soon, so the tab has to stop it. */
static void
test_close_while_busy(BurinFixture *f)
{
  static const char *const actions[] = {"run.continue", "profile.measure", "compare.saved",
                                        "page.flat"};
  g_autoptr(GString) script = g_string_new(burin_test_chain);

  g_string_append(script, "add-initializer n int64[] 1000000000000\nadd-initializer c bool[] true\n"
                          "add-node Loop --name loop --inputs n c y --outputs v0\n");
  for (int i = 0; i < 400; i++)
    g_string_append_printf(script,
                           "add-node Add --name /block.%d/n%d --inputs v%d v%d --outputs v%d\n",
                           i / 20, i, i, i * i % (i + 7) % (i + 1), i + 1);
  g_string_append(script, "add-output v400");

  const char *path = burin_test_write_model(f, "endless.onnx", script->str);

  for (guint i = 0; i < 2 * G_N_ELEMENTS(actions); i++) {
    open_and_watch(f, path);
    g_assert_true(gtk_widget_activate_action(GTK_WIDGET(f->window), actions[i / 2], NULL));
    for (gint64 end = g_get_monotonic_time() + 50 * G_TIME_SPAN_MILLISECOND;
         i % 2 == 1 && g_get_monotonic_time() < end;)
      g_main_context_iteration(NULL, FALSE);
    close_at_once(f);
    BURIN_WAIT_FOR(n_alive == 0);
  }
}

static void
test_monkey(BurinFixture *f)
{
  guint round = g_ascii_strtoull(strrchr(g_test_get_path(), '/') + 1, NULL, 10);
  g_autoptr(GRand) rand = g_rand_new_with_seed(read_number("BURIN_MONKEY_SEED", 1) + round);
  const char *paths[MAX_TABS];

  write_models(f, paths);
  for (guint step = read_number("BURIN_MONKEY_STEPS", 150); step > 0; step--) {
    BurinPage *page = burin_window_get_page(f->window);
    int dice = g_rand_int_range(rand, 0, 100);

    if (page == NULL || dice < 3) {
      open_and_watch(f, paths[g_rand_int_range(rand, 0, MAX_TABS)]);
    } else if (dice < 6) {
      assert_undoes_to_file(burin_page_get_document(page));
      close_at_once(f);
    } else if (dice < 30) {
      select_something(burin_page_get_document(page), rand);
    } else if (dice < 40) {
      type_something(rand, page);
    } else if (dice < 50) {
      click_something(page, rand);
    } else {
      activate_something(f, rand);
    }
    discard_if_asked(f);
    answer_dialogs(f, rand);
    if (g_rand_int_range(rand, 0, 3) == 0)
      burin_test_settle(f);
    for (int turns = g_rand_int_range(rand, 0, 4); turns > 0; turns--)
      g_main_context_iteration(NULL, FALSE);
  }
  while (burin_window_get_page(f->window) != NULL) {
    assert_undoes_to_file(burin_page_get_document(burin_window_get_page(f->window)));
    close_at_once(f);
    answer_dialogs(f, rand);
  }
  BURIN_WAIT_FOR(n_alive == 0);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/monkey/close-while-busy", test_close_while_busy);
  for (int round = 0; round < N_SEEDS; round++) {
    g_autofree char *path = g_strdup_printf("/monkey/round/%d", round);

    burin_test_add(path, test_monkey);
  }
  return burin_test_run();
}

/* The window's frame: its menus, where the focus goes, its panels when empty, and small screens. */
#include "burin-debug-testing.h"

#include "app/shell/burin-menus.h"
#include "app/widgets/burin-panel.h"

#include <math.h>

#define NARROW 640

static const char *const panels[] = {"problems", "history", "initializers", "patterns", "inputs",
                                     "tensor",   "debug",   "profile",      "memory",   "compare"};

static void
note_listed(const BurinActionInfo *info, const char *menu, const char *place, gpointer listed)
{
  g_hash_table_add(listed, g_strndup(info->action, strcspn(info->action, ":")));
  g_hash_table_add(listed, g_strdup(info->action));
}

static void
assert_group_is_listed(gpointer prefix, gpointer group, gpointer listed)
{
  /* These answer a question that a bar asks. */
  static const char *const answers[] = {"page.keep", "win.cancel-opening", NULL};
  g_auto(GStrv) names = g_action_group_list_actions(group);

  for (char **name = names; *name != NULL; name++) {
    g_autofree char *action = g_strconcat(prefix, ".", *name, NULL);

    if (g_action_group_get_action_parameter_type(group, *name) == NULL &&
        !g_strv_contains(answers, action) && !g_hash_table_contains(listed, action))
      g_error("%s is in no menu", action);
  }
}

static void
test_every_action_is_in_a_menu(BurinFixture *f)
{
  g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

  burin_test_open(f, burin_test_chain);
  burin_menus_for_each(note_listed, listed);
  for (guint i = 0; i < burin_actions_get_all()->len; i++) {
    const char *action = g_array_index(burin_actions_get_all(), BurinActionInfo, i).action;

    if (!g_hash_table_contains(listed, action))
      g_error("%s is in no menu", action);
  }
  g_hash_table_foreach(burin_page_get_actions(f->page), assert_group_is_listed, listed);
  assert_group_is_listed("win", f->window, listed);
  for (gsize i = 0; i < G_N_ELEMENTS(panels); i++)
    assert_group_is_listed((char *)panels[i],
                           burin_panel_get_actions(burin_page_show_panel(f->page, panels[i])),
                           listed);

  /* The search has all but itself. */
  burin_test_activate(f, "win.commands");
  g_assert_cmpuint(burin_table_get_count(burin_test_find("choices")), ==,
                   burin_actions_get_all()->len - 1);
  gtk_editable_set_text(burin_test_find("query"), "slowest");
  burin_test_assert_row("choices", 0, "Measure the Time");
  burin_test_assert_row("choices", 0, "Ctrl+F5");
  burin_test_enter(f, "query", "Bypass");
  BURIN_WAIT_FOR(burin_test_find_text("“Bypass” has nothing to act on") != NULL);
}

static void
test_keys_stay(BurinFixture *f)
{
  static const char *const released[][2] = {
#include "released-keys.inc"
  };
  g_autoptr(GHashTable) bound = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

  burin_test_open(f, burin_test_chain);
  for (guint i = 0; i < burin_actions_get_all()->len; i++) {
    const BurinActionInfo *info = &g_array_index(burin_actions_get_all(), BurinActionInfo, i);
    g_auto(GStrv) keys = g_strsplit(info->keys != NULL ? info->keys : "", "|", -1);

    for (char **key = keys; *key != NULL; key++)
      if (!g_hash_table_insert(bound, g_strdup(*key), (char *)info->action))
        g_error("%s has two meanings", *key);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(released); i++)
    g_assert_cmpstr(g_hash_table_lookup(bound, released[i][0]), ==, released[i][1]);
}

static gboolean
canvas_has_focus(BurinFixture *f)
{
  return gtk_widget_is_focus(GTK_WIDGET(f->canvas));
}

static void
test_focus(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_click_object(f, "leaky");
  /* On the canvas, the b would bypass the node and the o make an output. */
  burin_test_input(f, "key ctrl+h type 'set-doc soft bob'");
  burin_test_input(f, "key Return");
  burin_assert_step(f, "set-doc soft bob");
  g_assert_cmpuint(burin_model_get_n_steps(burin_document_get_model(f->document)), ==, 1);

  /* The key goes back to the panel, and only from there hides it. */
  burin_test_input(f, "key Escape");
  g_assert_true(canvas_has_focus(f));
  burin_test_input(f, "key ctrl+h");
  g_assert_true(burin_holds_focus(burin_test_find("command")));
  burin_test_input(f, "key ctrl+h");
  g_assert_null(burin_test_find_text("Save as Script"));
  g_assert_true(canvas_has_focus(f));

  for (gsize i = 0; i < G_N_ELEMENTS(panels); i++) {
    g_autofree char *action = g_strconcat("page.panel::", panels[i], NULL);

    burin_test_activate(f, action);
    if (!burin_holds_focus(burin_page_show_panel(f->page, panels[i])))
      g_error("the focus is not in %s", panels[i]);
    burin_test_input(f, "key Escape");
    g_assert_true(canvas_has_focus(f));
  }
  burin_test_input(f, "key ctrl+t");
  g_assert_false(canvas_has_focus(f));
  burin_test_input(f, "key ctrl+g ctrl+shift+b");
  g_assert_true(burin_holds_focus(burin_test_find("outline")));
  burin_test_input(f, "key ctrl+b");
  g_assert_true(canvas_has_focus(f));
}

static void
test_menus(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_click_object(f, "leaky");
  burin_test_click(f, burin_test_find("edit-menu"));
  BURIN_WAIT_FOR(burin_test_find_menu_item("Bypass") != NULL);
  burin_test_click(f, burin_test_find_menu_item("Bypass"));
  BURIN_WAIT_FOR(burin_document_is_modified(f->document));
  burin_assert_step(f, "bypass leaky");
  g_assert_true(canvas_has_focus(f));

  burin_test_point_at(f, f->canvas, 10, 10);
  burin_test_input(f, "key alt+e");
  BURIN_WAIT_FOR(burin_test_find_menu_item("History") != NULL);
  burin_test_click(f, burin_test_find_menu_item("History"));
  g_assert_true(burin_holds_focus(burin_test_find("command")));
}

static gpointer
find_mapped(GtkWidget *widget, GType type)
{
  gpointer found = G_TYPE_CHECK_INSTANCE_TYPE(widget, type) ? widget : NULL;

  if (!gtk_widget_get_mapped(widget))
    return NULL;
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = find_mapped(child, type);
  return found;
}

static void
test_empty_panels(BurinFixture *f)
{
  static const char *const with_pages[] = {"history", "initializers", "tensor",
                                           "profile", "memory",       "compare"};

  burin_test_activate(f, "win.new");

  BurinPage *page = burin_window_get_page(f->window);

  for (gsize i = 0; i < G_N_ELEMENTS(with_pages); i++) {
    GtkWidget *panel = burin_page_show_panel(page, with_pages[i]);

    BURIN_WAIT_FOR(find_mapped(panel, ADW_TYPE_STATUS_PAGE) != NULL);

    gpointer empty = find_mapped(panel, ADW_TYPE_STATUS_PAGE);
    gpointer button = find_mapped(empty, GTK_TYPE_BUTTON);

    g_assert_cmpuint(strlen(adw_status_page_get_description(empty)), >, 30);
    g_assert_true(burin_window_can_activate(f->window, gtk_actionable_get_action_name(button)));
  }
}

static void
test_one_place_to_run(BurinFixture *f)
{
  burin_test_open(f, "set-opset 18\nadd-input x float32[2]\nshifted = x - 1\nroot = Sqrt(shifted)\n"
                     "y = root * 2\nadd-output y");
  g_assert_null(burin_test_find_text("Into"));
  burin_test_click(f, burin_test_find("run-job"));
  burin_test_enter(f, "input-text-x", "[5, 10]");
  burin_test_click(f, burin_test_find("find-nan"));
  BURIN_WAIT_FOR(burin_test_find_text("No node gave a NaN") != NULL);
  burin_test_finish(f);
  g_assert_cmpfloat(burin_tensor_get_double(burin_test_get_shown(), 1), ==, 6);

  burin_test_enter(f, "input-text-x", "[5, 0]");
  burin_test_activate(f, "run.find-nan");
  burin_test_finish(f);
  burin_assert_contains(burin_test_label("run-status"), "(Sqrt) gave a NaN");
  burin_test_assert_operand(0, "[4, -1]");
  burin_test_find("tensor-grid");
  burin_test_find("input-text-x");
  burin_test_click(f, burin_test_find("stop"));
  BURIN_WAIT_FOR(burin_test_find_text("Into") == NULL);
}

static void
test_many_inputs(BurinFixture *f)
{
  g_autoptr(GString) script = g_string_new(burin_test_chain);

  for (int i = 0; i < 14; i++)
    g_string_append_printf(script, "add-input cache%d float32[2]\n", i);
  burin_test_open(f, script->str);
  burin_test_activate(f, "page.panel::inputs");
  g_assert_cmpstr(gtk_button_get_label(burin_test_find("more-inputs")), ==, "9 More Inputs");
  burin_test_click(f, burin_test_find("more-inputs"));
  burin_test_enter(f, "input-text-cache13", "[1, 2, 3]");
  BURIN_WAIT_FOR(burin_test_find_text("expected float32[2]") != NULL);
}

static void
test_chart_by_keyboard(BurinFixture *f)
{
  burin_test_open(f, "set-opset 18\nadd-initializer w float32[2,3] [[1,2,3],[4,5,6]]\n"
                     "y = Relu(w)\nadd-output y");
  burin_test_activate(f, "page.panel::memory");
  BURIN_WAIT_FOR(burin_chart_view_get_chart(burin_test_find("memory-chart")) != NULL);
  g_assert_true(gtk_widget_grab_focus(burin_test_find("memory-chart")));
  burin_test_press(f, "End Return");
  g_assert_true(burin_node_is(burin_document_get_selected(f->document, 0), "Relu"));

  burin_test_select(f, "w");
  burin_test_activate(f, "page.panel::tensor");
  burin_test_find("tensor-grid");
  burin_test_choose(f, "tensor-mode", 1);
  g_assert_true(gtk_widget_grab_focus(burin_test_find("tensor-chart")));
  burin_test_press(f, "Home Down Right Return");
  g_assert_cmpstr(burin_test_label("tensor-cursor"), ==, "[1, 1] = 5");
}

static void
assert_controls_in_sight(GtkWidget *widget, GtkWidget *window)
{
  graphene_rect_t bounds;

  /* What is in a scrolled window can be scrolled to. */
  if (!gtk_widget_get_mapped(widget) || GTK_IS_SCROLLED_WINDOW(widget))
    return;
  if ((GTK_IS_BUTTON(widget) || GTK_IS_EDITABLE(widget)) &&
      gtk_widget_compute_bounds(widget, window, &bounds)) {
    g_assert_cmpfloat(bounds.origin.x, >=, 0);
    g_assert_cmpfloat(bounds.origin.x + bounds.size.width, <=, gtk_widget_get_width(window));
    g_assert_cmpfloat(bounds.origin.y + bounds.size.height, <=, gtk_widget_get_height(window));
  }
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    assert_controls_in_sight(child, window);
}

static void
assert_fits(BurinFixture *f, gpointer window)
{
  burin_test_finish(f);
  g_assert_cmpint(gtk_widget_get_width(window), <=, NARROW);
  g_assert_cmpint(gtk_widget_get_height(window), <=, 680);
  assert_controls_in_sight(window, window);
}

static void
resize(BurinFixture *f, int width)
{
  gtk_window_set_default_size(GTK_WINDOW(f->window), width, 680);
  BURIN_WAIT_FOR(abs(gtk_widget_get_width(GTK_WIDGET(f->window)) - width) < 20);
  burin_test_settle(f);
}

static void
test_narrow(BurinFixture *f)
{
  static const char *const steps[] = {
      "run.continue",       "profile.measure",     "compare.saved",    "page.view::optimized",
      "page.view::text",    "page.show-inspector", "page.view::graph", "page.find",
      "compose.expression", "page.show-outline"};
  static const char *const dialogs[] = {"compose.passes", "edit.extract", "edit.add-initializer",
                                        "edit.add-node",  "run.runtime",  "page.export"};

  burin_test_open(f, burin_test_chain);
  resize(f, NARROW);
  g_assert_cmpint(gtk_widget_get_width(GTK_WIDGET(f->canvas)), >, NARROW - 20);
  for (gsize i = 0; i < G_N_ELEMENTS(steps); i++) {
    burin_test_activate(f, steps[i]);
    assert_fits(f, f->window);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(panels); i++) {
    GtkWidget *panel = burin_page_show_panel(f->page, panels[i]);

    assert_fits(f, f->window);
    g_assert_true(gtk_widget_get_mapped(panel));
  }
  for (gsize i = 0; i < G_N_ELEMENTS(dialogs); i++) {
    burin_test_activate(f, dialogs[i]);

    GtkWindow *dialog = burin_test_find_window(GTK_TYPE_WINDOW);

    g_assert_true(dialog != GTK_WINDOW(f->window));
    BURIN_WAIT_FOR(gtk_widget_get_width(GTK_WIDGET(dialog)) > 0);
    assert_fits(f, dialog);
    gtk_window_close(dialog);
  }

  /* The side panes of a wide window are as they were. */
  resize(f, 1200);
  burin_test_find("outline");
  burin_test_find("inspector-title");
}

static double
get_luminance(BurinColour colour)
{
  static const double weights[] = {0.0722, 0.7152, 0.2126};
  double sum = 0;

  for (int i = 0; i < 3; i++) {
    double level = (colour >> 8 * i & 0xff) / 255.0;

    sum += weights[i] * (level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4));
  }
  return sum;
}

/* As WCAG 2 defines it. */
static double
get_contrast(BurinColour a, BurinColour b)
{
  double ratio = (get_luminance(a) + 0.05) / (get_luminance(b) + 0.05);

  return MAX(ratio, 1 / ratio);
}

static void
test_high_contrast(void)
{
  for (int dark = FALSE; dark <= TRUE; dark++) {
    const BurinTheme *theme = burin_theme_get_high_contrast(dark);
    const BurinColour texts[] = {theme->text,  theme->faint_text, theme->accent,
                                 theme->input, theme->output,     theme->error};
    const BurinColour lines[] = {theme->border, theme->wire, theme->faint_wire, theme->group};

    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
      g_assert_cmpfloat(get_contrast(texts[i], theme->card), >=, 7);
    for (gsize i = 0; i < G_N_ELEMENTS(lines); i++)
      g_assert_cmpfloat(get_contrast(lines[i], theme->background), >=, 3);
    for (BurinCategory category = 0; category < BURIN_N_CATEGORIES; category++)
      g_assert_cmpfloat(get_contrast(0xffffff, burin_theme_get_category_colour(theme, category)),
                        >=, 7);
  }
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/frame/every-action-is-in-a-menu", test_every_action_is_in_a_menu);
  burin_test_add("/frame/keys-stay", test_keys_stay);
  burin_test_add("/frame/focus", test_focus);
  burin_test_add("/frame/menus", test_menus);
  burin_test_add("/frame/empty-panels", test_empty_panels);
  burin_test_add("/frame/one-place-to-run", test_one_place_to_run);
  burin_test_add("/frame/many-inputs", test_many_inputs);
  burin_test_add("/frame/chart-by-keyboard", test_chart_by_keyboard);
  burin_test_add("/frame/narrow", test_narrow);
  g_test_add_func("/frame/high-contrast", test_high_contrast);
  return burin_test_run();
}

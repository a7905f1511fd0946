/* Finding one's way: the canvas, the outline, search and the Text tab. */
#include "burin-app-testing.h"

#include "app/widgets/burin-table.h"

#define N_LAYERS 30

/* Layers named as PyTorch names them, too many to open in full, and then an If. Each has a box. */
static void
open_layers(BurinFixture *f)
{
  g_autoptr(GString) script =
      g_string_new("set-opset 18\nadd-input v0 float32[N,4]\nadd-input c bool[]\n");

  for (int i = 0; i < N_LAYERS * 8; i++)
    g_string_append_printf(script, "add-node %s --name /layer.%d/n%d --inputs v%d --outputs v%d\n",
                           i == 203 ? "Erf" : "Relu", i / 8, i % 8, i, i + 1);
  g_string_append(script, "add-node If --name choose --inputs c --outputs z\n"
                          "add-node Sinh --name inner --inputs v240 --in choose.then_branch\n"
                          "add-output v240\nadd-output z\n");
  burin_test_open(f, script->str);
  burin_test_activate(f, "page.fold-layers");
}

static const BurinItem *
item_of(BurinFixture *f, const char *name, graphene_rect_t *shown)
{
  BurinScene *scene = burin_canvas_get_scene(f->canvas);
  int index = burin_scene_find(scene, burin_object_get_id(burin_test_lookup(f, name)));

  g_assert_cmpint(index, >=, 0);
  if (shown != NULL)
    *shown = burin_canvas_from_scene(f->canvas, burin_scene_rect(scene, index));
  return burin_scene_item(scene, index);
}

static void
assert_selected_in_sight(BurinFixture *f, const char *name)
{
  graphene_rect_t all = GRAPHENE_RECT_INIT(0, 0, gtk_widget_get_width(GTK_WIDGET(f->canvas)),
                                           gtk_widget_get_height(GTK_WIDGET(f->canvas))),
                  shown;

  g_assert_true(burin_document_get_selected(f->document, 0) == burin_test_lookup(f, name));
  g_assert_cmpuint(item_of(f, name, &shown)->id, ==,
                   burin_object_get_id(burin_test_lookup(f, name)));
  g_assert_true(graphene_rect_contains_rect(&all, &shown));
}

static void
test_pointer(BurinFixture *f)
{
  graphene_rect_t before, after;

  open_layers(f);

  BurinPoint fixed = burin_canvas_to_scene(f->canvas, 300, 200);

  burin_test_point_at(f, f->canvas, 300, 200);
  burin_test_input(f, "keydown ctrl click 4 keyup ctrl");
  g_assert_cmpfloat(burin_canvas_get_zoom(f->canvas), >, 1);
  g_assert_cmpfloat_with_epsilon(burin_canvas_to_scene(f->canvas, 300, 200).y, fixed.y, 1);

  item_of(f, "/layer.1/n0", &before);
  burin_test_point_at(f, f->canvas, 20, 200);
  burin_test_input(f, "mousedown 1 mousemove_relative -- 10 -20 mousemove_relative -- 20 -30");
  burin_test_input(f, "mouseup 1");
  item_of(f, "/layer.1/n0", &after);
  g_assert_cmpfloat_with_epsilon(after.origin.y, before.origin.y - 50, 1);

  burin_test_point_at(f, f->canvas, after.origin.x - 30, after.origin.y - 4);
  burin_test_input(f,
                   "keydown shift mousedown 1 mousemove_relative 30 10 mousemove_relative 40 10");
  burin_test_input(f, "mouseup 1 keyup shift");
  g_assert_cmpuint(burin_document_get_n_selected(f->document), ==, 8);

  burin_test_click(f, burin_test_find("fit"));

  BurinRect view = burin_rect_grow(burin_canvas_get_visible_area(f->canvas), 1);
  BurinRect all = burin_scene_get_bounds(burin_canvas_get_scene(f->canvas));

  g_assert_true(burin_rect_contains(&view, &all));
}

static void
test_scopes(BurinFixture *f)
{
  graphene_rect_t before, after;

  open_layers(f);
  g_assert_cmpstr(item_of(f, "/layer.1/n3", NULL)->title, ==, "layer.1");
  item_of(f, "/layer.0/n0", &before);
  burin_test_click_object(f, "/layer.1/n3");
  burin_test_input(f, "key space");
  g_assert_cmpstr(item_of(f, "/layer.1/n3", NULL)->title, ==, "Relu");
  item_of(f, "/layer.0/n0", &after);
  g_assert_cmpfloat_with_epsilon(after.origin.x, before.origin.x, 1);
  g_assert_cmpfloat_with_epsilon(after.origin.y, before.origin.y, 1);

  burin_test_input(f, "key ctrl+Return");
  g_assert_cmpuint(burin_canvas_get_scene(f->canvas)->items->len, ==, 8 + 2);
  burin_test_click(f, burin_test_find_text("Main graph"));
  g_assert_null(burin_canvas_get_scene(f->canvas)->view->scope);
  burin_test_click(f, burin_test_find("flat"));
  g_assert_cmpuint(burin_canvas_get_scene(f->canvas)->items->len, ==, N_LAYERS * 8 + 5);
}

static void
test_keys(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_input(f, "mousemove 600 400 key Home Down Down");
  assert_selected_in_sight(f, "leaky");
  burin_test_input(f, "key u");

  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);

  g_assert_true(marks->flags[burin_object_get_id(burin_test_lookup(f, "scale"))] & BURIN_MARK_LIT);
  g_assert_false(marks->flags[burin_object_get_id(burin_test_lookup(f, "soft"))] & BURIN_MARK_LIT);
  burin_test_input(f, "key c");
  assert_selected_in_sight(f, "soft");
  burin_test_input(f, "key alt+Left p");
  assert_selected_in_sight(f, "scale");
}

static void
test_search(BurinFixture *f)
{
  open_layers(f);
  burin_test_input(f, "mousemove 600 400 key ctrl+f");
  burin_test_enter(f, "search", "op:erf");
  BURIN_WAIT_FOR(burin_document_get_n_selected(f->document) == 1);
  burin_test_settle(f);
  assert_selected_in_sight(f, "/layer.25/n3");

  BurinTable *outline = burin_test_find("outline");
  g_autofree char *row = burin_table_dup_text(outline, burin_table_get_selected(outline));

  g_assert_cmpstr(row, ==, "Erf n3");
  burin_test_enter(f, "search", "/^sinh$/");
  BURIN_WAIT_FOR(burin_document_get_selected(f->document, 0) == burin_test_lookup(f, "inner"));
  burin_test_settle(f);
  assert_selected_in_sight(f, "inner");
  burin_test_enter(f, "search", "/(/");
  BURIN_WAIT_FOR(burin_test_find_text("not a valid regular expression"));
}

static void
test_outline(BurinFixture *f)
{
  open_layers(f);
  gtk_widget_grab_focus(burin_test_find("outline"));
  burin_test_input(f, "mousemove 600 400 key End");
  burin_test_input(f, "key Up");
  g_assert_cmpstr(burin_document_get_selected_scope(f->document)->label, ==, "layer.29");
  burin_test_input(f, "key Right");
  burin_test_input(f, "key Down");
  assert_selected_in_sight(f, "/layer.29/n0");
  burin_test_input(f, "key b");
  g_assert_cmpstr(burin_test_last_step(f), ==, "bypass /layer.29/n0");
}

static gboolean
find_line(GtkTextBuffer *buffer, const char *text, GtkTextIter *found)
{
  gtk_text_buffer_get_start_iter(buffer, found);
  return gtk_text_iter_forward_search(found, text, 0, found, NULL, NULL);
}

static void
test_text(BurinFixture *f)
{
  GtkTextIter line;

  burin_test_open(f, burin_test_chain);
  burin_test_click(f, burin_test_find("text-view"));

  GtkTextBuffer *buffer = gtk_text_view_get_buffer(burin_test_find("text"));

  BURIN_WAIT_FOR(find_line(buffer, "LeakyRelu(", &line));
  gtk_text_buffer_place_cursor(buffer, &line);
  g_assert_true(burin_document_get_selected(f->document, 0) == burin_test_lookup(f, "leaky"));
  burin_test_enter(f, "attribute-alpha", "0.75");
  BURIN_WAIT_FOR(find_line(buffer, "alpha=0.75", &line));
  gtk_drop_down_set_selected(burin_test_find("text-form"), 3);
  BURIN_WAIT_FOR(find_line(buffer, "op_type: \"Softmax\"", &line));
}

static gboolean
shows_text(GtkWidget *widget)
{
  gboolean shows = GTK_IS_LABEL(widget) && gtk_label_get_text(GTK_LABEL(widget))[0] != '\0';

  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && !shows;
       child = gtk_widget_get_next_sibling(child))
    shows = shows_text(child);
  return shows;
}

/* Returns how many controls there are. */
static guint
assert_controls_are_named(GtkWidget *widget)
{
  gboolean is_button =
      GTK_IS_BUTTON(widget) || GTK_IS_CHECK_BUTTON(widget) || GTK_IS_MENU_BUTTON(widget);
  guint count = 0;

  if (!gtk_widget_get_mapped(widget) || GTK_IS_WINDOW_CONTROLS(widget))
    return 0;
  if (is_button || GTK_IS_EDITABLE(widget) || GTK_IS_DROP_DOWN(widget) ||
      GTK_IS_TEXT_VIEW(widget)) {
    if (!(is_button && shows_text(widget)) &&
        !gtk_test_accessible_has_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL) &&
        !gtk_test_accessible_has_relation(GTK_ACCESSIBLE(widget),
                                          GTK_ACCESSIBLE_RELATION_LABELLED_BY))
      g_test_fail_printf("%s %s has no accessible name", G_OBJECT_TYPE_NAME(widget),
                         gtk_widget_get_name(widget));
    return 1;
  }
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    count += assert_controls_are_named(child);
  return count;
}

static void
test_accessible_names(BurinFixture *f)
{
  static const char *const subjects[] = {"x", "scale", "leaky", "w", "y"};
  guint turn = 0;

  burin_test_open(f, burin_test_chain);
  burin_test_activate(f, "page.find");
  burin_test_activate(f, "page.view::text");
  for (GtkWidget *tab = burin_test_find("problems-job"); GTK_IS_TOGGLE_BUTTON(tab);
       tab = gtk_widget_get_next_sibling(tab)) {
    g_signal_emit_by_name(tab, "clicked");
    burin_test_settle(f);
    g_assert_cmpuint(assert_controls_are_named(GTK_WIDGET(f->window)), >, 25);
    burin_test_activate(f, "page.view::graph");
    burin_document_select(f->document, burin_object_get_id(burin_test_lookup(
                                           f, subjects[turn++ % G_N_ELEMENTS(subjects)])));
  }
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/viewing/pointer", test_pointer);
  burin_test_add("/viewing/scopes", test_scopes);
  burin_test_add("/viewing/keys", test_keys);
  burin_test_add("/viewing/search", test_search);
  burin_test_add("/viewing/outline", test_outline);
  burin_test_add("/viewing/text", test_text);
  burin_test_add("/viewing/accessible-names", test_accessible_names);
  return burin_test_run();
}

/* Folded layers, named ports, and arranging, with the pointer and the keys. */
#include "burin-app-testing.h"

#include "arrangement/burin-arrangement-file.h"
#include "render/burin-fold-card.h"
#include "render/burin-scene-colours.h"

#include <glib/gstdio.h>

#define N_LAYERS 12

/* Each layer is /layer.N/product, leaky and sum, which make pN, aN and hN+1. */
static void
open_stack(BurinFixture *f)
{
  g_autoptr(GString) script = g_string_new("set-opset 18\nadd-input h0 float32[N,4]\n");

  for (int i = 0; i < N_LAYERS; i++)
    g_string_append_printf(
        script,
        "add-initializer w%1$d float32[4,4] 0.5\nadd-input bias.%1$d float32[4]\n"
        "add-node MatMul --name /layer.%1$d/product --inputs h%1$d w%1$d --outputs p%1$d\n"
        "add-node LeakyRelu --name /layer.%1$d/leaky --inputs p%1$d --outputs a%1$d\n"
        "add-node Add --name /layer.%1$d/sum --inputs a%1$d bias.%1$d --outputs h%2$d\n",
        i, i + 1);
  g_string_append_printf(script, "add-output h%d\n", N_LAYERS);
  burin_test_open(f, script->str);
}

static BurinScene *
scene_of(BurinFixture *f)
{
  return burin_canvas_get_scene(f->canvas);
}

static guint
id_of(BurinFixture *f, const char *name)
{
  return burin_object_get_id(burin_test_lookup(f, name));
}

static int
index_of(BurinFixture *f, const char *name)
{
  return burin_scene_find(scene_of(f), id_of(f, name));
}

static const char *
title_of(BurinFixture *f, const char *name)
{
  return burin_scene_item(scene_of(f), index_of(f, name))->title;
}

static int
find_title(BurinFixture *f, const char *title)
{
  for (guint i = 0; i < scene_of(f)->items->len; i++)
    if (g_str_equal(burin_scene_item(scene_of(f), i)->title, title))
      return i;
  return -1;
}

static graphene_rect_t
locate(BurinFixture *f, int index)
{
  return burin_canvas_from_scene(f->canvas, burin_scene_rect(scene_of(f), index));
}

static void
point_at_title(BurinFixture *f, int index)
{
  graphene_rect_t box = locate(f, index);

  burin_test_point_at(f, f->canvas, box.origin.x + 40,
                      box.origin.y + 13 * burin_canvas_get_zoom(f->canvas));
}

/* At this fraction of the strip's width; beyond its ends are the arrows. */
static void
point_at_strip(BurinFixture *f, double fraction)
{
  BurinRect strip = burin_scene_get_strip(scene_of(f), find_title(f, "layer ×12"));
  graphene_rect_t shown = burin_canvas_from_scene(f->canvas, &strip);

  burin_test_point_at(f, f->canvas, shown.origin.x + fraction * shown.size.width,
                      shown.origin.y + shown.size.height / 2);
}

static void
reveal(BurinFixture *f, const char *name)
{
  burin_document_reveal(f->document, id_of(f, name));
  gtk_widget_grab_focus(GTK_WIDGET(f->canvas));
  burin_test_settle(f);
}

static void
test_stepper(BurinFixture *f)
{
  open_stack(f);
  g_assert_cmpstr(title_of(f, "/layer.7/leaky"), ==, "layer ×12");
  point_at_strip(f, 4.5 / N_LAYERS);
  burin_test_input(f, "click 1");
  g_assert_cmpstr(title_of(f, "/layer.4/leaky"), ==, "LeakyRelu");
  g_assert_cmpstr(title_of(f, "/layer.7/leaky"), ==, "layer.5 … layer.11");

  /* The arrow stays under the pointer, so that clicks add up. */
  point_at_strip(f, 1.04);
  burin_test_input(f, "click 1");
  burin_test_input(f, "click 1");
  g_assert_cmpstr(title_of(f, "/layer.6/leaky"), ==, "LeakyRelu");

  reveal(f, "/layer.6/leaky");
  burin_test_input(f, "key bracketleft");
  g_assert_true(burin_document_get_selected(f->document, 0) ==
                burin_test_lookup(f, "/layer.5/leaky"));
  g_assert_cmpstr(title_of(f, "/layer.5/leaky"), ==, "LeakyRelu");

  reveal(f, "w10");
  g_assert_cmpstr(title_of(f, "/layer.10/product"), ==, "MatMul");
  burin_test_activate(f, "page.fold-layers");
  g_assert_cmpstr(title_of(f, "/layer.2/leaky"), ==, "LeakyRelu");
  g_assert_cmpstr(title_of(f, "bias.2"), ==, "bias.2");
}

static void
test_family(BurinFixture *f)
{
  open_stack(f);
  g_assert_cmpstr(title_of(f, "bias.3"), ==, "bias.*");
  point_at_title(f, index_of(f, "bias.3"));
  burin_test_input(f, "click 1");
  g_assert_cmpuint(burin_document_get_n_selected(f->document), ==, N_LAYERS);
  burin_test_input(f, "key space");
  g_assert_cmpstr(title_of(f, "bias.3"), ==, "bias.3");
  burin_test_input(f, "key space");
  g_assert_cmpstr(title_of(f, "bias.3"), ==, "bias.*");
}

static void
test_marks(BurinFixture *f)
{
  open_stack(f);
  burin_test_edit(f, "disconnect /layer.9/sum 1");
  burin_test_settle(f);

  g_autoptr(BurinMarks) heat =
      burin_marks_new(burin_model_get_n_ids(burin_document_get_model(f->document)));

  for (int i = 0; i < N_LAYERS; i++) {
    g_autofree char *product = g_strdup_printf("/layer.%d/product", i);
    g_autofree char *sum = g_strdup_printf("/layer.%d/sum", i);

    burin_marks_set_heat(heat, id_of(f, product), i);
    burin_marks_set_heat(heat, id_of(f, sum), 2);
  }
  burin_marks_add(heat, id_of(f, "/layer.2/leaky"), BURIN_MARK_BREAKPOINT);
  burin_document_set_marks(f->document, "test", heat);
  burin_test_settle(f);

  const BurinScope *fold = burin_scene_item(scene_of(f), find_title(f, "layer ×12"))->fold;
  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);
  g_autofree BurinLayerMarks *cells = burin_fold_dup_marks(fold, marks);
  g_autofree char *sum = NULL;
  g_autofree char *spread = NULL;

  for (int i = 0; i < N_LAYERS; i++) {
    g_assert_cmpint((cells[i].flags & BURIN_MARK_ERROR) != 0, ==, i == 9);
    g_assert_cmpint((cells[i].flags & BURIN_MARK_BREAKPOINT) != 0, ==, i == 2);
  }
  burin_fold_describe_heat(fold, marks, &sum, &spread);
  g_assert_cmpstr(sum, ==, "Σ 90");
  g_assert_cmpstr(spread, ==, "2 – 13 each");

  g_autoptr(BurinLegend) legend =
      burin_scene_dup_legend(scene_of(f), NULL, burin_theme_get(FALSE), heat);
  const BurinLegendEntry *ramp = (const BurinLegendEntry *)legend->entries->data;

  while (ramp->kind != BURIN_LEGEND_RAMP)
    ramp++;
  g_assert_cmpstr(ramp->label, ==, "90");
}

static void
test_export_of_a_selected_fold(BurinFixture *f)
{
  g_autofree char *dot = NULL;

  open_stack(f);
  burin_document_select_scope(f->document,
                              burin_scene_item(scene_of(f), find_title(f, "layer ×12"))->key);
  burin_test_activate(f, "page.export");
  burin_test_respond(f, "export");
  burin_test_choose_file(f, burin_test_path(f, "part.dot"));
  BURIN_WAIT_FOR(g_file_get_contents(burin_test_path(f, "part.dot"), &dot, NULL, NULL));
  g_assert_nonnull(strstr(dot, "layer ×12"));
  g_assert_null(strstr(dot, "\"layer.5"));
}

static int
count_operator(BurinFixture *f, const char *op)
{
  int n = 0;

  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(burin_canvas_get_graph(f->canvas)))
    n += burin_node_is(node, op);
  return n;
}

static void
test_one_or_all(BurinFixture *f)
{
  open_stack(f);
  reveal(f, "/layer.3/leaky");
  burin_test_activate(f, "edit.bypass");
  burin_test_respond(f, "cancel");
  burin_assert_step(f, "");

  burin_test_activate(f, "edit.insert-node");
  burin_test_enter(f, "query", "tanh");
  burin_test_respond(f, "all");
  g_assert_cmpint(count_operator(f, "Tanh"), ==, N_LAYERS);
  g_assert_cmpuint(burin_document_get_n_selected(f->document), ==, 1);
  g_assert_cmpstr(title_of(f, "/layer.3/leaky"), ==, "LeakyRelu");

  burin_test_activate(f, "edit.bypass");
  burin_test_respond(f, "one");
  g_assert_cmpint(count_operator(f, "Tanh"), ==, N_LAYERS - 1);
  burin_document_undo(f->document);
  burin_document_undo(f->document);
  g_assert_cmpint(count_operator(f, "Tanh"), ==, 0);

  burin_test_activate(f, "page.fold-layers");
  reveal(f, "/layer.3/leaky");
  burin_test_activate(f, "edit.bypass");
  burin_assert_step(f, "bypass /layer.3/leaky");
}

static void
test_named_inputs(BurinFixture *f)
{
  burin_test_open(f, "set-opset 18\nadd-input x float32[1,3,8,8]\nadd-input offset float32[2]\n"
                     "add-initializer w float32[2,3,1,1] 1\n"
                     "add-node Conv --name conv --inputs x w --outputs y\nadd-output y");

  graphene_point_t from = burin_canvas_locate_port(f->canvas, index_of(f, "offset"), 0, FALSE);
  graphene_rect_t conv = locate(f, index_of(f, "conv"));

  burin_test_point_at(f, f->canvas, from.x, from.y);
  burin_test_input(f, "mousedown 1 mousemove_relative 9 9");
  burin_test_point_at(f, f->canvas, conv.origin.x + conv.size.width / 2, conv.origin.y + 30);
  burin_test_input(f, "mouseup 1");
  BURIN_WAIT_FOR(burin_test_find_menu_item("B: ") != NULL);
  burin_assert_step(f, "");
  g_assert_nonnull(burin_test_find_text("X: replaces “x” (the shape does not fit)"));
  g_assert_nonnull(burin_test_find_text("W: replaces the weight “w” (the shape does not fit)"));
  g_assert_cmpstr(gtk_label_get_text(burin_test_find_text("B: empty")), ==, "B: empty");
  burin_test_click(f, burin_test_find_menu_item("B: "));
  burin_assert_step(f, "connect offset conv 2");
}

static float
sideways_from_input(BurinFixture *f, const char *name)
{
  return burin_rect_centre(burin_scene_rect(scene_of(f), index_of(f, name))).x -
         burin_rect_centre(burin_scene_rect(scene_of(f), index_of(f, "x"))).x;
}

static void
pin_note(BurinFixture *f, const char *text)
{
  burin_test_activate(f, "page.note");
  gtk_text_buffer_set_text(gtk_text_view_get_buffer(burin_test_find("note-text")), text, -1);
  burin_test_respond(f, "pin");
}

static const BurinItem *
get_noted_item(BurinFixture *f)
{
  const BurinLayout *layout = scene_of(f)->layout;

  for (guint e = 0; e < layout->edges->len; e++)
    if (burin_layout_net(layout, burin_layout_edge(layout, e)->net)->source ==
        find_title(f, "Note"))
      return burin_scene_item(scene_of(f), burin_layout_edge(layout, e)->sink);
  return NULL;
}

static void
test_moving(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);

  g_autofree char *beside = g_strconcat(f->path, ".burin", NULL);
  graphene_rect_t input = locate(f, index_of(f, "x"));
  graphene_rect_t before = locate(f, index_of(f, "leaky"));

  point_at_title(f, index_of(f, "leaky"));
  burin_test_input(f, "mousedown 1 mousemove_relative -- -20 0 mousemove_relative -- -180 10");
  burin_test_input(f, "mouseup 1");
  g_assert_cmpfloat_with_epsilon(locate(f, index_of(f, "leaky")).origin.x, before.origin.x - 200,
                                 1);
  g_assert_cmpfloat_with_epsilon(locate(f, index_of(f, "x")).origin.x, input.origin.x, 1);
  g_assert_false(burin_document_is_modified(f->document));
  g_assert_true(g_file_test(beside, G_FILE_TEST_EXISTS));

  burin_test_edit(f, "add-node Abs --on scaled\nrename-node leaky other\nrename active result");
  burin_test_settle(f);
  g_assert_cmpfloat_with_epsilon(sideways_from_input(f, "other"), -200, 2);
  burin_document_reload(f->document, TRUE);
  burin_test_settle(f);
  g_assert_cmpfloat_with_epsilon(sideways_from_input(f, "other"), -200, 2);
  burin_document_reload(f->document, FALSE);
  burin_test_settle(f);
  g_assert_cmpfloat_with_epsilon(sideways_from_input(f, "leaky"), -200, 2);

  burin_test_activate(f, "page.reset-layout");
  g_assert_cmpfloat_with_epsilon(sideways_from_input(f, "leaky"), 0, 2);
  g_assert_false(g_file_test(beside, G_FILE_TEST_EXISTS));
}

static void
test_notes_and_groups(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  reveal(f, "soft");
  pin_note(f, "Why here?");
  burin_document_select_many(f->document, (guint[]){id_of(f, "scale"), id_of(f, "leaky")}, 2);
  burin_test_activate(f, "page.group");
  gtk_editable_set_text(burin_test_find("group-name"), "Front");
  burin_test_respond(f, "group");
  burin_test_edit(
      f, "add-node Abs --name between --on scaled\nrename-node soft $'last\\xff%'\nrename y z");
  burin_test_activate(f, "page.save-as");
  burin_test_choose_file(f, burin_test_path(f, "copy.onnx"));
  g_assert_cmpint(g_rename(burin_test_path(f, "copy.onnx"), burin_test_path(f, "moved.onnx")), ==,
                  0);
  g_assert_cmpint(
      g_rename(burin_test_path(f, "copy.onnx.burin"), burin_test_path(f, "moved.onnx.burin")), ==,
      0);

  burin_test_open_file(f, burin_test_path(f, "moved.onnx"));
  g_assert_cmpstr(get_noted_item(f)->title, ==, "Softmax");
  g_assert_cmpuint(burin_scene_item(scene_of(f), find_title(f, "Front"))->scope->n_boxes, ==, 3);

  burin_test_edit(f, "delete z");
  burin_test_settle(f);
  g_assert_null(get_noted_item(f));
  g_assert_cmpint(find_title(f, "Note"), >=, 0);
  burin_document_undo(f->document);
  burin_test_settle(f);
  g_assert_cmpstr(get_noted_item(f)->title, ==, "Softmax");

  burin_document_select_scope(f->document,
                              burin_scene_item(scene_of(f), find_title(f, "Front"))->key);
  burin_test_activate(f, "page.ungroup");
  g_assert_cmpint(find_title(f, "Front"), <, 0);
  g_assert_cmpuint(burin_document_get_n_selected(f->document), ==, 3);
}

static void
test_notes_stay_with_their_nodes(BurinFixture *f)
{
  static const char other[] =
      "{\"burin-arrangement\": 1, \"pins\": [{\"kind\": \"note\", \"text\": \"Theirs\", \"on\": [{}]}]}";

  g_assert_true(g_file_set_contents(burin_test_path(f, "copy.onnx.burin"), other, -1, NULL));
  burin_test_open(f, burin_test_chain);
  burin_test_edit(f, "add-node Neg --on scaled");
  reveal(f, "neg");
  pin_note(f, "Mine");
  burin_document_undo(f->document);
  burin_test_edit(f, "add-node Neg --on active");
  burin_test_settle(f);
  g_assert_null(get_noted_item(f));
  burin_test_activate(f, "page.save-as");
  burin_test_choose_file(f, burin_test_path(f, "copy.onnx"));

  g_autoptr(BurinArrangement) stored = burin_arrangement_load(
      burin_test_path(f, "copy.onnx"), burin_document_get_model(f->document), NULL);

  g_assert_cmpuint(stored->pins->len, ==, 2);
  g_assert_cmpuint(burin_pin_anchor((BurinPin *)stored->pins->pdata[0], 0)->id, ==, 0);
  g_assert_cmpstr(((BurinPin *)stored->pins->pdata[1])->text, ==, "Theirs");
}

static void
test_unreadable_file_stays(BurinFixture *f)
{
  static const char later[] = "{\"burin-arrangement\": 2}";
  g_autofree char *kept = NULL;

  g_assert_true(g_file_set_contents(burin_test_path(f, "model.onnx.burin"), later, -1, NULL));
  burin_test_open(f, burin_test_chain);
  g_assert_nonnull(burin_test_find_text("a later Burin"));
  pin_note(f, "Mine");
  burin_test_edit(f, "rename y z");
  burin_test_activate(f, "page.save");
  g_assert_cmpint(find_title(f, "Note"), >=, 0);
  g_assert_true(g_file_get_contents(burin_test_path(f, "model.onnx.burin"), &kept, NULL, NULL));
  g_assert_cmpstr(kept, ==, later);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/folding/stepper", test_stepper);
  burin_test_add("/folding/family", test_family);
  burin_test_add("/folding/marks", test_marks);
  burin_test_add("/folding/export-selection", test_export_of_a_selected_fold);
  burin_test_add("/folding/one-or-all", test_one_or_all);
  burin_test_add("/folding/named-inputs", test_named_inputs);
  burin_test_add("/folding/moving", test_moving);
  burin_test_add("/folding/notes-and-groups", test_notes_and_groups);
  burin_test_add("/folding/notes-stay", test_notes_stay_with_their_nodes);
  burin_test_add("/folding/unreadable-file-stays", test_unreadable_file_stays);
  return burin_test_run();
}

/* The Inputs and Tensor panels. */
#include "burin-debug-testing.h"

#include "io/data/burin-tensor-file.h"
#include "tensor/burin-format.h"

enum { NUMBERS, HEATMAP, TILES, IMAGE, HISTOGRAM, LARGEST };

static void
assert_figure(const char *name, const char *expected)
{
  g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(gtk_button_get_child(burin_test_find(name)))), ==,
                  expected);
}

static void
assert_tip(double x, double y, const char *part)
{
  g_autofree char *tip = burin_test_pick(burin_test_find("tensor-chart"), x, y, NULL);
  burin_assert_contains(tip, part);
}

static void
test_picture(BurinFixture *f)
{
  enum { IMAGENET = 1 };

  burin_test_open_reference(f, "classifier.onnx", "image", "photo.png");
  burin_test_choose(f, "picture-preset", IMAGENET);

  /* The set-up is still there when the model is opened again. */
  burin_test_activate(f, "win.close-tab");
  burin_test_open_file(f, f->path);
  burin_test_press(f, "F5");
  g_assert_cmpuint(gtk_drop_down_get_selected(burin_test_find("picture-preset")), ==, IMAGENET);

  /* Scores show as the largest ones, with the names of the configuration beside the model. */
  g_assert_cmpuint(gtk_drop_down_get_selected(burin_test_find("tensor-mode")), ==, LARGEST);
  BURIN_WAIT_FOR(burin_test_find_text("Names: config.json") != NULL);
  burin_test_choose(f, "tensor-mode", NUMBERS);
  burin_test_assert_shown(f, "classifier.npz", "scores", -1);
  BurinStats stats;
  burin_tensor_compute_stats(burin_test_get_shown(), &stats);
  burin_test_choose(f, "tensor-mode", LARGEST);
  g_autofree char *winner = g_strdup_printf("class %d", (int)stats.maximum_at);
  assert_tip(100, 36, winner);
  g_assert_true(g_file_set_contents(burin_test_path(f, "names.txt"),
                                    "\xef\xbb\xbf"
                                    "0\r\n1\r\n2\r\n3\r\n4\r\n5\r\n\r\n",
                                    -1, NULL));
  burin_test_click(f, burin_test_find("class-names"));
  burin_test_choose_file(f, burin_test_path(f, "names.txt"));
  BURIN_WAIT_FOR(burin_test_find_text("Names: names.txt") != NULL);
  g_autofree char *plain = g_strdup_printf("%1$d  [0, %1$d]", (int)stats.maximum_at);
  assert_tip(100, 36, plain);

  burin_test_select(f, "image");
  burin_test_choose(f, "tensor-mode", IMAGE);
  assert_tip(11, 11, "[0, 0, 0, 0] = ");
  burin_test_select(f, "maps");
  burin_test_choose(f, "tensor-mode", TILES);
  gtk_spin_button_set_value(burin_test_find("axis-1"), 2);
  burin_test_point_at(f, burin_test_find("tensor-chart"), 12, 12);
  burin_test_input(f, "click 1");
  burin_assert_contains(burin_test_label("tensor-cursor"), "[0, 2, 0, 0] = ");
  burin_test_assert_shown(f, "classifier.npz", "maps", -1);
}

static void
test_input_sources(BurinFixture *f)
{
  burin_test_open_reference(f, "sound.onnx", "x", "x.npy");
  g_assert_cmpstr(burin_test_label("input-status"), ==, "x.npy: float32[5,1,4]");
  burin_test_choose(f, "input-kind-x", BURIN_INPUT_TYPED);
  burin_test_enter(f, "input-text-x", "[[[1, 2, 3]]]");
  burin_test_finish(f);
  burin_assert_contains(burin_test_label("input-status"), "[seq,1,4]");
  burin_assert_contains(burin_test_label("input-status"), "[1,1,3]");
  burin_test_press(f, "F5");
  burin_assert_contains(burin_test_label("run-status"), "“x”");

  burin_test_choose(f, "input-kind-x", BURIN_INPUT_RANGE);
  burin_test_enter(f, "input-text-x", "10, 2");
  gtk_spin_button_set_value(burin_test_find("input-size-seq"), 2);
  burin_test_press(f, "F5");
  burin_test_select(f, "x");
  g_autofree char *text = burin_tensor_to_string(burin_test_get_shown(), -1);
  g_assert_cmpstr(text, ==, "[[[10, 12, 14, 16]], [[18, 20, 22, 24]]]");
}

static void
on_pasted(GObject *clipboard, GAsyncResult *result, gpointer text)
{
  *(char **)text = gdk_clipboard_read_text_finish(GDK_CLIPBOARD(clipboard), result, NULL);
}

static void
test_weight(BurinFixture *f)
{
  burin_test_open(f, "add-initializer w float32[2,2,3] [[[1,0,-3],[4,0,6]],[[7,nan,9],[inf,0,3]]]\n"
                     "add-output w");
  burin_test_press(f, "F4");
  burin_test_select(f, "w");
  assert_figure("Minimum", "-3");
  assert_figure("Maximum", "9");
  assert_figure("Mean", "2.7");
  assert_figure("Zeros", "3");
  assert_figure("Infinite", "1");
  burin_test_click(f, burin_test_find("NaN"));
  g_assert_cmpstr(burin_test_label("tensor-cursor"), ==, "[1, 0, 1] = nan");
  gtk_widget_child_focus(burin_test_find("tensor-grid"), GTK_DIR_TAB_FORWARD);
  burin_test_press(f, "Down Right");
  g_assert_cmpstr(burin_test_label("tensor-cursor"), ==, "[1, 1, 2] = 3");

  g_autofree char *pasted = NULL;
  burin_test_choose(f, "row-axis", 1);
  burin_test_click(f, burin_test_find("tensor-copy"));
  gdk_clipboard_read_text_async(gtk_widget_get_clipboard(GTK_WIDGET(f->window)), NULL, on_pasted,
                                &pasted);
  BURIN_WAIT_FOR(pasted != NULL);
  g_assert_cmpstr(pasted, ==, "4\t0\t6\ninf\t0\t3\n");

  burin_test_click(f, burin_test_find("tensor-export"));
  burin_test_choose_file(f, burin_test_path(f, "w.npy"));
  g_autoptr(BurinTensor) saved = burin_npy_load(burin_test_path(f, "w.npy"), NULL);
  g_assert_true(burin_tensor_equal(saved, burin_test_get_shown()));

  burin_test_choose(f, "tensor-mode", HEATMAP);
  assert_tip(11, 11, "[0, 1, 0] = 4");
  burin_test_choose(f, "tensor-mode", HISTOGRAM);
  assert_tip(66, 50, "-3 to -2.85: 1");
}

static void
test_strings_and_containers(BurinFixture *f)
{
  burin_test_open(f, "set-opset 18\nadd-initializer words string[2] '[\"é\",\"<b>\"]'\n"
                     "add-initializer a float32[1,2] [[1,2]]\nadd-initializer b float32[1] [5]\n"
                     "add-node SequenceConstruct --inputs a b --outputs list\n"
                     "add-node ZipMap --domain ai.onnx.ml --name zip --inputs a --outputs maps\n"
                     "set-attr zip classlabels_strings '[\"cat\",\"dog\"]'\n"
                     "add-output words\nadd-output list\nadd-output maps");
  burin_test_press(f, "F5");
  g_assert_cmpstr(burin_test_label("tensor-cursor"), ==, "[0] = \"é\"");
  burin_test_select(f, "list");
  gtk_spin_button_set_value(burin_test_find("tensor-item"), 1);
  g_assert_cmpstr(burin_test_label("tensor-cursor"), ==, "[0] = 5");
  burin_test_select(f, "maps");
  g_autofree char *text = burin_tensor_to_string(burin_test_get_shown(), -1);
  g_assert_cmpstr(text, ==, "[[\"cat\", \"1\"], [\"dog\", \"2\"]]");
}

static void
test_colouring(BurinFixture *f)
{
  burin_test_open(f, burin_test_chain);
  burin_test_press(f, "ctrl+i");
  burin_test_enter(f, "input-text-x", "[[1, 1, 1, 2]]");
  burin_test_press(f, "F5");
  burin_test_activate(f, "run.colour::maximum");
  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);
  g_assert_cmpfloat(marks->heat[burin_object_get_id(burin_test_lookup(f, "scale"))], ==, 8);
  g_autofree char *type = burin_type_to_string(
      burin_marks_get_observed(marks, burin_object_get_id(burin_test_lookup(f, "scaled"))));
  g_assert_cmpstr(type, ==, "float32[1,4]");
}

static gboolean
shows_maximum(const char *expected)
{
  GtkWidget *figure = gtk_button_get_child(burin_test_find("Maximum"));

  return g_str_equal(gtk_label_get_text(GTK_LABEL(figure)), expected);
}

static void
test_quantised_weight(BurinFixture *f)
{
  burin_test_open(f, "add-initializer w int8[3] [1,2,9]\nadd-initializer s float32[] 0.5\n"
                     "add-initializer z int8[] 1\ny = DequantizeLinear(w, s, z)\nadd-output y");
  burin_test_select(f, "w");
  g_assert_nonnull(burin_test_find_text("8 bits, with one scale"));
  burin_test_click(f, burin_test_find("page.panel::tensor"));
  BURIN_WAIT_FOR(burin_test_find_text("float32[3] from 8 bits") != NULL && shows_maximum("4"));
  burin_test_edit(f, "set-weight s 2");
  BURIN_WAIT_FOR(shows_maximum("16"));
  burin_test_click(f, burin_test_find("tensor-raw"));
  BURIN_WAIT_FOR(shows_maximum("9"));
  g_assert_cmpstr(burin_test_label("tensor-type"), ==, "int8[3]");
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/tensors/picture", test_picture);
  burin_test_add("/tensors/input-sources", test_input_sources);
  burin_test_add("/tensors/weight", test_weight);
  burin_test_add("/tensors/quantised-weight", test_quantised_weight);
  burin_test_add("/tensors/strings-and-containers", test_strings_and_containers);
  burin_test_add("/tensors/colouring", test_colouring);
  return burin_test_run();
}

/* The dialogs that resize an input, add preprocessing and drop layers. */
#include "burin-app-testing.h"

static const char layered[] = "add-input image float32[1,3,4,4]\n"
                              "a1 = Relu(image)\na2 = Tanh(a1)\na3 = Add(image, a2)\n"
                              "b1 = Relu(a3)\nb2 = Tanh(b1)\nb3 = Add(a3, b2)\n"
                              "y = Reshape(b3, [1, 3, 16])\nadd-output y\n"
                              "rename-node a1 /layers.0/Relu\nrename-node a2 /layers.0/Tanh\n"
                              "rename-node a3 /layers.0/Add\nrename-node b1 /layers.1/Relu\n"
                              "rename-node b2 /layers.1/Tanh\nrename-node b3 /layers.1/Add";

static void
assert_declared(BurinFixture *fixture, const char *name, const char *expected)
{
  g_autofree char *type =
      burin_type_to_string(burin_value_get_stored_type(burin_test_lookup(fixture, name)));

  g_assert_cmpstr(type, ==, expected);
}

static void
confirm(BurinFixture *fixture, const char *step)
{
  burin_test_click(fixture, burin_test_find("confirm"));
  BURIN_WAIT_FOR(*burin_test_last_step(fixture) != '\0');
  burin_assert_step(fixture, step);
}

static void
test_resize(BurinFixture *fixture)
{
  burin_test_open(fixture, layered);
  burin_test_activate(fixture, "edit.resize-input");

  GtkEditable *shape = burin_test_find("shape-0");

  g_assert_cmpstr(gtk_editable_get_text(shape), ==, "[1,3,4,4]");
  g_assert_false(gtk_widget_get_sensitive(burin_test_find("confirm")));
  gtk_editable_set_text(shape, "[1,3,4]");
  BURIN_WAIT_FOR(burin_test_find_text("the number of its axes has to stay") != NULL);
  gtk_editable_set_text(shape, "1,3,5,6");
  BURIN_WAIT_FOR(burin_test_find_text("2 changes.") != NULL);
  assert_declared(fixture, "y", "float32[1,3,16]");
  confirm(fixture, "resize-input image [1,3,5,6]");
  assert_declared(fixture, "y", "float32[1,3,30]");
  burin_model_undo(burin_document_get_model(fixture->document));
  assert_declared(fixture, "y", "float32[1,3,16]");
}

static void
test_preprocessing(BurinFixture *fixture)
{
  burin_test_open(fixture, layered);
  burin_test_activate(fixture, "edit.add-preprocessing");
  gtk_editable_set_text(burin_test_find("mean"), "0.1,0.2,0.3");
  confirm(fixture,
          "add-preprocessing image type=uint8,layout=nhwc,order=rgb,scale=1/255,mean=0.1:0.2:0.3");
  assert_declared(fixture, "image", "uint8[1,4,4,3]");
}

static void
test_bypass(BurinFixture *fixture)
{
  burin_test_open(fixture, layered);
  burin_document_select(fixture->document,
                        burin_object_get_id(burin_test_lookup(fixture, "/layers.1/Tanh")));
  burin_test_activate(fixture, "edit.bypass-scope");
  BURIN_WAIT_FOR(burin_test_find_text("Nodes: 7 before, 4 after") != NULL);
  confirm(fixture, "bypass-scope /layers.1");
  g_assert_null(burin_test_lookup(fixture, "/layers.1/Tanh"));
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/jobs/resize", test_resize);
  burin_test_add("/jobs/preprocessing", test_preprocessing);
  burin_test_add("/jobs/bypass", test_bypass);
  return burin_test_run();
}

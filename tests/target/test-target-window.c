/* The inspector on several nodes, and a device's list in the window. */
#include "burin-app-testing.h"

#include "app/widgets/burin-table.h"

static const char gates[] = "add-input x float32[4]\n"
                            "a = HardSigmoid(x, beta=0.25)\n"
                            "b = HardSigmoid(a, alpha=0.5, beta=0.25)\n"
                            "y = LeakyRelu(b, alpha=0.5)\n"
                            "add-output y\n";

static BurinNode *
get_producer(BurinFixture *f, const char *name)
{
  return burin_value_get_producer(burin_test_lookup(f, name));
}

static void
select_two(BurinFixture *f, const char *first, const char *second)
{
  guint ids[] = {burin_object_get_id(get_producer(f, first)),
                 burin_object_get_id(get_producer(f, second))};

  burin_document_select_many(f->document, ids, G_N_ELEMENTS(ids));
  burin_test_settle(f);
}

static const char *
get_text(const char *name)
{
  return gtk_editable_get_text(burin_test_find(name));
}

static void
test_shared_attributes(BurinFixture *f)
{
  burin_test_open(f, gates);
  select_two(f, "a", "b");
  g_assert_cmpstr(get_text("attribute-beta"), ==, "0.25");
  g_assert_cmpstr(get_text("attribute-alpha"), ==, "");
  g_assert_cmpstr(gtk_entry_get_placeholder_text(burin_test_find("attribute-alpha")), ==, "mixed");

  burin_test_click(f, burin_test_find("unset-alpha"));
  burin_assert_step(f, "remove-attr b alpha");
  burin_test_enter(f, "attribute-alpha", "0.75");
  burin_assert_step(f, "each --nodes a b --do set-attr {} alpha 0.75");
  g_assert_cmpfloat(burin_node_get_float(get_producer(f, "a"), "alpha", 0), ==, 0.75);
  burin_test_enter(f, "attribute-beta", "much");
  burin_test_find("refusal");

  /* Neither the refused text nor an attribute that one of them lacks is shown for other nodes. */
  select_two(f, "b", "y");
  g_assert_null(burin_test_find_text("beta"));
  g_assert_cmpstr(gtk_label_get_text(burin_test_find("shared-operator")), ==, "mixed");
  burin_test_click(f, burin_test_find("change-shared-operator"));
  burin_test_enter(f, "query", "Elu");
  burin_assert_step(f, "each --nodes b y --do set-op {} Elu");
  burin_test_activate(f, "page.undo");
  g_assert_true(burin_node_is(get_producer(f, "b"), "HardSigmoid"));
  g_assert_true(burin_node_is(get_producer(f, "y"), "LeakyRelu"));
}

static guint
count_errors(BurinFixture *f)
{
  return burin_analysis_get_n_errors(burin_document_get_analysis(f->document));
}

static void
test_device(BurinFixture *f)
{
  const char *list = burin_test_path(f, "npu.txt");

  g_assert_true(g_file_set_contents(list, "Mul\nAdd\nClip\nLeakyRelu\n", -1, NULL));
  burin_test_open(f, gates);
  burin_test_activate(f, "edit.check-target");
  burin_test_choose_file(f, list);
  BURIN_WAIT_FOR(burin_table_get_count(burin_test_find("problems")) == 2);

  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);

  g_assert_true(marks->flags[burin_object_get_id(get_producer(f, "a"))] & BURIN_MARK_ERROR);

  burin_test_activate(f, "edit.lower");
  g_assert_cmpstr(get_text("target"), ==, list);
  BURIN_WAIT_FOR(burin_test_find_text("Nodes: 3 before, 7 after") != NULL);
  burin_test_click(f, burin_test_find("verify"));
  BURIN_WAIT_FOR(burin_test_find_text("Verified") != NULL);
  burin_test_click(f, burin_test_find("confirm"));
  BURIN_WAIT_FOR(count_errors(f) == 0);
  burin_test_activate(f, "page.undo");
  g_assert_cmpuint(count_errors(f), ==, 2);
  burin_test_activate(f, "edit.forget-target");
  g_assert_cmpuint(count_errors(f), ==, 0);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/target/shared-attributes", test_shared_attributes);
  burin_test_add("/target/device", test_device);
  return burin_test_run();
}

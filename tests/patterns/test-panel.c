/* Find and replace, worked through the window. */
#include "burin-app-testing.h"

#include "app/widgets/burin-table.h"

static const char three_gates[] = "add-input x float32[N,3]\n"
                                  "s = Sigmoid(x)\n"
                                  "a = x * s\n"
                                  "b = Sigmoid(a) * a\n"
                                  "c = b * Sigmoid(b)\n"
                                  "y = c * Sigmoid(x + 1)\n"
                                  "add-output y\n";

static void
wait_for_text(const char *text)
{
  BURIN_WAIT_FOR(burin_test_find_text(text) != NULL);
}

static void
type_into(const char *field, const char *text)
{
  gtk_editable_set_text(burin_test_find(field), text);
}

static gboolean
is_marked(BurinFixture *f, const char *result)
{
  g_autoptr(BurinMarks) marks = burin_document_dup_marks(f->document);
  BurinNode *node = burin_value_get_producer(burin_test_lookup(f, result));

  return (marks->flags[burin_object_get_id(node)] & BURIN_MARK_FOUND) != 0;
}

static void
select_results(BurinFixture *f, const char *first, const char *second)
{
  guint ids[] = {burin_object_get_id(burin_value_get_producer(burin_test_lookup(f, first))),
                 burin_object_get_id(burin_value_get_producer(burin_test_lookup(f, second)))};

  burin_document_select_many(f->document, ids, G_N_ELEMENTS(ids));
}

static void
test_like_this(BurinFixture *f)
{
  burin_test_open(f, three_gates);
  select_results(f, "s", "a");
  burin_test_activate(f, "patterns.like-this");
  g_assert_cmpstr(gtk_editable_get_text(burin_test_find("pattern")), ==, "x * Sigmoid(x)");
  wait_for_text("3 matches");
  g_assert_true(is_marked(f, "s") && is_marked(f, "b") && is_marked(f, "c") && !is_marked(f, "y"));

  burin_test_input(f, "type x/(1+Exp(-x))");
  wait_for_text("3 changes");
  burin_test_click_row(f, burin_test_find("matches"), 1);
  g_assert_cmpuint(burin_document_get_n_selected(f->document), ==, 2);
  burin_test_input(f, "key Return");
  wait_for_text("2 changes");
  g_assert_false(is_marked(f, "b"));
  burin_test_click(f, burin_test_find("verify"));
  wait_for_text("Verified");
  g_assert_false(burin_document_is_modified(f->document));

  burin_test_click(f, burin_test_find("replace"));
  burin_assert_step(f, "substitute 'x * Sigmoid(x)' x/(1+Exp(-x)) --nodes a c");
  wait_for_text("No match is ticked");
  burin_test_activate(f, "page.undo");
  wait_for_text("3 matches");
  burin_test_activate(f, "page.panel::history");
  g_assert_false(is_marked(f, "a"));
}

static void
test_refusals(BurinFixture *f)
{
  burin_test_open(f, three_gates);
  burin_test_activate(f, "page.panel::patterns");
  type_into("pattern", "Sigmoid(v");
  wait_for_text("pattern: expected");
  type_into("pattern", "Sigmoid(v)");
  type_into("condition", "uses(v) == 1");
  wait_for_text("1 match");
  type_into("replacement", "Transpose(v)");
  wait_for_text("in place of");
  g_assert_false(gtk_widget_get_sensitive(burin_test_find("replace")));

  type_into("replacement", "Tanh(v)");
  wait_for_text("1 change");
  burin_test_click(f, burin_test_find("verify"));
  wait_for_text("Replace Anyway");
  burin_test_click(f, burin_test_find("replace"));
  burin_assert_step(f, "substitute Sigmoid(v) Tanh(v) --where 'uses(v) == 1'");

  select_results(f, "s", "c");
  burin_test_activate(f, "patterns.like-this");
  wait_for_text("a pattern ends in one node");
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/patterns/like-this", test_like_this);
  burin_test_add("/patterns/refusals", test_refusals);
  return burin_test_run();
}

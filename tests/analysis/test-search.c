/* What queries find in a small model. */

#include "analysis/burin-search.h"
#include "edit/commands/burin-edit.h"

static const char script[] = "set-opset 18\n"
                             "add-input x float32[N,6]\n"
                             "add-input c bool[]\n"
                             "add-initializer w float32[6,768] 0\n"
                             "add-node MatMul --name c1_n --inputs x w --outputs y\n"
                             "set-metadata pkg.torch.onnx.name_scopes \"['', 'stem', 'c1_n']\" "
                             "--node c1_n\n"
                             "add-node Softmax --name soft-max --inputs x --outputs c1_out\n"
                             "set-attr soft-max axis -1\n"
                             "add-node Flatten --name flat --inputs x --outputs f\n"
                             "set-attr flat axis 1\n"
                             "add-node Relu --name nameless --inputs x --outputs r\n"
                             "rename-node nameless \"\"\n"
                             "add-node Mystery --domain own --name odd --inputs x --outputs o\n"
                             "add-node If --name choose --inputs c --outputs z\n"
                             "add-node Sinh --name inner --inputs x --in choose.then_branch\n";

typedef struct {
  BurinModel *model;
  BurinAnalysis *analysis;
} Fixture;

static void
set_up(Fixture *f, gconstpointer data)
{
  g_autoptr(GError) error = NULL;

  f->model = burin_model_new_blank();
  burin_edit_apply(f->model, script, &error);
  g_assert_no_error(error);
  f->analysis = burin_analysis_new(f->model, NULL, NULL, NULL);
}

static void
tear_down(Fixture *f, gconstpointer data)
{
  burin_analysis_unref(f->analysis);
  g_object_unref(f->model);
}

static GArray *
search(Fixture *f, const char *query)
{
  g_autoptr(GError) error = NULL;
  GArray *found = burin_search(f->model, f->analysis, query, NULL, &error);

  g_assert_no_error(error);
  return found;
}

static void
test_queries(Fixture *f, gconstpointer data)
{
  static const char *const cases[][2] = {
      {"op:soft", "soft-max"},
      {"op:Max", ""},
      {"SINH", "inner"},
      {"shape:Nx768 op:mat", "c1_n"},
      {"shape:6,768", "w"},
      {"name:c1", "c1_n soft-max"},
      {"name:stem", "c1_n"},
      {"/^(stem|c1_out)$/", "c1_n soft-max"},
      {"name:/^(flat|r|y)$/", "c1_n flat Relu"},
      {"name:/^stem/", "c1_n"},
      {"name:/^[^c]/ op:Mat", ""},
      {"name:/^(?!c1)/ -op:Constant", "x c soft-max flat Relu odd choose inner w"},
      {"name:/^(?!c1).*$/ shape:768", "w"},
      {"name:/(?i)^(?!C1)/ -op:Constant", "x c soft-max flat Relu odd choose inner w"},
      {"op:/^(?!MatMul|Soft|Const)/", "flat Relu odd choose inner"},
      {"attr:/^(?!axis=1|value)/", "soft-max choose"},
      {"op:Mystery shape:?", "odd"},
      {"/^$/", ""},
      {"/c1_n\\s/", ""},
      {"attr:axis=-1", "soft-max"},
      {"-", "soft-max"},
      {"/-max/", "soft-max"},
      {"name:-max", "soft-max"},
      {"attr:axis --max", "flat"},
      {"attr:axis -attr:axis=1", "soft-max"},
      {"-op:MatMul shape:768", "w"},
      {"-shape:768 -name:/^.$/ -op:Constant", "soft-max inner"},
      {"op:Relu -op:", "Relu"},
  };

  for (guint c = 0; c < G_N_ELEMENTS(cases); c++) {
    g_autoptr(GArray) found = search(f, cases[c][0]);
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint i = 0; i < found->len; i++) {
      gpointer object = burin_model_lookup(f->model, g_array_index(found, guint, i));
      const char *name = burin_object_get_text(object, BURIN_TEXT_NAME);

      burin_words_append(names, name[0] != '\0' ? name : burin_node_get_op_type(object));
    }
    g_test_message("%s", cases[c][0]);
    g_assert_cmpstr(names->str, ==, cases[c][1]);
  }
}

/* One bit for each id. */
static guint64
search_set(Fixture *f, const char *first, const char *second)
{
  g_autofree char *query = g_strconcat(first, second, NULL);
  g_autoptr(GArray) found = search(f, query);
  guint64 set = 0;

  g_assert_cmpuint(burin_model_get_n_ids(f->model), <=, 64);
  for (guint i = 0; i < found->len; i++)
    set |= (guint64)1 << g_array_index(found, guint, i);
  return set;
}

/* Made of a piece of the script, so that many words find something. */
static char *
draw_word(GRand *rand)
{
  static const char *const fields[] = {"", "op:", "name:", "attr:", "shape:"};
  static const char *const forms[][2] = {{"", ""}, {"/", "/"}, {"/^(?!", ")/"}, {"/", "$/"}};
  const char *field = fields[g_rand_int_range(rand, 0, G_N_ELEMENTS(fields))];
  const char *const *form = forms[g_rand_int_range(rand, 0, G_N_ELEMENTS(forms))];
  const char *piece;

  do
    piece = script + g_rand_int_range(rand, 0, sizeof script - 1);
  while (!g_ascii_isalnum(*piece));

  int length = g_rand_int_range(rand, 1, (int)strcspn(piece, " \n[]") + 1);

  return g_strdup_printf("%s%s%.*s%s", field, form[0], length, piece, form[1]);
}

static void
test_exclusion_is_the_complement(Fixture *f, gconstpointer data)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  guint64 all = search_set(f, "/./", "");
  guint n_dividing = 0;

  for (int i = 0; i < 1000; i++) {
    g_autofree char *word = draw_word(rand), *other = draw_word(rand);
    g_autofree char *other_without = g_strconcat(other, " -", NULL);
    guint64 found = search_set(f, word, "");

    g_assert_cmphex(search_set(f, "-", word), ==, all & ~found);
    g_assert_cmphex(search_set(f, other_without, word), ==, search_set(f, other, "") & ~found);
    n_dividing += found != 0 && found != all;
  }
  g_assert_cmpuint(n_dividing, >, 200);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add("/search/queries", Fixture, NULL, set_up, test_queries, tear_down);
  g_test_add("/search/exclusion-is-the-complement", Fixture, NULL, set_up,
             test_exclusion_is_the_complement, tear_down);
  return g_test_run();
}

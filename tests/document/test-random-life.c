/* Seeded random lives of a document, against a reference that is a few numbers and lists.
 *
 * The model has some branches. An edit adds a Neg to one, which shows if it is made twice, or gives
 * it another weight. Another program changes a weight of its own. So a model comes down to Content,
 * a history is a list of those, and the file is one more. */
#include "burin-document-testing.h"

#include <glib/gstdio.h>

#define N_BRANCHES 3
#define N_MOVES 70
#define MAX_STEPS 200

typedef struct {
  guint n_negs[N_BRANCHES];
  int weights[N_BRANCHES];
  int theirs;
} Content;

typedef struct {
  Content content;
  guint serial; /* tells apart two steps with the same content */
} Moment;

typedef struct {
  Moment at[MAX_STEPS];
  guint length;
} Line;

typedef struct {
  BurinDocumentFixture *f;
  GRand *random;
  BurinTestGate *comparison;
  guint last_serial;

  Line history;
  guint position;
  Line saved; /* the history up to what was last read or saved */
  Content disk;
  gboolean disk_is_unseen;
} Life;

static Content
read_content(BurinModel *model)
{
  Content content = {.theirs = burin_test_read_weight(model, "theirs")};

  for (guint i = 0; i < N_BRANCHES; i++) {
    g_autofree char *weight = g_strdup_printf("w%u", i);
    BurinValue *value = burin_graph_get_output(burin_model_get_graph(model), i);

    content.weights[i] = burin_test_read_weight(model, weight);
    for (BurinNode *node; (node = burin_value_get_producer(value)) != NULL;) {
      content.n_negs[i] += burin_node_is(node, "Neg");
      value = burin_node_get_input(node, 0);
    }
  }
  return content;
}

static void
assert_content(BurinModel *model, const Content *expected)
{
  Content content = read_content(model);
  guint n_negs = 0;

  for (guint i = 0; i < N_BRANCHES; i++) {
    g_assert_cmpuint(content.n_negs[i], ==, expected->n_negs[i]);
    g_assert_cmpint(content.weights[i], ==, expected->weights[i]);
    n_negs += expected->n_negs[i];
  }
  g_assert_cmpint(content.theirs, ==, expected->theirs);
  g_assert_cmpuint(burin_test_count_op(model, "Neg"), ==, n_negs);
}

static gboolean
is_modified(const Life *life)
{
  return life->history.at[life->position].serial != life->saved.at[life->saved.length - 1].serial;
}

static void
check(Life *life)
{
  BurinDocument *document = life->f->document;
  g_autoptr(BurinModel) on_disk = burin_model_load(life->f->path, NULL, NULL);

  g_assert_cmpstr(life->f->messages->str, ==, "");
  assert_content(burin_test_model(life->f), &life->history.at[life->position].content);
  assert_content(on_disk, &life->disk);
  g_assert_cmpuint(burin_model_get_position(burin_test_model(life->f)), ==, life->position);
  g_assert_cmpint(burin_document_can_redo(document), ==, life->position + 1 < life->history.length);
  g_assert_cmpint(burin_document_is_modified(document), ==, is_modified(life));
  g_assert_cmpint(burin_document_has_changed_on_disk(document), ==, life->disk_is_unseen);
}

static gboolean
toss(Life *life, int one_in)
{
  return g_rand_int_range(life->random, 0, one_in) == 0;
}

static void
push(Life *life, Content content)
{
  life->history.at[++life->position] = (Moment){content, ++life->last_serial};
  life->history.length = life->position + 1;
}

/* The reference's side of reading the file anew. */
static void
start_from_disk(Life *life, gboolean replay)
{
  Line old = life->history;
  guint old_position = life->position;
  guint fork = 0;

  while (fork < old_position && fork + 1 < life->saved.length &&
         old.at[fork + 1].serial == life->saved.at[fork + 1].serial)
    fork++;

  /* One step takes back all the saved edits that were undone. */
  guint first = fork + 1 < life->saved.length ? fork : fork + 1;

  life->history = (Line){.at = {{life->disk, ++life->last_serial}}, .length = 1};
  life->position = 0;
  life->saved = life->history;
  life->disk_is_unseen = FALSE;
  for (guint i = first; replay && i <= old_position; i++) {
    old.at[i].content.theirs = life->disk.theirs;
    push(life, old.at[i].content);
  }
}

typedef struct {
  guint branch;
  int weight; /* 0 to add a Neg */
} Change;

static void
note_change(Life *life, Change change)
{
  Content content = life->history.at[life->position].content;

  if (change.weight == 0)
    content.n_negs[change.branch]++;
  else
    content.weights[change.branch] = change.weight;
  push(life, content);
}

/* A Neg is a short edit. A weight is a long one, and may come from a file. */
static Change
start_change(Life *life, gboolean is_long)
{
  Change change = {.branch = g_rand_int_range(life->random, 0, N_BRANCHES)};
  g_autoptr(GString) script = g_string_new(NULL);

  if (!is_long) {
    g_string_printf(script, "add-node Neg --on t%u", change.branch);
  } else {
    change.weight = ++life->last_serial;

    g_autofree char *number = g_strdup_printf("%d", change.weight);
    g_autofree char *values = g_strdup_printf("[%s]", number);
    g_autofree char *file = g_strdup_printf("%s/%s.npy", life->f->folder, number);

    g_string_printf(script, "set-weight w%u", change.branch);
    if (toss(life, 2)) {
      burin_test_write_floats(file, values);
      burin_words_append(script, "--file");
      burin_words_append(script, file);
    } else {
      burin_words_append(script, number);
    }
  }
  burin_test_start_edit(life->f, script->str);
  return change;
}

/* Once they have been read, the files of imports go. */
static void
settle(Life *life)
{
  burin_test_settle(life->f);

  g_autoptr(GPtrArray) paths = burin_test_list_tree(life->f->folder);

  for (guint i = 0; i < paths->len; i++)
    if (g_str_has_suffix(paths->pdata[i], ".npy"))
      g_unlink(paths->pdata[i]);
}

static void
edit(Life *life)
{
  do
    note_change(life, start_change(life, toss(life, 2)));
  while (toss(life, 4));
}

static void
undo(Life *life)
{
  burin_document_undo(life->f->document);
  life->position -= life->position > 0;
}

static void
redo(Life *life)
{
  burin_document_redo(life->f->document);
  life->position += life->position + 1 < life->history.length;
}

static void
save(Life *life)
{
  gboolean overwrites = life->disk_is_unseen && toss(life, 2);
  gboolean is_refused = life->disk_is_unseen && !overwrites;
  g_autoptr(GError) error = NULL;

  burin_test_start_save(life->f, overwrites ? life->f->path : NULL, &error);
  if (!is_refused) {
    life->saved = life->history;
    life->saved.length = life->position + 1;
    life->disk = life->history.at[life->position].content;
    life->disk_is_unseen = FALSE;
  }
  if (toss(life, 4))
    edit(life);
  else if (toss(life, 4))
    undo(life);
  settle(life);
  if (is_refused)
    g_assert_error(error, BURIN_DOCUMENT_ERROR, BURIN_DOCUMENT_ERROR_CHANGED_ON_DISK);
  else
    g_assert_no_error(error);
}

static void
change_outside(Life *life)
{
  g_autofree char *script = g_strdup_printf("set-weight theirs %u", ++life->last_serial);

  burin_test_change_file(life->f->path, script);
  life->disk.theirs = life->last_serial;
  life->disk_is_unseen = TRUE;
}

static void
reload(Life *life)
{
  gboolean replay = !toss(life, 3);
  gboolean is_edited = toss(life, 3);
  Change change = {0};

  burin_document_reload(life->f->document, replay);
  if (is_edited)
    change = start_change(life, toss(life, 2));
  start_from_disk(life, replay);
  if (is_edited)
    note_change(life, change);
}

static void
cancel(Life *life)
{
  if (toss(life, 2))
    start_change(life, TRUE);
  else
    burin_document_reload(life->f->document, toss(life, 2));
  g_usleep(g_rand_int_range(life->random, 0, 3000));
  burin_document_cancel_job(life->f->document);
}

static void
stop_comparing(Life *life)
{
  g_clear_pointer(&life->comparison, burin_test_open_gate);
}

static void
compare(Life *life)
{
  if (life->comparison == NULL)
    life->comparison = burin_test_start_comparing(life->f);
  else
    stop_comparing(life);
}

static void
crash(Life *life)
{
  stop_comparing(life);
  burin_test_crash(life->f);
  if (toss(life, 3))
    change_outside(life);

  g_autoptr(BurinRecovery) recovery = burin_test_find_recovery();

  g_assert_cmpint(recovery != NULL, ==, is_modified(life));
  if (recovery != NULL) {
    g_assert_cmpint(burin_recovery_check_file(recovery) == BURIN_RECOVERY_FILE_CHANGED, ==,
                    life->disk_is_unseen);
    burin_test_recover(life->f, recovery, NULL);
  } else {
    burin_test_open(life->f);
  }
  start_from_disk(life, TRUE);
}

static void
test_random_life(BurinDocumentFixture *f, gconstpointer seed)
{
  static const struct {
    const char *name;
    void (*make)(Life *life);
  } moves[] = {
      {"edit", edit},     {"edit", edit},
      {"edit", edit},     {"undo", undo},
      {"undo", undo},     {"undo", undo},
      {"redo", redo},     {"save", save},
      {"save", save},     {"reload", reload},
      {"cancel", cancel}, {"compare", compare},
      {"crash", crash},   {"outside", change_outside},
  };
  g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
  g_autoptr(GString) script =
      g_string_new("add-input x float32[1]\nadd-initializer theirs float32[1] 0\n");
  Life life = {.f = f, .random = random, .history.length = 1, .saved.length = 1};

  for (guint i = 0; i < N_BRANCHES; i++)
    g_string_append_printf(script,
                           "add-initializer w%u float32[1] 0\nt%u = x * w%u\ny%u = t%u + theirs\n"
                           "add-output y%u\n",
                           i, i, i, i, i, i);
  burin_test_write_model(f->path, script->str);
  burin_test_open(f);
  for (guint i = 0; i < N_MOVES; i++) {
    guint move = g_rand_int_range(random, 0, G_N_ELEMENTS(moves));

    if (g_test_verbose())
      g_test_message("%s", moves[move].name);
    moves[move].make(&life);
    settle(&life);
    check(&life);
  }
  stop_comparing(&life);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  for (guint seed = 1; seed <= (g_test_thorough() ? 500 : 20); seed++) {
    g_autofree char *name = g_strdup_printf("/document/random-life/%u", seed);

    burin_test_add(name, test_random_life, GUINT_TO_POINTER(seed));
  }
  return burin_test_run();
}

/* Typed commands in a document: their order, their jobs, their drafts, and what they select. */
#include "burin-document-testing.h"

#include "edit/commands/burin-request.h"

static const char chain[] = "add-input x float32[2]\n"
                            "add-initializer w float32[2] 2\n"
                            "t = x * w\nrename-node t first\n"
                            "u = Identity(t)\nrename-node u idle\n"
                            "y = u + w\nrename-node y last\n"
                            "add-output y";

static void
open_chain(BurinDocumentFixture *f)
{
  burin_test_write_model(f->path, chain);
  burin_test_open(f);
}

static BurinNode *
find_node(BurinDocumentFixture *f, const char *word)
{
  return burin_address_find_node(burin_test_model(f), word, NULL);
}

static BurinValue *
find_value(BurinDocumentFixture *f, const char *word)
{
  return burin_address_find_value(burin_test_model(f), word, NULL);
}

/* Takes @command. */
static void
edit(BurinDocumentFixture *f, BurinCommand *command)
{
  burin_document_edit(f->document, command);
  burin_command_unref(command);
  burin_test_settle(f);
}

static void
assert_script(BurinDocumentFixture *f, const char *expected)
{
  g_autofree char *script = burin_edit_dup_script(burin_test_model(f), 0);

  g_assert_cmpstr(script, ==, expected);
}

static void
test_every_verb_has_its_name(void)
{
  for (BurinVerb verb = 0; verb < BURIN_N_VERBS; verb++)
    g_assert_cmpint(burin_verb_find_spec(burin_verb_get_spec(verb)->name, NULL)->verb, ==, verb);
}

static void
test_edits_keep_their_order(BurinDocumentFixture *f, gconstpointer data)
{
  open_chain(f);
  burin_test_start_edit(f, "rename t early");
  assert_script(f, "rename t early\n");

  burin_test_start_edit(f, "pass simplify");
  burin_test_start_edit(f, "rename early late");
  burin_test_start_save(f, NULL, NULL);
  assert_script(f, "rename t early\n");
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Identity"), ==, 1);
  burin_test_settle(f);
  assert_script(f, "rename t early\npass simplify\nrename early late\n");
  g_assert_false(burin_document_is_modified(f->document));

  g_autoptr(BurinModel) saved = burin_model_load(f->path, NULL, NULL);

  g_assert_cmpuint(burin_test_count_op(saved, "Identity"), ==, 0);
  g_assert_nonnull(burin_graph_find_value(burin_model_get_graph(saved), "late"));
}

static void
test_cancelled_edit_changes_nothing(BurinDocumentFixture *f, gconstpointer by_undoing)
{
  open_chain(f);
  burin_test_edit(f, "rename t kept");

  g_autoptr(GBytes) before = burin_test_dup_bytes(burin_test_model(f));

  burin_test_start_edit(f, "pass simplify");
  /* The work is long done by now, and must still not be taken over. */
  g_usleep(100 * G_TIME_SPAN_MILLISECOND);
  if (by_undoing != NULL)
    burin_document_undo(f->document);
  else
    burin_document_cancel_job(f->document);
  g_assert_null(burin_document_get_job(f->document, NULL));
  burin_test_settle(f);
  burin_test_assert_bytes(burin_test_model(f), before);
  assert_script(f, "rename t kept\n");
  g_assert_cmpstr(f->messages->str, ==, "");
}

static void
cancel_on_progress(double fraction, gpointer cancellable)
{
  g_assert_cmpfloat(fraction, >, 0);
  g_assert_cmpfloat(fraction, <, 1);
  g_cancellable_cancel(cancellable);
}

static void
test_work_stops_when_cancelled(BurinDocumentFixture *f, gconstpointer script)
{
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(BurinModel) model = burin_model_new_blank();
  g_autoptr(GError) error = NULL;
  BurinScriptOptions options = {
      .cancellable = cancellable, .progress = cancel_on_progress, .progress_data = cancellable};

  g_assert_true(burin_edit_apply(model, chain, NULL));

  g_autoptr(GBytes) before = burin_test_dup_bytes(model);

  burin_edit_apply_with(model, script, &options, &error);
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  burin_test_assert_bytes(model, before);
}

static void
test_pending_edit_counts_as_unsaved(BurinDocumentFixture *f, gconstpointer data)
{
  open_chain(f);
  burin_test_start_edit(f, "pass simplify");
  g_assert_true(burin_document_is_modified(f->document));
  g_assert_true(burin_document_can_undo(f->document));
}

static void
test_undo_during_a_save_counts_as_unsaved(BurinDocumentFixture *f, gconstpointer data)
{
  open_chain(f);
  burin_test_edit(f, "rename t other");
  burin_test_start_save(f, NULL, NULL);
  burin_document_undo(f->document);
  g_assert_true(burin_document_is_modified(f->document));
  burin_test_settle(f);
  g_assert_true(burin_document_is_modified(f->document));
}

static void
keep_draft(GObject *document, GAsyncResult *result, gpointer place)
{
  *(BurinDraft **)place = burin_document_draft_finish(BURIN_DOCUMENT(document), result, NULL);
}

static void
test_draft_is_adopted(BurinDocumentFixture *f, gconstpointer edit_between)
{
  g_autoptr(BurinCommand) command =
      burin_command_new(BURIN_VERB_PASS, BURIN_ARG_WORD("remove-identity"));
  g_autoptr(BurinDraft) draft = NULL;

  open_chain(f);
  burin_document_draft_async(f->document, command, NULL, keep_draft, &draft);
  while (draft == NULL)
    g_main_context_iteration(NULL, TRUE);
  g_assert_cmpuint(draft->report->changes->len, ==, 1);
  g_assert_cmpuint(draft->n_nodes_before - draft->n_nodes_after, ==, 1);
  assert_script(f, "");

  if (edit_between != NULL)
    burin_test_edit(f, edit_between);
  burin_document_adopt_async(f->document, draft, NULL, NULL);
  /* A current draft needs no more work. */
  g_assert_cmpint(burin_document_get_job(f->document, NULL) != NULL, ==, edit_between != NULL);
  burin_test_settle(f);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Identity"), ==, 0);
  g_assert_cmpuint(burin_test_count_op(burin_test_model(f), "Neg"), ==, edit_between != NULL);
}

static void
test_command_follows_its_object(BurinDocumentFixture *f, gconstpointer data)
{
  open_chain(f);

  g_autoptr(BurinCommand) rename =
      burin_command_new(BURIN_VERB_RENAME, BURIN_ARG_OBJECT(find_value(f, "t")), BURIN_ARG_BLANK);
  g_autoptr(BurinCommand) bypass =
      burin_command_new(BURIN_VERB_BYPASS, BURIN_ARG_OBJECT(find_node(f, "idle")));

  burin_test_edit(f, "rename t other\nrename u t");
  edit(f, burin_command_fill(rename, (const char *[]){"a 'b'\n#"}));
  g_assert_true(burin_node_get_output(find_node(f, "first"), 0) == find_value(f, "a 'b'\n#"));

  burin_test_edit(f, "bypass idle\nrename-node last idle");
  edit(f, burin_command_ref(bypass));
  g_assert_nonnull(strstr(f->messages->str, "no longer in the model"));

  burin_document_reload(f->document, FALSE);
  burin_test_settle(f);
  edit(f, burin_command_ref(bypass));
  g_assert_nonnull(strstr(f->messages->str, "has been reloaded"));
  assert_script(f, "");
}

static void
test_typed_words_stay_on_their_line(BurinDocumentFixture *f, gconstpointer data)
{
  open_chain(f);

  g_autoptr(BurinCommand) add =
      burin_command_new(BURIN_VERB_ADD_NODE, BURIN_ARG_BLANK_WORDS, BURIN_ARG_WORD("--on"),
                        BURIN_ARG_OBJECT(find_value(f, "t")));

  edit(f, burin_command_fill(add, (const char *[]){"Neg\n--name 'a b' # no more"}));
  assert_script(f, "add-node Neg --name 'a b' --on t\n");
}

static void
test_selection_after_edits(BurinDocumentFixture *f, gconstpointer data)
{
  open_chain(f);

  BurinGraph *graph = burin_model_get_graph(burin_test_model(f));
  BurinNode *last = find_node(f, "last");
  guint slot;

  edit(f, burin_command_new(BURIN_VERB_ADD_INPUT, BURIN_ARG_WORD("z"), BURIN_ARG_WORD("int64[1]")));
  g_assert_true(burin_document_get_selected(f->document, 0) == find_value(f, "z"));
  edit(f, burin_command_new(BURIN_VERB_RENAME_NODE, BURIN_ARG_OBJECT(last),
                            BURIN_ARG_WORD("add-node ")));
  g_assert_true(burin_document_get_selected(f->document, 0) == find_value(f, "z"));

  edit(f, burin_command_new_statement("Abs(-x)", graph, TRUE));
  g_assert_true(burin_node_is(burin_document_get_selected(f->document, 0), "Abs"));
  g_assert_nonnull(burin_value_get_output(burin_document_get_selected_value(f->document)));

  g_autoptr(BurinCommand) set = burin_command_new(
      BURIN_VERB_SET_WEIGHT, BURIN_ARG_WEIGHT(find_value(f, "w"), last, 1), BURIN_ARG_NUMBER(8));

  edit(f, burin_command_new_for_one_user(set, last, 1, TRUE));
  g_assert_true(burin_document_get_selected_use(f->document, &slot) == last);
  g_assert_cmpfloat(burin_test_read_weight(burin_test_model(f), "w"), ==, 2);
  g_assert_cmpfloat(burin_test_read_weight(burin_test_model(f),
                                           burin_value_get_name(burin_node_get_input(last, slot))),
                    ==, 8);
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  g_test_add_func("/commands/verbs", test_every_verb_has_its_name);
  burin_test_add("/commands/follow-objects", test_command_follows_its_object, NULL);
  burin_test_add("/commands/typed-words", test_typed_words_stay_on_their_line, NULL);
  burin_test_add("/commands/selection", test_selection_after_edits, NULL);
  burin_test_add("/jobs/order", test_edits_keep_their_order, NULL);
  burin_test_add("/jobs/cancel", test_cancelled_edit_changes_nothing, NULL);
  burin_test_add("/jobs/undo", test_cancelled_edit_changes_nothing, "");
  burin_test_add("/jobs/pass-stops", test_work_stops_when_cancelled, "pass simplify");
  burin_test_add("/jobs/script-stops", test_work_stops_when_cancelled,
                 "rename t a\nrename a b\nrename b c");
  burin_test_add("/jobs/unsaved", test_pending_edit_counts_as_unsaved, NULL);
  burin_test_add("/jobs/undo-during-a-save", test_undo_during_a_save_counts_as_unsaved, NULL);
  burin_test_add("/drafts/current", test_draft_is_adopted, NULL);
  burin_test_add("/drafts/outdated", test_draft_is_adopted, "add-node Neg --on t");
  return burin_test_run();
}

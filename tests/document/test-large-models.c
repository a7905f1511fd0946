/* What a document leaves to threads when its model is very large: edits, scopes and freeing. */
#include "burin-document-testing.h"

#include "edit/surgery/burin-address.h"

#define N_BLOCKS 2100
#define NODES_IN_BLOCK 10

static void
open_large(BurinDocumentFixture *f)
{
  g_autoptr(BurinModel) model = burin_model_new();
  BurinGraph *graph = burin_model_get_graph(model);
  BurinValue *last = burin_value_new(model, "x");

  burin_list_append(burin_graph_get_inputs(graph), burin_declaration_new(last, NULL));
  for (int i = 0; i < N_BLOCKS * NODES_IN_BLOCK; i++) {
    g_autofree char *name = g_strdup_printf("/block.%d/n%d", i / NODES_IN_BLOCK, i);
    BurinNode *node = burin_node_new(model, "", "Relu");

    burin_object_set_text(node, BURIN_TEXT_NAME, name);
    burin_node_set_inputs(node, 1, &last);
    last = burin_value_new(model, name);
    burin_node_set_outputs(node, 1, &last);
    burin_list_append(burin_graph_get_nodes(graph), node);
  }
  burin_list_append(burin_graph_get_outputs(graph), burin_declaration_new(last, NULL));
  g_assert_true(burin_model_save(model, f->path, NULL, NULL));
  burin_test_open(f);
}

static void
wait_for_scopes(BurinDocumentFixture *f)
{
  while (burin_document_awaits_scopes(f->document) || !burin_document_is_analysed(f->document))
    g_main_context_iteration(NULL, TRUE);
}

/* They must be what the live model gives, with its own nodes. */
static void
assert_scopes_are_live(BurinDocumentFixture *f)
{
  BurinGraph *graph = burin_model_get_graph(burin_test_model(f));
  g_autoptr(GPtrArray) groups =
      burin_arrangement_dup_groups(burin_document_get_arrangement(f->document));
  g_autoptr(BurinScopes) expected = burin_scopes_new(graph, groups);

  g_assert_true(burin_document_request_scopes(f->document));
  for (guint i = 0; i < burin_list_length(burin_graph_get_nodes(graph)); i++) {
    const BurinScope *wanted = burin_scopes_get_scope(expected, i);
    const BurinScope *found =
        burin_scopes_get_scope(burin_document_get_scopes(f->document, graph), i);

    g_assert_cmpstr(found->key, ==, wanted->key);
    g_assert_cmpmem(found->nodes->pdata, found->nodes->len * sizeof(gpointer), wanted->nodes->pdata,
                    wanted->nodes->len * sizeof(gpointer));
  }
}

static void
count(guint *n_calls)
{
  ++*n_calls;
}

static void
test_scopes(BurinDocumentFixture *f, gconstpointer data)
{
  guint n_reveals = 0;

  open_large(f);
  g_signal_connect_swapped(f->document, "reveal", G_CALLBACK(count), &n_reveals);
  burin_document_select_scope(f->document, "0/block.7");
  burin_document_reveal_selection(f->document);
  g_assert_null(burin_document_get_selected_scope(f->document));
  g_assert_cmpuint(n_reveals, ==, 0);
  wait_for_scopes(f);
  g_assert_cmpuint(n_reveals, ==, 1);
  g_assert_cmpuint(burin_document_get_selected_scope(f->document)->nodes->len, ==, NODES_IN_BLOCK);
  assert_scopes_are_live(f);
  g_signal_handlers_disconnect_by_data(f->document, &n_reveals);
}

static void
test_change_during_search(BurinDocumentFixture *f, gconstpointer data)
{
  open_large(f);
  burin_test_start_edit(f, "bypass /block.7/n71");
  g_assert_cmpuint(burin_model_get_position(burin_test_model(f)), ==, 0);
  burin_test_settle(f);
  wait_for_scopes(f);

  burin_document_select_scope(f->document, "0/block.7");
  g_assert_true(burin_document_awaits_scopes(f->document));
  burin_document_undo(f->document);
  wait_for_scopes(f);
  g_assert_cmpuint(burin_document_get_selected_scope(f->document)->nodes->len, ==, NODES_IN_BLOCK);
  assert_scopes_are_live(f);
}

/* Naming many nodes makes an index of them, which must not outlive a change. */
static void
test_many_names(BurinDocumentFixture *f, gconstpointer data)
{
  open_large(f);

  g_autoptr(BurinModel) model = burin_model_copy(burin_test_model(f));
  BurinList *nodes = burin_graph_get_nodes(burin_model_get_graph(model));

  for (guint round = 0; round < 3; round++) {
    burin_object_set_text(burin_list_at(nodes, round), BURIN_TEXT_NAME, "twin");
    for (guint i = 100; i-- > 0;) {
      g_autofree char *word = burin_address_dup(burin_list_at(nodes, i));

      g_assert_true(burin_address_find_node(model, word, NULL) == burin_list_at(nodes, i));
    }
    g_assert_true(burin_address_find_node(model, "twin", NULL) ==
                  (round == 0 ? burin_list_at(nodes, 0) : NULL));
  }
}

static void
note_thread(gpointer place, GObject *object)
{
  g_atomic_pointer_set((GThread **)place, g_thread_self());
}

static void
test_freeing(BurinDocumentFixture *f, gconstpointer data)
{
  GThread *freeing_thread = NULL;

  open_large(f);

  BurinModel *copy = burin_model_copy(burin_test_model(f));
  BurinModel *shared = burin_model_copy(burin_test_model(f));
  g_autoptr(BurinGraph) held = g_object_ref(burin_model_get_graph(shared));

  g_object_weak_ref(G_OBJECT(burin_model_get_graph(copy)), note_thread, &freeing_thread);
  g_main_context_acquire(NULL);
  g_object_unref(shared);
  g_assert_cmpuint(burin_list_length(burin_graph_get_nodes(held)), ==, 0);
  g_object_unref(copy);
  g_main_context_release(NULL);
  while (g_atomic_pointer_get(&freeing_thread) == NULL)
    g_usleep(1000);
  g_assert_true(freeing_thread != g_thread_self());
}

int
main(int argc, char **argv)
{
  burin_test_init(&argc, &argv);
  burin_test_add("/large-models/scopes", test_scopes, NULL);
  burin_test_add("/large-models/change-during-search", test_change_during_search, NULL);
  burin_test_add("/large-models/many-names", test_many_names, NULL);
  burin_test_add("/large-models/freeing", test_freeing, NULL);
  return burin_test_run();
}

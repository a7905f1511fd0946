/* The edits that act on the whole model. */
#include "app/shell/burin-page-editing.h"
#include "app/editing/burin-script.h"
#include "app/shell/burin-window.h"
#include "edit/commands/burin-edit.h"

#include <glib/gi18n-lib.h>

static const BurinActionInfo infos[] = {
    {"edit.dynamic-batch", N_("Make the Batch Dynamic…")},
    {"edit.pin-dims", N_("Pin Dimensions…")},
    {"edit.extract", N_("Extract Between Values…")},
    {"edit.extract-selection", N_("Extract as a New Model")},
    {"edit.start-here", N_("Start the Model Here")},
    {"edit.end-here", N_("End the Model Here")},
    {"edit.prune", N_("Prune What No Output Needs")},
    {"edit.sort", N_("Sort the Nodes")},
    {"edit.store-types", N_("Store the Inferred Types")},
    {"edit.drop-types", N_("Drop the Stored Types")},
};

static BurinModel *
get_model(BurinPage *page)
{
  return burin_document_get_model(burin_page_get_document(page));
}

static void
on_dynamic_batch(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  g_autofree char *script = burin_script_new("dynamic-batch %_");

  burin_script_ask(page, _("Make the Batch Dynamic…"), script,
                   BURIN_WORDS(_("Name of the batch dimension"), "batch"), burin_script_run);
}

static void
on_pin_dims(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  g_autoptr(GPtrArray) names = burin_model_dup_size_names(get_model(page));
  GHashTable *tried = burin_document_get_trial_sizes(burin_page_get_document(page));
  g_autofree char *script = burin_script_new("pin-dim %*");
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < names->len; i++) {
    const gint64 *size = g_hash_table_lookup(tried, names->pdata[i]);
    g_autofree char *word =
        g_strdup_printf("%s=%" G_GINT64_FORMAT, (char *)names->pdata[i], size ? *size : 1);

    burin_words_append(text, word);
  }
  if (names->len == 0)
    burin_document_toast(burin_page_get_document(page), "%s",
                         _("The inputs have no named dimensions."));
  else
    burin_script_ask(page, _("Pin Dimensions…"), script,
                     BURIN_WORDS(_("Sizes, each as NAME=SIZE"), text->str), burin_script_run);
}

static void
open_in_new_tab(BurinPage *page, BurinModel *model)
{
  g_autoptr(BurinDocument) document = burin_document_new(model);

  burin_window_add_document(BURIN_WINDOW(gtk_widget_get_root(GTK_WIDGET(page))), document);
}

static gboolean
run_on_copy(BurinPage *page, const char *script, GError **error)
{
  g_autoptr(BurinModel) copy = burin_model_copy(get_model(page));

  if (!burin_edit_apply(copy, script, error))
    return FALSE;

  g_autoptr(BurinModel) without_history = burin_model_copy(copy);

  open_in_new_tab(page, without_history);
  return TRUE;
}

static char *
dup_entry_names(BurinList *entries)
{
  GString *words = g_string_new(NULL);

  BURIN_FOR_EACH (BurinDeclaration, entry, entries)
    if (!burin_value_is_initializer(burin_declaration_get_value(entry)))
      burin_words_append(words, burin_value_get_name(burin_declaration_get_value(entry)));
  return g_string_free(words, FALSE);
}

static void
on_extract(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  BurinGraph *graph = burin_model_get_graph(get_model(page));
  g_autofree char *from = dup_entry_names(burin_graph_get_inputs(graph));
  g_autofree char *to = dup_entry_names(burin_graph_get_outputs(graph));
  g_autofree char *script = burin_script_new("extract --from %* --to %*");

  burin_script_ask(page, _("Extract as a New Model"), script,
                   BURIN_WORDS(_("From these values"), from, _("To these values"), to),
                   run_on_copy);
}

static void
on_extract_selection(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(burin_page_get_document(page));
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) fragment = burin_fragment_new(nodes, &error);

  if (fragment != NULL)
    open_in_new_tab(page, fragment);
  else
    burin_document_toast(burin_page_get_document(page), "%s", error->message);
}

static void
on_cut_off(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  gboolean starts = g_str_equal(g_action_get_name(G_ACTION(action)), "start-here");
  g_autofree char *script =
      burin_script_new(starts ? "extract --from %o" : "extract --to %o",
                       burin_document_get_selected_value(burin_page_get_document(page)));

  burin_script_try(page, script);
}

static void
on_command(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  const char *name = g_action_get_name(G_ACTION(action));
  guint64 state = burin_model_get_state(get_model(page));

  if (burin_document_try(burin_page_get_document(page),
                         g_str_equal(name, "drop-types") ? "drop-types --all" : name) &&
      state == burin_model_get_state(get_model(page)))
    burin_document_toast(burin_page_get_document(page), "%s", _("There was nothing to change."));
}

static void
update_actions(BurinPage *page)
{
  gpointer map = g_hash_table_lookup(burin_page_get_actions(page), "edit");
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(burin_page_get_document(page));
  BurinValue *value = burin_document_get_selected_value(burin_page_get_document(page));
  gboolean cuts = value != NULL && burin_value_get_producer(value) != NULL &&
                  burin_value_get_graph(value) == burin_model_get_graph(get_model(page));

  burin_action_set_enabled(map, "extract-selection", nodes->len > 0);
  burin_action_set_enabled(map, "start-here", cuts);
  burin_action_set_enabled(map, "end-here", cuts);
}

void
burin_job_actions_attach(BurinPage *page)
{
  static const GActionEntry entries[] = {
      {"dynamic-batch", on_dynamic_batch},
      {"pin-dims", on_pin_dims},
      {"extract", on_extract},
      {"extract-selection", on_extract_selection},
      {"start-here", on_cut_off},
      {"end-here", on_cut_off},
      {"prune", on_command},
      {"sort", on_command},
      {"store-types", on_command},
      {"drop-types", on_command},
  };
  BurinDocument *document = burin_page_get_document(page);

  burin_actions_describe(N_("Model"), infos, G_N_ELEMENTS(infos));
  burin_page_add_entries(page, "edit", entries, G_N_ELEMENTS(entries), page);
  g_signal_connect_object(document, "selection-changed", G_CALLBACK(update_actions), page,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "changed", G_CALLBACK(update_actions), page, G_CONNECT_SWAPPED);
  update_actions(page);
}

/* The selected weight, and its way to and from files. */
#include "app/editing/burin-weight-use.h"

#include "app/shell/burin-page-editing.h"
#include "app/editing/burin-script.h"
#include "io/data/burin-tensor-file.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinFact *fact;
  char *path;
} Export;

BurinWeightUse
burin_weight_use_find(BurinValue *value, BurinNode *node, guint slot)
{
  BurinValue *constant = burin_value_find_constant(value);

  while (constant != NULL && value != constant) {
    node = burin_value_get_producer(value);
    value = burin_node_get_input(node, slot = 0);
  }
  return (BurinWeightUse){constant, node, slot};
}

BurinWeightUse
burin_weight_use_of_selection(BurinDocument *document)
{
  guint slot = 0;
  BurinNode *node = burin_document_get_selected_use(document, &slot);

  return burin_weight_use_find(burin_document_get_selected_value(document), node, slot);
}

static void
free_export(gpointer data)
{
  Export *export = data;

  burin_fact_unref(export->fact);
  g_free(export->path);
  g_free(export);
}

BurinTensor *
burin_content_load(const BurinFact *content, GError **error)
{
  return content->weight != NULL ? burin_weight_load(content->weight, error)
                                 : burin_tensor_ref(content->tensor);
}

static gboolean
write_weight(BurinJob *job, gpointer data, GError **error)
{
  Export *export = data;
  g_autoptr(BurinTensor) tensor = burin_content_load(export->fact, error);

  return tensor != NULL && burin_npy_save(tensor, export->path, error);
}

static void
on_written(BurinDocument *document, gpointer data, const GError *error)
{
  g_autofree char *name = g_filename_display_basename(((Export *)data)->path);

  if (error != NULL)
    burin_document_toast(document, "%s", error->message);
  else
    burin_document_toast(document, _("Exported “%s”"), name);
}

static void
export_to(GtkWidget *page, const char *path, gpointer fact)
{
  Export *export = g_new(Export, 1);

  *export = (Export){burin_fact_ref(fact), g_strdup(path)};
  burin_document_run_job(burin_page_get_document(BURIN_PAGE(page)), _("Exporting"), write_weight,
                         on_written, export, free_export);
}

BurinFact *
burin_weight_use_dup_content(BurinWeightUse use, BurinDocument *document)
{
  if (use.value != NULL && burin_value_get_weight(use.value) != NULL)
    return burin_fact_new_weight(burin_value_get_weight(use.value));

  BurinFact *fact = burin_analysis_get_fact(burin_document_get_analysis(document), use.value);

  return fact != NULL && (fact->tensor != NULL || fact->weight != NULL) ? burin_fact_ref(fact)
                                                                        : NULL;
}

static void
on_export(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  BurinWeightUse use = burin_weight_use_of_selection(burin_page_get_document(page));
  BurinFact *fact = burin_weight_use_dup_content(use, burin_page_get_document(page));
  g_autofree char *stem = g_utf8_make_valid(burin_value_get_name(use.value), -1);
  g_autofree char *name = g_strconcat(g_strdelimit(stem, "/\\:\n", '_'), ".npy", NULL);

  if (fact != NULL)
    burin_choose_file(page, _("Export Values"), "*.npy", name, export_to, fact,
                      (GDestroyNotify)burin_fact_unref);
}

static void
import_from(GtkWidget *page, const char *path, gpointer script)
{
  g_autofree char *whole = burin_script_fill(script, &path);

  burin_script_try(BURIN_PAGE(page), whole);
}

static void
on_import(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  BurinWeightUse use = burin_weight_use_of_selection(burin_page_get_document(page));

  burin_choose_file(page, _("Import Values"), "*.npy;*.pb", NULL, import_from,
                    burin_script_new("set-weight %w --file %_", use.value, use.node, use.slot),
                    g_free);
}

static void
on_show(GSimpleAction *action, GVariant *parameter, gpointer page)
{
  burin_page_show_panel(page, "initializers");
}

static void
update_actions(BurinPage *page)
{
  gpointer map = g_hash_table_lookup(burin_page_get_actions(page), "edit");
  gboolean is_weight = burin_weight_use_of_selection(burin_page_get_document(page)).value != NULL;

  burin_action_set_enabled(map, "show-values", is_weight);
  burin_action_set_enabled(map, "import-values", is_weight);
  burin_action_set_enabled(map, "export-values", is_weight);
}

void
burin_weights_attach(BurinPage *page)
{
  static const GActionEntry entries[] = {
      {"show-values", on_show}, {"import-values", on_import}, {"export-values", on_export}};
  static const BurinActionInfo infos[] = {{"edit.show-values", N_("Edit Values")},
                                          {"edit.import-values", N_("Import Values…")},
                                          {"edit.export-values", N_("Export Values…")}};
  BurinDocument *document = burin_page_get_document(page);

  burin_actions_describe(N_("Editing"), infos, G_N_ELEMENTS(infos));
  burin_page_add_entries(page, "edit", entries, G_N_ELEMENTS(entries), page);
  g_signal_connect_object(document, "selection-changed", G_CALLBACK(update_actions), page,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "changed", G_CALLBACK(update_actions), page, G_CONNECT_SWAPPED);
  update_actions(page);
}

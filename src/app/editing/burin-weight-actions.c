/* The actions on the selected weight: showing its values, and their way to and from files. */
#include "app/editing/burin-editor-private.h"

#include "app/editing/burin-weight-use.h"
#include "io/data/burin-tensor-file.h"

#include <glib/gi18n-lib.h>

/* What waits for the user to choose a file. */
typedef struct {
  BurinDocument *document;
  BurinCommand *import;
  BurinFact *exported;
  char *path;
} WeightTransfer;

static void
clear_transfer(gpointer data)
{
  WeightTransfer *transfer = data;

  g_clear_pointer(&transfer->import, burin_command_unref);
  g_clear_pointer(&transfer->exported, burin_fact_unref);
  g_clear_object(&transfer->document);
  g_free(transfer->path);
}

static void
release_transfer(gpointer transfer)
{
  g_atomic_rc_box_release_full(transfer, clear_transfer);
}

static WeightTransfer *
new_transfer(BurinDocument *document)
{
  WeightTransfer *transfer = g_atomic_rc_box_new0(WeightTransfer);

  transfer->document = g_object_ref(document);
  return transfer;
}

static gboolean
write_weight(BurinJob *job, gpointer data, GError **error)
{
  WeightTransfer *transfer = data;
  g_autoptr(BurinTensor) tensor = burin_content_load(transfer->exported, error);

  return tensor != NULL && burin_npy_save(tensor, transfer->path, error);
}

static void
on_written(BurinDocument *document, gpointer data, const GError *error)
{
  WeightTransfer *transfer = data;
  g_autofree char *name = g_filename_display_basename(transfer->path);

  if (error != NULL)
    burin_document_toast(document, "%s", error->message);
  else
    burin_document_toast(document, _("Exported “%s”"), name);
}

static void
export_to(GtkWidget *widget, const char *path, gpointer data)
{
  WeightTransfer *transfer = data;

  transfer->path = g_strdup(path);
  burin_document_run_job(transfer->document, _("Exporting"), write_weight, on_written,
                         g_atomic_rc_box_acquire(transfer), release_transfer);
}

static void
on_export(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  BurinWeightUse use = burin_weight_use_of_selection(self->document);
  BurinFact *content = burin_weight_use_dup_content(use, self->document);

  if (content == NULL)
    return;

  g_autofree char *stem = g_utf8_make_valid(burin_value_get_name(use.value), -1);
  g_autofree char *name = g_strconcat(g_strdelimit(stem, "/\\:\n", '_'), ".npy", NULL);
  WeightTransfer *transfer = new_transfer(self->document);

  transfer->exported = content;
  burin_choose_file(self->widget, _("Export Values"), "*.npy", name, export_to, transfer,
                    release_transfer);
}

static void
import_from(GtkWidget *widget, const char *path, gpointer data)
{
  WeightTransfer *transfer = data;

  burin_command_append(transfer->import, BURIN_ARG_WORD("--file"), BURIN_ARG_WORD(path));
  burin_submit(transfer->document, widget, transfer->import, NULL);
}

static void
on_import(GSimpleAction *action, GVariant *parameter, gpointer editor)
{
  BurinEditor *self = editor;
  BurinWeightUse use = burin_weight_use_of_selection(self->document);
  WeightTransfer *transfer = new_transfer(self->document);

  transfer->import = burin_weight_use_new_command(use, BURIN_VERB_SET_WEIGHT);
  burin_choose_file(self->widget, _("Import Values"), "*.npy;*.pb", NULL, import_from, transfer,
                    release_transfer);
}

static void
on_show(GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_signal_emit_by_name(self, "show-values");
}

static void
update_actions(BurinEditor *self)
{
  gboolean is_weight = burin_weight_use_of_selection(self->document).value != NULL;

  burin_action_set_enabled(self->edit, "show-values", is_weight);
  burin_action_set_enabled(self->edit, "import-values", is_weight);
  burin_action_set_enabled(self->edit, "export-values", is_weight);
}

void
burin_editor_add_weight_actions(BurinEditor *self)
{
  static const GActionEntry entries[] = {
      {"show-values", on_show}, {"import-values", on_import}, {"export-values", on_export}};
  static const BurinActionInfo infos[] = {{"edit.show-values", N_("Edit Values")},
                                          {"edit.import-values", N_("Import Values…")},
                                          {"edit.export-values", N_("Export Values…")}};

  burin_actions_describe(infos, G_N_ELEMENTS(infos));
  g_action_map_add_action_entries(self->edit, entries, G_N_ELEMENTS(entries), self);
  burin_editor_follow(self, update_actions);
}

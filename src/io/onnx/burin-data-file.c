/* Finds and opens the files of a model's external data, and stamps them to notice changes. */

#include "io/onnx/burin-data-file.h"

#include "io/onnx/burin-model-file.h"
#include "io/onnx/burin-sniff.h"
#include "io/onnx/burin-wire.h"
#include "onnx.pb-c.h"

#include <glib/gi18n-lib.h>

char *
burin_external_entry_dup(BurinSpan tensor, const char *key)
{
  BurinField entry;
  char *value = NULL;
  while (burin_wire_next_of(&tensor, TENSOR_EXTERNAL_DATA, &entry)) {
    if (burin_span_equals_string(burin_wire_get_span(entry.payload, ENTRY_KEY), key)) {
      g_free(value);
      value = burin_span_dup_string(burin_wire_get_span(entry.payload, ENTRY_VALUE));
    }
  }
  return value;
}

/* The location with its dots resolved, or NULL if it leaves the folder. Backslashes separate too,
 * as in models that were written on Windows. */
static char *
normalize_location(const char *location)
{
  if (location[0] == '/' || location[0] == '\\' ||
      (g_ascii_isalpha(location[0]) && location[1] == ':' &&
       (location[2] == '/' || location[2] == '\\')))
    return NULL;
  g_auto(GStrv) parts = g_strsplit_set(location, "/\\", -1);
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  for (char **part = parts; *part != NULL; part++) {
    if (g_str_equal(*part, "..")) {
      if (kept->len == 0)
        return NULL;
      g_ptr_array_set_size(kept, (int)kept->len - 1);
    } else if (**part != '\0' && !g_str_equal(*part, ".")) {
      g_ptr_array_add(kept, *part);
    }
  }
  g_ptr_array_add(kept, NULL);
  return g_strjoinv("/", (char **)kept->pdata);
}

static gboolean
lies_in(const char *real_path, const char *folder)
{
  g_autofree char *real_folder = folder != NULL ? realpath(folder, NULL) : NULL;
  if (real_folder == NULL || !g_str_has_prefix(real_path, real_folder))
    return FALSE;
  return real_path[strlen(real_folder)] == '/' || g_str_equal(real_folder, "/");
}

static void
data_file_open(BurinDataFile *self, const char *folder, const char *real_folder)
{
  self->relative = normalize_location(self->location);
  if (self->relative == NULL) {
    self->fault = g_strdup(_("that location leaves the model’s folder, so it is never read"));
    return;
  }
  if (folder == NULL || self->relative[0] == '\0') {
    self->fault = g_strdup(folder == NULL ? _("the model was not read from a folder")
                                          : _("that is no file name"));
    return;
  }

  self->path = g_build_filename(folder, self->relative, NULL);
  g_autofree char *real_path = realpath(self->path, NULL);
  if (real_path == NULL && real_folder != NULL) {
    g_autofree char *beside_target = g_build_filename(real_folder, self->relative, NULL);
    real_path = realpath(beside_target, NULL);
    if (real_path != NULL) {
      g_free(self->path);
      self->path = g_steal_pointer(&beside_target);
    }
  }
  if (real_path != NULL && !lies_in(real_path, folder) && !lies_in(real_path, real_folder) &&
      !burin_path_is_blob(real_path)) {
    self->fault = g_strdup(_("it is a link that leaves the model’s folder, so it is never read"));
    return;
  }

  g_autoptr(GError) error = NULL;
  self->file = burin_disk_file_open(self->path, &error);
  if (self->file == NULL)
    self->fault = g_strdup(error->message);
}

static void
data_file_free(gpointer data)
{
  BurinDataFile *self = data;
  g_clear_pointer(&self->file, burin_disk_file_unref);
  g_free(self->location);
  g_free(self->relative);
  g_free(self->path);
  g_free(self->fault);
  g_free(self);
}

void
burin_source_open_data_files(BurinSource *source, const char *folder)
{
  g_autofree char *real_path = source->file != NULL ? realpath(source->file->path, NULL) : NULL;
  g_autofree char *real_folder = real_path != NULL ? g_path_get_dirname(real_path) : NULL;
  source->data_files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, data_file_free);
  for (guint i = 0; i < source->external_tensors->len; i++) {
    BurinSpan tensor = g_array_index(source->external_tensors, BurinSpan, i);
    g_autofree char *location = burin_external_entry_dup(tensor, "location");
    if (g_hash_table_contains(source->data_files, location != NULL ? location : ""))
      continue;
    BurinDataFile *file = g_new0(BurinDataFile, 1);
    file->location = g_strdup(location != NULL ? location : "");
    data_file_open(file, folder, real_folder);
    g_hash_table_insert(source->data_files, file->location, file);
  }
}

BurinSource *
burin_source_open_model(const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr(BurinDiskFile) file = burin_disk_file_open(path, error);
  if (file == NULL)
    return NULL;
  g_autoptr(GError) failure = NULL;
  g_autoptr(BurinSource) source =
      burin_source_new_for_file(file, &onnx__model_proto__descriptor, cancellable, &failure);
  if (!burin_source_is_model(source)) {
    guint8 head[BURIN_SNIFF_SIZE];
    gsize size = MIN(sizeof head, (gsize)file->status.st_size);
    if (burin_disk_file_read(file, 0, size, head, error))
      burin_explain_refusal(head, size, failure, error);
    return NULL;
  }
  g_autofree char *folder = g_path_get_dirname(path);
  burin_source_open_data_files(source, folder);
  return g_steal_pointer(&source);
}

/* Reads and writes a model in the form that its extension picks. */
#include "edit/files/burin-text-form.h"

#include "edit/files/burin-build-inline.h"
#include "edit/text/burin-printer.h"
#include "io/burin-disk-file.h"
#include "io/burin-output-file.h"
#include "base/burin-text.h"

#include <stdlib.h>

#define MAX_INLINE_DEPTH 16

gboolean
burin_path_is_text_form(const char *path)
{
  return burin_path_has_extension(path, ".onnxtxt") || burin_path_has_extension(path, ".onnxtext");
}

static BurinModel *
build(BurinScanner *scanner, GPtrArray *sources, gboolean checked, GError **error)
{
  g_autoptr(BurinModel) model = burin_model_new();
  g_auto(BurinBuilder) builder = {NULL};
  GPtrArray *graphs = burin_parse_model(scanner);
  if (graphs) {
    burin_builder_init(&builder, scanner, model, checked || scanner->is_extended);
    builder.sources = sources;
    builder.build_inline = burin_build_inline;
    burin_build_model(&builder, graphs);
  }
  return burin_scanner_finish(scanner, error) ? g_steal_pointer(&model) : NULL;
}

static BurinModel *
read_text(const char *path, GPtrArray *outer_sources, gboolean checked, GError **error)
{
  g_autoptr(GBytes) bytes = burin_read_file(path, error);
  g_autofree char *text = bytes ? burin_text_decode(bytes, error) : NULL;
  if (!text) {
    burin_prefix_open_error(error, path);
    return NULL;
  }
  g_autoptr(GPtrArray) sources =
      outer_sources ? g_ptr_array_copy(outer_sources, NULL, NULL) : g_ptr_array_new();
  g_autofree char *real = realpath(path, NULL);
  if (real && g_ptr_array_find_with_equal_func(sources, real, g_str_equal, NULL)) {
    burin_fail(error, _("“%s” would inline itself"), path);
    return NULL;
  }
  if (sources->len > MAX_INLINE_DEPTH) {
    burin_fail_with(error, BURIN_ERROR_LIMIT, _("this nests deeper than the limit of %d"),
                    MAX_INLINE_DEPTH);
    return NULL;
  }
  g_ptr_array_add(sources, real ? real : (char *)path);
  g_autofree char *folder = g_path_get_dirname(path);
  g_auto(BurinScanner) scanner = {NULL};
  burin_scanner_init(&scanner, text, path, folder);
  return build(&scanner, sources, checked, error);
}

BurinModel *
burin_model_open_within(const char *path, GPtrArray *sources, gboolean checked,
                        GCancellable *cancellable, GError **error)
{
  return burin_path_is_text_form(path) ? read_text(path, sources, checked, error)
                                       : burin_model_load(path, cancellable, error);
}

BurinModel *
burin_model_open(const char *path, GCancellable *cancellable, GError **error)
{
  return burin_model_open_within(path, NULL, FALSE, cancellable, error);
}

BurinModel *
burin_model_build_file(const char *path, GError **error)
{
  return read_text(path, NULL, TRUE, error);
}

BurinModel *
burin_model_build_text(const char *text, const char *folder, GError **error)
{
  g_auto(BurinScanner) scanner = {NULL};
  burin_scanner_init(&scanner, text, NULL, folder);
  return build(&scanner, NULL, TRUE, error);
}

static void
write_piece(const char *text, gsize length, gpointer file)
{
  burin_output_file_write(file, text, length, NULL);
}

gboolean
burin_model_write(BurinModel *model, const char *path, const BurinSaveOptions *options,
                  GError **error)
{
  if (!burin_path_is_text_form(path))
    return burin_model_save(model, path, options, error);
  if (options && options->storage == BURIN_STORAGE_EXTERNAL)
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("The text form holds its weights itself"));
  g_autoptr(BurinOutputFile) file = burin_output_file_new(path, error);
  if (!file)
    return FALSE;
  if (!burin_model_print_text(model, write_piece, file, options ? options->notices : NULL, error)) {
    g_prefix_error(error, _("Cannot write “%s” as text: "), path);
    return FALSE;
  }
  if (g_cancellable_set_error_if_cancelled(options ? options->cancellable : NULL, error) ||
      !burin_output_file_flush(file, error))
    return FALSE;
  g_autofree char *mark = burin_output_file_dup_mark(file);
  const char *const marks[] = {mark, NULL};
  if (options && options->confirm && !options->confirm(marks, options->confirm_data, error))
    return FALSE;
  return burin_output_file_commit(file, error);
}

/* Reads and writes what is remembered about a model file. */

#include "io/burin-model-state.h"

#include "io/burin-output-file.h"

static char *
dup_state_path(const char *topic, const char *model_path)
{
  g_autofree char *absolute = g_canonicalize_filename(model_path, NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, absolute, -1);
  return g_build_filename(g_get_user_state_dir(), "burin", topic, digest, NULL);
}

GVariant *
burin_model_state_read(const char *topic, const char *model_path, const char *format_line,
                       const char *type)
{
  g_autofree char *path = dup_state_path(topic, model_path);
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL) || !g_str_has_prefix(text, format_line))
    return NULL;
  return g_variant_parse(G_VARIANT_TYPE(type), text + strlen(format_line), NULL, NULL, NULL);
}

gboolean
burin_model_state_write(const char *topic, const char *model_path, const char *format_line,
                        GVariant *state, GError **error)
{
  g_autofree char *path = dup_state_path(topic, model_path);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GString) text = g_variant_print_string(state, g_string_new(format_line), FALSE);
  g_mkdir_with_parents(folder, 0700);
  return burin_write_file(path, text->str, text->len, error);
}

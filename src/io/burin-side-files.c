/* Finds and reads the files that are published with a model. */

#include "io/burin-side-files.h"

#include "base/burin-error.h"
#include "base/burin-text.h"
#include "io/burin-disk-file.h"

#include <errno.h>

/* Nobody has asked for these files, so a huge one must not hold up a run. */
#define MOST_JSON_BYTES (16 << 20)

GStrv
burin_side_files_list_folders(const char *model_path)
{
  g_autofree char *path = g_canonicalize_filename(model_path, NULL);
  GStrv folders = g_new0(char *, 3);
  folders[0] = g_path_get_dirname(path);
  if (g_str_has_suffix(folders[0], "/onnx"))
    folders[1] = g_path_get_dirname(folders[0]);
  return folders;
}

JsonNode *
burin_side_file_read_json(const char *path, GError **error)
{
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return NULL;
  if (status.st_size > MOST_JSON_BYTES) {
    burin_fail_with(error, BURIN_ERROR_LIMIT, "%s", g_strerror(EFBIG));
    return NULL;
  }
  g_autoptr(GBytes) bytes = burin_read_file(path, error);
  g_autofree char *text = bytes != NULL ? burin_text_decode(bytes, error) : NULL;
  return text != NULL ? burin_json_parse(text, TRUE, error) : NULL;
}

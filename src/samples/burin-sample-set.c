/* Opens a folder or a text file as a set of samples, and names each. */
#include "samples/burin-sample-set.h"

#include "base/burin-text.h"
#include "inputs/burin-bundle.h"
#include "io/burin-disk-file.h"
#include "io/burin-output-file.h"
#include "samples/burin-sample-folder.h"

#include <glib/gi18n-lib.h>

#define CHARACTERS_IN_TITLE 48

struct _BurinSampleSet {
  char *folder;     /* NULL for lines */
  GPtrArray *items; /* paths inside the folder, or lines */
  GArray *numbers;  /* guint: of the lines, among which blank ones count */
};

BurinSampleKind
burin_path_get_sample_kind(const char *path)
{
  if (burin_path_is_picture(path))
    return BURIN_SAMPLE_PICTURE;
  if (burin_path_is_sound(path))
    return BURIN_SAMPLE_SOUND;
  if (burin_path_has_extension(path, ".npy"))
    return BURIN_SAMPLE_ARRAY;
  return burin_path_has_extension(path, ".npz") ? BURIN_SAMPLE_ARRAYS : BURIN_SAMPLE_NONE;
}

void
burin_sample_free(BurinSample *self)
{
  g_free(self->name);
  g_free(self->content);
  g_free(self);
}

char *
burin_sample_dup_title(const BurinSample *self)
{
  if (self->kind != BURIN_SAMPLE_LINE)
    return g_strdup(self->name);

  glong length = g_utf8_strlen(self->content, -1);
  g_autofree char *start = g_utf8_substring(self->content, 0, MIN(length, CHARACTERS_IN_TITLE));

  return g_strdup_printf(_("%s, “%s%s”"), self->name, start,
                         length > CHARACTERS_IN_TITLE ? "…" : "");
}

static gboolean
is_blank(const char *line, gsize length)
{
  for (const char *at = line; at < line + length; at = g_utf8_next_char(at))
    if (!g_unichar_isspace(g_utf8_get_char(at)))
      return FALSE;
  return TRUE;
}

static gboolean
read_lines(BurinSampleSet *self, const char *path, GPtrArray *notices, GError **error)
{
  g_autoptr(GBytes) bytes = burin_read_file(path, error);
  g_autofree char *text = bytes != NULL ? burin_text_decode(bytes, error) : NULL;

  if (text == NULL) {
    burin_prefix_open_error(error, path);
    return FALSE;
  }
  if (burin_text_is_windows_1252(bytes))
    burin_add_notice(notices, _("The lines are not all UTF-8, so all are read as Windows-1252."));
  self->items = g_ptr_array_new_with_free_func(g_free);
  self->numbers = g_array_new(FALSE, FALSE, sizeof(guint));

  const char *line = text;

  for (guint number = 1; *line != '\0'; number++) {
    gsize length = strcspn(line, "\r\n");

    if (!is_blank(line, length)) {
      g_ptr_array_add(self->items, g_strndup(line, length));
      g_array_append_val(self->numbers, number);
    }
    line += length;
    line += *line == '\r';
    line += *line == '\n';
  }
  return TRUE;
}

BurinSampleSet *
burin_sample_set_open(const char *path, GCancellable *cancellable, GPtrArray *notices,
                      GError **error)
{
  g_autoptr(BurinSampleSet) self = g_new0(BurinSampleSet, 1);
  g_autofree char *shown = g_filename_display_name(path);

  if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
    self->folder = g_strdup(path);
    self->items = burin_list_sample_files(path, cancellable, notices, error);
  } else if (burin_path_get_sample_kind(path) != BURIN_SAMPLE_NONE) {
    burin_fail(error, _("“%s” is one sample. Choose the folder that holds them all"), shown);
  } else {
    read_lines(self, path, notices, error);
  }
  if (self->items == NULL)
    return NULL;
  if (self->items->len > 0)
    return g_steal_pointer(&self);
  burin_fail(error,
             self->folder != NULL
                 ? _("There are no samples in “%s”: it has no picture, sound, .npy or .npz file")
                 : _("There are no samples in “%s”: it has no line of text"),
             shown);
  return NULL;
}

void
burin_sample_set_free(BurinSampleSet *self)
{
  g_free(self->folder);
  g_clear_pointer(&self->items, g_ptr_array_unref);
  g_clear_pointer(&self->numbers, g_array_unref);
  g_free(self);
}

guint
burin_sample_set_get_count(const BurinSampleSet *self)
{
  return self->items->len;
}

BurinSample *
burin_sample_set_dup(const BurinSampleSet *self, guint index)
{
  const char *item = self->items->pdata[index];
  BurinSample *sample = g_new(BurinSample, 1);

  if (self->folder != NULL) {
    sample->kind = burin_path_get_sample_kind(item);
    sample->number = index + 1;
    sample->name = g_strdup(item);
    sample->content = g_build_filename(self->folder, item, NULL);
  } else {
    sample->kind = BURIN_SAMPLE_LINE;
    sample->number = g_array_index(self->numbers, guint, index);
    sample->name = g_strdup_printf(_("line %u"), sample->number);
    sample->content = g_strdup(item);
  }
  return sample;
}

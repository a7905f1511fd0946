/* Lists the samples under a folder, past stray files and without going round in links. */
#include "samples/burin-sample-folder.h"

#include "io/burin-disk-file.h"
#include "samples/burin-sample-set.h"

#include <dirent.h>
#include <errno.h>
#include <glib/gi18n-lib.h>

typedef struct {
  const char *root;
  GPtrArray *samples;
  GHashTable *visited; /* "device:inode" of folders */
  GQueue folders;      /* yet to be read */
  GQueue links;        /* to folders; they come last, so that a file goes by its own path */
  guint n_stray;
  char *first_stray;
} FolderListing;

static void
listing_clear(FolderListing *self)
{
  g_clear_pointer(&self->samples, g_ptr_array_unref);
  g_hash_table_unref(self->visited);
  g_queue_clear_full(&self->folders, g_free);
  g_queue_clear_full(&self->links, g_free);
  g_free(self->first_stray);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FolderListing, listing_clear)

static int
order_names(gconstpointer first, gconstpointer second)
{
  return strverscmp(*(char *const *)first, *(char *const *)second);
}

static gboolean
is_among(const char *name, const char *const *names)
{
  for (; *names != NULL; names++)
    if (g_ascii_strcasecmp(name, *names) == 0)
      return TRUE;
  return FALSE;
}

/* What file managers and archivers leave behind, and do not show. */
static gboolean
is_hidden(const char *name)
{
  static const char *const names[] = {"__MACOSX",
                                      "Thumbs.db",
                                      "ehthumbs.db",
                                      "desktop.ini",
                                      "Icon\r",
                                      "@eaDir",
                                      "$RECYCLE.BIN",
                                      "System Volume Information",
                                      "lost+found",
                                      "__pycache__",
                                      NULL};

  return name[0] == '.' || is_among(name, names);
}

static gboolean
is_sample(const char *name)
{
  static const char *const answers[] = {"labels.npy", "labels.npz", "targets.npy", "targets.npz",
                                        NULL};

  return burin_path_get_sample_kind(name) != BURIN_SAMPLE_NONE && !is_among(name, answers);
}

/* FALSE if it has been seen before. One that cannot be looked at fails later, when it is read. */
static gboolean
visit(FolderListing *self, const char *path)
{
  struct stat status;

  return stat(path, &status) != 0 ||
         g_hash_table_add(self->visited,
                          g_strdup_printf("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT,
                                          (guint64)status.st_dev, (guint64)status.st_ino));
}

/* A link back up would bring in all that lies beside the folder. */
static void
visit_ancestors(FolderListing *self)
{
  g_autoptr(GString) path = g_string_new(self->root);

  do
    g_string_append(path, "/..");
  while (g_file_test(path->str, G_FILE_TEST_IS_DIR) && visit(self, path->str));
}

static void
add_entry(FolderListing *self, const char *folder, const char *name)
{
  g_autofree char *inside = g_strconcat(folder, name, NULL);
  g_autofree char *path = g_build_filename(self->root, inside, NULL);
  struct stat status;
  /* A broken link is a sample that is missing, and is to be named as such. */
  gboolean is_broken = stat(path, &status) != 0;

  if (!is_broken && S_ISDIR(status.st_mode)) {
    g_queue_push_tail(g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? &self->links : &self->folders,
                      g_strconcat(inside, "/", NULL));
  } else if (is_sample(name) && (is_broken || S_ISREG(status.st_mode))) {
    g_ptr_array_add(self->samples, g_steal_pointer(&inside));
  } else if (self->n_stray++ == 0) {
    self->first_stray = g_filename_display_name(inside);
  }
}

/* @folder is empty, or ends in a slash. The error is the cause alone. */
static gboolean
read_folder(FolderListing *self, const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename(self->root, folder, NULL);

  if (!visit(self, path))
    return TRUE;

  DIR *entries = opendir(path);

  if (entries == NULL)
    return burin_fail(error, "%s", g_strerror(errno));

  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  const struct dirent *entry;

  for (errno = 0; (entry = readdir(entries)) != NULL; errno = 0)
    if (!is_hidden(entry->d_name))
      g_ptr_array_add(names, g_strdup(entry->d_name));

  int fault = errno;

  closedir(entries);
  /* Of two links to one folder, it is then always the same that counts. */
  g_ptr_array_sort(names, order_names);
  for (guint i = 0; i < names->len; i++)
    add_entry(self, folder, names->pdata[i]);
  return fault == 0 || burin_fail(error, "%s", g_strerror(fault));
}

GPtrArray *
burin_list_sample_files(const char *folder, GCancellable *cancellable, GPtrArray *notices,
                        GError **error)
{
  g_auto(FolderListing) self = {
      .root = folder,
      .samples = g_ptr_array_new_with_free_func(g_free),
      .visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
  };

  if (!read_folder(&self, "", error)) {
    burin_prefix_open_error(error, folder);
    return NULL;
  }
  visit_ancestors(&self);
  while (self.folders.length + self.links.length > 0) {
    g_autofree char *next = g_queue_pop_head(self.folders.length > 0 ? &self.folders : &self.links);

    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    if (!read_folder(&self, next, NULL))
      g_ptr_array_add(self.samples, g_steal_pointer(&next));
  }
  if (self.n_stray == 1)
    burin_add_notice(notices, _("“%s” is not a sample, and is passed over."), self.first_stray);
  else if (self.n_stray > 1)
    burin_add_notice(notices,
                     g_dngettext(GETTEXT_PACKAGE,
                                 "“%s” and %u other file are not samples, and are passed over.",
                                 "“%s” and %u other files are not samples, and are passed over.",
                                 self.n_stray - 1),
                     self.first_stray, self.n_stray - 1);
  g_ptr_array_sort(self.samples, order_names);
  return g_steal_pointer(&self.samples);
}

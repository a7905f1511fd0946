/* A scratch folder in place of the user's own. GLib's G_TEST_OPTION_ISOLATE_DIRS does the same, but
 * leaks on purpose, in a way that LeakSanitizer cannot tell from a leak of ours. */
#pragma once

#include <glib/gstdio.h>

static inline void
burin_test_remove_tree(const char *path)
{
  g_autoptr(GDir) dir =
      g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name(dir)) != NULL;) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    burin_test_remove_tree(inner);
  }
  g_remove(path);
}

/* In place of g_test_init(). */
static inline void
burin_test_init_home(int *argc, char ***argv)
{
  static const char *const variables[] = {"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
                                          "XDG_DATA_HOME", "XDG_STATE_HOME"};
  g_autofree char *home = g_dir_make_tmp("burin-test-XXXXXX", NULL);
  g_assert_nonnull(home);
  for (gsize i = 0; i < G_N_ELEMENTS(variables); i++)
    g_setenv(variables[i], home, TRUE);
  g_test_init(argc, argv, NULL);
}

/* In place of g_test_run(). */
static inline int
burin_test_run_in_home(void)
{
  g_autofree char *home = g_strdup(g_getenv("HOME"));
  g_assert_nonnull(strstr(home, "burin-test-"));
  int status = g_test_run();
  burin_test_remove_tree(home);
  return status;
}

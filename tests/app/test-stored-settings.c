/* The settings that release 0.1 stored are read whole. It needs no display. */
#include "../burin-test-home.h"

#include "app/widgets/burin-settings.h"

static void
test_settings_file(void)
{
  g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "burin", NULL);
  g_autoptr(GFile) stored = g_file_new_for_path(
      g_test_get_filename(G_TEST_DIST, "document", "release-0.1", "settings.ini", NULL));
  g_autoptr(GFile) file = g_file_new_build_filename(folder, "settings.ini", NULL);

  g_mkdir_with_parents(folder, 0700);
  g_assert_true(g_file_copy(stored, file, G_FILE_COPY_NONE, NULL, NULL, NULL, NULL));

  GSettings *settings = burin_settings_get();
  g_autofree char *scheme = g_settings_get_string(settings, "color-scheme");
  g_auto(GStrv) recent = g_settings_get_strv(settings, "recent-files");
  int width;
  int height;

  g_settings_get(settings, "window-size", "(ii)", &width, &height);
  g_assert_cmpint(width, ==, 900);
  g_assert_cmpint(height, ==, 600);
  g_assert_cmpstr(scheme, ==, "dark");
  g_assert_cmpstr(recent[0], ==, "file:///srv/models/chain.onnx");
  g_assert_true(g_settings_get_boolean(settings, "show-names"));
  g_assert_cmpint(g_settings_get_int(settings, "run-budget"), ==, 512);
}

int
main(int argc, char **argv)
{
  g_unsetenv("GSETTINGS_BACKEND");
  burin_test_init_home(&argc, &argv);
  g_test_add_func("/release-0.1/settings", test_settings_file);
  return burin_test_run_in_home();
}

/* Finds the data and the translations that belong to the running program. */

#include "base/burin-data-folders.h"

#include "burin-config.h"

#include <libintl.h>

char *
burin_find_data_folder(const char *installed, const char *built)
{
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *bin = g_path_get_dirname(program != NULL ? program : ".");
  const char *const places[][3] = {{bin, "..", built},
                                   {bin, "../..", built},
                                   {bin, "../share", installed},
                                   {BURIN_PKGDATADIR, "..", installed}};

  for (guint i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *top = g_build_filename(places[i][0], places[i][1], NULL);
    g_autofree char *sign = g_build_filename(top, "meson-info", NULL);
    g_autofree char *folder = g_build_filename(top, places[i][2], NULL);

    if ((places[i][2] == installed || g_file_test(sign, G_FILE_TEST_IS_DIR)) &&
        g_file_test(folder, G_FILE_TEST_IS_DIR))
      return g_canonicalize_filename(folder, NULL);
  }
  return NULL;
}

void
burin_bind_translations(void)
{
  g_autofree char *folder = burin_find_data_folder("locale", "po");

  bindtextdomain(GETTEXT_PACKAGE, folder != NULL ? folder : BURIN_LOCALEDIR);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
}

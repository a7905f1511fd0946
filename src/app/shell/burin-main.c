/* The start of the program `burin`. */
#include "app/shell/burin-application.h"
#include "base/burin-data-folders.h"
#include "run/burin-process.h"

#include <glib/gi18n.h>
#include <locale.h>

int
main(int argc, char **argv)
{
  burin_tune_process();
  setlocale(LC_ALL, "");
  burin_bind_translations();
  textdomain(GETTEXT_PACKAGE);

  g_autoptr(BurinApplication) application = burin_application_new(G_APPLICATION_DEFAULT_FLAGS);

  return g_application_run(G_APPLICATION(application), argc, argv);
}

/* The dialog that gives the program's version and licence. */
#include "app/shell/burin-dialogs.h"

#include "burin-config.h"

#include <glib/gi18n-lib.h>

void
burin_show_about(BurinWindow *window)
{
  adw_show_about_window(GTK_WINDOW(window), "application-name", "Burin", "application-icon",
                        BURIN_APP_ID, "version", BURIN_VERSION, "license-type", GTK_LICENSE_MIT_X11,
                        "comments", _("View, edit, run and profile ONNX models."), NULL);
}

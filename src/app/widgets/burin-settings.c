/* Finds the settings' schema and opens the one GSettings that the window shares. */
#include "app/widgets/burin-settings.h"

#include "burin-config.h"
#include "base/burin-data-folders.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>
#include <glib/gi18n-lib.h>

#define MAX_RECENT 10
#define FORMAT_VERSION 1

static GSettingsSchema *
find_schema(void)
{
  g_autofree char *folder = burin_find_data_folder("glib-2.0/schemas", "data");
  GSettingsSchemaSource *system = g_settings_schema_source_get_default();
  g_autoptr(GSettingsSchemaSource) own =
      folder != NULL ? g_settings_schema_source_new_from_directory(folder, system, FALSE, NULL)
                     : NULL;

  if (own == NULL && system == NULL)
    return NULL;
  return g_settings_schema_source_lookup(own != NULL ? own : system, BURIN_APP_ID, TRUE);
}

/* dconf cannot write without a session bus, which servers and containers lack. */
static GSettingsBackend *
dup_backend(void)
{
  GApplication *application = g_application_get_default();

  if (g_getenv("GSETTINGS_BACKEND") != NULL ||
      (application != NULL && g_application_get_dbus_connection(application) != NULL))
    return g_settings_backend_get_default();

  g_autofree char *path = g_build_filename(g_get_user_config_dir(), "burin", "settings.ini", NULL);

  return g_keyfile_settings_backend_new(path, "/org/burin/Burin/", "Burin");
}

GSettings *
burin_settings_get(void)
{
  static GSettings *settings;

  if (settings == NULL) {
    g_autoptr(GSettingsSchema) schema = find_schema();
    g_autoptr(GSettingsBackend) backend = dup_backend();

    if (schema == NULL) {
      g_printerr(_("The settings schema %s is not installed\n"), BURIN_APP_ID);
      exit(EXIT_FAILURE);
    }
    settings = g_settings_new_full(schema, backend, NULL);
    if (g_settings_get_int(settings, "format-version") < FORMAT_VERSION)
      g_settings_set_int(settings, "format-version", FORMAT_VERSION);
  }
  return settings;
}

void
burin_settings_add_recent(const char *path)
{
  g_auto(GStrv) old = g_settings_get_strv(burin_settings_get(), "recent-files");
  g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);

  const char *uris[MAX_RECENT + 1] = {uri};

  for (int i = 0, n = 1; old[i] != NULL && n < MAX_RECENT; i++)
    if (!g_str_equal(old[i], uri))
      uris[n++] = old[i];
  g_settings_set_strv(burin_settings_get(), "recent-files", uris);
}

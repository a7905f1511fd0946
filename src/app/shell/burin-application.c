/* The application: start-up, the style, and opening files in a window. */
#include "app/shell/burin-application.h"

#include "app/canvas/burin-canvas.h"
#include "app/widgets/burin-inner-names.h"
#include "app/widgets/burin-settings.h"
#include "app/shell/burin-window.h"
#include "burin-config.h"
#include "burin-resources.h"

#include <glib/gi18n-lib.h>

struct _BurinApplication {
  AdwApplication parent_instance;
};

G_DEFINE_FINAL_TYPE(BurinApplication, burin_application, ADW_TYPE_APPLICATION)

/* Without a graphics card, OpenGL is emulated at a far higher cost than drawing with cairo. */
static void
choose_renderer(void)
{
  static const char *const devices[] = {"/dev/dri", "/dev/nvidiactl", "/dev/dxg"};

  for (guint i = 0; i < G_N_ELEMENTS(devices); i++)
    if (g_file_test(devices[i], G_FILE_TEST_EXISTS))
      return;
  if (g_getenv("GSK_RENDERER") != NULL)
    return;
  g_setenv("GSK_RENDERER", "cairo", TRUE);
  if (gtk_get_minor_version() < 16)
    g_setenv("GDK_DEBUG", "gl-disable", FALSE);
  else
    g_setenv("GDK_DISABLE", "gl,vulkan", FALSE);
}

BurinApplication *
burin_application_new(GApplicationFlags flags)
{
  choose_renderer();
  return g_object_new(BURIN_TYPE_APPLICATION, "application-id", BURIN_APP_ID, "flags",
                      flags | G_APPLICATION_HANDLES_OPEN, NULL);
}

static BurinWindow *
find_window(GApplication *application)
{
  for (GList *l = gtk_application_get_windows(GTK_APPLICATION(application)); l; l = l->next)
    if (BURIN_IS_WINDOW(l->data))
      return l->data;
  return NULL;
}

static void
burin_application_open(GApplication *application, GFile **files, int n_files, const char *hint)
{
  BurinWindow *found = find_window(application);
  BurinWindow *window = found != NULL ? found : burin_window_new(GTK_APPLICATION(application));

  for (int i = 0; i < n_files; i++)
    burin_window_open_file(window, files[i]);
  gtk_window_present(GTK_WINDOW(window));
  if (found == NULL)
    burin_window_offer_recovery(window);
}

static void
burin_application_activate(GApplication *application)
{
  burin_application_open(application, NULL, 0, "");
}

static void
apply_color_scheme(GSettings *settings)
{
  g_autofree char *scheme = g_settings_get_string(settings, "color-scheme");

  adw_style_manager_set_color_scheme(adw_style_manager_get_default(),
                                     g_str_equal(scheme, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                                     : g_str_equal(scheme, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                                    : ADW_COLOR_SCHEME_DEFAULT);
}

/* The room beside an arrow would be black. */
static gboolean
drop_arrow(GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  if (GTK_IS_POPOVER(g_value_get_object(values)))
    gtk_popover_set_has_arrow(g_value_get_object(values), FALSE);
  return TRUE;
}

static void
add_opaque_style(GdkDisplay *display)
{

  g_autoptr(GtkCssProvider) style = gtk_css_provider_new();

  g_type_class_ref(GTK_TYPE_WIDGET);
  g_signal_add_emission_hook(g_signal_lookup("realize", GTK_TYPE_WIDGET), 0, drop_arrow, NULL,
                             NULL);
  gtk_css_provider_load_from_resource(style, "/org/burin/Burin/opaque.css");
  gtk_style_context_add_provider_for_display(display, GTK_STYLE_PROVIDER(style),
                                             GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}

static void
burin_application_startup(GApplication *application)
{
  burin_placer_warm_up(burin_canvas_get_placer());
  G_APPLICATION_CLASS(burin_application_parent_class)->startup(application);
  if (!gdk_display_is_composited(gdk_display_get_default()))
    add_opaque_style(gdk_display_get_default());
  burin_name_inner_widgets();
  gtk_window_set_default_icon_name(BURIN_APP_ID);
  g_signal_connect(burin_settings_get(), "changed::color-scheme", G_CALLBACK(apply_color_scheme),
                   NULL);
  apply_color_scheme(burin_settings_get());
}

static void
burin_application_shutdown(GApplication *application)
{
  g_settings_sync();
  G_APPLICATION_CLASS(burin_application_parent_class)->shutdown(application);
}

static int
burin_application_handle_local_options(GApplication *application, GVariantDict *options)
{
  if (!g_variant_dict_contains(options, "version"))
    return -1;
  g_print("burin %s\n", BURIN_VERSION);
  return EXIT_SUCCESS;
}

static void
burin_application_class_init(BurinApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS(klass);

  application_class->startup = burin_application_startup;
  application_class->shutdown = burin_application_shutdown;
  application_class->activate = burin_application_activate;
  application_class->open = burin_application_open;
  application_class->handle_local_options = burin_application_handle_local_options;
  g_resources_register(burin_get_resource());
}

static void
burin_application_init(BurinApplication *self)
{
  GApplication *application = G_APPLICATION(self);

  g_set_application_name("Burin");
  g_application_set_option_context_parameter_string(application, _("[MODEL…]"));
  g_application_set_option_context_summary(application,
                                           _("View, edit, run and profile ONNX models."));
  g_application_set_option_context_description(
      application, _("Examples:\n  burin model.onnx\n  burin before.onnx after.onnx\n\n"
                     "burin-cli does the same work without a display."));
  g_application_add_main_option(application, "version", 0, 0, G_OPTION_ARG_NONE,
                                _("Show the version"), NULL);
}

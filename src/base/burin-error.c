/* Sets errors in Burin's domain, and gathers notices. */

#include "base/burin-error.h"

GQuark
burin_error_quark(void)
{
  return g_quark_from_static_string("burin-error-quark");
}

G_GNUC_PRINTF(3, 0)
static void
set_error(GError **error, BurinError code, const char *format, va_list arguments)
{
  if (error)
    g_propagate_error(error, g_error_new_valist(BURIN_ERROR, code, format, arguments));
}

gboolean
burin_fail(GError **error, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  set_error(error, BURIN_ERROR_INVALID, format, arguments);
  va_end(arguments);
  return FALSE;
}

gboolean
burin_fail_with(GError **error, BurinError code, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  set_error(error, code, format, arguments);
  va_end(arguments);
  return FALSE;
}

void
burin_add_notice(GPtrArray *notices, const char *format, ...)
{
  if (notices == NULL)
    return;
  va_list args;
  va_start(args, format);
  g_ptr_array_add(notices, g_strdup_vprintf(format, args));
  va_end(args);
}

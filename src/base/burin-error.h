/* Burin's error domain, and the short ways to report a failure or a notice. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define BURIN_ERROR (burin_error_quark())

typedef enum {
  BURIN_ERROR_INVALID,     /* a model, file or value is wrong */
  BURIN_ERROR_UNSUPPORTED, /* it may be right, but Burin cannot do it */
  BURIN_ERROR_LIMIT,       /* a stated limit, or the memory, is exceeded */
  BURIN_ERROR_NOT_FOUND,   /* a name refers to nothing */
  BURIN_ERROR_USAGE,       /* a command or option is misspelt or incomplete */
} BurinError;

GQuark burin_error_quark(void);

/* Sets BURIN_ERROR_INVALID and returns FALSE, for `return burin_fail(error, ...)`. */
gboolean burin_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean burin_fail_with(GError **error, BurinError code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Adds a sentence about a guess or a loss that is no reason to fail. @notices may be NULL. */
void burin_add_notice(GPtrArray *notices, const char *format, ...) G_GNUC_PRINTF(2, 3);

G_END_DECLS

/* The settings that Burin's own programs make for their whole process. The library never makes
 * them, because there the process is someone else's. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Call this first in main(). */
void burin_tune_process(void);

G_END_DECLS

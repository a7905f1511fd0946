/* Frees large structures without holding up the main loop. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Calls @free_data on @data, which has about @n_parts allocations. If those are many and the caller
 * is running the main loop, another thread does that, later. */
void burin_dispose_of(gpointer data, GDestroyNotify free_data, gsize n_parts);
/* Whether burin_dispose_of() would leave so many to another thread. */
gboolean burin_would_dispose_later(gsize n_parts);
/* The same for a reference to an array whose items may be freed on any thread. */
void burin_dispose_of_array(GPtrArray *array);

G_END_DECLS

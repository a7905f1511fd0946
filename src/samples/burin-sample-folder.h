/* The files under a folder that are samples. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Their paths inside @folder, in order. A subfolder that cannot be read is among them, with a final
 * slash, so that it gets named. Stray files are counted in a notice, unless they are hidden. */
GPtrArray *burin_list_sample_files(const char *folder, GCancellable *cancellable,
                                   GPtrArray *notices, GError **error);

G_END_DECLS

/* The names of a classifier's classes, to show beside its largest scores. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* From text with one name a line, or from JSON: a list, an object by number, or a Hugging Face
 * configuration with "id2label". */
GStrv burin_class_names_load(const char *path, GError **error);

G_END_DECLS

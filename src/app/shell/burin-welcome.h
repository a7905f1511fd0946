/* What an empty window shows: ways to start, recent models and the samples. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

GtkWidget *burin_welcome_new(void);

gboolean burin_is_sample(const char *path);
/* The folder that holds @path, for people to read: "~/models". */
char *burin_dup_folder_label(const char *path);

G_END_DECLS

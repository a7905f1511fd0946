/* How an input wants its pictures read, as a line of its doc string. That place exists at every IR
 * version, follows a renaming, and shows in other tools. */
#pragma once

#include "model/burin-value.h"

G_BEGIN_DECLS

/* Options for burin_image_options_parse(), or "". @input may be NULL. */
char *burin_picture_note_dup(BurinDeclaration *input);
/* Keeps the other lines. */
void burin_picture_note_set(BurinDeclaration *input, const char *options);

G_END_DECLS

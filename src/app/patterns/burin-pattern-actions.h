/* The actions that find and replace patterns. */
#pragma once

#include "app/editing/burin-editor.h"

G_BEGIN_DECLS

void burin_editor_add_pattern_actions(BurinEditor *self);

G_END_DECLS

/* The actions that hold a model against a device's list of operators. */
#pragma once

#include "app/editing/burin-editor.h"

G_BEGIN_DECLS

void burin_editor_add_target_actions(BurinEditor *self);

G_END_DECLS

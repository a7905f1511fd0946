/* The actions that split a model, move its weights out and in, and trim its inputs. */
#pragma once

#include "app/editing/burin-editor.h"

G_BEGIN_DECLS

void burin_editor_add_transfer_actions(BurinEditor *self);

G_END_DECLS

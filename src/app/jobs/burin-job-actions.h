/* The actions that do a whole job on a model's inputs or layers. */
#pragma once

#include "app/editing/burin-editor.h"

G_BEGIN_DECLS

void burin_editor_add_job_actions(BurinEditor *self);

G_END_DECLS

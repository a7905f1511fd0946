/* A grid that shows and edits the selected weight. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_WEIGHT_EDITOR (burin_weight_editor_get_type())
G_DECLARE_FINAL_TYPE(BurinWeightEditor, burin_weight_editor, BURIN, WEIGHT_EDITOR, BurinPanel)

G_END_DECLS

/* The Text tab, which shows the model as one of several listings. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_TEXT_VIEW (burin_text_view_get_type())
G_DECLARE_FINAL_TYPE(BurinTextView, burin_text_view, BURIN, TEXT_VIEW, BurinPanel)

G_END_DECLS

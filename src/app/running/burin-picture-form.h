/* The rows of the Inputs panel that say how pictures become numbers. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_PICTURE_FORM (burin_picture_form_get_type())
G_DECLARE_FINAL_TYPE(BurinPictureForm, burin_picture_form, BURIN, PICTURE_FORM, BurinPanel)

G_END_DECLS

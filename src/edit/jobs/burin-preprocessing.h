/* Putting the preparation of a picture into the model itself. */
#pragma once

#include "edit/surgery/burin-watcher.h"
#include "io/data/burin-image.h"

G_BEGIN_DECLS

/* Where an input of the main graph has its channels: automatic if that cannot be told. */
BurinImageLayout burin_input_find_picture_layout(BurinValue *input);

/* @options are those of burin_image_options_parse(), and `type`. They describe what @input is to
 * take. A failure leaves the work half done, for the caller to roll back. */
gboolean burin_input_add_preprocessing(BurinValue *input, const char *options,
                                       const BurinPassWatcher *watcher, GError **error);

G_END_DECLS

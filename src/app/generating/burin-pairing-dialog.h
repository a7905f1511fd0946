/* Asks which output of a decoder feeds which input, and which tokens end its text. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

/* It shows over @panel once the inputs have been read. The answers go into the set-up. */
void burin_ask_for_pairs(BurinPanel *panel);

G_END_DECLS

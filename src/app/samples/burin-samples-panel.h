/* The Samples panel, which runs the model on many samples, and shows its outputs over all of them
 * and the worst ones. */
#pragma once

#include "app/widgets/burin-panel.h"

G_BEGIN_DECLS

#define BURIN_TYPE_SAMPLES_PANEL (burin_samples_panel_get_type())
G_DECLARE_FINAL_TYPE(BurinSamplesPanel, burin_samples_panel, BURIN, SAMPLES_PANEL, BurinPanel)

G_END_DECLS

/* Sound as a chart that zooms in time. */
#pragma once

#include "charts/burin-chart.h"
#include "io/data/burin-sound.h"

G_BEGIN_DECLS

/* One lane for each channel, scaled to the loudest sample. It goes through all of @tensor, and
 * keeps it. Targets are the tensor's elements, and the selected one is drawn as a playhead. The
 * error gives the cause alone. */
BurinChart *burin_waveform_new(BurinTensor *tensor, GError **error);
/* The axis is in seconds, or with a @rate of 0 in samples. */
void burin_waveform_set_rate(BurinChart *chart, guint32 rate);

G_END_DECLS

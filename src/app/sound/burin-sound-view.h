/* A tensor as sound: its waveform and its sample rate, and buttons that play and save it. The
 * signal "picked" gives the element that was clicked, as a gint64. Make it with burin_panel_new().
 */
#pragma once

#include "app/widgets/burin-panel.h"
#include "tensor/burin-stats.h"

G_BEGIN_DECLS

#define BURIN_TYPE_SOUND_VIEW (burin_sound_view_get_type())
G_DECLARE_FINAL_TYPE(BurinSoundView, burin_sound_view, BURIN, SOUND_VIEW, BurinPanel)

/* @tensor, which may be NULL, is the content of the value @value_id. */
void burin_sound_view_show(BurinSoundView *self, BurinTensor *tensor, guint value_id);

/* Whether it is clear that the value, with this content, is sound. */
gboolean burin_sound_view_suits(BurinSoundView *self, const BurinTensor *tensor,
                                const BurinStats *stats, guint value_id);

/* Asks where to save @tensor, which need not be on show. A name in .wav gives sound, and any other
 * goes to burin_tensor_save(). */
void burin_sound_view_export(BurinSoundView *self, BurinTensor *tensor, guint value_id);

G_END_DECLS

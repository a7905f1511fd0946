/* Plays a tensor through GTK's media backend, if the system has one. The signal "changed" tells of
 * a start, a stop, a failure, and the passing of time. */
#pragma once

#include "tensor/burin-tensor.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define BURIN_TYPE_SOUND_PLAYER (burin_sound_player_get_type())
G_DECLARE_FINAL_TYPE(BurinSoundPlayer, burin_sound_player, BURIN, SOUND_PLAYER, GObject)

void burin_sound_player_start(BurinSoundPlayer *self, BurinTensor *tensor, guint32 rate);
/* It also forgets the trouble. */
void burin_sound_player_stop(BurinSoundPlayer *self);

gboolean burin_sound_player_is_playing(BurinSoundPlayer *self);
double burin_sound_player_get_seconds(BurinSoundPlayer *self);
/* A sentence on why the latest start could not be heard, or NULL. */
const char *burin_sound_player_get_trouble(BurinSoundPlayer *self);

G_END_DECLS

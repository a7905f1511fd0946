/* Sound files as tensors and back, through libsndfile. Nothing is mixed, resampled, cut or clipped.
 */
#pragma once

#include "tensor/burin-type.h"

G_BEGIN_DECLS

/* A longer axis is taken for features, such as the bands of a spectrogram. */
#define BURIN_SOUND_MAX_CHANNELS 8
#define BURIN_SOUND_MAX_RATE 10000000

/* As float64[samples,channels], in which full scale is -1 to 1. A file that is truncated or empty
 * is refused. The error gives the cause alone. */
BurinTensor *burin_sound_decode(GBytes *bytes, guint32 *rate, GError **error);

/* Whether an input of @type, which may be NULL, could take some sound. */
gboolean burin_type_takes_sound(const BurinType *type);
/* Lays out what burin_sound_decode() gave as @type, or says how it does not fit. The error gives
 * the cause alone. @name is for the @notices, which may be NULL. */
BurinTensor *burin_sound_fit(BurinTensor *sound, const BurinType *type, const char *name,
                             GPtrArray *notices, GError **error);

/* Sample i of channel c is the element i * sample_step + c * channel_step. */
typedef struct {
  gint64 n_samples, sample_step, channel_step;
  int n_channels;
} BurinSoundLayout;

/* Reads floats or int16 as sound: the longest axis is time, and one more may hold channels. The
 * error gives the cause alone. */
gboolean burin_sound_find_layout(const BurinTensor *tensor, BurinSoundLayout *layout,
                                 GError **error);

/* The content of the file that burin_sound_save() writes. The error gives the cause alone. */
GBytes *burin_sound_encode(BurinTensor *tensor, guint32 rate, GPtrArray *notices, GError **error);

/* Replaces @path atomically by a WAV file of 32-bit floats, or of 16-bit integers for an int16
 * tensor. It refuses a @rate of 0, a tensor that is not sound, NaN and infinity, and its errors
 * name the file. Values beyond -1 to 1 are kept, with a sentence in @notices (of strings, freed
 * with g_free) for the caller to show. For an output of a model:
 *
 *   guint32 rate = burin_sample_rate_find(setup, model, NULL);   // inputs/burin-sample-rate.h
 *   burin_sound_save(tensor, rate, path, notices, error);
 *
 * To refuse before a long run, ask burin_sound_check_rate() first. */
gboolean burin_sound_save(BurinTensor *tensor, guint32 rate, const char *path, GPtrArray *notices,
                          GError **error);
/* Fails with BURIN_ERROR_USAGE, and the cause alone, if sound cannot be written at @rate. */
gboolean burin_sound_check_rate(guint32 rate, GError **error);

G_END_DECLS

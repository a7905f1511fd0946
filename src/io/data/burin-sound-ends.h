/* Where a sound file says that it ends, in the cases that libsndfile gets wrong. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A program that streams sound cannot know its length, and writes about 2 or 4 GB in its place. */
#define BURIN_BELOW_UNSET_LENGTHS 0x7e000000

/* The file, changed if need be so that libsndfile stops where the samples do. */
GBytes *burin_sound_mark_end(GBytes *bytes);
/* Refuses a file that lacks its end, or has more sound after it. The error gives the cause alone.
 */
gboolean burin_sound_check_end(GBytes *bytes, GError **error);

gboolean burin_mp3_has_length(GBytes *bytes);
/* 0 if the header does not say. */
gint64 burin_nist_read_sample_count(GBytes *bytes);

G_END_DECLS

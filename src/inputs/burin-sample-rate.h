/* The sample rate of a model's sound, and the inputs that go with a sound. */
#pragma once

#include "inputs/burin-inputs.h"

G_BEGIN_DECLS

/* In hertz, or 0 if it is not known. It is that of @setup, which may be NULL, else that in the
 * model's metadata, else that in the usual files beside the model, which it reads from the disk.
 * @source, if given, receives a phrase for people: "from config.json". */
guint32 burin_sample_rate_find(const BurinInputSetup *setup, BurinModel *model, char **source);

/* For burin_inputs_resolve(): fails the inputs whose sound has another rate than the model's, and
 * gives automatic inputs that ask for the sound's rate or length their value. */
void burin_inputs_match_sound(BurinInputs *inputs, const BurinInputSetup *setup, BurinModel *model);

G_END_DECLS

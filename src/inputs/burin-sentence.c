/* Turns a sentence into the inputs of a language model. */

#include "inputs/burin-input-private.h"

void
burin_inputs_read_sentence(BurinInputs *inputs, const BurinInputSetup *setup, BurinModel *model)
{
}

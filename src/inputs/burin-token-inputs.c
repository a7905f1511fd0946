/* Makes the masks, positions and caches that go with a language model's token ids. */

#include "inputs/burin-input-private.h"

void
burin_inputs_make_up_token_inputs(BurinInputs *inputs, const BurinInputSetup *setup,
                                  BurinModel *model)
{
}

/* Tells what an input of a language model is for. */

#include "inputs/burin-input-private.h"

gint64
burin_input_find_table_size(BurinValue *input)
{
  return 0;
}

BurinInputRole
burin_input_find_role(BurinValue *input, const BurinType *type)
{
  const char *name = burin_value_get_name(input);
  if (burin_name_mentions(name, "mask"))
    return BURIN_ROLE_MASK;
  if (burin_name_mentions(name, "type_id") || burin_name_mentions(name, "segment"))
    return BURIN_ROLE_TOKEN_TYPES;
  if (burin_name_mentions(name, "position"))
    return BURIN_ROLE_POSITIONS;
  return burin_name_mentions(name, "ids") ? BURIN_ROLE_TOKEN_IDS : BURIN_ROLE_NONE;
}

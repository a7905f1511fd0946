/* Which values can become outputs, inputs, constants or initializers. */
#include "app/editing/burin-value-roles.h"

#include <glib/gi18n-lib.h>

static gboolean
is_output(BurinValue *value)
{
  return burin_value_get_output(value) != NULL;
}

static gboolean
is_no_output(BurinValue *value)
{
  return !is_output(value);
}

static gboolean
is_constant(BurinValue *value)
{
  return burin_node_is(burin_value_get_producer(value), "Constant");
}

static gboolean
is_stored(BurinValue *value)
{
  return burin_value_is_initializer(value) || is_constant(value);
}

static gboolean
is_constant_or_free_input(BurinValue *value)
{
  return is_constant(value) ||
         (burin_value_get_input(value) != NULL && !burin_value_is_initializer(value));
}

const BurinRoleChange *
burin_role_change_at(guint index)
{
  static const BurinRoleChange changes[] = {
      {"add-output", N_("Make It an Output"), BURIN_VERB_ADD_OUTPUT, is_no_output},
      {"remove-output", N_("Remove from the Outputs"), BURIN_VERB_REMOVE_OUTPUT, is_output},
      {"to-input", N_("Turn into an Input"), BURIN_VERB_TO_INPUT, is_stored},
      {"to-constant", N_("Turn into a Constant"), BURIN_VERB_TO_CONSTANT,
       burin_value_is_initializer},
      {"to-initializer", N_("Turn into an Initializer"), BURIN_VERB_TO_INITIALIZER,
       is_constant_or_free_input},
  };

  return index < G_N_ELEMENTS(changes) ? &changes[index] : NULL;
}

/* The command that replaces each match of a pattern. */
#include "edit/commands/burin-request.h"

const BurinVerbSpec burin_pattern_verbs[] = {
    {NULL},
};

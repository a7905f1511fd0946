/* The command that repeats another for each match of a search. */
#include "edit/commands/burin-request.h"

const BurinVerbSpec burin_each_verbs[] = {
    {NULL},
};

/* Commands that each do a whole job on a model's inputs or layers. */
#include "edit/commands/burin-request.h"

const BurinVerbSpec burin_job_verbs[] = {
    {NULL},
};

/* Asks a command of the user's whether a model has the fault. */
#pragma once

#include "run/runtimes/burin-run-request.h"

G_BEGIN_DECLS

/* @seen receives a description if the command fails, and else NULL. That the shell cannot run it is
 * an error, and no sign of the fault. */
gboolean burin_test_command_run(const char *command, const BurinRunRequest *request, char **seen,
                                GCancellable *cancellable, GError **error);

G_END_DECLS

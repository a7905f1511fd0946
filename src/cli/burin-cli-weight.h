/* `burin-cli show --weight`: one weight, as the numbers that it stands for. */
#pragma once

#include "cli/burin-cli.h"

/* Prints it, or saves it if there is an -o. */
gboolean burin_cli_show_weight(BurinCli *cli, BurinModel *model, const char *address, gboolean raw,
                               GError **error);

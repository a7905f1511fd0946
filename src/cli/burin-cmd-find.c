/* burin-cli find: lists the nodes that a search or a pattern matches. */
#include "cli/burin-cli.h"

const BurinSubcommand burin_cmd_find = {"", "", ""};

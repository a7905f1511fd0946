/* Running, profiling and comparing, as parts of a page. */

#pragma once

#include "app/shell/burin-page.h"

G_BEGIN_DECLS

void burin_debug_attach(BurinPage *page);

G_END_DECLS

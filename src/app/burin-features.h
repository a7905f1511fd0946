/* The parts of a page that attach through burin-page.h alone. */
#pragma once

#include "app/burin-page.h"

G_BEGIN_DECLS

/* All of them, in the order of their panels and menu sections. */
void burin_features_attach(BurinPage *page);

void burin_export_attach(BurinPage *page);

G_END_DECLS

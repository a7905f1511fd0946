/* Puts the panels and views on a page. Only this part of the program knows them all. */
#pragma once

#include "app/shell/burin-page.h"

G_BEGIN_DECLS

void burin_page_init_panels(BurinPage *page);

G_END_DECLS

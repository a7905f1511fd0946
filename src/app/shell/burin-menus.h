/* Where each described action stands in the menus. */
#pragma once

#include "app/widgets/burin-actions.h"

G_BEGIN_DECLS

/* The menus of a page's toolbar, in their order. It ends in NULL. */
extern const char *const burin_toolbar_menus[];

/* @id is one of those, or "main", "welcome" or "context". The last leaves out what is disabled. */
GMenu *burin_menu_new(const char *id);
/* Translated, with an underscore before its mnemonic. */
const char *burin_menu_get_title(const char *id);
/* Has @button make the menu when it is first opened, which keeps opening a model quick. */
void burin_menu_attach(GtkMenuButton *button, const char *id);

/* @menu is the title of the outermost one, and @place reads as "Run › Step". */
typedef void (*BurinMenuItemFunc)(const BurinActionInfo *info, const char *menu, const char *place,
                                  gpointer user_data);
/* For each item of the toolbar's menus and of the main one that has been described by now. */
void burin_menus_for_each(BurinMenuItemFunc func, gpointer user_data);

G_END_DECLS

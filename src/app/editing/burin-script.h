/* Edit commands with blanks, which a field, a menu or a prompt fills in and runs. */
#pragma once

#include "app/shell/burin-page.h"

G_BEGIN_DECLS

/* Like printf, with these conversions:
 *   %o  the address of a node, a value or a graph
 *   %s  one word, quoted as need be
 *   %u  a number
 *   %_  a blank for one word
 *   %*  a blank for several, quoted by the user
 *   %w  a weight that is about to change: the value, then the node and slot in hand or NULL, 0 */
char *burin_script_new(const char *format, ...);
/* Fills the blanks in order. */
char *burin_script_fill(const char *script, const char *const *texts);

/* Applies it, and selects the nodes that it made. If it changes a shared weight, it first asks for
 * which users, and returns TRUE at once. */
gboolean burin_script_run(BurinPage *page, const char *script, GError **error);
/* The same, with a refusal shown to the user. */
void burin_script_try(BurinPage *page, const char *script);

/* In a toast, or if it is long in a dialog. */
void burin_script_show_refusal(BurinPage *page, const GError *error);

typedef gboolean (*BurinScriptFunc)(BurinPage *page, const char *script, GError **error);

/* A dialog with an entry for each blank, which stays open while @run refuses. @fields has a label
 * and a first text for each, and ends in NULL. */
void burin_script_ask(BurinPage *page, const char *heading, const char *script,
                      const char *const *fields, BurinScriptFunc run);

/* Items that run a script, or ask for its blanks first. They take @script. */
void burin_menu_add_script(GMenu *menu, const char *label, char *script);
void burin_menu_add_prompt(GMenu *menu, const char *label, char *script, const char *const *fields);
/* Adds the actions that those items and burin_form_add_script_button() use. */
void burin_script_attach(BurinPage *page);

#define BURIN_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

G_END_DECLS

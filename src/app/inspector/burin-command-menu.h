/* A menu whose items are commands, and the buttons that open one. Every function takes the
 * commands and the menus that it is given. */
#pragma once

#include "app/editing/burin-question.h"

G_BEGIN_DECLS

typedef struct _BurinCommandMenu BurinCommandMenu;

BurinCommandMenu *burin_command_menu_new(BurinDocument *document);
void burin_command_menu_add(BurinCommandMenu *self, const char *label, BurinCommand *command);
/* An item that first asks for the command's blanks. See BURIN_QUESTIONS(). */
void burin_command_menu_add_prompt(BurinCommandMenu *self, const char *label, BurinCommand *command,
                                   const BurinQuestionInfo *fields);
/* An item for each of @choices, which fills the command's blank. */
void burin_command_menu_add_choices(BurinCommandMenu *self, const char *const *choices,
                                    BurinCommand *command);
/* An item that activates an action. @target may be floating. */
void burin_command_menu_add_action(BurinCommandMenu *self, const char *label, const char *action,
                                   GVariant *target);

/* Clicking @button opens the menu. */
void burin_command_menu_attach(BurinCommandMenu *self, GtkWidget *button);
/* Clicking @button does what the menu's only item does. */
void burin_command_menu_attach_item(BurinCommandMenu *self, GtkWidget *button);

G_END_DECLS

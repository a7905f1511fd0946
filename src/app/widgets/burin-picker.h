/* A dialog in which one types to narrow a list, and picks with Enter. Signal "chosen" (key) follows
 * its closing. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define BURIN_TYPE_PICKER (burin_picker_get_type())
G_DECLARE_FINAL_TYPE(BurinPicker, burin_picker, BURIN, PICKER, AdwWindow)

BurinPicker *burin_picker_new(GtkWidget *parent, const char *title, const char *placeholder);
void burin_picker_add(BurinPicker *self, const char *key, const char *title, const char *note,
                      const char *side);
/* That choice is faint, and comes after the others that match as well. */
void burin_picker_dim_last(BurinPicker *self);
/* Puts @footer under the list. The signal "highlighted" (key, or NULL) tells what Enter would pick.
 */
void burin_picker_set_footer(BurinPicker *self, GtkWidget *footer);
/* Offers the typed text itself as a key, with this note, whenever it matches @pattern. */
void burin_picker_allow_text(BurinPicker *self, const char *pattern, const char *note);
void burin_picker_present(BurinPicker *self);

G_END_DECLS

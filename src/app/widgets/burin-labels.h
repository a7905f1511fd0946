/* Labels for text that may be any bytes, of any length. It is never markup. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* Valid UTF-8 from at most @limit bytes of @text, with an ellipsis if there were more. */
char *burin_dup_shortened(const char *text, gsize limit);
/* Starts at the left and wraps. @css_class may be NULL. */
GtkWidget *burin_label_new(const char *text, const char *css_class);
void burin_label_set_plain(GtkLabel *label, const char *text);

G_END_DECLS

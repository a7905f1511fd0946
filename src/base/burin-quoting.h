/* Lines of words, quoted as in a shell: the form of edit commands and of the fixes to problems. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Appends a space, unless @line is empty or ends in a newline, and then @word, quoted if need be.
 * The result is always valid UTF-8 on one line. */
void burin_words_append(GString *line, const char *word);
/* burin_words_join("rename", old, new, NULL) */
char *burin_words_join(const char *first, ...) G_GNUC_NULL_TERMINATED;
/* Reads '...', "...", $'...' and backslashes. A word that starts with # begins a comment. */
GStrv burin_words_split(const char *line, GError **error);

/* Appends what the quotes that open at @at hold, undoing \n, \r, \t, \xHH and a backslash before
 * anything else. Returns the place after the closing quote, or NULL if there is none. */
const char *burin_read_quoted(const char *at, GString *text);

G_END_DECLS

/* A cursor over text. It keeps the first error, and from then on stands at the end. */
#pragma once

#include "edit/text/burin-imports.h"

#include <glib/gi18n-lib.h>

G_BEGIN_DECLS

/* Of brackets and graphs, and of operators in one expression. */
#define BURIN_MAX_TEXT_NESTING 400

typedef struct {
  const char *text, *at;
  const char *name;   /* of the file, for messages; may be NULL */
  const char *folder; /* that paths are relative to; may be NULL */
  guint depth;        /* of recursion */
  guint brackets;     /* that are open in this statement; only inside them does it span lines */
  gboolean is_extended;
  gboolean
      is_pattern; /* a call may have *rest and **rest, a list may have names, and an index a sign */
  GError *error;
  GArray *kept;
  GHashTable *respellings;   /* from the places of quoted strings to their new content; or NULL */
  BurinImports *imports;     /* may be NULL */
  GCancellable *cancellable; /* may be NULL */
} BurinScanner;

void burin_scanner_init(BurinScanner *self, const char *text, const char *name, const char *folder);
void burin_scanner_clear(BurinScanner *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinScanner, burin_scanner_clear)

/* Frees @pointer, which may be NULL, with the scanner. Returns it. */
gpointer burin_scanner_keep(BurinScanner *self, gpointer pointer, GDestroyNotify destroy);
#define burin_scanner_new0(self, Type) ((Type *)burin_scanner_keep(self, g_new0(Type, 1), g_free))
GPtrArray *burin_scanner_new_array(BurinScanner *self);

/* The text between two places, with other content for the quoted strings that were respelt. */
void burin_scanner_respell(BurinScanner *self, const char *quote, const char *content);
char *burin_scanner_dup_respelt(BurinScanner *self, const char *start, const char *end);

guint burin_scanner_get_line(BurinScanner *self, const char *at);
/* Gives the message a line, a column and a caret. Returns FALSE. */
gboolean burin_scanner_fail(BurinScanner *self, const char *at, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* The same with the message of @error, which it frees. */
gboolean burin_scanner_fail_from(BurinScanner *self, const char *at, GError *error);
gboolean burin_scanner_fail_expected(BurinScanner *self, const char *what);
/* Hands the error over, if there is one. Returns whether all is well. */
gboolean burin_scanner_finish(BurinScanner *self, GError **error);

/* The place of the next token, past spaces and comments. The cursor stays. */
const char *burin_scanner_next(BurinScanner *self);
const char *burin_skip_space(const char *at);
/* The place after the word or the quoted text at @at; @at itself if there is none. */
const char *burin_skip_name(const char *at);
gboolean burin_scanner_sees(BurinScanner *self, const char *token);
gboolean burin_scanner_accept(BurinScanner *self, const char *token);
gboolean burin_scanner_expect(BurinScanner *self, const char *token);
/* A word or quoted text, or NULL without a failure. */
const char *burin_scanner_accept_name(BurinScanner *self);
/* Gives "" on failure. */
const char *burin_scanner_expect_name(BurinScanner *self);
/* The text of a number, inf and nan included; "0" on failure. It is good until the next call. */
const char *burin_scanner_expect_number(BurinScanner *self, GString *buffer);
gint64 burin_scanner_expect_int(BurinScanner *self);
/* Call in pairs; the first fails past the limit. */
gboolean burin_scanner_enter(BurinScanner *self);
void burin_scanner_leave(BurinScanner *self);

/* for (guint i = 0; burin_scanner_has_item(scanner, i, ")"); i++) reads a list and its end. */
gboolean burin_scanner_has_item(BurinScanner *self, guint index, const char *end);

G_END_DECLS

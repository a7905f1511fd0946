/* A tokenizer.json, worked by the Python package `tokenizers` in a helper on this machine.
 * Any thread may use one. The functions that take a GCancellable block. */
#pragma once

#include "run/runtimes/burin-runtime-choice.h"

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct _BurinTokenizer BurinTokenizer;

/* The last few stay open, so this is cheap for a file that has not changed. */
BurinTokenizer *burin_tokenizer_open(const char *path, GCancellable *cancellable, GError **error);
BurinTokenizer *burin_tokenizer_ref(BurinTokenizer *self);
void burin_tokenizer_unref(BurinTokenizer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinTokenizer, burin_tokenizer_unref)

/* The path of the tokenizer that came with the model at @model_path, which may be NULL; or NULL. */
char *burin_tokenizer_dup_beside(const char *model_path);
/* From now on, an interpreter on this machine that @choice names is tried before the usual ones. */
void burin_tokenizer_follow_runtime(const BurinRuntimeChoice *choice);

/* The id of a token as the file spells it, or -1. */
gint64 burin_tokenizer_find_id(BurinTokenizer *self, const char *token);
/* One more than the highest id. */
gint64 burin_tokenizer_get_size(BurinTokenizer *self);

typedef struct {
  gint64 id; /* -1 if the file has no settings for padding */
  gint64 type;
  gboolean is_on_left;
} BurinTokenPadding;

BurinTokenPadding burin_tokenizer_get_padding(BurinTokenizer *self);

/* Gives the ids of @text, which is UTF-8, and in @types their token types; both hold gint64. It
 * adds the special tokens, and never pads or truncates, whatever the file says. */
GArray *burin_tokenizer_encode(BurinTokenizer *self, const char *text, GArray **types,
                               GCancellable *cancellable, GError **error);
/* As in the package, an id that has no token gives no text. */
char *burin_tokenizer_decode(BurinTokenizer *self, const gint64 *ids, guint count,
                             gboolean keeps_special, GCancellable *cancellable, GError **error);

/* Fetches what burin_tokenizer_dup_label() needs, once. */
gboolean burin_tokenizer_load_labels(BurinTokenizer *self, GCancellable *cancellable,
                                     GError **error);
/* One line for people, such as "␣cat", "##ing" or "\n"; NULL for an id that has no token. */
char *burin_tokenizer_dup_label(BurinTokenizer *self, gint64 id);

G_END_DECLS

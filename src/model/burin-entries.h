/* Small ordered tables: metadata, opset imports and parameter names. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* An immutable ordered table: metadata (key and text), opset imports (domain and number), or a
 * function's attribute names (key alone). NULL is the empty table. Keys may repeat. */
typedef struct {
  const char *key;
  const char *text;
  gint64 number;
} BurinEntry;

typedef struct {
  guint length;
  BurinEntry at[];
} BurinEntries;

/* Copies the strings; a NULL one becomes "". */
BurinEntries *burin_entries_new(guint length, const BurinEntry *entries);
BurinEntries *burin_entries_ref(BurinEntries *self);
void burin_entries_unref(BurinEntries *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinEntries, burin_entries_unref)

static inline guint
burin_entries_length(const BurinEntries *self)
{
  return self ? self->length : 0;
}

const BurinEntry *burin_entries_find(const BurinEntries *self, const char *key);
/* A new table in which @entry stands once: in the place of its key, or else at the end. */
BurinEntries *burin_entries_with(const BurinEntries *self, BurinEntry entry);
BurinEntries *burin_entries_without(const BurinEntries *self, const char *key);

/* "" for "ai.onnx" and NULL, which are the same domain; any other as it is. */
const char *burin_domain_normalize(const char *domain);
/* The import of @domain under either spelling; the last one if there are several. */
const BurinEntry *burin_opsets_find(const BurinEntries *opsets, const char *domain);

gboolean burin_entries_equal(const BurinEntries *a, const BurinEntries *b);

G_END_DECLS

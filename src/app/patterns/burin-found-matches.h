/* Searches a document for a pattern on a thread, and gives the matches as records for a table. */
#pragma once

#include "document/burin-document.h"

G_BEGIN_DECLS

typedef struct {
  guint root_id;
  char *label;    /* of the root */
  char *bindings; /* "x = conv_out, a = 0.2" */
  GArray *node_ids;
} BurinFoundMatch;

typedef struct {
  GPtrArray *matches;
  char *remark; /* why there is none, or what could not be decided; may be empty */
} BurinFoundMatches;

void burin_found_matches_free(BurinFoundMatches *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinFoundMatches, burin_found_matches_free)

/* In the model as it was last analysed. @condition may be NULL. */
void burin_find_matches_async(BurinDocument *document, const char *pattern, const char *condition,
                              GCancellable *cancellable, GAsyncReadyCallback callback,
                              gpointer user_data);
BurinFoundMatches *burin_find_matches_finish(GAsyncResult *result, GError **error);

G_END_DECLS

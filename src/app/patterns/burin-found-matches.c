/* The search for a pattern's matches, off the main thread. */
#include "app/patterns/burin-found-matches.h"

#include "edit/patterns/burin-pattern.h"

typedef struct {
  BurinModel *snapshot;
  char *pattern;
  char *condition;
} MatchRequest;

static void
free_request(gpointer data)
{
  MatchRequest *request = data;

  g_object_unref(request->snapshot);
  g_free(request->pattern);
  g_free(request->condition);
  g_free(request);
}

static void
free_match(gpointer data)
{
  BurinFoundMatch *match = data;

  g_free(match->label);
  g_free(match->bindings);
  g_array_unref(match->node_ids);
  g_free(match);
}

void
burin_found_matches_free(BurinFoundMatches *self)
{
  g_ptr_array_unref(self->matches);
  g_free(self->remark);
  g_free(self);
}

static BurinFoundMatch *
describe(const BurinMatch *match)
{
  BurinFoundMatch *found = g_new0(BurinFoundMatch, 1);
  g_autoptr(GPtrArray) nodes = burin_match_dup_nodes(match);
  g_auto(GStrv) bindings = burin_match_dup_bindings(match);
  GString *text = g_string_new(NULL);

  for (char **name = bindings; *name != NULL; name += 2)
    g_string_append_printf(text, "%s%s = %s", text->len > 0 ? ", " : "", name[0], name[1]);
  found->root_id = burin_object_get_id(match->root);
  found->label = g_strdup(burin_node_get_label(match->root));
  found->bindings = g_string_free(text, FALSE);
  found->node_ids = g_array_sized_new(FALSE, FALSE, sizeof(guint), nodes->len);
  for (guint i = 0; i < nodes->len; i++)
    g_array_append_vals(found->node_ids, &(guint){burin_object_get_id(nodes->pdata[i])}, 1);
  return found;
}

static BurinFoundMatches *
find(const MatchRequest *request, GCancellable *cancellable, GError **error)
{
  g_autoptr(BurinPattern) pattern = burin_pattern_new(request->pattern, request->condition, error);

  if (pattern == NULL)
    return NULL;

  g_autoptr(BurinAnalysis) types =
      burin_analysis_new_proven(request->snapshot, NULL, NULL, cancellable);
  BurinMatcher matcher = {types, .cancellable = cancellable};
  g_autoptr(GPtrArray) matches =
      burin_pattern_find_all(pattern, &matcher, request->snapshot, NULL, error);

  if (matches == NULL)
    return NULL;

  BurinFoundMatches *found = g_new0(BurinFoundMatches, 1);
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);

  found->matches = g_ptr_array_new_full(matches->len, free_match);
  for (guint i = 0; i < matches->len; i++)
    g_ptr_array_add(found->matches, describe(matches->pdata[i]));
  burin_pattern_explain_search(pattern, &matcher, request->snapshot, matches->len, notices);
  g_ptr_array_add(notices, NULL);
  found->remark = g_strjoinv(" ", (char **)notices->pdata);
  return found;
}

static void
find_in_thread(GTask *task, gpointer source, gpointer request, GCancellable *cancellable)
{
  GError *error = NULL;
  BurinFoundMatches *found = find(request, cancellable, &error);

  if (found != NULL)
    g_task_return_pointer(task, found, (GDestroyNotify)burin_found_matches_free);
  else
    g_task_return_error(task, error);
}

void
burin_find_matches_async(BurinDocument *document, const char *pattern, const char *condition,
                         GCancellable *cancellable, GAsyncReadyCallback callback,
                         gpointer user_data)
{
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, user_data);
  MatchRequest request = {g_object_ref(burin_document_get_analysed_model(document)),
                          g_strdup(pattern), g_strdup(condition)};

  g_task_set_task_data(task, g_memdup2(&request, sizeof request), free_request);
  g_task_run_in_thread(task, find_in_thread);
}

BurinFoundMatches *
burin_find_matches_finish(GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer(G_TASK(result), error);
}

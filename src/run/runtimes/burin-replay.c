/* Runs a request on another runtime when a value is first needed, and hands the values out. */

#include "run/runtimes/burin-replay.h"

#include "run/runtimes/burin-runtime-private.h"

#include <glib/gi18n-lib.h>

/* Each failing node that is left out costs one more run. */
#define MAX_FAILURES_PASSED 8

struct _BurinReplay {
  BurinRuntime *runtime;
  BurinRunRequest *request;
  gboolean shows_all;
  guint8 *is_at_hand;   /* by value id: the runtime's last run has it. NULL before that run. */
  GHashTable *failures; /* node of the main graph → ReplayFailure */
  guint culprit_id;
};

typedef struct {
  GError *error;
  guint culprit_id; /* that node, or one inside it */
} ReplayFailure;

static void
failure_free(gpointer data)
{
  g_error_free(((ReplayFailure *)data)->error);
  g_free(data);
}

BurinReplay *
burin_replay_new(BurinRuntime *runtime, const BurinRunRequest *request)
{
  BurinReplay *self = g_new0(BurinReplay, 1);
  self->runtime = runtime;
  self->request = burin_run_request_copy(request);
  self->failures = g_hash_table_new_full(NULL, NULL, NULL, failure_free);
  return self;
}

void
burin_replay_free(BurinReplay *self)
{
  burin_run_request_free(self->request);
  g_hash_table_unref(self->failures);
  g_free(self->is_at_hand);
  g_free(self);
}

static void
tell_of_unseen_nodes(BurinReplay *self)
{
  BURIN_FOR_EACH (BurinNode, node,
                  burin_graph_get_nodes(burin_model_get_graph(self->request->model))) {
    if (burin_node_get_subgraph(node, 0) != NULL || burin_node_get_callee(node) != NULL) {
      burin_add_notice(
          self->runtime->notices,
          _("On %s, steps, breakpoints, traces and the search for a NaN see only the main graph, and not what happens inside nodes such as “%s”."),
          self->runtime->label, burin_node_get_label(node));
      return;
    }
  }
}

void
burin_replay_show_all(BurinReplay *self)
{
  if (self->shows_all)
    return;
  g_clear_pointer(&self->is_at_hand, g_free);
  tell_of_unseen_nodes(self);
  self->shows_all = TRUE;
}

gboolean
burin_replay_has_run(BurinReplay *self)
{
  return self->is_at_hand != NULL;
}

guint
burin_replay_get_culprit(BurinReplay *self)
{
  return self->culprit_id;
}

static gboolean
run(BurinReplay *self, const BurinRunRequest *request, GError **error)
{
  g_clear_pointer(&self->is_at_hand, g_free);
  gboolean has_run = burin_runtime_prepare(self->runtime, request, error) &&
                     burin_runtime_run(self->runtime, error);
  self->culprit_id = burin_runtime_get_culprit(self->runtime);
  return has_run;
}

/* The outputs of each node that the request needs and that depends on no failure. */
static BurinRunRequest *
request_all(BurinReplay *self)
{
  BurinRunRequest *request = burin_run_request_copy(self->request);
  g_autoptr(GPtrArray) nodes = burin_run_request_dup_nodes(request);
  g_autoptr(GHashTable) blocked = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) reads = g_ptr_array_new();
  if (g_hash_table_size(self->failures) > 0)
    g_array_set_size(request->wanted, 0);
  for (guint i = 0; i < nodes->len; i++) {
    gboolean is_blocked = g_hash_table_contains(self->failures, nodes->pdata[i]);
    burin_node_list_reads(nodes->pdata[i], reads);
    for (guint j = 0; j < reads->len; j++)
      is_blocked |= g_hash_table_contains(blocked, burin_value_get_producer(reads->pdata[j])) &&
                    !burin_run_request_get_given(request, burin_object_get_id(reads->pdata[j]));
    if (is_blocked)
      g_hash_table_add(blocked, nodes->pdata[i]);
    else
      burin_run_request_want_outputs(request, nodes->pdata[i]);
  }
  return request;
}

/* Whether the failure can be put off until its node is reached. */
static gboolean
put_off(BurinReplay *self, const GError *error)
{
  BurinModel *model = self->request->model;
  BurinNode *culprit = self->culprit_id != 0 ? burin_model_lookup(model, self->culprit_id) : NULL;
  BurinNode *owner =
      culprit != NULL ? burin_node_get_ancestor_in(culprit, burin_model_get_graph(model)) : NULL;
  if (!self->shows_all || owner == NULL || g_hash_table_contains(self->failures, owner) ||
      g_hash_table_size(self->failures) == MAX_FAILURES_PASSED)
    return FALSE;
  ReplayFailure failure = {.error = g_error_copy(error), .culprit_id = self->culprit_id};
  g_hash_table_insert(self->failures, owner, g_memdup2(&failure, sizeof failure));
  return TRUE;
}

static gboolean
have_run(BurinReplay *self, GError **error)
{
  while (self->is_at_hand == NULL) {
    g_autoptr(BurinRunRequest) request =
        self->shows_all ? request_all(self) : burin_run_request_copy(self->request);
    g_autoptr(GError) failure = NULL;
    if (run(self, request, &failure)) {
      self->is_at_hand = g_new0(guint8, burin_model_get_n_ids(request->model));
      for (guint i = 0; i < request->wanted->len; i++)
        self->is_at_hand[g_array_index(request->wanted, guint, i)] = TRUE;
    } else if (!put_off(self, failure)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
  }
  return TRUE;
}

static BurinDatum *
fetch(BurinReplay *self, guint value_id, GError **error)
{
  g_autoptr(GError) failure = NULL;
  BurinDatum *datum = burin_runtime_dup_value(self->runtime, value_id, &failure);
  self->culprit_id = 0;
  if (failure != NULL && failure->domain != BURIN_ERROR)
    g_clear_pointer(&self->is_at_hand, g_free);
  if (failure != NULL)
    g_propagate_error(error, g_steal_pointer(&failure));
  return datum;
}

static gboolean
is_wanted(BurinReplay *self, BurinValue *value)
{
  for (guint i = 0; i < self->request->wanted->len; i++)
    if (g_array_index(self->request->wanted, guint, i) == burin_object_get_id(value))
      return TRUE;
  return FALSE;
}

gboolean
burin_replay_give_outputs(BurinNode *node, BurinDatum **outputs, gpointer data, GError **error)
{
  BurinReplay *self = data;
  if (!have_run(self, error))
    return FALSE;
  const ReplayFailure *failure = g_hash_table_lookup(self->failures, node);
  if (failure != NULL) {
    self->culprit_id = failure->culprit_id;
    g_propagate_error(error, g_error_copy(failure->error));
    return FALSE;
  }

  for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
    BurinValue *output = burin_node_get_output(node, i);
    g_autoptr(GError) fault = NULL;
    if (output != NULL && self->is_at_hand[burin_object_get_id(output)])
      outputs[i] = fetch(self, burin_object_get_id(output), &fault);
    if (g_error_matches(fault, BURIN_ERROR, BURIN_ERROR_UNSUPPORTED)) {
      /* Whoever wants it hears of this when asking for it. */
      if (!is_wanted(self, output))
        burin_add_notice(self->runtime->notices, "%s", fault->message);
    } else if (fault != NULL && !g_error_matches(fault, BURIN_ERROR, BURIN_ERROR_NOT_FOUND)) {
      g_propagate_error(error, g_steal_pointer(&fault));
      return FALSE;
    }
  }
  return TRUE;
}

BurinDatum *
burin_replay_dup_value(BurinReplay *self, guint value_id, GError **error)
{
  if (self->is_at_hand == NULL || !self->is_at_hand[value_id]) {
    g_autoptr(BurinRunRequest) request = burin_run_request_copy(self->request);
    g_array_set_size(request->wanted, 0);
    g_array_append_val(request->wanted, value_id);
    if (!run(self, request, error))
      return NULL;
  }
  return fetch(self, value_id, error);
}

/* Converts a model to another opset, and reports what changed or what stands in the way. */
#include "edit/opset/burin-opset.h"

#include "analysis/burin-liveness.h"
#include "analysis/burin-versions.h"
#include "edit/opset/burin-conversion.h"
#include "edit/surgery/burin-clone.h"

#include <glib/gi18n-lib.h>

#define MAX_LISTED 20
#define MAX_INLINED_OBJECTS (1 << 21)

static gboolean
uses_domain(BurinFunction *function, const char *domain)
{
  g_autoptr(GPtrArray) graphs = g_ptr_array_new();
  burin_graph_collect_graphs(burin_function_get_body(function), graphs);
  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      if (g_str_equal(burin_node_get_domain(node), domain))
        return TRUE;
  return burin_opsets_find(burin_function_get_opsets(function), domain) != NULL;
}

void
burin_model_set_opset_number(BurinModel *model, const char *domain, int version)
{
  burin_model_import_version(model, NULL, domain, version);
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model))
    if (uses_domain(function, domain))
      burin_model_import_version(model, function, domain, version);
}

int
burin_model_get_standard_opset(BurinModel *model)
{
  int opset = burin_graph_get_opset(burin_model_get_graph(model), "");
  return opset == 0 && burin_model_get_ir_version(model) < 3 ? 1 : opset;
}

static void
notify(const BurinPassWatcher *watcher, char *notice)
{
  if (watcher->notices)
    g_ptr_array_add(watcher->notices, notice);
  else
    g_free(notice);
}

static void
note_change(const BurinPassWatcher *watcher, guint node_id, char *text)
{
  BurinPassChange change = {.node_id = node_id, .text = text};
  if (watcher->changes)
    g_ptr_array_add(watcher->changes, g_memdup2(&change, sizeof change));
  else
    g_free(text);
}

static void
note_fates(const BurinPassWatcher *watcher, GPtrArray *fates, int version)
{
  for (guint i = 0; i < fates->len; i++) {
    const BurinNodeFate *fate = fates->pdata[i];
    if (fate->is_changed)
      note_change(watcher, fate->node_id,
                  g_strdup_printf(fate->is_replaced ? _("%s: spelt out in operators of opset %d")
                                                    : _("%s: adapted to opset %d"),
                                  fate->description, version));
  }
}

/* Returns FALSE if there are any. */
static gboolean
list_obstacles(GPtrArray *fates, int version, GError **error)
{
  g_autoptr(GString) list = g_string_new(NULL);
  guint count = 0;
  for (guint i = 0; i < fates->len; i++) {
    const BurinNodeFate *fate = fates->pdata[i];
    if (fate->obstacle && count++ < MAX_LISTED)
      g_string_append_printf(list, "\n  %s: %s", fate->description, fate->obstacle);
  }
  return count == 0 || burin_fail(error,
                                  ngettext("%u node stands in the way of opset %d:%s%s",
                                           "%u nodes stand in the way of opset %d:%s%s", count),
                                  count, version, list->str, count > MAX_LISTED ? "\n  …" : "");
}

static gboolean
inline_calls(BurinModel *model, BurinFunction *function, guint max_id, GCancellable *cancellable)
{
  g_autoptr(GHashTable) calls = burin_model_dup_calls(model);
  GPtrArray *callers = g_hash_table_lookup(calls, function);
  for (guint i = 0; callers && i < callers->len; i++)
    if (burin_model_get_n_ids(model) > max_id || g_cancellable_is_cancelled(cancellable) ||
        !burin_node_inline_call(callers->pdata[i], NULL))
      return FALSE;
  if (callers)
    burin_list_remove(burin_model_get_functions(model), function);
  return callers != NULL;
}

/* In the place of a call, a node has that call's attributes and types, which may be all that its
 * conversion lacked. Returns whether another attempt is worth it. */
static gboolean
inline_obstacles(BurinModel *model, GPtrArray *fates, guint max_id, const BurinPassWatcher *watcher)
{
  gboolean has_inlined = FALSE;
  for (guint i = 0; i < fates->len; i++) {
    const BurinNodeFate *fate = fates->pdata[i];
    if (!fate->obstacle || !fate->function || !burin_object_is_attached(fate->function))
      continue;
    if (!inline_calls(model, fate->function, max_id, watcher->cancellable))
      return FALSE;
    notify(watcher, g_strdup_printf(_("The function %s is inlined, because of %s: %s."),
                                    burin_function_get_name(fate->function), fate->description,
                                    fate->obstacle));
    has_inlined = TRUE;
  }
  return has_inlined;
}

static gboolean
convert_nodes(BurinModel *model, const BurinOpsetGoal *goal, const BurinPassWatcher *watcher,
              GError **error)
{
  guint max_id = burin_model_get_n_ids(model) + MAX_INLINED_OBJECTS;
  guint n_notices = watcher->notices ? watcher->notices->len : 0;
  for (;;) {
    burin_model_begin(model);
    g_autoptr(GPtrArray) fates = burin_model_try_conversion(model, goal);
    gboolean is_cancelled = g_cancellable_set_error_if_cancelled(goal->cancellable, error);
    if (!is_cancelled && list_obstacles(fates, goal->version, NULL)) {
      burin_model_commit(model, NULL);
      note_fates(watcher, fates, goal->version);
      return TRUE;
    }
    burin_model_rollback(model);
    if (!is_cancelled && inline_obstacles(model, fates, max_id, watcher))
      continue;
    if (watcher->notices)
      g_ptr_array_set_size(watcher->notices, (int)n_notices);
    return !is_cancelled && list_obstacles(fates, goal->version, error);
  }
}

/* Before IR version 4, an initializer that is an input is a constant, and since then a default. */
static gboolean
has_initializers(BurinModel *model)
{
  return burin_list_length(burin_graph_get_initializers(burin_model_get_graph(model))) > 0;
}

/* Old runtimes refuse a model on its IR version alone. Fields that a later version added for
 * people's eyes, such as the metadata of nodes, stay in the file: readers skip what they do not
 * know. */
static void
lower_ir_version(BurinModel *model, const BurinOpsetGoal *goal, const BurinPassWatcher *watcher)
{
  gint64 present = burin_model_get_ir_version(model);
  int usual =
      MAX(burin_opset_get_ir_version(goal->domain, goal->version), has_initializers(model) ? 4 : 3);
  if (present <= usual)
    return;
  burin_model_set_ir_version(model, usual);
  BurinVersionNeed need = burin_model_find_version_need(model);
  g_autofree char *reason = need.reason;
  burin_model_set_ir_version(model, CLAMP(need.version, usual, present));
  if (reason && !*goal->domain && need.version > 4)
    notify(watcher, g_strdup_printf(_("The IR version is %d, because of %s."),
                                    (int)burin_model_get_ir_version(model), reason));
}

static gboolean
convert(BurinModel *model, const BurinOpsetGoal *goal, const BurinPassWatcher *watcher,
        GError **error)
{
  const char *domain = goal->domain;
  int newest = burin_domain_get_newest_opset(domain);
  int present = *domain ? burin_graph_get_opset(burin_model_get_graph(model), domain)
                        : burin_model_get_standard_opset(model);
  if (newest && goal->version > newest)
    return burin_fail(error, _("the newest opset that Burin can convert to is %d"), newest);
  if (newest && present > newest)
    return burin_fail(error, _("the newest opset that Burin can convert from is %d"), newest);
  if (present > 0)
    burin_model_import_version(model, NULL, domain, present);
  if (goal->version > present)
    burin_model_raise_ir_version(model, burin_opset_get_ir_version(domain, goal->version));
  if (newest && !convert_nodes(model, goal, watcher, error))
    return FALSE;
  burin_model_set_opset_number(model, domain, goal->version);
  if (newest && goal->version < present)
    lower_ir_version(model, goal, watcher);
  if (goal->version != present)
    note_change(watcher, 0,
                g_strdup_printf(_("The model imports %s at version %d, and has IR version %d"),
                                *domain ? domain : "ai.onnx", goal->version,
                                (int)burin_model_get_ir_version(model)));
  return TRUE;
}

gboolean
burin_model_convert_opset(BurinModel *model, const char *domain, int version,
                          const BurinPassWatcher *watcher, GError **error)
{
  static const BurinPassWatcher nobody;
  watcher = watcher ? watcher : &nobody;
  BurinOpsetGoal goal = {.domain = domain, .version = version, .cancellable = watcher->cancellable};
  return convert(model, &goal, watcher, error);
}

gboolean
burin_model_leave_early_opsets(BurinModel *model, GCancellable *cancellable, GError **error)
{
  BurinOpsetGoal goal = {.domain = "",
                         .version = BURIN_OLDEST_USABLE_OPSET,
                         .keeps_strays = TRUE,
                         .cancellable = cancellable};
  return convert(model, &goal, &(BurinPassWatcher){.cancellable = cancellable}, error);
}

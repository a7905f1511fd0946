/* Makes a profile of the JSON that ONNX Runtime writes, with its time placed on the user's nodes.
 */

#include "profile/burin-profile-private.h"

#include "base/burin-text.h"
#include "inputs/burin-run-watch.h"
#include "io/burin-disk-file.h"
#include "profile/placing/burin-fusions.h"

#include <glib/gi18n-lib.h>

/* Optimisers rename much, but a profile in which fewer kernels than this have the model's names is
 * of another model, unless nearly all fit without. */
#define LEAST_NAMED_SHARE 0.1
#define LEAST_FITTING_SHARE 0.9
#define MOST_OPERATORS_IN_TITLE 3

static gboolean
check_model(const BurinKernelLog *log, GError **error)
{
  const BurinLoggedKernel *slowest = NULL;
  guint count = 0;
  guint n_named = 0;
  guint n_placed = 0;

  for (guint i = 0; i < log->kernels->len; i++) {
    const BurinLoggedKernel *kernel = log->kernels->pdata[i];
    if (slowest == NULL || kernel->time > slowest->time)
      slowest = kernel;
    count += kernel->role == BURIN_ROLE_WORK;
    n_named += kernel->is_named && !(kernel->is_misfit && burin_kernel_is_unnamed(kernel));
    n_placed += kernel->nodes->len > 0 && !kernel->is_misfit;
  }
  if (slowest == NULL)
    return burin_fail(error, _("it holds no times of nodes"));
  if (count > 0 &&
      (n_named >= LEAST_NAMED_SHARE * count || n_placed >= LEAST_FITTING_SHARE * count))
    return TRUE;
  return burin_fail(
      error,
      _("it seems to be of another model, since only %u of its %u nodes are called like "
        "one here. Its slowest is “%s” (%s)"),
      n_named, log->kernels->len, slowest->name, slowest->op_type);
}

static void
tell_of_misfits(const BurinKernelLog *log, GPtrArray *notices)
{
  for (guint i = 0; i < log->kernels->len; i++) {
    const BurinLoggedKernel *kernel = log->kernels->pdata[i];
    if (kernel->is_misfit) {
      burin_add_notice(
          notices,
          _("The profile seems to be of another version of this model: the sizes or the operator of “%s” (%s) do not fit."),
          kernel->name, kernel->op_type);
      return;
    }
  }
}

/* @node may be of a copy of @model that has other names. */
static BurinNode *
get_original(BurinModel *model, BurinNode *node)
{
  BurinNode *original = burin_model_lookup(model, burin_object_get_id(node));
  return BURIN_IS_NODE(original) ? original : NULL;
}

/* "conv + Add + Relu" */
static char *
dup_group_title(BurinModel *model, const BurinProfileRow *row)
{
  GString *title = g_string_new(row->node_names->pdata[0]);
  guint n_others = row->node_ids->len - 1;

  for (guint i = 1; i <= n_others && n_others <= MOST_OPERATORS_IN_TITLE; i++) {
    BurinNode *node = burin_model_lookup(model, g_array_index(row->node_ids, guint, i));
    g_string_append_printf(title, " + %s", burin_node_get_op_type(node));
  }
  if (n_others > MOST_OPERATORS_IN_TITLE)
    g_string_append_printf(
        title, g_dngettext(GETTEXT_PACKAGE, " + %u node", " + %u nodes", n_others), n_others);
  return g_string_free(title, FALSE);
}

static BurinProfileRow *
add_row(BurinProfile *profile, BurinModel *model, const BurinLoggedKernel *kernel)
{
  BurinProfileRow *row =
      burin_profile_add_row(profile, BURIN_BY_NODE, kernel->name, kernel->op_type);
  GPtrArray *nodes = kernel->served != NULL ? kernel->served->nodes : kernel->nodes;

  row->provider = g_strdup(kernel->provider);
  row->role = kernel->role;
  row->time = kernel->time;
  row->calls = kernel->calls;
  for (guint i = 0; i < nodes->len; i++)
    if (get_original(model, nodes->pdata[i]) != NULL)
      burin_profile_row_add_node(row, get_original(model, nodes->pdata[i]));
  if (row->node_id == 0)
    return row;

  const char *label = row->node_names->pdata[0];
  row->is_guess = kernel->is_guess;
  g_free(row->title);
  if (kernel->role == BURIN_ROLE_WORK)
    row->title = dup_group_title(model, row);
  else /* Translators: a kernel that the runtime has added, and the node that it serves. */
    row->title = g_strdup_printf(_("%s for %s"), kernel->op_type, label);

  /* The name that a node was given for the runtime's sake means nothing to its owner. */
  BurinNode *head = nodes->pdata[0];
  if (g_str_equal(kernel->name, burin_node_get_name(head))) {
    g_free(row->name);
    row->name = g_strdup(label);
  }
  return row;
}

void
burin_profile_add_log(BurinProfile *self, BurinModel *model, const BurinKernelLog *log)
{
  g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);

  for (guint i = 0; i < log->kernels->len; i++)
    g_hash_table_insert(rows, log->kernels->pdata[i], add_row(self, model, log->kernels->pdata[i]));
  for (guint i = 0; i < log->kernels->len; i++) {
    const BurinLoggedKernel *kernel = log->kernels->pdata[i];
    BurinProfileRow *served = g_hash_table_lookup(rows, kernel->served);
    if (served != NULL)
      served->added_time += kernel->time;
  }
  for (guint i = 0; i < log->calls->len; i++) {
    const BurinKernelCall *call = &g_array_index(log->calls, BurinKernelCall, i);
    BurinProfileSpan span = {
        .row = g_hash_table_lookup(rows, call->kernel),
        .depth = call->depth,
        .start = call->start,
        .duration = call->duration,
    };
    g_array_append_val(self->spans, span);
  }
}

static BurinKernelLog *
read_log(const char *path, GError **error)
{
  g_autoptr(GBytes) bytes = burin_read_file(path, error);
  g_autofree char *text = bytes != NULL ? burin_text_decode(bytes, error) : NULL;
  return text != NULL ? burin_kernel_log_parse(text, BURIN_MAX_SPANS, error) : NULL;
}

BurinProfile *
burin_profile_import(BurinModel *snapshot, const char *path, BurinModel *optimized, GError **error)
{
  g_autoptr(BurinKernelLog) log = read_log(path, error);
  if (log == NULL || !burin_kernel_log_place(log, snapshot, optimized, error) ||
      !check_model(log, error)) {
    g_autofree char *name = g_filename_display_name(path);
    g_prefix_error(error, _("Cannot import “%s”: "), name);
    return NULL;
  }

  BurinProfile *profile = burin_profile_new();
  profile->runtime = g_strdup("ONNX Runtime");
  profile->is_imported = TRUE;
  profile->warm_up = log->warm_up;
  tell_of_misfits(log, profile->notices);
  burin_profile_add_log(profile, snapshot, log);
  burin_profile_finish(profile, snapshot, log->run_times->len, log->run_times, 1);
  return profile;
}

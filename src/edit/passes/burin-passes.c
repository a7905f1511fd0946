/* The table of passes, and how one is started. */
#include "analysis/burin-liveness.h"
#include "edit/surgery/burin-address.h"
#include "edit/surgery/burin-clone.h"
#include "edit/passes/burin-helpful-facts.h"
#include "edit/passes/burin-pass-lower.h"
#include "edit/passes/burin-pass-precision.h"
#include "edit/opset/burin-opset.h"
#include "edit/passes/burin-rewrite.h"
#include "tensor/burin-format.h"

#include <string.h>

/* Other passes share small constants only, as finding equal weights means reading them all. */
#define CHEAP_SHARED_BYTES (1 << 20)
#define MAX_INLINED_OBJECTS (1 << 23)

typedef struct {
  BurinPassInfo info;
  const BurinRule *rules;
  void (*run)(BurinRewrite *rewrite); /* in place of a sweep over the rules */
} PassDefinition;

static void
remove_unused(BurinRewrite *self)
{
  g_autofree guint8 *needed = burin_model_dup_needed(self->model);
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(self->model);
  guint n_nodes = 0;
  for (guint i = nodes->len; i-- > 0;) {
    BurinNode *node = nodes->pdata[i];
    if (needed[burin_object_get_id(node)] || !burin_object_is_attached(node) ||
        (self->chosen && (!burin_rewrite_is_chosen(self, node) || burin_node_is_used(node))))
      continue;
    n_nodes += burin_rewrite_note(self, node, _("removed, as no output needs it"));
    if (self->chosen)
      burin_node_remove(node);
  }
  if (!self->chosen && burin_model_prune(self->model) > n_nodes)
    burin_rewrite_note(self, NULL, _("The weights and functions that no output needs are removed"));
}

static void
inline_functions(BurinRewrite *self)
{
  /* Callees come first, so each call is replaced by a body that has none left. */
  g_autoptr(GPtrArray) functions = burin_model_dup_functions_callers_first(self->model);
  for (guint i = functions->len; i-- > 0 && !burin_rewrite_is_cancelled(self);) {
    g_autoptr(GHashTable) calls = burin_model_dup_calls(self->model);
    GPtrArray *callers = g_hash_table_lookup(calls, functions->pdata[i]);
    guint n_inlined = 0;
    for (guint j = 0; callers && j < callers->len && !burin_rewrite_is_cancelled(self); j++) {
      BurinNode *call = callers->pdata[j];
      g_autoptr(GError) error = NULL;
      if (!burin_object_is_attached(call) || !burin_rewrite_is_chosen(self, call))
        continue;
      if (burin_model_get_n_ids(self->model) - self->first_new_id > MAX_INLINED_OBJECTS)
        burin_fail(&error, _("the model would grow too large"));
      if (!error && burin_node_inline_call(call, &error))
        n_inlined += burin_rewrite_note(self, call, _("replaced by the body of its function"));
      else
        burin_rewrite_notice(self, _("%s is not inlined: %s"), burin_node_get_label(call),
                             error->message);
    }
    if (callers && n_inlined == callers->len)
      burin_list_remove(burin_model_get_functions(self->model), functions->pdata[i]);
  }
}

#define RULES(...)                                                                                 \
  (const BurinRule[])                                                                              \
  {                                                                                                \
    __VA_ARGS__, NULL                                                                              \
  }
#define OPTIONS(...)                                                                               \
  (const BurinPassOption *const[])                                                                 \
  {                                                                                                \
    __VA_ARGS__, NULL                                                                              \
  }

static void
share_initializers(BurinRewrite *self)
{
  self->max_shared_bytes = G_MAXINT64;
  burin_rewrite_sweep(self, RULES(burin_rule_share_constants), FALSE);
}

static void
simplify(BurinRewrite *self)
{
  remove_unused(self);
  burin_rewrite_sweep(self,
                      RULES(burin_rule_identity, burin_rule_no_op, burin_rule_constant_if,
                            burin_rule_fold, burin_rule_fold_shapes, burin_rule_share_constants,
                            burin_rule_common_sizes, burin_rule_common_expression,
                            burin_rule_back_to_back, burin_rule_fuse_conv, burin_rule_fuse_gemm,
                            burin_rule_fuse_layer_norm, burin_rule_fuse_gelu),
                      TRUE);
  remove_unused(self);
}

static const BurinPassOption max_growth = {
    "max-growth", BURIN_OPTION_NUMBER, "1048576",
    N_("The most bytes by which folding one node may enlarge the model"), N_("bytes")};
static const BurinPassOption assume = {"assume", BURIN_OPTION_FACTS, "",
                                       N_("Assume these facts, such as “N >= 1; S <= 512”")};
static const BurinPassOption keep_io_types = {
    "keep-io-types", BURIN_OPTION_SWITCH, "true",
    N_("Leave the model’s inputs and outputs in their types")};
static const BurinPassOption keep = {"keep", BURIN_OPTION_OPERATORS, "",
                                     N_("More operators to leave in their types, joined by +")};
static const BurinPassOption target = {"target", BURIN_OPTION_FILE, "",
                                       N_("The device’s list of operators")};
static const BurinPassOption patterns = {"patterns", BURIN_OPTION_FILE, "",
                                         N_("Your own patterns, to be tried first")};

static const PassDefinition passes[] = {
    {{"simplify", N_("Simplify"),
      N_("Run the clean-ups, folding and safe fusions until nothing changes"),
      OPTIONS(&max_growth, &assume)},
     NULL,
     simplify},
    {{"fold-constants", N_("Fold Constants"),
      N_("Work out what does not depend on the inputs, shape arithmetic included"),
      OPTIONS(&max_growth, &assume)},
     /* A branch that is never taken may not fit the shapes that folding brings to light. */
     RULES(burin_rule_constant_if, burin_rule_fold, burin_rule_fold_shapes,
           burin_rule_common_sizes)},
    {{"remove-unused", N_("Remove the Unused"),
      N_("Remove the nodes, weights and functions that no output needs")},
     NULL,
     remove_unused},
    {{"remove-identity", N_("Remove Identity"),
      N_("Remove Identity, and Dropout outside training")},
     RULES(burin_rule_identity)},
    {{"remove-no-ops", N_("Remove No-ops"),
      N_("Remove Reshape, Transpose, Cast and arithmetic that change nothing"), OPTIONS(&assume)},
     RULES(burin_rule_no_op)},
    {{"merge-back-to-back", N_("Merge Neighbours"),
      N_("Join a Reshape, Transpose, Cast or Slice with the one before it"), OPTIONS(&assume)},
     RULES(burin_rule_back_to_back, burin_rule_no_op)},
    {{"merge-initializers", N_("Merge Constants"), N_("Store equal constants once")},
     NULL,
     share_initializers},
    {{"merge-subexpressions", N_("Merge Repeats"),
      N_("Compute once what several nodes compute alike"), OPTIONS(&assume)},
     RULES(burin_rule_share_constants, burin_rule_common_expression, burin_rule_common_sizes)},
    {{"resolve-if", N_("Resolve If"), N_("Replace an If whose condition is constant by its branch"),
      OPTIONS(&assume)},
     RULES(burin_rule_constant_if)},
    {{"inline-functions", N_("Inline Functions"),
      N_("Replace the calls of the model’s functions by their bodies")},
     NULL,
     inline_functions},
    {{"fuse-gemm", N_("Fuse Gemm"), N_("Turn MatMul with Add, or after a constant Sub, into Gemm")},
     RULES(burin_rule_fuse_gemm, burin_rule_fuse_centring)},
    {{"split-gemm", N_("Split Gemm"), N_("Turn Gemm into MatMul and Add")},
     RULES(burin_rule_split_gemm)},
    {{"fuse-conv", N_("Fuse Conv"),
      N_("Move BatchNormalization, Mul, Add and Pad into the Conv beside them")},
     RULES(burin_rule_fuse_conv)},
    {{"fuse-layer-norm", N_("Fuse LayerNorm"),
      N_("Find LayerNormalization where it is spelt out; needs opset 17")},
     RULES(burin_rule_fuse_layer_norm)},
    {{"fuse-gelu", N_("Fuse Gelu"), N_("Find Gelu where it is spelt out; needs opset 20")},
     RULES(burin_rule_fuse_gelu)},
    {{"lower", N_("Lower for a Device"),
      N_("Rewrite the operators that a device lacks into those that it has"),
      OPTIONS(&target, &patterns)},
     NULL,
     burin_rewrite_lower},
    {{"float16", N_("To float16"), N_("Compute in float16 wherever float32 is not needed"),
      OPTIONS(&keep_io_types, &keep), .uses_samples = TRUE},
     NULL,
     burin_rewrite_to_float16},
    {{"bfloat16", N_("To bfloat16"), N_("Compute in bfloat16 wherever float32 is not needed"),
      OPTIONS(&keep_io_types, &keep), .uses_samples = TRUE},
     NULL,
     burin_rewrite_to_bfloat16},
    {{"float32", N_("To float32"),
      N_("Compute in float32 in place of float16, bfloat16 or float64"),
      OPTIONS(&keep_io_types, &keep), .uses_samples = TRUE},
     NULL,
     burin_rewrite_to_float32},
};

const BurinPassInfo *
burin_pass_info_at(guint index)
{
  return index < G_N_ELEMENTS(passes) ? &passes[index].info : NULL;
}

static const PassDefinition *
find_pass(const char *name, GError **error)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < G_N_ELEMENTS(passes); i++) {
    if (g_str_equal(passes[i].info.name, name))
      return &passes[i];
    g_ptr_array_add(names, (gpointer)passes[i].info.name);
  }
  g_autofree char *hint = burin_dup_suggestion(name, names);
  burin_fail_with(error, BURIN_ERROR_USAGE, _("there is no pass “%s”%s"), name, hint);
  return NULL;
}

static gboolean
set_option(GHashTable *options, const BurinPassInfo *info, const char *setting, GError **error)
{
  gsize length = strcspn(setting, "=");
  g_autofree char *key = g_strndup(setting, length);
  const char *text = setting[length] ? setting + length + 1 : "true";
  gint64 number;
  for (const BurinPassOption *const *option = info->options; option && *option; option++) {
    if (!g_str_equal((*option)->name, key))
      continue;
    if ((*option)->kind == BURIN_OPTION_NUMBER && (!burin_parse_int(text, &number) || number < 0))
      return burin_fail_with(error, BURIN_ERROR_USAGE, _("%s takes a whole number, not “%s”"), key,
                             text);
    if ((*option)->kind == BURIN_OPTION_SWITCH &&
        !g_strv_contains((const char *[]){"true", "false", "0", "1", NULL}, text))
      return burin_fail_with(error, BURIN_ERROR_USAGE, _("%s takes true or false, not “%s”"), key,
                             text);
    g_hash_table_insert(options, (gpointer)(*option)->name, g_strdup(text));
    return TRUE;
  }
  return burin_fail_with(error, BURIN_ERROR_USAGE, _("%s has no option “%s”"), info->name, key);
}

static gboolean
check_acyclic(BurinModel *model, GError **error)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++) {
    g_autoptr(GPtrArray) cycle = burin_graph_dup_cycle(graphs->pdata[i]);
    if (cycle)
      return burin_fail(error, _("there is no valid order, as %s is on a cycle"),
                        burin_node_get_label(cycle->pdata[0]));
  }
  return TRUE;
}

static void
explain_no_change(BurinRewrite *self, const PassDefinition *pass)
{
  if (self->obstacle && pass->run != simplify)
    burin_rewrite_notice(self, _("%s changes nothing. It came closest at %s."), pass->info.name,
                         self->obstacle);
  else
    burin_rewrite_notice(self, _("%s changes nothing: there is nothing of its kind here."),
                         pass->info.name);
}

static void
run(BurinRewrite *self, const PassDefinition *pass)
{
  if (pass->run)
    pass->run(self);
  else
    burin_rewrite_sweep(self, pass->rules, TRUE);
  /* A lowering names what it leaves, whether or not it changes anything. */
  if (self->n_changes == 0 && !self->refusal && pass->run != burin_rewrite_lower)
    explain_no_change(self, pass);
}

/* Rules know only how operators have broadcast since opset 7. Two passes never look at operators.
 */
static gboolean
needs_later_opset(BurinModel *model, const PassDefinition *pass)
{
  int opset = burin_model_get_standard_opset(model);
  return opset > 0 && opset < BURIN_OLDEST_USABLE_OPSET && pass->run != remove_unused &&
         pass->run != inline_functions;
}

/* The conversion is taken back if the pass has no use for it. */
static void
run_at_later_opset(BurinRewrite *self, const PassDefinition *pass)
{
  int opset = burin_model_get_standard_opset(self->model);
  g_autoptr(GError) error = NULL;
  burin_model_begin(self->model);
  if (burin_model_leave_early_opsets(self->model, self->watcher.cancellable, &error)) {
    self->first_new_id = burin_model_get_n_ids(self->model);
    run(self, pass);
  } else {
    burin_rewrite_notice(self, _("%s changes nothing: %s"), pass->info.name, error->message);
  }
  if (self->n_changes == 0) {
    burin_model_rollback(self->model);
    return;
  }
  burin_model_commit(self->model, NULL);
  burin_rewrite_notice(self, _("The model is converted from opset %d to %d, which %s needs."),
                       opset, BURIN_OLDEST_USABLE_OPSET, pass->info.name);
}

static gboolean
names_file(const BurinPassInfo *info, const char *setting)
{
  for (const BurinPassOption *const *option = info->options; option && *option; option++)
    if ((*option)->kind == BURIN_OPTION_FILE && g_str_has_prefix(setting, (*option)->name) &&
        setting[strlen((*option)->name)] == '=')
      return TRUE;
  return FALSE;
}

/* Commas part them, but a path may have commas too: it goes on up to the next KEY=. */
static GPtrArray *
dup_settings(const BurinPassInfo *info, const char *text)
{
  g_auto(GStrv) pieces = g_strsplit(text ? text : "", ",", -1);
  GPtrArray *settings = g_ptr_array_new_with_free_func(g_free);
  for (char **piece = pieces; *piece; piece++) {
    const char *last = settings->len > 0 ? settings->pdata[settings->len - 1] : "";
    if (names_file(info, last) && (*piece)[strspn(*piece, G_CSET_a_2_z "-")] != '=') {
      g_autofree char *start = g_ptr_array_steal_index(settings, settings->len - 1);
      g_ptr_array_add(settings, g_strconcat(start, ",", *piece, NULL));
    } else {
      g_ptr_array_add(settings, g_strdup(*piece));
    }
  }
  return settings;
}

/* Fills @options with all of the pass's own, by name. */
static const PassDefinition *
read_word(const char *word, GHashTable **options, GError **error)
{
  g_auto(GStrv) parts = g_strsplit(word, ":", 2);
  const PassDefinition *pass = find_pass(parts[0] ? parts[0] : "", error);
  if (!pass)
    return NULL;
  *options = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr(GPtrArray) settings = dup_settings(&pass->info, parts[1]);
  for (const BurinPassOption *const *option = pass->info.options; option && *option; option++)
    g_hash_table_insert(*options, (gpointer)(*option)->name, g_strdup((*option)->fallback));
  for (guint i = 0; i < settings->len; i++)
    if (!set_option(*options, &pass->info, settings->pdata[i], error))
      return NULL;
  return pass;
}

gboolean
burin_pass_check_spelling(const char *word, GError **error)
{
  g_autoptr(GHashTable) options = NULL;
  return read_word(word, &options, error) != NULL;
}

char *
burin_pass_read_files(const char *word, BurinPassFileFunc read_file, gpointer data, GError **error)
{
  g_autoptr(GHashTable) options = NULL;
  const PassDefinition *pass = read_word(word, &options, error);
  const char *colon = strchr(word, ':');
  if (!pass || !colon || !colon[1])
    return pass ? g_strdup(word) : NULL;
  g_autoptr(GPtrArray) settings = dup_settings(&pass->info, colon + 1);
  g_autoptr(GString) respelt = g_string_new(pass->info.name);
  for (guint i = 0; i < settings->len; i++) {
    const char *setting = settings->pdata[i];
    const char *path = names_file(&pass->info, setting) ? strchr(setting, '=') + 1 : "";
    g_autofree char *kept = *path ? read_file(path, data, error) : g_strdup("");
    if (!kept)
      return NULL;
    g_string_append_printf(respelt, "%c%.*s%s", i == 0 ? ':' : ',',
                           (int)(strlen(setting) - strlen(path)), setting, kept);
  }
  return g_string_free(g_steal_pointer(&respelt), FALSE);
}

static void
offer_facts(BurinRewrite *self, const char *word, const char *stated)
{
  g_autofree char *start =
      g_strconcat(word, strchr(word, ':') ? "," : ":", "assume=", stated, NULL);
  guint n_saved;
  g_autofree char *facts =
      burin_find_helpful_facts(self->model, start, self->watcher.cancellable, &n_saved);
  if (facts)
    burin_rewrite_notice(self,
                         ngettext("%u more node would go with the option assume=%s",
                                  "%u more nodes would go with the option assume=%s", n_saved),
                         n_saved, facts);
}

gboolean
burin_model_rewrite(BurinModel *model, const char *word, GPtrArray *nodes,
                    const BurinPassWatcher *watcher, GError **error)
{
  g_autoptr(GHashTable) options = NULL;
  const PassDefinition *pass = read_word(word, &options, error);
  if (!pass || !check_acyclic(model, error))
    return FALSE;
  const char *facts = g_hash_table_lookup(options, assume.name);
  g_autoptr(BurinAssumptions) assumptions = burin_assumptions_new();
  if (facts && !burin_assumptions_add(assumptions, model, facts, error))
    return FALSE;
  if (watcher->assumed)
    burin_assumptions_merge(watcher->assumed, assumptions);

  g_autoptr(GHashTable) chosen = nodes ? g_hash_table_new(NULL, NULL) : NULL;
  g_autoptr(GHashTable) expressions =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) constants =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; nodes && i < nodes->len; i++)
    g_hash_table_add(chosen, nodes->pdata[i]);
  BurinRewrite rewrite = {.model = model,
                          .assumptions = assumptions,
                          .options = options,
                          .chosen = chosen,
                          .first_new_id = burin_model_get_n_ids(model),
                          .watcher = *watcher,
                          .expressions = expressions,
                          .constants = constants,
                          .sizes = sizes,
                          .max_shared_bytes = CHEAP_SHARED_BYTES};
  if (needs_later_opset(model, pass))
    run_at_later_opset(&rewrite, pass);
  else
    run(&rewrite, pass);
  if (rewrite.n_changes > 0 && facts && *facts)
    burin_rewrite_notice(&rewrite, _("The result is right only where %s."), facts);
  /* This takes several more runs of the pass, so it is for previews only. */
  if (facts && watcher->changes && !nodes)
    offer_facts(&rewrite, word, facts);
  g_clear_pointer(&rewrite.types, burin_analysis_unref);
  g_free(rewrite.obstacle);
  if (rewrite.refusal) {
    g_propagate_error(error, rewrite.refusal);
    return FALSE;
  }
  return !g_cancellable_set_error_if_cancelled(watcher->cancellable, error);
}

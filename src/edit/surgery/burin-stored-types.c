/* Finds the stored types that an edit may have outdated, and renews or drops them. */
#include "edit/surgery/burin-stored-types.h"

#include "edit/surgery/burin-declared-sizes.h"
#include "edit/surgery/burin-surgery.h"
#include "ops/schema/burin-catalog.h"

#define MAX_ROUNDS 4

typedef enum {
  IS_SUSPECT = 1 << 0,    /* the edit may have outdated its stored type */
  IS_BROKEN = 1 << 1,     /* it lies behind a node that cannot run */
  WAS_BROKEN = 1 << 2,    /* it did before the edit */
  RESTS_ON_HINT = 1 << 3, /* it lies behind an unknown operator */
} Doubts;

typedef struct {
  BurinModel *model;
  BurinAnalysis *before;
  BurinAnalysis *after;
  guint64 revision; /* of the model before the edit */
  guint64 edited_revision;
  gboolean keeps_meaning;
  guint8 *doubts;   /* by id */
  GPtrArray *reads; /* scratch */
  BurinInterfaceChange interface;
} Tidy;

static Doubts
get_doubts(Tidy *tidy, BurinValue *value)
{
  return value ? tidy->doubts[burin_object_get_id(value)] : 0;
}

static gboolean
is_suspect(Tidy *tidy, BurinValue *value)
{
  return get_doubts(tidy, value) & IS_SUSPECT;
}

static Doubts
get_input_doubts(Tidy *tidy, BurinNode *node)
{
  GPtrArray *reads = tidy->reads;
  Doubts doubts = 0;
  burin_node_list_reads(node, reads);
  for (guint i = 0; i < reads->len; i++)
    doubts |=
        burin_value_get_graph(reads->pdata[i]) ? get_doubts(tidy, reads->pdata[i]) : IS_BROKEN;
  return doubts;
}

static gboolean
is_fault(const GError *failure)
{
  return failure && failure->code != BURIN_ERROR_UNSUPPORTED;
}

/* Learning more about a value outdates nothing. */
static gboolean
has_changed(Tidy *tidy, BurinValue *value)
{
  BurinType *before = burin_analysis_get_value_type(tidy->before, value);
  BurinType *after = burin_analysis_get_value_type(tidy->after, value);
  if (burin_type_equal(before, after))
    return FALSE;
  g_autoptr(BurinType) common = burin_type_either(before, after);
  if (!burin_type_equal(common, before))
    return TRUE;
  g_autoptr(BurinType) stored = burin_type_interpret(burin_value_get_stored_type(value), NULL);
  g_autoptr(BurinType) both = NULL;
  return !burin_type_unify(stored, after, &both);
}

static void
find_suspects(Tidy *tidy, BurinGraph *graph)
{
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph)) {
    BurinValue *value = burin_declaration_get_value(input);
    tidy->doubts[burin_object_get_id(value)] = has_changed(tidy, value) ? IS_SUSPECT : 0;
  }
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    tidy->doubts[burin_object_get_id(value)] = has_changed(tidy, value) ? IS_SUSPECT : 0;

  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph)) {
    /* Where inference cannot tell, a change upstream is reason enough for doubt. */
    const GError *failure = burin_analysis_get_failure(tidy->after, node);
    Doubts doubts = get_input_doubts(tidy, node);
    if (failure)
      doubts |= is_fault(failure) ? IS_BROKEN : RESTS_ON_HINT;
    if (is_fault(burin_analysis_get_failure(tidy->before, node)))
      doubts |= WAS_BROKEN;
    for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
      BurinValue *value = burin_node_get_output(node, i);
      if (!value)
        continue;
      gboolean proven =
          !failure && burin_type_is_resolved(burin_analysis_get_value_type(tidy->after, value));
      Doubts own = proven ? doubts & ~IS_SUSPECT : doubts;
      tidy->doubts[burin_object_get_id(value)] = has_changed(tidy, value) ? own | IS_SUSPECT : own;
    }
  }
}

static BurinType *
dup_without_sizes(BurinType *type)
{
  if (!type)
    return NULL;
  g_autoptr(BurinType) item = dup_without_sizes(type->item);
  return burin_type_new(type->kind, type->dtype, item, type->rank, NULL);
}

void
burin_output_store_type(BurinDeclaration *output, BurinType *inferred)
{
  g_autoptr(BurinType) loose = dup_without_sizes(burin_declaration_get_stored_type(output));
  g_autoptr(BurinType) both = NULL;
  if (inferred)
    burin_declaration_set_stored_type(output,
                                      burin_type_unify(inferred, loose, &both) ? both : inferred);
}

static gboolean
is_edited(Tidy *tidy, BurinDeclaration *declaration)
{
  guint64 revision = burin_object_get_revision(declaration);
  return revision > tidy->revision && revision <= tidy->edited_revision;
}

static gboolean
is_outdated(Tidy *tidy, BurinDeclaration *declaration)
{
  BurinValue *value = burin_declaration_get_value(declaration);
  if (!is_edited(tidy, declaration))
    return is_suspect(tidy, value);

  /* The edit pointed the entry at another value, or stored a type that inference must allow. */
  BurinType *inferred = burin_analysis_get_value_type(tidy->after, value);
  g_autoptr(BurinType) stored =
      burin_type_interpret(burin_declaration_get_stored_type(declaration), NULL);
  g_autoptr(BurinType) both = NULL;
  if (!burin_type_unify(stored, inferred, &both))
    return TRUE;
  for (int i = 0; stored && inferred && i < MIN(stored->rank, inferred->rank); i++)
    if (burin_dim_is_constant(stored->dims[i]) && burin_dim_is_known(inferred->dims[i]) &&
        !burin_dim_is_constant(inferred->dims[i]))
      return TRUE;
  return FALSE;
}

/* An output keeps its name, so a value that takes another's place is renamed. */
static gboolean
is_rewired(Tidy *tidy, BurinDeclaration *declaration)
{
  return !tidy->keeps_meaning && is_edited(tidy, declaration) &&
         burin_object_get_revision(burin_declaration_get_value(declaration)) > tidy->revision;
}

static gboolean
keeps_shape(BurinNode *node)
{
  static const char *const others[] = {"Abs", "Cast", "Identity", "Neg", NULL};
  const char *op_type = node ? burin_node_get_op_type(node) : "";
  return g_strv_contains(others, op_type) ||
         burin_operator_get_category("", op_type) == BURIN_CATEGORY_ACTIVATION;
}

static BurinSizeTrust
find_trust(Tidy *tidy, BurinDeclaration *declaration)
{
  BurinValue *value = burin_declaration_get_value(declaration);
  Doubts doubts = get_doubts(tidy, value);
  if (tidy->keeps_meaning && (is_edited(tidy, declaration) || !tidy->interface.has_changed_inputs))
    return BURIN_TRUST_UNLESS_CONTRADICTED;
  /* A model that cannot run makes no size false, and is mostly on its way to one that can. */
  if (doubts & IS_BROKEN)
    return BURIN_TRUST_UNCONFIRMED;
  if (is_rewired(tidy, declaration))
    return keeps_shape(burin_value_get_producer(value)) ? BURIN_TRUST_UNCONFIRMED
                                                        : BURIN_TRUST_NONE;
  if (is_edited(tidy, declaration))
    return BURIN_TRUST_NAMES;
  return tidy->interface.keeps_claims || !(doubts & IS_SUSPECT) ? BURIN_TRUST_UNCONFIRMED
                                                                : BURIN_TRUST_NONE;
}

static BurinTypeChange
describe_change(Tidy *tidy, BurinDeclaration *declaration)
{
  BurinValue *value = burin_declaration_get_value(declaration);
  Doubts doubts = get_doubts(tidy, value);
  BurinType *before = burin_analysis_get_value_type(tidy->before, value);
  gboolean has_learnt = tidy->interface.has_changed_inputs || !before || before->rank < 0;
  return (BurinTypeChange){
      .before = is_rewired(tidy, declaration) ? NULL : before,
      .after = burin_analysis_get_value_type(tidy->after, value),
      .trust = find_trust(tidy, declaration),
      .is_blind = (doubts & (RESTS_ON_HINT | IS_BROKEN)) != 0,
      .fills_in = has_learnt && !(doubts & WAS_BROKEN) && !is_edited(tidy, declaration),
  };
}

/* Returns FALSE unless the axes of the declared and the inferred type are the same ones. */
static gboolean
renew_sizes(Tidy *tidy, BurinDeclaration *declaration, const BurinTypeChange *change)
{
  BurinType *stored = burin_declaration_get_stored_type(declaration);
  const BurinType *after = change->after;
  if (!burin_type_is_tensor(stored) || stored->rank < 0 ||
      (after &&
       (!burin_type_is_tensor(after) || (after->rank >= 0 && after->rank != stored->rank))))
    return FALSE;
  g_autoptr(BurinType) renewed = burin_type_dup_renewed(stored, change, &tidy->interface);
  burin_declaration_set_stored_type(declaration, renewed);
  return TRUE;
}

/* An unknown operator's stored type is all that inference has, so only its sizes go. */
static gboolean
relax_if_hint(Tidy *tidy, BurinDeclaration *declaration)
{
  BurinNode *producer = burin_value_get_producer(burin_declaration_get_value(declaration));
  const GError *failure = producer ? burin_analysis_get_failure(tidy->after, producer) : NULL;
  if (!failure || failure->code != BURIN_ERROR_UNSUPPORTED)
    return FALSE;
  g_autoptr(BurinType) loose = dup_without_sizes(burin_declaration_get_stored_type(declaration));
  BurinTypeChange change = describe_change(tidy, declaration);
  change.after = NULL;
  if ((get_input_doubts(tidy, producer) & IS_SUSPECT) && !renew_sizes(tidy, declaration, &change))
    burin_declaration_set_stored_type(declaration, loose);
  return TRUE;
}

static void
refresh_inner_entries(Tidy *tidy, BurinList *entries)
{
  BURIN_FOR_EACH (BurinDeclaration, entry, entries) {
    BurinValue *value = burin_declaration_get_value(entry);
    if (burin_declaration_get_stored_type(entry) && is_outdated(tidy, entry) &&
        !relax_if_hint(tidy, entry))
      burin_output_store_type(entry, burin_analysis_get_value_type(tidy->after, value));
  }
}

static void
refresh_model_output(Tidy *tidy, BurinDeclaration *output)
{
  BurinTypeChange change = describe_change(tidy, output);
  if (!burin_declaration_get_stored_type(output)) {
    if (!burin_analysis_get_fact(tidy->before, burin_declaration_get_value(output)))
      burin_output_store_type(output, change.after);
    return;
  }
  gboolean outdated = is_outdated(tidy, output) || is_rewired(tidy, output);
  gboolean has_learnt = change.fills_in && !burin_type_equal(change.before, change.after);
  if ((!outdated && !has_learnt) || relax_if_hint(tidy, output) ||
      renew_sizes(tidy, output, &change))
    return;
  /* An author who declared no shape has made no claim about it. */
  BurinType *stored = burin_declaration_get_stored_type(output);
  gboolean stays_open = burin_type_is_tensor(stored) && stored->rank < 0 &&
                        burin_type_is_tensor(change.after) && change.after->dtype == stored->dtype;
  if (outdated && !stays_open)
    burin_output_store_type(output, change.after);
}

static void
refresh_stored_types(Tidy *tidy, BurinGraph *graph)
{
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  BURIN_FOR_EACH (BurinDeclaration, info, burin_graph_get_value_infos(graph)) {
    BurinValue *value = burin_declaration_get_value(info);
    gboolean gone = !burin_value_get_graph(value) && burin_analysis_get_fact(tidy->before, value);
    if (!gone && (!is_outdated(tidy, info) || relax_if_hint(tidy, info)))
      g_ptr_array_add(kept, info);
  }
  burin_list_assign(burin_graph_get_value_infos(graph), kept);
  if (burin_graph_get_owner(graph))
    refresh_inner_entries(tidy, burin_graph_get_inputs(graph));
  if (graph != burin_model_get_graph(tidy->model)) {
    refresh_inner_entries(tidy, burin_graph_get_outputs(graph));
    return;
  }
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph)) {
    refresh_model_output(tidy, output);
    BurinType *stored = burin_declaration_get_stored_type(output);
    if (tidy->interface.has_changed_inputs && burin_type_is_tensor(stored)) {
      g_autoptr(BurinType) respelt = burin_type_dup_respelt(stored, &tidy->interface);
      burin_declaration_set_stored_type(output, respelt);
    }
  }
}

static void
clear_tidy(Tidy *tidy)
{
  g_free(tidy->doubts);
  g_ptr_array_unref(tidy->reads);
  burin_interface_change_clear(&tidy->interface);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tidy, clear_tidy)

void
burin_model_renew_stored_types(BurinModel *model, BurinAnalysis *before, guint64 edited_revision,
                               gboolean keeps_meaning)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  g_auto(Tidy) tidy = {
      .model = model,
      .before = before,
      .revision = burin_analysis_get_revision(before),
      .edited_revision = edited_revision,
      .keeps_meaning = keeps_meaning,
      .reads = g_ptr_array_new(),
      .doubts = g_new0(guint8, burin_model_get_n_ids(model)),
  };
  burin_interface_change_init(&tidy.interface, model, before, burin_model_get_types(model));
  /* Relaxing a hint changes what is inferred behind it, so go on until nothing does. */
  for (int round = 0; round < MAX_ROUNDS; round++) {
    guint64 revision = burin_model_get_revision(model);
    tidy.after = burin_model_get_types(model);
    for (guint i = 0; i < graphs->len; i++)
      find_suspects(&tidy, graphs->pdata[i]);
    for (guint i = 0; i < graphs->len; i++)
      refresh_stored_types(&tidy, graphs->pdata[i]);
    if (revision == burin_model_get_revision(model))
      break;
  }
}

/* Makes the two halves of a split, each from a copy of the model, and types what joins them. */
#include "edit/files/burin-split.h"

#include "edit/files/burin-name-list.h"
#include "edit/files/burin-split-plan.h"
#include "edit/files/burin-weight-keys.h"
#include "edit/surgery/burin-excerpt.h"
#include "edit/surgery/burin-tidy.h"

#include <glib/gi18n-lib.h>

BurinSplit *
burin_split_ref(BurinSplit *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
clear_split(gpointer data)
{
  BurinSplit *self = data;
  g_clear_object(&self->first);
  g_clear_object(&self->second);
  g_ptr_array_unref(self->notices);
}

void
burin_split_unref(BurinSplit *self)
{
  g_atomic_rc_box_release_full(self, clear_split);
}

/* A runtime refuses an input that differs from a declared number, so only a proven number is
 * declared. Names, and what an unknown operator gives, come from the types that people see. */
static BurinType *
dup_border_type(BurinType *shown, BurinType *proven)
{
  if (shown == NULL)
    return NULL;
  g_autoptr(BurinType) item = dup_border_type(shown->item, proven != NULL ? proven->item : NULL);
  BurinType *type = burin_type_new(shown->kind, shown->dtype, item, shown->rank, shown->dims);
  for (int i = 0; i < type->rank; i++) {
    BurinDim sure =
        proven != NULL && proven->rank == type->rank ? proven->dims[i] : burin_dim_unknown();
    if (burin_dim_is_constant(sure))
      type->dims[i] = sure;
    else if (burin_dim_is_constant(type->dims[i]))
      type->dims[i] = burin_dim_unknown();
  }
  return type;
}

static gboolean
has_element_type(const BurinType *type)
{
  if (type == NULL)
    return FALSE;
  if (type->kind == BURIN_KIND_TENSOR || type->kind == BURIN_KIND_SPARSE_TENSOR)
    return type->dtype != BURIN_DTYPE_UNDEFINED;
  return has_element_type(type->item);
}

/* What ONNX's checker wants of a model's input or output. */
static gboolean
can_be_declared(const BurinType *type)
{
  return has_element_type(type) && (!burin_type_is_tensor(type) || type->rank >= 0);
}

/* From each output of the first half to the type that both halves declare for it. */
static GHashTable *
find_border_types(BurinModel *model, const BurinSplitPlan *plan, BurinAnalysis *shown,
                  GCancellable *cancellable, GError **error)
{
  g_autoptr(BurinAnalysis) proven = burin_analysis_new_proven(model, NULL, NULL, cancellable);
  g_autoptr(GHashTable) types =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)burin_type_unref);
  g_autoptr(GPtrArray) untyped = g_ptr_array_new();
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  for (guint i = 0; i < plan->first_outputs->len; i++) {
    BurinValue *value = plan->first_outputs->pdata[i];
    BurinType *type = dup_border_type(burin_analysis_get_value_type(shown, value),
                                      burin_analysis_get_value_type(proven, value));
    gboolean keeps_declaration =
        burin_value_get_output(value) != NULL && !g_ptr_array_find(plan->passed, value, NULL);
    g_hash_table_insert(types, value, type);
    if (!can_be_declared(type) && !keeps_declaration)
      g_ptr_array_add(untyped, value);
  }
  if (untyped->len == 0)
    return g_steal_pointer(&types);
  g_autofree char *names = burin_values_dup_name_list(untyped, BURIN_NAMES_IN_SENTENCE);
  burin_fail(error,
             _("What crosses the cut needs an element type and a rank, and these are not known "
               "for %s. Give them with set-type, or cut elsewhere."),
             names);
  return NULL;
}

/* The same values in a copy of their model. */
static GPtrArray *
dup_twins(BurinModel *copy, GPtrArray *values)
{
  GPtrArray *twins = g_ptr_array_sized_new(values->len);
  for (guint i = 0; i < values->len; i++)
    g_ptr_array_add(twins, burin_model_lookup(copy, burin_object_get_id(values->pdata[i])));
  return twins;
}

static gboolean
check_inputs_are_defined(const BurinExcerpt *part, GError **error)
{
  for (guint i = 0; i < part->inputs->len; i++)
    if (burin_value_get_graph(part->inputs->pdata[i]) == NULL)
      return burin_fail(error, _("“%s” is not defined"),
                        burin_value_get_name(part->inputs->pdata[i]));
  return TRUE;
}

/* The excerpt lists inputs as it meets them. After the @n_passed new ones, the model's own go back
 * into their order. An input that nothing reads is kept if @keeps_unread, so that what was fed to
 * the model can be fed to the halves. */
static void
order_inputs(BurinModel *half, BurinModel *model, guint n_passed, gboolean keeps_unread,
             GPtrArray *former_inputs)
{
  BurinList *list = burin_graph_get_inputs(burin_model_get_graph(half));
  g_autoptr(GPtrArray) inputs = g_ptr_array_new();
  for (guint i = 0; i < n_passed; i++)
    g_ptr_array_add(inputs, burin_list_at(list, i));
  for (guint i = 0; i < former_inputs->len; i++) {
    BurinValue *original = burin_graph_get_input(burin_model_get_graph(model), i);
    gboolean is_unread =
        burin_value_get_n_uses(original) == 0 && !burin_value_is_initializer(original);
    if (burin_object_is_attached(former_inputs->pdata[i]) || (keeps_unread && is_unread))
      g_ptr_array_add(inputs, former_inputs->pdata[i]);
  }
  burin_list_assign(list, inputs);
}

/* The model's own outputs stay as it declares them. */
static void
declare_outputs(BurinModel *half, GPtrArray *outputs, GHashTable *border_types)
{
  BurinList *entries = burin_graph_get_outputs(burin_model_get_graph(half));
  for (guint i = 0; i < outputs->len; i++) {
    BurinDeclaration *own = burin_value_get_output(outputs->pdata[i]);
    BurinType *declared = own != NULL ? burin_declaration_get_stored_type(own) : NULL;
    if (declared == NULL)
      declared = g_hash_table_lookup(border_types, outputs->pdata[i]);
    if (declared != NULL)
      burin_declaration_set_stored_type(burin_list_at(entries, i), declared);
  }
}

/* The part of @model that leads from its inputs and from @passed to @outputs. */
static BurinModel *
make_half(BurinModel *model, GPtrArray *passed, GPtrArray *outputs, GHashTable *border_types,
          GError **error)
{
  g_autoptr(BurinModel) half = burin_model_copy(model);
  BurinList *inputs = burin_graph_get_inputs(burin_model_get_graph(half));
  g_autoptr(GPtrArray) from = dup_twins(half, passed);
  g_autoptr(GPtrArray) to = dup_twins(half, outputs);
  g_auto(BurinExcerpt) part = {NULL};
  if (!burin_excerpt_init_between(&part, from, to, error) ||
      !check_inputs_are_defined(&part, error))
    return NULL;

  g_autoptr(BurinAnalysis) before = burin_analysis_ref(burin_model_get_types(half));
  g_autoptr(GPtrArray) former_inputs = g_ptr_array_new();
  guint first_new_id = burin_model_get_n_ids(half);
  BURIN_FOR_EACH (BurinDeclaration, input, inputs)
    g_ptr_array_add(former_inputs, input);
  burin_excerpt_extract(&part);
  for (guint i = 0; i < passed->len; i++)
    burin_declaration_set_stored_type(burin_list_at(inputs, i),
                                      g_hash_table_lookup(border_types, passed->pdata[i]));
  order_inputs(half, model, passed->len, passed->len == 0, former_inputs);
  burin_model_tidy(half, before, first_new_id, TRUE);
  declare_outputs(half, outputs, border_types);
  return g_steal_pointer(&half);
}

static gboolean
check_half(BurinModel *half, BurinAnalysis *original, GCancellable *cancellable, GError **error)
{
  g_autoptr(BurinAnalysis) analysis = burin_analysis_new(half, NULL, NULL, cancellable);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  const BurinProblem *added = burin_analysis_find_new_error(analysis, original);
  return added == NULL ||
         burin_fail(error, _("That cut would leave an error that the model does not have. %s: %s"),
                    added->place, added->message);
}

static void
note_values(BurinSplit *self, const char *lead, GPtrArray *values, guint limit)
{
  g_autofree char *names = burin_values_dup_name_list(values, limit);
  if (values->len > 0)
    burin_add_notice(self->notices, "%s %s", lead, names);
}

static void
add_notices(BurinSplit *self, BurinModel *model, const BurinSplitPlan *plan, GPtrArray *at)
{
  g_autoptr(GPtrArray) also_passed = g_ptr_array_new();
  g_autoptr(GPtrArray) not_passed = g_ptr_array_new();
  g_autoptr(GPtrArray) for_both = g_ptr_array_new();
  g_autoptr(GPtrArray) for_second = g_ptr_array_new();
  for (guint i = 0; i < plan->first_outputs->len; i++) {
    BurinValue *value = plan->first_outputs->pdata[i];
    gboolean is_cut = g_ptr_array_find(at, value, NULL);
    if (is_cut != g_ptr_array_find(plan->passed, value, NULL))
      g_ptr_array_add(is_cut ? not_passed : also_passed, value);
  }
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(burin_model_get_graph(model))) {
    BurinValue *value = burin_declaration_get_value(input);
    g_autoptr(BurinWeight) fixed = burin_value_dup_constant(value);
    guint id = burin_object_get_id(input);
    if (fixed == NULL && burin_model_lookup(self->second, id) != NULL)
      g_ptr_array_add(burin_model_lookup(self->first, id) != NULL ? for_both : for_second, value);
  }
  /* These are all named, as they are new to whoever chains the halves. */
  note_values(self, _("Also passed from the first model to the second:"), also_passed, G_MAXUINT);
  note_values(self, _("Given by the first model, but not needed by the second:"), not_passed,
              G_MAXUINT);
  note_values(self, _("Inputs that both models read:"), for_both, BURIN_NAMES_IN_SENTENCE);
  note_values(self, _("Inputs that only the second model reads:"), for_second,
              BURIN_NAMES_IN_SENTENCE);
  note_values(self, _("Outputs that the first model gives:"), plan->early_outputs,
              BURIN_NAMES_IN_SENTENCE);
}

BurinSplit *
burin_split_new(BurinModel *model, GPtrArray *at, GCancellable *cancellable, GError **error)
{
  g_auto(BurinSplitPlan) plan = {NULL};
  if (!burin_split_plan_init(&plan, model, at, error))
    return NULL;
  g_autoptr(BurinAnalysis) original = burin_analysis_new(model, NULL, NULL, cancellable);
  g_autoptr(GHashTable) types = find_border_types(model, &plan, original, cancellable, error);
  if (types == NULL)
    return NULL;

  g_autoptr(BurinSplit) self = g_atomic_rc_box_new0(BurinSplit);
  g_autoptr(GPtrArray) nothing = g_ptr_array_new();
  self->notices = g_ptr_array_new_with_free_func(g_free);
  self->first = make_half(model, nothing, plan.first_outputs, types, error);
  if (self->first == NULL || !check_half(self->first, original, cancellable, error))
    return NULL;
  self->second = make_half(model, plan.passed, plan.second_outputs, types, error);
  if (self->second == NULL || !check_half(self->second, original, cancellable, error))
    return NULL;
  add_notices(self, model, &plan, at);
  return g_steal_pointer(&self);
}

char *
burin_split_dup_summary(BurinModel *half)
{
  g_autoptr(GPtrArray) weights = burin_model_dup_keyed_weights(half);
  guint n_nodes = burin_model_count_nodes(half);
  guint64 bytes = 0;
  for (guint i = 0; i < weights->len; i++)
    bytes += burin_weight_get_bytes(((BurinKeyedWeight *)weights->pdata[i])->weight);
  g_autofree char *size = g_format_size(bytes);
  return g_strdup_printf(ngettext("%u node, %s of weights", "%u nodes, %s of weights", n_nodes),
                         n_nodes, size);
}

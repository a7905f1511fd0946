/* Checks the names, shapes and types of given arrays against a model, and finds which differ. */
#include "edit/files/burin-weight-import.h"

#include "base/burin-text.h"
#include "edit/files/burin-weight-keys.h"
#include "edit/surgery/burin-address.h"
#include "edit/surgery/burin-derived-weight.h"
#include "io/data/burin-npy.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MAX_LISTED_FAULTS 20

typedef struct {
  BurinModel *model;
  GHashTable *by_key; /* to BurinKeyedWeight */
  GPtrArray *keys;
  GString *faults; /* a line for each of the first */
  guint n_faults;
  GArray *changes;
  guint n_made_dense;
} Matching;

static void
clear_matching(Matching *self)
{
  g_hash_table_unref(self->by_key);
  g_ptr_array_unref(self->keys);
  g_string_free(self->faults, TRUE);
  g_clear_pointer(&self->changes, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matching, clear_matching)

static void
clear_change(gpointer change)
{
  g_object_unref(((BurinWeightChange *)change)->weight);
}

G_GNUC_PRINTF(2, 3)
static void
add_fault(Matching *self, const char *format, ...)
{
  if (self->n_faults++ >= MAX_LISTED_FAULTS)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_string_append(self->faults, "\n  ");
  burin_append_printable(self->faults, line);
}

static gboolean
report_faults(Matching *self, GError **error)
{
  if (self->n_faults == 0)
    return TRUE;
  if (self->n_faults > MAX_LISTED_FAULTS) {
    guint rest = self->n_faults - MAX_LISTED_FAULTS;
    g_string_append(self->faults, "\n  ");
    g_string_append_printf(self->faults, ngettext("and %u more", "and %u more", rest), rest);
  }
  return burin_fail(error,
                    ngettext("%u array does not fit the model, so no weight is set:%s",
                             "%u arrays do not fit the model, so no weight is set:%s",
                             self->n_faults),
                    self->n_faults, self->faults->str);
}

static void
add_unknown_name(Matching *self, const char *name)
{
  /* Finding the nearest name is slow, and a file for another model has thousands of wrong ones. */
  gboolean is_listed = self->n_faults < MAX_LISTED_FAULTS;
  BurinValue *value = burin_graph_find_value(burin_model_get_graph(self->model), name);
  g_autofree char *suggestion = is_listed ? burin_dup_suggestion(name, self->keys) : g_strdup("");
  if (value != NULL && !burin_value_is_initializer(value))
    add_fault(self, _("“%s” is neither an initializer nor a Constant"), name);
  else
    add_fault(self, _("the model has no weight named “%s”%s"), name, suggestion);
}

/* An array may have the wider type in which such a weight is exported. */
static gboolean
fits(const BurinType *given, const BurinType *own)
{
  g_autoptr(BurinType) retyped = burin_type_new_tensor(own->dtype, given->rank, given->dims);
  return (given->dtype == own->dtype || given->dtype == burin_dtype_widen(own->dtype)) &&
         burin_type_equal(retyped, own);
}

static void
check_name_and_type(Matching *self, const BurinNamedWeight *given)
{
  const BurinKeyedWeight *own = g_hash_table_lookup(self->by_key, given->name);
  if (own == NULL) {
    add_unknown_name(self, given->name);
    return;
  }
  BurinType *given_type = burin_weight_get_tensor_type(given->weight);
  BurinType *own_type = burin_weight_get_tensor_type(own->weight);
  if (fits(given_type, own_type))
    return;
  g_autofree char *given_text = burin_type_to_string(given_type);
  g_autofree char *own_text = burin_type_to_string(own_type);
  add_fault(self, _("“%s” is %s in the file, but %s in the model"), given->name, given_text,
            own_text);
}

/* A weight that cannot be read, as when its data file is lost, has no values to keep. */
static gboolean
has_values(BurinWeight *weight, BurinTensor *values)
{
  g_autoptr(BurinTensor) own = burin_weight_load(weight, NULL);
  g_autoptr(BurinTensor) wide = own ? burin_tensor_convert(own, values->dtype, NULL) : NULL;
  return wide != NULL && burin_tensor_equal(wide, values);
}

static gboolean
check_narrowing(Matching *self, const char *name, BurinTensor *values, BurinDType dtype,
                GError **error)
{
  g_autoptr(BurinTensor) narrow = burin_tensor_convert(values, dtype, error);
  for (gint64 i = 0; narrow != NULL && narrow != values && i < values->count; i++) {
    double before = burin_tensor_get_double(values, i);
    double after = burin_tensor_get_double(narrow, i);
    if (before == after || (isnan(before) && isnan(after)))
      continue;
    g_autoptr(GString) number = g_string_new(NULL);
    burin_tensor_append_element(values, i, number);
    add_fault(self, _("“%s” is %s in the model, which cannot hold the %s in the file"), name,
              burin_dtype_name(dtype), number->str);
    break;
  }
  return narrow != NULL;
}

/* A weight that has these values already stays as it is stored: sparse, external or in a list. */
static gboolean
compare_content(Matching *self, const BurinNamedWeight *given, GError **error)
{
  const BurinKeyedWeight *own = g_hash_table_lookup(self->by_key, given->name);
  BurinDType dtype = burin_weight_get_dtype(own->weight);
  g_autoptr(BurinTensor) values = burin_weight_load(given->weight, error);
  if (values == NULL)
    return FALSE;
  if (has_values(own->weight, values))
    return TRUE;
  /* Also without a change of type, since a stored weight would bring its name and its place. */
  BurinWeightChange change = {own->value, burin_weight_new_cast(given->weight, dtype)};
  g_array_append_val(self->changes, change);
  self->n_made_dense += burin_weight_is_sparse(own->weight);
  return check_narrowing(self, given->name, values, dtype, error);
}

/* As an export counts them, so that a whole file is all of them. */
static guint
count_weights(Matching *self, GPtrArray *keyed, GPtrArray *given)
{
  guint count = 0;
  for (guint i = 0; i < keyed->len; i++)
    count += !((BurinKeyedWeight *)keyed->pdata[i])->is_small_constant;
  for (guint i = 0; i < given->len; i++) {
    const BurinKeyedWeight *own =
        g_hash_table_lookup(self->by_key, ((BurinNamedWeight *)given->pdata[i])->name);
    count += own->is_small_constant;
  }
  return count;
}

static void
add_notices(Matching *self, guint n_given, guint n_weights, GPtrArray *notices)
{
  guint n_same = n_given - self->changes->len;
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, ngettext("Sets %u of %u weight.", "Sets %u of %u weights.", n_weights),
                  n_given, n_weights);
  if (n_same > 0) {
    g_string_append_c(text, ' ');
    g_string_append_printf(
        text, ngettext("%u has these values already.", "%u have these values already.", n_same),
        n_same);
  }
  burin_add_notice(notices, "%s", text->str);
  if (self->n_made_dense > 0)
    burin_add_notice(notices,
                     ngettext("%u sparse weight becomes dense.", "%u sparse weights become dense.",
                              self->n_made_dense),
                     self->n_made_dense);
}

GArray *
burin_model_match_weights(BurinModel *model, GPtrArray *given, GPtrArray *notices,
                          GCancellable *cancellable, GError **error)
{
  g_autoptr(GPtrArray) keyed = burin_model_dup_keyed_weights(model);
  g_auto(Matching) self = {
      .model = model,
      .by_key = g_hash_table_new(g_str_hash, g_str_equal),
      .keys = g_ptr_array_new(),
      .faults = g_string_new(NULL),
      .changes = g_array_new(FALSE, FALSE, sizeof(BurinWeightChange)),
  };
  g_array_set_clear_func(self.changes, clear_change);
  for (guint i = 0; i < keyed->len; i++) {
    BurinKeyedWeight *item = keyed->pdata[i];
    g_hash_table_insert(self.by_key, item->key, item);
    g_ptr_array_add(self.keys, item->key);
  }

  for (guint i = 0; i < given->len; i++)
    check_name_and_type(&self, given->pdata[i]);
  if (!report_faults(&self, error))
    return NULL;
  for (guint i = 0; i < given->len; i++)
    if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
        !compare_content(&self, given->pdata[i], error))
      return NULL;
  if (!report_faults(&self, error))
    return NULL;
  add_notices(&self, given->len, count_weights(&self, keyed, given), notices);
  return g_steal_pointer(&self.changes);
}

/* Picks the weights that go to a file, and says how they differ there from the model's. */
#include "edit/files/burin-weight-export.h"

#include "edit/files/burin-name-list.h"
#include "edit/files/burin-weight-keys.h"
#include "io/burin-raw-data.h"

#include <glib/gi18n-lib.h>

BurinWeightExport *
burin_weight_export_ref(BurinWeightExport *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
clear_export(gpointer data)
{
  BurinWeightExport *self = data;
  g_ptr_array_unref(self->notices);
  g_ptr_array_unref(self->weights);
  g_object_unref(self->model);
}

void
burin_weight_export_unref(BurinWeightExport *self)
{
  g_atomic_rc_box_release_full(self, clear_export);
}

static gboolean
check_weights(BurinWeightExport *self, GError **error)
{
  g_autoptr(GPtrArray) misfits = g_ptr_array_new();
  for (guint i = 0; i < self->weights->len; i++) {
    const BurinNamedWeight *item = self->weights->pdata[i];
    if (!burin_weight_check(item->weight, error)) {
      g_prefix_error(error, _("Cannot export “%s”: "), item->name);
      return FALSE;
    }
    if (burin_weight_format_get_dtype(self->format, item->weight) == BURIN_DTYPE_UNDEFINED)
      g_ptr_array_add(misfits, item->name);
  }
  g_autofree char *names = burin_names_dup_list(misfits, BURIN_NAMES_IN_SENTENCE);
  return misfits->len == 0 ||
         burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                         _("Safetensors holds neither strings nor complex128, so it cannot take "
                           "%s. An .npz can."),
                         names);
}

static void
note_stored_forms(BurinWeightExport *self)
{
  guint n_widened[BURIN_N_DTYPES] = {0};
  BurinDType widened_to[BURIN_N_DTYPES] = {0};
  guint n_sparse = 0;
  for (guint i = 0; i < self->weights->len; i++) {
    BurinWeight *weight = ((BurinNamedWeight *)self->weights->pdata[i])->weight;
    BurinDType own = burin_weight_get_dtype(weight);
    BurinDType stored = burin_weight_format_get_dtype(self->format, weight);
    self->bytes += burin_packed_size(stored, burin_weight_get_count(weight));
    n_sparse += burin_weight_is_sparse(weight);
    if (stored != own) {
      n_widened[own]++;
      widened_to[own] = stored;
    }
  }
  for (BurinDType dtype = 0; dtype < BURIN_N_DTYPES; dtype++)
    if (n_widened[dtype] > 0)
      burin_add_notice(
          self->notices,
          ngettext("%u weight of %s is written as %s, with the same values.",
                   "%u weights of %s are written as %s, with the same values.", n_widened[dtype]),
          n_widened[dtype], burin_dtype_name(dtype), burin_dtype_name(widened_to[dtype]));
  if (n_sparse > 0)
    burin_add_notice(self->notices,
                     ngettext("%u sparse weight is written with its zeros.",
                              "%u sparse weights are written with their zeros.", n_sparse),
                     n_sparse);
}

static void
pick_weights(BurinWeightExport *self, gboolean takes_small_constants)
{
  g_autoptr(GPtrArray) keyed = burin_model_dup_keyed_weights(self->model);
  g_autoptr(GPtrArray) made_up = g_ptr_array_new();
  for (guint i = 0; i < keyed->len; i++) {
    const BurinKeyedWeight *item = keyed->pdata[i];
    if (item->is_small_constant && !takes_small_constants)
      continue;
    burin_named_weights_add(self->weights, item->key, item->weight);
    if (!g_str_equal(item->key, burin_value_get_name(item->value)))
      g_ptr_array_add(made_up, item->key);
  }

  guint n_left_out = keyed->len - self->weights->len;
  g_autofree char *names = burin_names_dup_list(made_up, BURIN_NAMES_IN_SENTENCE);
  if (n_left_out > 0)
    burin_add_notice(self->notices,
                     ngettext("%u small Constant node, such as a shape or a scalar, is left out.",
                              "%u small Constant nodes, such as shapes and scalars, are left out.",
                              n_left_out),
                     n_left_out);
  if (made_up->len > 0)
    burin_add_notice(self->notices, _("Names that repeat, or that a file cannot hold, become %s."),
                     names);
}

BurinWeightExport *
burin_weight_export_new(BurinModel *model, BurinWeightFormat format, gboolean takes_small_constants,
                        GError **error)
{
  g_autoptr(BurinWeightExport) self = g_atomic_rc_box_new0(BurinWeightExport);
  self->model = g_object_ref(model);
  self->format = format;
  self->weights = burin_named_weights_new();
  self->notices = g_ptr_array_new_with_free_func(g_free);
  pick_weights(self, takes_small_constants);
  if (!check_weights(self, error))
    return NULL;
  note_stored_forms(self);
  return g_steal_pointer(&self);
}

char *
burin_weight_export_dup_summary(const BurinWeightExport *self)
{
  g_autofree char *size = g_format_size(self->bytes);
  return g_strdup_printf(ngettext("%u weight, %s", "%u weights, %s", self->weights->len),
                         self->weights->len, size);
}

gboolean
burin_weight_export_save(const BurinWeightExport *self, const char *path,
                         const BurinSaveOptions *options, GError **error)
{
  g_autofree char *name = g_filename_display_name(path);
  BurinWeightFormat format;
  if (!burin_weight_format_from_path(path, &format, error))
    return FALSE;
  if (format != self->format)
    return burin_fail(error, _("The extension of “%s” is not that of the chosen format"), name);
  /* Some models use a .safetensors as their data file, and refer to offsets in it. */
  if (burin_model_is_stored_at(self->model, path))
    return burin_fail(error, _("“%s” holds the model itself, or its data"), name);
  return burin_weight_file_save(self->weights, path, options, error);
}

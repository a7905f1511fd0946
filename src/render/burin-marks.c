/* Fills and merges sets of marks. */

#include "render/burin-marks.h"

BurinMarks *
burin_marks_new(guint n_ids)
{
  BurinMarks *self = g_atomic_rc_box_new0(BurinMarks);

  self->n_ids = n_ids;
  self->flags = g_new0(guint16, n_ids);
  return self;
}

BurinMarks *
burin_marks_new_for_ids(guint n_ids, GArray *ids, BurinMark marks)
{
  BurinMarks *self = burin_marks_new(n_ids);

  for (guint i = 0; i < ids->len; i++)
    burin_marks_add(self, g_array_index(ids, guint, i), marks);
  return self;
}

BurinMarks *
burin_marks_ref(BurinMarks *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
clear_marks(gpointer data)
{
  BurinMarks *self = data;

  g_free(self->flags);
  g_free(self->heat);
  g_free(self->scope);
  g_clear_pointer(&self->observed, g_hash_table_unref);
}

void
burin_marks_unref(BurinMarks *self)
{
  g_atomic_rc_box_release_full(self, clear_marks);
}

void
burin_marks_add(BurinMarks *self, guint id, BurinMark marks)
{
  if (id < self->n_ids)
    self->flags[id] |= marks;
}

void
burin_marks_set_heat(BurinMarks *self, guint id, double amount)
{
  if (id >= self->n_ids)
    return;
  if (self->heat == NULL)
    self->heat = g_new0(float, self->n_ids);
  self->heat[id] = amount;
}

char *
burin_marks_format_heat(const BurinMarks *self, double amount)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (self->format_heat != NULL)
    return self->format_heat(amount);
  return g_strdup(g_ascii_formatd(text, sizeof text, "%.4g", amount));
}

void
burin_marks_set_observed(BurinMarks *self, guint id, BurinType *type)
{
  if (self->observed == NULL)
    self->observed = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)burin_type_unref);
  g_hash_table_insert(self->observed, GUINT_TO_POINTER(id), burin_type_ref(type));
}

BurinType *
burin_marks_get_observed(const BurinMarks *self, guint id)
{
  if (self == NULL || self->observed == NULL)
    return NULL;
  return g_hash_table_lookup(self->observed, GUINT_TO_POINTER(id));
}

static void
merge_observed(gpointer id, gpointer type, gpointer self)
{
  burin_marks_set_observed(self, GPOINTER_TO_UINT(id), type);
}

void
burin_marks_merge(BurinMarks *self, const BurinMarks *other)
{
  if (other == NULL)
    return;
  for (guint id = 0; id < MIN(self->n_ids, other->n_ids); id++) {
    self->flags[id] |= other->flags[id];
    if (other->heat != NULL && other->heat[id] > 0)
      burin_marks_set_heat(self, id, other->heat[id]);
  }
  if (other->heat != NULL) {
    self->heat_title = other->heat_title;
    self->format_heat = other->format_heat;
  }
  if (other->observed != NULL)
    g_hash_table_foreach(other->observed, merge_observed, self);
}

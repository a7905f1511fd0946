/* Labels the open sizes of a model's inputs, and reads the bounds that a user states for them. */

#include "analysis/burin-assumptions.h"

#include "base/burin-error.h"

#include <glib/gi18n-lib.h>

struct _BurinAssumptions {
  GHashTable *bounds; /* interned label → BurinSizeBounds */
};

gboolean
burin_size_name_is_blank(const char *name)
{
  static const char *const blanks[] = {"any",     "arbitrary", "dim",      "dyn",         "dynamic",
                                       "n/a",     "nan",       "nil",      "none",        "null",
                                       "unbound", "undefined", "unk",      "unknown",     "unset",
                                       "unnamed", "var",       "variable", "unspecified", NULL};
  g_autofree char *word = g_ascii_strdown(name, -1);
  g_strstrip(g_strdelimit(word, "_<>()[]'\"", ' '));
  for (const char *at = word; *at; at++)
    if (g_ascii_isalpha(*at) || (guchar)*at >= 0x80)
      return g_strv_contains(blanks, word);
  return TRUE;
}

static BurinType *
get_declared_type(BurinValue *input)
{
  return burin_declaration_get_stored_type(burin_value_get_input(input));
}

static gboolean
is_fixed(BurinDim stored)
{
  return burin_dim_is_constant(stored) && stored.value >= 0;
}

static gboolean
has_own_name(BurinDim stored)
{
  const char *name = burin_dim_get_symbol(stored);
  return name && !burin_size_name_is_blank(name);
}

const char *
burin_input_get_size_label(BurinValue *input, int axis)
{
  BurinDim stored = get_declared_type(input)->dims[axis];
  if (is_fixed(stored))
    return NULL;
  if (has_own_name(stored))
    return burin_dim_get_symbol(stored);
  g_autofree char *place = g_strdup_printf("%s[%d]", burin_value_get_name(input), axis);
  return g_intern_string(place);
}

static int
get_declared_rank(BurinValue *input)
{
  BurinType *type = get_declared_type(input);
  return type ? type->rank : -1;
}

GPtrArray *
burin_model_dup_size_labels(BurinModel *model)
{
  GPtrArray *labels = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  BurinValue *input;
  for (guint i = 0; (input = burin_graph_get_input(burin_model_get_graph(model), i)); i++) {
    for (int axis = 0; axis < get_declared_rank(input); axis++) {
      const char *label = burin_input_get_size_label(input, axis);
      if (label && g_hash_table_add(seen, (gpointer)label))
        g_ptr_array_add(labels, (gpointer)label);
    }
  }
  return labels;
}

BurinAssumptions *
burin_assumptions_new(void)
{
  BurinAssumptions *self = g_new(BurinAssumptions, 1);
  self->bounds = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  return self;
}

static void
narrow_bounds(gpointer label, gpointer data, gpointer assumptions)
{
  BurinAssumptions *self = assumptions;
  const BurinSizeBounds *added = data;
  BurinSizeBounds bounds = burin_assumptions_get_bounds(self, label);
  bounds.low = MAX(bounds.low, added->low);
  bounds.high = MIN(bounds.high, added->high);
  g_hash_table_insert(self->bounds, label, g_memdup2(&bounds, sizeof bounds));
}

void
burin_assumptions_merge(BurinAssumptions *self, const BurinAssumptions *others)
{
  if (others)
    g_hash_table_foreach(others->bounds, narrow_bounds, self);
}

void
burin_assumptions_free(BurinAssumptions *self)
{
  if (self)
    g_hash_table_unref(self->bounds);
  g_free(self);
}

BurinSizeBounds
burin_assumptions_get_bounds(const BurinAssumptions *self, const char *label)
{
  const BurinSizeBounds *bounds = self ? g_hash_table_lookup(self->bounds, label) : NULL;
  return bounds ? *bounds : (BurinSizeBounds){.low = 0, .high = BURIN_MAX_NAMED_SIZE};
}

static gboolean
has_other_bounds(gpointer label, gpointer data, gpointer others)
{
  const BurinSizeBounds *bounds = data;
  BurinSizeBounds other = burin_assumptions_get_bounds(others, label);
  return bounds->low != other.low || bounds->high != other.high;
}

gboolean
burin_assumptions_equal(const BurinAssumptions *a, const BurinAssumptions *b)
{
  return !(a && g_hash_table_find(a->bounds, has_other_bounds, (gpointer)b)) &&
         !(b && g_hash_table_find(b->bounds, has_other_bounds, (gpointer)a));
}

/* Any open axis may be called INPUT[AXIS], which serves where its name is awkward to write. */
static const char *
find_label(BurinModel *model, const char *word)
{
  const char *by_place = NULL;
  BurinValue *input;
  for (guint i = 0; (input = burin_graph_get_input(burin_model_get_graph(model), i)); i++) {
    for (int axis = 0; axis < get_declared_rank(input); axis++) {
      const char *label = burin_input_get_size_label(input, axis);
      g_autofree char *place = g_strdup_printf("%s[%d]", burin_value_get_name(input), axis);
      if (g_strcmp0(label, word) == 0)
        return label;
      if (g_str_equal(place, word))
        by_place = label;
    }
  }
  return by_place;
}

static gboolean
add_fact(BurinAssumptions *self, BurinModel *model, const char *fact, GError **error)
{
  g_autoptr(GRegex) form =
      g_regex_new("^(.+?)\\s*(>=|<=|==|=|>|<)\\s*([0-9]{1,10})$", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(form, fact, 0, &match))
    return burin_fail(error, _("write “%s” as a size, a comparison and a number, as in N >= 1"),
                      fact);
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  const char *label = find_label(model, parts[1]);
  const char *relation = parts[2];
  gint64 number = g_ascii_strtoll(parts[3], NULL, 10);
  gint64 strict = strchr(relation, '=') ? 0 : 1;
  if (!label)
    return burin_fail(error, _("no input has a size named “%s”"), parts[1]);

  BurinSizeBounds bounds = burin_assumptions_get_bounds(self, label);
  if (*relation != '<')
    bounds.low = MAX(bounds.low, number + strict);
  if (*relation != '>')
    bounds.high = MIN(bounds.high, number - strict);
  if (bounds.low > bounds.high)
    return burin_fail(error, _("“%s” leaves no size possible"), fact);
  narrow_bounds((gpointer)label, &bounds, self);
  return TRUE;
}

gboolean
burin_assumptions_add(BurinAssumptions *self, BurinModel *model, const char *facts, GError **error)
{
  g_auto(GStrv) list = g_strsplit(facts, ";", -1);
  for (char **fact = list; *fact; fact++)
    if (*g_strstrip(*fact) && !add_fact(self, model, *fact, error))
      return FALSE;
  return TRUE;
}

/* The items of a sequence may differ in size from each other, whatever their sizes are called. */
static BurinType *
dup_fixed_part(BurinType *stored)
{
  if (!stored)
    return NULL;
  g_autoptr(BurinType) item = dup_fixed_part(stored->item);
  BurinType *type = burin_type_new(stored->kind, stored->dtype, item, stored->rank, NULL);
  for (int axis = 0; axis < stored->rank; axis++)
    if (is_fixed(stored->dims[axis]))
      type->dims[axis] = stored->dims[axis];
  return type;
}

BurinType *
burin_input_dup_proven_type(BurinValue *input, const BurinAssumptions *assumptions)
{
  BurinType *stored = get_declared_type(input);
  BurinType *type = dup_fixed_part(stored);
  for (int axis = 0; axis < get_declared_rank(input); axis++) {
    const char *label = burin_input_get_size_label(input, axis);
    if (!label)
      continue;
    BurinSizeBounds bounds = burin_assumptions_get_bounds(assumptions, label);
    guint owner = has_own_name(stored->dims[axis]) ? 0 : burin_object_get_id(input);
    type->dims[axis] = burin_dim_bounded_symbol(label, owner, bounds.low, bounds.high);
  }
  return type;
}

/* Chooses the sizes of awkward inputs: 0, 1 and unequal primes, while keeping the ties between
 * sizes that a model most likely needs in order to run. */
#include "inputs/burin-awkward-private.h"

#include "inputs/burin-input-private.h"

/* From here on a size is likely a picture's side, with which a model cannot do at 2 or 3. */
#define LARGE_SIZE 64
/* Each costs three runs. */
#define MAX_VARIED_SIZES 8

static void
free_case(gpointer data)
{
  BurinInputCase *one = data;
  g_hash_table_unref(one->sizes);
  g_free(one);
}

static gint64
get_size(GHashTable *sizes, const char *name)
{
  return *(const gint64 *)g_hash_table_lookup(sizes, name);
}

static void
add_knob(BurinCasePlanner *self, const char *name, gint64 usual)
{
  if (g_hash_table_contains(self->usual_knobs, name))
    return;
  g_ptr_array_add(self->knobs, (gpointer)g_intern_string(name));
  burin_sizes_set(self->usual_knobs, name, usual);
}

/* Unnamed sizes on the same axis of several inputs, such as ids and their mask, turn together. */
static BurinDim
guess_formula(const BurinInput *input, int axis, gint64 usual)
{
  BurinDim meant = input->type->dims[axis];
  const char *name = burin_dim_get_symbol(meant);
  if (burin_dim_is_known(meant) && !burin_dim_is_constant(meant) &&
      !(name && burin_size_name_is_blank(name)))
    return meant;
  g_autofree char *shared = g_strdup_printf("[%d] %" G_GINT64_FORMAT, axis, usual);
  return burin_dim_symbol(shared);
}

static void
add_open_size(BurinCasePlanner *self, const BurinInput *input, const char *label, int axis)
{
  BurinTensor *tensor = burin_datum_as_tensor(input->datum);
  if (!tensor || axis >= tensor->rank || g_hash_table_contains(self->usual_sizes, label))
    return;
  BurinOpenSize size = {
      .label = label,
      .formula = guess_formula(input, axis, tensor->dims[axis]),
      .is_mask_length = burin_name_mentions(input->name, "mask") && axis == tensor->rank - 1,
  };
  g_array_append_val(self->open_sizes, size);
  burin_sizes_set(self->usual_sizes, label, tensor->dims[axis]);

  g_autoptr(GPtrArray) names = g_ptr_array_new();
  burin_dim_collect_symbols(size.formula, names);
  for (guint i = 0; i < names->len; i++) {
    const gint64 *resolved = g_hash_table_lookup(self->usual->sizes, names->pdata[i]);
    add_knob(self, names->pdata[i], resolved ? *resolved : tensor->dims[axis]);
  }
}

static const char *
find_knob(BurinCasePlanner *self, gboolean of_cache)
{
  for (guint i = 0; i < self->knobs->len; i++) {
    const char *name = self->knobs->pdata[i];
    gboolean is_past = burin_name_mentions(name, "past");
    if (of_cache
            ? is_past
            : !is_past && burin_name_mentions(name, "seq") && !burin_name_mentions(name, "total"))
      return name;
  }
  return NULL;
}

/* A decoder's mask covers the cache and the new tokens, whatever its length is called. */
static void
tie_masks_to_cache(BurinCasePlanner *self)
{
  const char *past = find_knob(self, TRUE);
  const char *fresh = find_knob(self, FALSE);
  for (guint i = 0; past && fresh && i < self->open_sizes->len; i++) {
    BurinOpenSize *size = &g_array_index(self->open_sizes, BurinOpenSize, i);
    if (size->is_mask_length && size->label != past && size->label != fresh &&
        (burin_name_mentions(size->label, "past") || burin_name_mentions(size->label, "total")))
      size->formula = burin_dim_add(burin_dim_symbol(past), burin_dim_symbol(fresh));
  }
}

static gboolean
size_differs(gpointer label, gpointer size, gpointer others)
{
  return *(gint64 *)size != get_size(others, label);
}

static gint64
clamp_size(BurinCasePlanner *self, const char *label, gint64 size)
{
  BurinSizeBounds bounds = burin_assumptions_get_bounds(self->assumptions, label);
  return CLAMP(size, bounds.low, bounds.high);
}

/* Takes @sizes. */
static void
add_case(BurinCasePlanner *self, GHashTable *sizes, BurinFilling filling)
{
  for (guint i = 0; i < self->cases->len; i++) {
    const BurinInputCase *earlier = self->cases->pdata[i];
    if (earlier->filling == filling && !earlier->only &&
        !g_hash_table_find(sizes, size_differs, earlier->sizes)) {
      g_hash_table_unref(sizes);
      return;
    }
  }
  BurinInputCase added = {.sizes = sizes, .filling = filling};
  g_ptr_array_add(self->cases, g_memdup2(&added, sizeof added));
}

static void
add_case_by_knobs(BurinCasePlanner *self, GHashTable *knobs, BurinFilling filling)
{
  g_autoptr(GHashTable) allowed = burin_sizes_copy(knobs);
  for (guint i = 0; i < self->knobs->len; i++) {
    const char *name = self->knobs->pdata[i];
    burin_sizes_set(allowed, name, clamp_size(self, name, get_size(knobs, name)));
  }
  GHashTable *sizes = burin_sizes_copy(self->usual_sizes);
  for (guint i = 0; i < self->open_sizes->len; i++) {
    const BurinOpenSize *size = &g_array_index(self->open_sizes, BurinOpenSize, i);
    gint64 worked_out = burin_dim_substitute(size->formula, allowed).value;
    burin_sizes_set(sizes, size->label, clamp_size(self, size->label, worked_out));
  }
  add_case(self, sizes, filling);
}

static gboolean
is_prime(gint64 number)
{
  for (gint64 divisor = 2; divisor * divisor <= number; divisor++)
    if (number % divisor == 0)
      return FALSE;
  return number >= 2;
}

/* Gives each of @names a prime of its own: a small one, or for a large size one just below it. */
static GHashTable *
dup_primes(GPtrArray *names, GHashTable *usual, gboolean changes_large)
{
  GHashTable *sizes = burin_sizes_copy(usual);
  gint64 small = 1;
  gint64 large = G_MAXINT64;
  for (guint i = 0; i < names->len; i++) {
    gint64 size = get_size(usual, names->pdata[i]);
    if (size < LARGE_SIZE) {
      do
        small = small % LARGE_SIZE + 1;
      while (!is_prime(small));
      size = small;
    } else if (changes_large) {
      do
        size--;
      while (!is_prime(size) || size == large);
      large = size;
    }
    burin_sizes_set(sizes, names->pdata[i], size);
  }
  return sizes;
}

/* Nothing is tied here, so it shows where a name that reads like a sum was taken for one. */
static void
add_untied_case(BurinCasePlanner *self)
{
  g_autoptr(GPtrArray) labels = g_ptr_array_new();
  for (guint i = 0; i < self->open_sizes->len; i++)
    g_ptr_array_add(labels, (gpointer)g_array_index(self->open_sizes, BurinOpenSize, i).label);
  GHashTable *sizes = dup_primes(labels, self->usual_sizes, TRUE);
  for (guint i = 0; i < labels->len; i++)
    burin_sizes_set(sizes, labels->pdata[i],
                    clamp_size(self, labels->pdata[i], get_size(sizes, labels->pdata[i])));
  add_case(self, sizes, BURIN_FILL_AS_USUAL);
}

static void
add_case_with_one_size(BurinCasePlanner *self, GHashTable *base, const char *knob, gint64 size)
{
  g_autoptr(GHashTable) knobs = burin_sizes_copy(base);
  burin_sizes_set(knobs, knob, size);
  add_case_by_knobs(self, knobs, BURIN_FILL_AS_USUAL);
}

/* Beside the latest case, which flips them all. */
static void
add_each_switch(BurinCasePlanner *self)
{
  const BurinInputCase *all = self->cases->pdata[self->cases->len - 1];
  g_autoptr(GPtrArray) switches = g_ptr_array_new();
  for (guint i = 0; i < self->usual->inputs->len; i++)
    if (burin_filling_applies_to(BURIN_FILL_FLIPPED, self->usual->inputs->pdata[i]))
      g_ptr_array_add(switches, self->usual->inputs->pdata[i]);
  for (guint i = 0; switches->len > 1 && i < switches->len; i++) {
    BurinInputCase one = {.sizes = g_hash_table_ref(all->sizes),
                          .filling = BURIN_FILL_FLIPPED,
                          .only = switches->pdata[i]};
    g_ptr_array_add(self->cases, g_memdup2(&one, sizeof one));
  }
}

static void
add_variations(BurinCasePlanner *self, gboolean primes_run)
{
  g_autoptr(GHashTable) small_primes = dup_primes(self->knobs, self->usual_knobs, FALSE);
  g_autoptr(GHashTable) all_primes = dup_primes(self->knobs, self->usual_knobs, TRUE);
  g_autoptr(GHashTable) ones = burin_sizes_copy(self->usual_knobs);
  GHashTable *base = primes_run ? small_primes : self->usual_knobs;
  add_case_by_knobs(self, all_primes, BURIN_FILL_AS_USUAL);
  add_untied_case(self);
  for (guint i = 0; i < MIN(self->knobs->len, MAX_VARIED_SIZES); i++) {
    const char *knob = self->knobs->pdata[i];
    if (!primes_run)
      add_case_with_one_size(self, base, knob, get_size(all_primes, knob));
    add_case_with_one_size(self, base, knob, 0);
    add_case_with_one_size(self, base, knob, 1);
  }
  for (guint i = 0; i < self->knobs->len; i++)
    burin_sizes_set(ones, self->knobs->pdata[i], 1);
  add_case_by_knobs(self, ones, BURIN_FILL_AS_USUAL);
  for (BurinFilling filling = BURIN_FILL_BOTH_SIGNS; filling <= BURIN_FILL_ZEROS; filling++) {
    if (burin_filling_changes(filling, self->usual))
      add_case_by_knobs(self, base, filling);
    if (filling == BURIN_FILL_FLIPPED)
      add_each_switch(self);
  }
  /* A merged decoder's branch without a cache runs only if the cache is empty. */
  const char *past = find_knob(self, TRUE);
  if (past && burin_filling_changes(BURIN_FILL_FLIPPED, self->usual)) {
    burin_sizes_set(base, past, 0);
    add_case_by_knobs(self, base, BURIN_FILL_FLIPPED);
  }
}

BurinCasePlanner *
burin_case_planner_new(BurinModel *model, const BurinInputs *usual,
                       const BurinAssumptions *assumptions)
{
  BurinCasePlanner *self = g_new(BurinCasePlanner, 1);
  *self = (BurinCasePlanner){
      .model = model,
      .usual = usual,
      .assumptions = assumptions,
      .open_sizes = g_array_new(FALSE, FALSE, sizeof(BurinOpenSize)),
      .usual_sizes = burin_sizes_copy(NULL),
      .knobs = g_ptr_array_new(),
      .usual_knobs = burin_sizes_copy(NULL),
      .cases = g_ptr_array_new_with_free_func(free_case),
  };
  for (guint i = 0; i < usual->inputs->len; i++) {
    const BurinInput *input = usual->inputs->pdata[i];
    for (int axis = 0; input->type && axis < input->type->rank; axis++) {
      const char *label =
          burin_input_get_size_label(burin_model_lookup(model, input->value_id), axis);
      if (label)
        add_open_size(self, input, label, axis);
    }
  }
  tie_masks_to_cache(self);

  if (burin_inputs_has_given(usual))
    add_case(self, burin_sizes_copy(self->usual_sizes), BURIN_FILL_AS_USUAL);
  else
    add_case_by_knobs(self, self->usual_knobs, BURIN_FILL_AS_USUAL);
  g_autoptr(GHashTable) small_primes = dup_primes(self->knobs, self->usual_knobs, FALSE);
  add_case_by_knobs(self, small_primes, BURIN_FILL_AS_USUAL);
  self->n_opening_cases = self->cases->len;
  return self;
}

void
burin_case_planner_free(BurinCasePlanner *self)
{
  g_array_unref(self->open_sizes);
  g_hash_table_unref(self->usual_sizes);
  g_ptr_array_unref(self->knobs);
  g_hash_table_unref(self->usual_knobs);
  g_ptr_array_unref(self->cases);
  g_free(self);
}

const BurinInputCase *
burin_case_planner_next(BurinCasePlanner *self, gboolean previous_ran)
{
  if (self->position == self->n_opening_cases)
    add_variations(self, previous_ran);
  return self->position < self->cases->len ? self->cases->pdata[self->position++] : NULL;
}

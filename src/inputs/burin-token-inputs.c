/* Makes the masks, positions and caches that go with a language model's token ids. */

#include "inputs/burin-token-inputs.h"

#include "inputs/burin-input-private.h"

#include <glib/gi18n-lib.h>

#define MADE_UP_CACHE_LENGTH 8

gboolean
burin_input_goes_with(const BurinInput *input, const BurinInput *ids)
{
  if (burin_name_is_of_encoder(input->name))
    return FALSE;
  /* In a whole encoder and decoder, attention_mask is the encoder's. */
  return input->role == BURIN_ROLE_CACHE || input->role == BURIN_ROLE_BRANCH_FLAG ||
         burin_name_mentions(input->name, "decoder") == burin_name_mentions(ids->name, "decoder");
}

static const char *
get_size_name(const BurinType *type, int axis)
{
  const char *symbol =
      axis >= 0 && axis < type->rank ? burin_dim_get_symbol(type->dims[axis]) : NULL;
  return symbol != NULL ? symbol : "";
}

static int
find_axis_called(const BurinType *type, const char *word)
{
  for (int axis = 0; axis < type->rank; axis++)
    if (burin_name_mentions(get_size_name(type, axis), word))
      return axis;
  return -1;
}

static int
find_batch_axis(const BurinType *type, const BurinInput *ids)
{
  int named = find_axis_called(type, "batch");
  if (named >= 0 || ids->type->rank != 2 || burin_dim_is_constant(ids->type->dims[0]))
    return named;
  int first_free = -1;
  for (int axis = 0; axis < type->rank; axis++) {
    if (burin_dim_is_known(type->dims[axis]) &&
        burin_dim_same(type->dims[axis], ids->type->dims[0]))
      return axis;
    if (first_free < 0 && !burin_dim_is_constant(type->dims[axis]))
      first_free = axis;
  }
  /* Beyond the second axis, an open size is rather the length. */
  return first_free <= 1 ? first_free : -1;
}

int
burin_cache_find_growing_axis(const BurinInput *cache, const BurinInput *ids)
{
  static const char *const words[] = {"past", "seq", "len"};
  const BurinType *type = cache->type;
  if (!burin_type_is_tensor(type) || cache->is_written_into)
    return -1;
  int batch = find_batch_axis(type, ids);
  /* Exporters put the input's own name into those of its sizes, so "past" may be in all. */
  int found = -1;
  for (gsize i = 0; i < G_N_ELEMENTS(words) && found < 0; i++)
    for (int axis = 0; axis < type->rank; axis++)
      if (axis != batch && burin_name_mentions(get_size_name(type, axis), words[i]) &&
          strstr(get_size_name(type, axis), cache->name) == NULL)
        found = axis;
  if (found >= 0)
    return found;
  /* The usual layout is batch, heads, tokens, width. */
  for (int axis = 0; axis < type->rank; axis++)
    if (axis != batch && !burin_dim_is_constant(type->dims[axis]) &&
        (found < 0 || axis == type->rank - 2))
      found = axis;
  return found;
}

gboolean
burin_mask_spans_fixed_cache(const BurinInput *mask, const BurinInputs *inputs)
{
  const char *length = get_size_name(mask->type, mask->type->rank - 1);
  for (guint i = 0; length[0] != '\0' && i < inputs->inputs->len; i++) {
    const BurinInput *cache = inputs->inputs->pdata[i];
    for (int axis = 0;
         cache->is_written_into && cache != mask && cache->type != NULL && axis < cache->type->rank;
         axis++)
      if (g_str_equal(get_size_name(cache->type, axis), length))
        return TRUE;
  }
  return FALSE;
}

static gint64
count_rows(const BurinTensor *ids)
{
  return ids->rank >= 2 ? ids->dims[0] : 1;
}

/* Takes over @tensor. */
static void
give(BurinInput *input, BurinTensor *tensor, const char *source)
{
  g_clear_pointer(&input->datum, burin_datum_unref);
  input->datum = BURIN_DATUM(tensor);
  g_free(input->source);
  input->source = g_strdup(source);
}

static void
shape_cache(const BurinInput *cache, const BurinInput *ids, gint64 length, gint64 *dims)
{
  int batch = find_batch_axis(cache->type, ids);
  int growing = burin_cache_find_growing_axis(cache, ids);
  if (batch >= 0)
    dims[batch] = count_rows(burin_input_get_tensor(ids));
  if (growing >= 0)
    dims[growing] = length;
}

gboolean
burin_cache_empty(BurinInput *cache, const BurinInput *ids, GError **error)
{
  BurinTensor *old = burin_input_get_tensor(cache);
  gint64 dims[BURIN_MAX_RANK];
  memcpy(dims, old->dims, old->rank * sizeof *dims);
  shape_cache(cache, ids, 0, dims);
  BurinTensor *empty = burin_tensor_new_zeros(old->dtype, old->rank, dims, error);
  if (empty != NULL)
    give(cache, empty, empty->count == 0 ? _("an empty cache") : _("all 0"));
  return empty != NULL;
}

/* Rows by @length in the last two axes; NULL if the input's type has no such shape. */
static BurinTensor *
new_rows(const BurinInput *input, gint64 n_rows, gint64 length, int most_axes)
{
  const BurinType *type = input->type;
  int rank = type->rank >= 0 ? type->rank : 2;
  gint64 dims[3] = {1, 1, 1};
  if (rank > most_axes || (rank == 0 && length != 1))
    return NULL;
  for (int axis = 0; axis < rank; axis++) {
    gboolean is_fixed = type->rank >= 0 && burin_dim_is_constant(type->dims[axis]);
    gint64 wanted = axis == rank - 1 ? length : axis == rank - 2 ? n_rows : 1;
    dims[axis] = is_fixed ? type->dims[axis].value : wanted;
  }
  if (rank > 0 && dims[rank - 1] != length)
    return NULL;
  return burin_tensor_new_zeros(type->dtype, rank, dims, NULL);
}

/* One number, or one for each row. */
static BurinTensor *
new_figure(const BurinInput *input, gint64 n_rows)
{
  const BurinType *type = input->type;
  int rank = type->rank >= 0 ? type->rank : 1;
  gint64 dims[BURIN_MAX_RANK];
  for (int axis = 0; axis < rank; axis++) {
    gboolean is_fixed = type->rank >= 0 && burin_dim_is_constant(type->dims[axis]);
    gboolean is_per_row = axis == 0 && input->role == BURIN_ROLE_LAST_INDEX;
    dims[axis] = is_fixed ? type->dims[axis].value : is_per_row ? n_rows : 1;
  }
  return burin_tensor_new_zeros(type->dtype, rank, dims, NULL);
}

/* Takes over @tensor, which may be NULL. */
static gboolean
give_constant(BurinInput *input, BurinTensor *tensor, gint64 value)
{
  if (tensor == NULL)
    return FALSE;
  for (gint64 i = 0; i < tensor->count; i++)
    burin_tensor_set_int(tensor, i, value);
  g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, value);
  g_autofree char *source = g_strdup_printf(_("all %s"), number);
  give(input, tensor, source);
  return TRUE;
}

static gint64
count_leading_zeros(const BurinTensor *mask, gint64 row)
{
  gint64 count = 0;
  while (count < mask->dims[1] && burin_tensor_get_double(mask, row * mask->dims[1] + count) == 0)
    count++;
  return count;
}

/* Takes over @tensor, which may be NULL. A single row without an axis for the batch counts places
 * in the cache, padded ones too. */
static gboolean
give_positions(BurinInput *input, BurinTensor *tensor, gint64 n_cached, const BurinTensor *mask)
{
  if (tensor == NULL)
    return FALSE;
  gint64 length = burin_row_length(tensor);
  gboolean has_mask = tensor->rank >= 2 && mask != NULL && mask->rank == 2 && mask->count > 0 &&
                      mask->dims[1] == n_cached + length;
  for (gint64 row = 0; length > 0 && row < tensor->count / length; row++) {
    gint64 padding = has_mask ? count_leading_zeros(mask, row % mask->dims[0]) : 0;
    for (gint64 i = 0; i < length; i++)
      burin_tensor_set_int(tensor, row * length + i, MAX(n_cached + i - padding, 0));
  }
  give(input, tensor, _("the tokens’ positions"));
  return TRUE;
}

static gboolean
follow_role(BurinInput *input, const BurinInput *ids, gint64 n_cached, const BurinTensor *mask)
{
  gint64 n_rows = count_rows(burin_input_get_tensor(ids));
  gint64 length = burin_row_length(burin_input_get_tensor(ids));
  switch (input->role) {
  case BURIN_ROLE_MASK:
    return burin_mask_has_item_rows(input->name, input->type, ids->type) &&
           give_constant(input, new_rows(input, n_rows, n_cached + length, 2), 1);
  case BURIN_ROLE_TOKEN_TYPES:
    return give_constant(input, new_rows(input, n_rows, length, 2), 0);
  case BURIN_ROLE_POSITIONS:
    return give_positions(input, new_rows(input, n_rows, length, 3), n_cached, mask);
  case BURIN_ROLE_BRANCH_FLAG:
    return give_constant(input, new_figure(input, n_rows), n_cached > 0);
  case BURIN_ROLE_PAST_LENGTH:
    return give_constant(input, new_figure(input, n_rows), n_cached);
  case BURIN_ROLE_TOTAL_LENGTH:
    return give_constant(input, new_figure(input, n_rows), n_cached + length);
  case BURIN_ROLE_LAST_INDEX:
    return give_constant(input, new_figure(input, n_rows), n_cached + length - 1);
  default:
    return FALSE;
  }
}

gboolean
burin_input_follow_tokens(BurinInput *input, const BurinInput *ids, gint64 n_cached,
                          const BurinTensor *mask)
{
  input->follows_tokens = follow_role(input, ids, n_cached, mask);
  return input->follows_tokens;
}

typedef struct {
  BurinInputs *inputs;
  const BurinInputSetup *setup;
  BurinModel *model;
  BurinInput *ids;
} TokenInputs;

static gboolean
is_open(const TokenInputs *self, const BurinInput *input)
{
  return input->source == NULL &&
         burin_input_setup_get(self->setup, input->name)->kind == BURIN_INPUT_AUTOMATIC;
}

static BurinInput *
find_companion(const TokenInputs *self, BurinInputRole role)
{
  BurinInput *found = NULL;
  for (guint i = 0; i < self->inputs->inputs->len; i++) {
    BurinInput *input = self->inputs->inputs->pdata[i];
    gboolean grows =
        role != BURIN_ROLE_CACHE || burin_cache_find_growing_axis(input, self->ids) >= 0;
    /* One that was given tells the most. */
    if (input->role == role && burin_input_goes_with(input, self->ids) && grows &&
        (found == NULL || (found->datum == NULL && input->datum != NULL)))
      found = input;
  }
  return found;
}

/* What a tensor, the model or the user has said of that size, or -1. */
static gint64
get_stated_size(const TokenInputs *self, const BurinInput *input, int axis)
{
  if (axis < 0 || axis >= input->type->rank)
    return -1;
  if (burin_input_get_tensor(input) != NULL)
    return burin_input_get_tensor(input)->dims[axis];
  BurinDim size = burin_dim_substitute(input->type->dims[axis], self->setup->sizes);
  return burin_dim_is_constant(size) ? size.value : -1;
}

/* GroupQueryAttention takes several tokens on top of a cache for one row only. */
static gboolean
is_too_much_for_cache(const TokenInputs *self)
{
  BurinInput *cache = find_companion(self, BURIN_ROLE_CACHE);
  return cache != NULL && count_rows(burin_input_get_tensor(self->ids)) > 1 &&
         burin_row_length(burin_input_get_tensor(self->ids)) > 1 &&
         burin_input_is_read_by(burin_model_lookup(self->model, cache->value_id),
                                "GroupQueryAttention", -1);
}

/* A sentence starts a text. Made-up ids get a made-up cache, so that checks exercise it. */
static gint64
count_cached(const TokenInputs *self)
{
  BurinInput *cache = find_companion(self, BURIN_ROLE_CACHE);
  BurinInput *mask = find_companion(self, BURIN_ROLE_MASK);
  BurinInput *flag = find_companion(self, BURIN_ROLE_BRANCH_FLAG);
  if (cache == NULL)
    return 0;
  gint64 stated = get_stated_size(self, cache, burin_cache_find_growing_axis(cache, self->ids));
  if (stated >= 0)
    return stated;
  gint64 total = mask != NULL ? get_stated_size(self, mask, mask->type->rank - 1) : -1;
  if (total >= 0)
    return MAX(total - burin_row_length(burin_input_get_tensor(self->ids)), 0);
  gboolean is_switched_off = burin_input_get_tensor(flag) != NULL &&
                             burin_input_get_tensor(flag)->count > 0 &&
                             burin_tensor_get_int(burin_input_get_tensor(flag), 0) == 0;
  return self->ids->is_left_out && !is_switched_off && !is_too_much_for_cache(self)
             ? MADE_UP_CACHE_LENGTH
             : 0;
}

static void
generate(const TokenInputs *self, BurinInput *input, BurinType *type)
{
  const BurinInputSpec *spec = burin_input_setup_get(self->setup, input->name);
  input->is_left_out = spec->kind == BURIN_INPUT_AUTOMATIC;
  g_free(input->source);
  input->source = g_strdup("");
  g_clear_pointer(&input->datum, burin_datum_unref);
  input->datum =
      burin_generate(burin_model_lookup(self->model, input->value_id), type, spec,
                     self->inputs->sizes, self->setup->seed, &input->source, &input->error);
}

static void
make_cache(const TokenInputs *self, BurinInput *cache, gint64 n_cached)
{
  g_autoptr(BurinType) sized = burin_type_interpret(cache->type, self->inputs->sizes);
  gint64 dims[BURIN_MAX_RANK];
  BurinDim sizes[BURIN_MAX_RANK];
  memset(dims, -1, sizeof dims);
  shape_cache(cache, self->ids, n_cached, dims);
  for (int axis = 0; axis < sized->rank; axis++)
    sizes[axis] = dims[axis] >= 0 ? burin_dim(dims[axis]) : sized->dims[axis];
  g_autoptr(BurinType) type = burin_type_new_tensor(sized->dtype, sized->rank, sizes);
  generate(self, cache, type);
  if (cache->is_left_out && !self->ids->is_left_out && n_cached == 0 && cache->datum != NULL &&
      burin_cache_empty(cache, self->ids, &cache->error))
    cache->is_left_out = burin_input_get_tensor(cache)->count > 0;
}

/* So that the sizes on show are those of the tensors. What the user has stated stays. */
static void
note_sizes(const TokenInputs *self, const BurinInput *input)
{
  for (int axis = 0; burin_input_get_tensor(input) != NULL && axis < input->type->rank; axis++) {
    const char *name = get_size_name(input->type, axis);
    if (name[0] != '\0' && !g_hash_table_contains(self->setup->sizes, name))
      burin_sizes_set(self->inputs->sizes, name, burin_input_get_tensor(input)->dims[axis]);
  }
}

/* Where nobody has stated their length, generated ids give way to a mask, and to the cache. */
static void
shorten_ids(const TokenInputs *self)
{
  BurinInput *ids = self->ids;
  BurinInput *mask = find_companion(self, BURIN_ROLE_MASK);
  BurinInput *cache = find_companion(self, BURIN_ROLE_CACHE);
  g_autoptr(BurinType) type = burin_datum_dup_type(ids->datum);
  int last = type->rank - 1;
  if (!ids->is_left_out || last < 0 || ids->type->rank < 0 ||
      burin_dim_is_constant(burin_dim_substitute(ids->type->dims[last], self->setup->sizes)))
    return;

  gint64 length = is_too_much_for_cache(self) ? 1 : type->dims[last].value;
  gint64 total = mask != NULL ? get_stated_size(self, mask, mask->type->rank - 1) : -1;
  gint64 n_cached =
      cache != NULL ? get_stated_size(self, cache, burin_cache_find_growing_axis(cache, ids)) : 0;
  if (total > MAX(n_cached, 0))
    length = n_cached >= 0 ? total - n_cached : MIN(length, total);
  if (length == type->dims[last].value)
    return;
  type->dims[last] = burin_dim(length);
  generate(self, ids, type);
  note_sizes(self, ids);
}

BurinInput *
burin_inputs_find_ids(const BurinInputs *inputs)
{
  for (guint i = 0; i < inputs->inputs->len; i++) {
    BurinInput *input = inputs->inputs->pdata[i];
    if (input->role == BURIN_ROLE_TOKEN_IDS && burin_name_mentions(input->name, "decoder"))
      return input;
  }
  return burin_inputs_find_role(inputs, BURIN_ROLE_TOKEN_IDS);
}

void
burin_inputs_make_up_token_inputs(BurinInputs *inputs, const BurinInputSetup *setup,
                                  BurinModel *model)
{
  TokenInputs self = {
      .inputs = inputs, .setup = setup, .model = model, .ids = burin_inputs_find_ids(inputs)};
  if (self.ids == NULL || burin_ids_have_time_first(self.ids->type))
    return;
  if (self.ids->source == NULL)
    generate(&self, self.ids, self.ids->type);
  if (burin_input_get_tensor(self.ids) != NULL)
    shorten_ids(&self);
  if (burin_input_get_tensor(self.ids) == NULL)
    return;

  gint64 n_cached = count_cached(&self);
  const BurinTensor *mask = burin_input_get_tensor(find_companion(&self, BURIN_ROLE_MASK));
  /* Beside ids from an array, which may be padded, a mask of ones is a guess. */
  gboolean is_implied = setup->sentence != NULL && setup->sentence[0] != '\0';
  for (guint i = 0; i < inputs->inputs->len; i++) {
    BurinInput *input = inputs->inputs->pdata[i];
    if (input->source != NULL || input->role == BURIN_ROLE_NONE ||
        !burin_input_goes_with(input, self.ids))
      continue;
    if (input->role == BURIN_ROLE_MASK && burin_mask_spans_fixed_cache(input, inputs))
      continue;
    if (input->role == BURIN_ROLE_CACHE)
      make_cache(&self, input, n_cached);
    else if (is_open(&self, input) && burin_input_follow_tokens(input, self.ids, n_cached, mask))
      input->is_left_out = !is_implied;
    note_sizes(&self, input);
  }
}

/* Makes the inputs of a generation's first pass, and those of each next pass from the last.
 *
 * A decoder with a cache takes the new token alone. One without takes the whole text again: longer
 * by a token, or, if its length is fixed, with the token in the first padded place. */

#include "generation/burin-token-steps.h"

#include "inputs/burin-token-inputs.h"
#include "tensor/burin-datum.h"

#include <glib/gi18n-lib.h>

static BurinFeedKind
get_kind(const BurinGeneration *self, guint index)
{
  return g_array_index(self->feeds, BurinFeed, index).kind;
}

static BurinInput *
get_ids(const BurinGeneration *self, const BurinInputs *inputs)
{
  return inputs->inputs->pdata[self->ids_index];
}

static BurinInput *
find_follower(const BurinGeneration *self, const BurinInputs *inputs, BurinInputRole role)
{
  for (guint i = 0; i < self->feeds->len; i++)
    if (get_kind(self, i) == BURIN_FEED_ROLE &&
        ((BurinInput *)inputs->inputs->pdata[i])->role == role)
      return inputs->inputs->pdata[i];
  return NULL;
}

static gboolean
has_cache(const BurinGeneration *self)
{
  for (guint i = 0; i < self->feeds->len; i++)
    if (get_kind(self, i) == BURIN_FEED_OUTPUT)
      return TRUE;
  return FALSE;
}

static gboolean
has_fixed_length(const BurinInput *input)
{
  return input->type->rank == 0 ||
         (input->type->rank > 0 && burin_dim_is_constant(input->type->dims[input->type->rank - 1]));
}

/* How many tokens a cache holds; -1 for a state of fixed size, and for an encoder's. */
static gint64
count_cached(const BurinInput *cache, const BurinInput *ids)
{
  int axis = burin_cache_find_growing_axis(cache, ids);
  const BurinTensor *tensor = burin_input_get_tensor(cache);
  return tensor != NULL && axis >= 0 && axis < tensor->rank &&
                 !burin_name_is_of_encoder(cache->name)
             ? tensor->dims[axis]
             : -1;
}

gint64
burin_generation_find_last_place(const BurinGeneration *self, gint64 *n_places)
{
  const BurinTensor *mask =
      burin_input_get_tensor(find_follower(self, self->inputs, BURIN_ROLE_MASK));
  *n_places = burin_row_length(burin_input_get_tensor(get_ids(self, self->inputs)));
  gint64 padding = 0;
  while (mask != NULL && padding < mask->count &&
         burin_tensor_get_double(mask, mask->count - 1 - padding) == 0)
    padding++;
  return *n_places - 1 - padding;
}

/* Empties the caches that were made up, and gives how many tokens they all hold. */
static gboolean
start_caches(const BurinGeneration *self, BurinInputs *prompt, gint64 *n_cached, GError **error)
{
  const BurinInput *ids = get_ids(self, prompt);
  const BurinInput *first = NULL;
  *n_cached = 0;
  for (guint i = 0; i < self->feeds->len; i++) {
    BurinInput *cache = prompt->inputs->pdata[i];
    if (get_kind(self, i) != BURIN_FEED_OUTPUT)
      continue;
    if (cache->is_left_out && burin_input_get_tensor(cache) == NULL)
      return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                             _("The cache “%s” is not a tensor, so its empty form has to be given"),
                             cache->name);
    if (cache->is_left_out && !burin_cache_empty(cache, ids, error))
      return FALSE;
    cache->is_left_out = FALSE;
    gint64 count = count_cached(cache, ids);
    if (count >= 0 && first != NULL && count != *n_cached)
      return burin_fail(
          error, _("The caches hold different numbers of tokens: %lld in “%s”, and %lld in “%s”"),
          (long long)*n_cached, first->name, (long long)count, cache->name);
    if (count >= 0) {
      first = cache;
      *n_cached = count;
    }
  }
  return TRUE;
}

static gboolean
is_of_zeros_and_ones(const BurinTensor *tensor)
{
  for (gint64 i = 0; i < tensor->count; i++)
    if (burin_tensor_get_double(tensor, i) != 0 && burin_tensor_get_double(tensor, i) != 1)
      return FALSE;
  return TRUE;
}

/* A cache of fixed size that is not all zeros, unless one that grows tells its length; or NULL. */
static const BurinInput *
find_filled_state(const BurinGeneration *self, const BurinInputs *prompt)
{
  for (guint i = 0; i < self->feeds->len; i++)
    if (get_kind(self, i) == BURIN_FEED_OUTPUT &&
        count_cached(prompt->inputs->pdata[i], get_ids(self, prompt)) >= 0)
      return NULL;
  for (guint i = 0; i < self->feeds->len; i++) {
    const BurinInput *cache = prompt->inputs->pdata[i];
    gboolean is_state =
        get_kind(self, i) == BURIN_FEED_OUTPUT && !burin_name_is_of_encoder(cache->name);
    const BurinTensor *tensor = is_state ? burin_input_get_tensor(cache) : NULL;
    for (gint64 j = 0; tensor != NULL && tensor->dtype != BURIN_DTYPE_STRING && j < tensor->count;
         j++)
      if (burin_tensor_get_double(tensor, j) != 0)
        return cache;
  }
  return NULL;
}

static gboolean
start_follower(const BurinGeneration *self, BurinInputs *prompt, BurinInput *input, gint64 n_cached,
               GError **error)
{
  const BurinInput *ids = get_ids(self, prompt);
  const BurinTensor *mask = burin_input_get_tensor(find_follower(self, prompt, BURIN_ROLE_MASK));
  gint64 length = burin_row_length(burin_input_get_tensor(ids));
  gboolean is_mask = input->role == BURIN_ROLE_MASK;
  gboolean is_made_up = input->is_left_out || input->follows_tokens;
  if (is_mask && has_cache(self) &&
      (has_fixed_length(input) || burin_mask_spans_fixed_cache(input, prompt)))
    return burin_fail_with(
        error, BURIN_ERROR_UNSUPPORTED,
        _("The mask “%s” has a fixed length, and nothing tells how the model lays out its cache within that"),
        input->name);
  if ((is_mask && !burin_mask_has_item_rows(input->name, input->type, ids->type)) ||
      (is_made_up && !burin_input_follow_tokens(input, ids, n_cached, mask)))
    return burin_fail_with(
        error, BURIN_ERROR_UNSUPPORTED,
        _("Nothing tells how an input of the shape of “%s” grows with the tokens"), input->name);
  if (is_mask && !is_of_zeros_and_ones(burin_input_get_tensor(input)))
    return burin_fail(
        error, _("The mask “%s” must have 1 for a token and 0 for padding, and nothing else"),
        input->name);
  const BurinInput *filled = find_filled_state(self, prompt);
  if (is_made_up && filled != NULL && input->role != BURIN_ROLE_TOKEN_TYPES)
    return burin_fail(error, _("Nothing tells how many tokens “%s” holds, so give “%s” too"),
                      filled->name, input->name);
  input->is_left_out = FALSE;

  const BurinTensor *tensor = burin_input_get_tensor(input);
  gint64 needed = is_mask ? n_cached + length : length;
  gboolean is_per_token =
      is_mask || input->role == BURIN_ROLE_POSITIONS || input->role == BURIN_ROLE_TOKEN_TYPES;
  if (is_per_token && (burin_row_length(tensor) != needed || tensor->count == 0 ||
                       (is_mask && tensor->count != needed))) {
    g_autofree char *shape = burin_dims_to_string(tensor->rank, tensor->dims);
    return burin_fail(error,
                      _("“%s” has the shape %s, but the prompt and the cache need one row of %lld"),
                      input->name, shape, (long long)needed);
  }
  return TRUE;
}

/* What stays the same must not be made up, nor as long as the ids, where it would broadcast. */
static gboolean
check_constant(BurinGeneration *self, const BurinInput *input, const BurinInput *ids,
               GError **error)
{
  BurinDim length =
      ids->type->rank > 0 ? ids->type->dims[ids->type->rank - 1] : burin_dim_unknown();
  for (int axis = 0; input->type != NULL && axis < input->type->rank; axis++)
    if (burin_dim_get_symbol(length) != NULL && burin_dim_same(input->type->dims[axis], length))
      return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                             _("“%s” is as long as the ids, and nothing tells how it goes on"),
                             input->name);
  if (input->is_left_out)
    burin_add_notice(self->notices,
                     _("The input “%s” is generated (%s), and stays the same at every token."),
                     input->name, input->source);
  else if (input->datum != NULL && !burin_name_is_of_encoder(input->name))
    burin_add_notice(self->notices, _("The input “%s” stays the same at every token."),
                     input->name);
  return TRUE;
}

static gboolean
check_ids(const BurinInput *ids, GError **error)
{
  const BurinTensor *tensor = burin_input_get_tensor(ids);
  if (tensor == NULL || tensor->count == 0)
    return burin_fail(error, _("The prompt in “%s” has no token"), ids->name);
  if (burin_ids_have_time_first(ids->type))
    return burin_fail_with(
        error, BURIN_ERROR_UNSUPPORTED,
        _("“%s” has its tokens along the first axis, and a generation needs them along the last"),
        ids->name);
  if (tensor->count == burin_row_length(tensor))
    return TRUE;
  g_autofree char *shape = burin_dims_to_string(tensor->rank, tensor->dims);
  return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                         _("A generation takes one prompt in one row, but “%s” has the shape %s"),
                         ids->name, shape);
}

static gboolean
check_padding(BurinGeneration *self, GError **error)
{
  const BurinInput *ids = get_ids(self, self->inputs);
  gint64 n_places;
  gint64 n_tokens = burin_generation_find_last_place(self, &n_places) + 1;
  self->n_prompt_tokens = (guint)MAX(n_tokens, 0);
  if (n_tokens <= 0)
    return burin_fail(error, _("The prompt in “%s” has no token"), ids->name);
  if (has_cache(self) && has_fixed_length(ids) && n_places > 1)
    return burin_fail_with(
        error, BURIN_ERROR_UNSUPPORTED,
        _("“%s” has a fixed length, so it cannot take one token after the prompt"), ids->name);
  if (has_cache(self) && n_tokens < n_places)
    return burin_fail(
        error,
        _("The prompt ends in padding, which would get into the cache. Pad it at the start, or not at all"));
  if (!has_cache(self) && has_fixed_length(ids) &&
      find_follower(self, self->inputs, BURIN_ROLE_MASK) == NULL)
    return burin_fail_with(
        error, BURIN_ERROR_UNSUPPORTED,
        _("“%s” has a fixed length, and the model has neither a cache nor a mask, so its text cannot grow"),
        ids->name);
  return TRUE;
}

/* Adds the ids as far as @last. */
static void
add_ids(GArray *history, const BurinTensor *ids, gint64 last)
{
  for (gint64 i = 0; i <= last; i++)
    g_array_append_vals(history, &(gint64){burin_tensor_get_int(ids, i)}, 1);
}

gboolean
burin_generation_set_prompt(BurinGeneration *self, const BurinInputs *inputs, GError **error)
{
  BurinInputs *prompt = self->prompt = burin_inputs_copy(inputs);
  self->inputs = burin_inputs_ref(prompt);
  BurinInput *ids = get_ids(self, prompt);
  gint64 n_cached;
  if (!check_ids(ids, error) || !start_caches(self, prompt, &n_cached, error))
    return FALSE;
  /* The positions go by the mask, so that comes first. */
  BurinInput *mask = find_follower(self, prompt, BURIN_ROLE_MASK);
  if (mask != NULL && !start_follower(self, prompt, mask, n_cached, error))
    return FALSE;
  for (guint i = 0; i < self->feeds->len; i++) {
    BurinInput *input = prompt->inputs->pdata[i];
    if ((get_kind(self, i) == BURIN_FEED_ROLE &&
         !start_follower(self, prompt, input, n_cached, error)) ||
        (get_kind(self, i) == BURIN_FEED_SAME && !check_constant(self, input, ids, error)))
      return FALSE;
  }
  if (!check_padding(self, error))
    return FALSE;

  if (ids->is_left_out)
    burin_add_notice(self->notices, _("No prompt is given, so “%s” is generated: %s."), ids->name,
                     ids->source);
  /* The tokens in a cache that was given are not known. */
  g_clear_pointer(&prompt->tokens, g_array_unref);
  if (n_cached == 0 && has_cache(self)) {
    prompt->tokens = g_array_new(FALSE, FALSE, sizeof(gint64));
    add_ids(prompt->tokens, burin_input_get_tensor(ids), self->n_prompt_tokens - 1);
  }
  return TRUE;
}

/* How the rows of the ids and their like change from one pass to the next. */
typedef struct {
  gint64 last;    /* the place of the last token in them now */
  gint64 length;  /* how long they are next */
  gint64 place;   /* where the new token then goes */
  gint64 n_added; /* the tokens that the last pass has added to the cache */
} Step;

/* Rows of @length that start as those of @old do. At @place stands @value, to which is added, if
 * @from is not negative, what the row had there. */
static BurinDatum *
renew_rows(const BurinTensor *old, gint64 length, gint64 place, gint64 from, gint64 value,
           GError **error)
{
  gint64 dims[BURIN_MAX_RANK];
  gint64 old_length = burin_row_length(old);
  gsize size = burin_dtype_size(old->dtype);
  memcpy(dims, old->dims, old->rank * sizeof *dims);
  dims[MAX(old->rank - 1, 0)] = length;
  BurinTensor *rows = burin_tensor_new_zeros(old->dtype, old->rank, dims, error);
  for (gint64 row = 0; rows != NULL && row < old->count / old_length; row++) {
    memcpy((char *)rows->data + row * length * size, (char *)old->data + row * old_length * size,
           MIN(length, old_length) * size);
    burin_tensor_set_int(rows, row * length + place,
                         value +
                             (from >= 0 ? burin_tensor_get_int(old, row * old_length + from) : 0));
  }
  return BURIN_DATUM(rows);
}

/* Each element times @factor, plus @addend. */
static BurinDatum *
renew_figure(const BurinTensor *old, gint64 factor, gint64 addend)
{
  BurinTensor *figure = burin_tensor_new_copy(old->dtype, old->rank, old->dims, old->data);
  for (gint64 i = 0; i < old->count; i++)
    burin_tensor_set_int(figure, i, burin_tensor_get_int(old, i) * factor + addend);
  return BURIN_DATUM(figure);
}

static BurinDatum *
renew_follower(const BurinGeneration *self, const BurinInput *input, Step step, GError **error)
{
  const BurinTensor *old = burin_input_get_tensor(input);
  switch (input->role) {
  case BURIN_ROLE_MASK:
    return has_cache(self) ? renew_rows(old, old->count + 1, old->count, -1, 1, error)
                           : renew_rows(old, step.length, step.place, -1, 1, error);
  case BURIN_ROLE_POSITIONS:
    return renew_rows(old, step.length, step.place, step.last, 1, error);
  case BURIN_ROLE_TOKEN_TYPES:
    return renew_rows(old, step.length, step.place, step.last, 0, error);
  case BURIN_ROLE_BRANCH_FLAG:
    return renew_figure(old, 0, has_cache(self));
  case BURIN_ROLE_PAST_LENGTH:
    return renew_figure(old, 1, step.n_added);
  default:
    return renew_figure(old, 1, 1);
  }
}

/* A cache that holds other than all the tokens would be misread, and mostly without an error. */
static gboolean
check_growth(const BurinGeneration *self, const BurinInput *old, const BurinInput *new, Step step,
             guint output_id, GError **error)
{
  const BurinInput *ids = get_ids(self, self->inputs);
  gint64 before = count_cached(old, ids);
  gint64 after = count_cached(new, ids);
  if (before < 0 || after == before + step.n_added)
    return TRUE;
  /* Without a mask, a model may keep a window of tokens, or a state that has no length at all. */
  if (find_follower(self, self->inputs, BURIN_ROLE_MASK) == NULL && after > 1)
    return TRUE;
  return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                         _("“%s” should hold %lld tokens to feed “%s”, but holds %lld"),
                         burin_value_get_name(burin_model_lookup(self->model, output_id)),
                         (long long)before + step.n_added, old->name, (long long)after);
}

static gboolean
renew(BurinGeneration *self, BurinInputs *next, guint index, gint64 token, Step step,
      BurinFetchFunc fetch, gpointer data, GError **error)
{
  const BurinFeed *feed = &g_array_index(self->feeds, BurinFeed, index);
  const BurinInput *old = self->inputs->inputs->pdata[index];
  BurinInput *input = next->inputs->pdata[index];
  /* A merged decoder gives the encoder's keys in its first pass, and empty tensors after that. */
  if (feed->kind == BURIN_FEED_SAME ||
      (feed->kind == BURIN_FEED_OUTPUT && self->pass > 0 && burin_name_is_of_encoder(old->name)))
    return TRUE;

  g_clear_pointer(&input->datum, burin_datum_unref);
  g_free(input->source);
  input->source = g_strdup_printf(_("for token %u"), self->pass + 2);
  if (feed->kind == BURIN_FEED_TOKEN)
    input->datum =
        renew_rows(burin_input_get_tensor(old), step.length, step.place, -1, token, error);
  else if (feed->kind == BURIN_FEED_ROLE)
    input->datum = renew_follower(self, old, step, error);
  else
    input->datum = fetch(data, feed->output_id, error);
  return input->datum != NULL && (feed->kind != BURIN_FEED_OUTPUT ||
                                  check_growth(self, old, input, step, feed->output_id, error));
}

BurinInputs *
burin_generation_make_next_inputs(BurinGeneration *self, gint64 token, BurinFetchFunc fetch,
                                  gpointer data, GError **error)
{
  const BurinInput *ids = get_ids(self, self->inputs);
  gint64 n_places;
  Step step = {.last = burin_generation_find_last_place(self, &n_places), .length = 1};
  if (has_cache(self)) {
    step.n_added = n_places;
  } else {
    step.place = step.last + 1;
    step.length = MAX(n_places, step.place + 1);
  }
  if (step.length > n_places && has_fixed_length(ids)) {
    burin_fail_with(error, BURIN_ERROR_LIMIT,
                    _("The text has reached the last of the %lld places of “%s”"),
                    (long long)n_places, ids->name);
    return NULL;
  }
  if ((double)token > burin_dtype_highest(burin_input_get_tensor(ids)->dtype)) {
    burin_fail(error, _("%s cannot hold %.0f"),
               burin_dtype_name(burin_input_get_tensor(ids)->dtype), (double)token);
    return NULL;
  }

  g_autoptr(BurinInputs) next = burin_inputs_copy(self->inputs);
  for (guint i = 0; i < self->feeds->len; i++)
    if (!renew(self, next, i, token, step, fetch, data, error))
      return NULL;
  if (next->tokens != NULL)
    g_array_append_val(next->tokens, token);
  return g_steal_pointer(&next);
}

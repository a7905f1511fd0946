/* Turns a sentence into the inputs of a language model. */

#include "inputs/burin-sentence.h"

#include "inputs/burin-input-private.h"
#include "inputs/burin-token-inputs.h"

#include <glib/gi18n-lib.h>

/* A table may be rounded up, and have spare rows for tokens to come. */
#define SPARE_ROWS 256
#define SPARE_SHARE 8

/* A sentence's tokens, and how they lie in the model's inputs. */
typedef struct {
  BurinInputs *inputs;
  const BurinInputSetup *setup;
  BurinModel *model;
  BurinInput *target; /* of the ids */
  BurinTokenizer *tokenizer;
  GArray *ids, *types;
  gint64 n_rows, length;
  BurinTokenPadding padding;
} Sentence;

static void
sentence_clear(Sentence *self)
{
  g_clear_pointer(&self->tokenizer, burin_tokenizer_unref);
  g_clear_pointer(&self->ids, g_array_unref);
  g_clear_pointer(&self->types, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sentence, sentence_clear)

char *
burin_input_setup_dup_tokenizer(const BurinInputSetup *setup, const char *model_path)
{
  if (setup->tokenizer != NULL && setup->tokenizer[0] != '\0')
    return g_strdup(setup->tokenizer);
  return burin_tokenizer_dup_beside(model_path);
}

BurinInput *
burin_inputs_find_sentence_input(const BurinInputs *inputs)
{
  /* Of an encoder and a decoder, it is the encoder that reads. */
  for (guint i = 0; i < inputs->inputs->len; i++) {
    BurinInput *input = inputs->inputs->pdata[i];
    if (input->role == BURIN_ROLE_TOKEN_IDS && !burin_name_mentions(input->name, "decoder"))
      return input;
  }
  return burin_inputs_find_role(inputs, BURIN_ROLE_TOKEN_IDS);
}

gboolean
burin_tokenizer_suits_table(BurinTokenizer *tokenizer, gint64 n_rows)
{
  gint64 size = burin_tokenizer_get_size(tokenizer);
  return n_rows >= size && n_rows <= size + size / SPARE_SHARE + SPARE_ROWS;
}

static gboolean
is_given(const BurinInputSetup *setup, const BurinInput *input)
{
  /* That a table lacks a column is no fault if the sentence fills it. */
  gboolean is_lacking = g_error_matches(input->error, BURIN_ERROR, BURIN_ERROR_NOT_FOUND);
  return burin_input_setup_get(setup, input->name)->kind != BURIN_INPUT_AUTOMATIC ||
         (input->source != NULL && !is_lacking);
}

static void
withdraw(BurinInput *input)
{
  g_clear_pointer(&input->datum, burin_datum_unref);
  g_clear_pointer(&input->source, g_free);
  g_clear_error(&input->error);
}

/* What the model or the user has fixed that size at, or else @otherwise. */
static gint64
get_fixed_size(const Sentence *self, const BurinInput *input, int axis, gint64 otherwise)
{
  if (axis < 0 || axis >= input->type->rank)
    return otherwise;
  BurinDim size = burin_dim_substitute(input->type->dims[axis], self->setup->sizes);
  return burin_dim_is_constant(size) ? size.value : otherwise;
}

static gboolean
encode(Sentence *self, GError **error)
{
  const char *path = self->setup->tokenizer;
  if (!g_utf8_validate(self->setup->sentence, -1, NULL))
    return burin_fail(error, _("the text is not valid UTF-8"));
  if (path == NULL || path[0] == '\0')
    return burin_fail_with(error, BURIN_ERROR_NOT_FOUND,
                           _("text needs the model’s tokenizer.json, and none was named or found "
                             "beside the model"));
  self->tokenizer = burin_tokenizer_open(path, NULL, error);
  if (self->tokenizer != NULL)
    self->ids =
        burin_tokenizer_encode(self->tokenizer, self->setup->sentence, &self->types, NULL, error);
  return self->ids != NULL &&
         (self->ids->len > 0 || burin_fail(error, _("the text gives no tokens")));
}

static gboolean
check_table(const Sentence *self, gint64 n_rows, GError **error)
{
  g_autofree char *name = g_filename_display_name(self->setup->tokenizer);
  for (guint i = 0; n_rows > 0 && i < self->ids->len; i++)
    if (g_array_index(self->ids, gint64, i) >= n_rows)
      return burin_fail(error,
                        _("the text gives the id %lld, but the model knows only %lld tokens. Is "
                          "“%s” its own tokenizer?"),
                        (long long)g_array_index(self->ids, gint64, i), (long long)n_rows, name);
  if (n_rows > 0 && !burin_tokenizer_suits_table(self->tokenizer, n_rows))
    burin_add_notice(self->inputs->notices,
                     _("“%s” has %lld tokens, but the model has %lld. It may be another model’s "
                       "tokenizer."),
                     name, (long long)burin_tokenizer_get_size(self->tokenizer), (long long)n_rows);
  return TRUE;
}

static BurinTokenPadding
choose_padding(BurinTokenizer *tokenizer)
{
  /* A decoder that has no token for it is padded with its end token as a rule. */
  static const char *const usual[] = {"[PAD]", "<pad>", "<|pad|>", "<|endoftext|>", "</s>"};
  BurinTokenPadding padding = burin_tokenizer_get_padding(tokenizer);
  for (gsize i = 0; i < G_N_ELEMENTS(usual) && padding.id < 0; i++)
    padding.id = burin_tokenizer_find_id(tokenizer, usual[i]);
  padding.id = MAX(padding.id, 0);
  return padding;
}

static gboolean
lay_out(Sentence *self, GError **error)
{
  int rank = self->target->type->rank;
  if (burin_ids_have_time_first(self->target->type))
    return burin_fail_with(
        error, BURIN_ERROR_UNSUPPORTED,
        _("it has its tokens along the first axis, where text cannot be laid out. Give the ids themselves"));
  self->n_rows = get_fixed_size(self, self->target, rank - 2, 1);
  self->length = get_fixed_size(self, self->target, rank - 1, self->ids->len);
  self->padding = choose_padding(self->tokenizer);
  if (self->length < self->ids->len)
    return burin_fail(error,
                      _("the text has %u tokens, but the length is fixed at %lld. Shorten the "
                        "text: it is never cut unasked"),
                      self->ids->len, (long long)self->length);
  if (self->n_rows == 0)
    return burin_fail(error, _("the batch is fixed at 0, which leaves no room for the text"));
  if (self->length > self->ids->len)
    burin_add_notice(self->inputs->notices,
                     _("The text is padded from %u to %lld tokens, with the id %lld."),
                     self->ids->len, (long long)self->length, (long long)self->padding.id);
  if (self->n_rows > 1)
    burin_add_notice(self->inputs->notices, _("Each of the batch’s %lld rows gets the same text."),
                     (long long)self->n_rows);
  return TRUE;
}

/* Each token's place gets its entry of @numbers, or 1 without them; the others get @filler. */
static void
give(const Sentence *self, BurinInput *input, const GArray *numbers, gint64 filler)
{
  const gint64 dims[] = {self->n_rows, self->length};
  int rank = input->type->rank == 1 && self->n_rows == 1 ? 1 : 2;
  withdraw(input);
  input->source = g_strdup(_("from the text"));
  g_autoptr(BurinTensor) tensor =
      burin_tensor_new(BURIN_DTYPE_INT64, rank, rank == 1 ? dims + 1 : dims, &input->error);
  if (tensor == NULL)
    return;
  gint64 n_before = self->padding.is_on_left ? self->length - self->ids->len : 0;
  for (gint64 i = 0; i < tensor->count; i++) {
    gint64 token = i % self->length - n_before;
    if (token < 0 || token >= self->ids->len)
      burin_tensor_set_int(tensor, i, filler);
    else
      burin_tensor_set_int(tensor, i, numbers != NULL ? g_array_index(numbers, gint64, token) : 1);
  }
  input->datum =
      burin_datum_fit(BURIN_DATUM(tensor), input->type, FALSE, input->name, NULL, &input->error);
}

/* Whether tokens come before the sentence's, for which the mask has places too. */
static gboolean
has_cached_tokens(const Sentence *self)
{
  for (guint i = 0; i < self->inputs->inputs->len; i++) {
    const BurinInput *cache = self->inputs->inputs->pdata[i];
    if (cache->role != BURIN_ROLE_CACHE || !burin_input_goes_with(cache, self->target))
      continue;
    int axis = burin_cache_find_growing_axis(cache, self->target);
    const BurinTensor *given = burin_datum_as_tensor(cache->datum);
    if (axis >= 0 && (given != NULL ? given->dims[axis] : get_fixed_size(self, cache, axis, 0)) > 0)
      return TRUE;
  }
  return FALSE;
}

static void
mask_padding(const Sentence *self, BurinInput *mask)
{
  give(self, mask, NULL, 0);
  /* A mask that is added to the scores has 0 for a token. */
  gboolean is_added =
      burin_dtype_is_float(mask->type->dtype) &&
      burin_input_is_read_by(burin_model_lookup(self->model, mask->value_id), "Add", -1);
  if (mask->error == NULL && !has_cached_tokens(self) && !is_added &&
      burin_mask_has_item_rows(mask->name, mask->type, self->target->type))
    return;
  g_clear_pointer(&mask->datum, burin_datum_unref);
  g_clear_error(&mask->error);
  burin_fail(&mask->error, _("the text is padded, and it is not clear where this mask has the "
                             "places of the padding. Give the mask too"));
}

static void
give_companions(const Sentence *self)
{
  gboolean is_padded = self->length > self->ids->len;
  gboolean has_mask = FALSE;
  for (guint i = 0; i < self->inputs->inputs->len; i++) {
    BurinInput *input = self->inputs->inputs->pdata[i];
    if (input == self->target || input->role == BURIN_ROLE_NONE ||
        !burin_input_goes_with(input, self->target))
      continue;
    has_mask |= input->role == BURIN_ROLE_MASK;
    if (is_given(self->setup, input))
      continue;
    withdraw(input);
    if (input->role == BURIN_ROLE_TOKEN_TYPES)
      give(self, input, self->types, self->padding.type);
    else if (input->role == BURIN_ROLE_MASK && is_padded)
      mask_padding(self, input);
  }
  if (is_padded && !has_mask)
    burin_add_notice(self->inputs->notices,
                     _("The model has no input for a mask, so it is not told of the padding."));
}

static gboolean
give_tokens(BurinInputs *inputs, const BurinInputSetup *setup, BurinModel *model,
            BurinInput *target, GError **error)
{
  g_auto(Sentence) self = {.inputs = inputs, .setup = setup, .model = model, .target = target};
  gint64 table_size = burin_input_find_table_size(burin_model_lookup(model, target->value_id));
  if (!encode(&self, error) || !check_table(&self, table_size, error) || !lay_out(&self, error))
    return FALSE;
  give(&self, target, self.ids, self.padding.id);
  give_companions(&self);
  return TRUE;
}

/* For a model that has its tokenizer inside. */
static gboolean
give_string(BurinInput *target, const char *text, GError **error)
{
  if (!g_utf8_validate(text, -1, NULL))
    return burin_fail(error, _("the text is not valid UTF-8"));
  g_autoptr(BurinTensor) tensor = burin_tensor_new(BURIN_DTYPE_STRING, 0, NULL, NULL);
  burin_tensor_set_string(tensor, 0, text, -1);
  target->source = g_strdup(_("from the text"));
  target->datum =
      burin_datum_fit(BURIN_DATUM(tensor), target->type, TRUE, target->name, NULL, error);
  return target->datum != NULL;
}

static BurinInput *
find_only_string(const BurinInputs *inputs, BurinModel *model)
{
  BurinInput *found = NULL;
  guint count = 0;
  for (guint i = 0; i < inputs->inputs->len; i++) {
    BurinInput *input = inputs->inputs->pdata[i];
    if (burin_type_is_tensor(input->type) && input->type->dtype == BURIN_DTYPE_STRING &&
        !burin_value_is_initializer(burin_model_lookup(model, input->value_id))) {
      found = input;
      count++;
    }
  }
  return count == 1 ? found : NULL;
}

void
burin_inputs_read_sentence(BurinInputs *inputs, const BurinInputSetup *setup, BurinModel *model)
{
  if (setup->sentence == NULL || setup->sentence[0] == '\0')
    return;
  BurinInput *ids = burin_inputs_find_sentence_input(inputs);
  BurinInput *target = ids != NULL ? ids : find_only_string(inputs, model);
  if (target == NULL) {
    burin_fail(inputs->error == NULL ? &inputs->error : NULL,
               _("The text has nowhere to go: the model has no input of token ids, nor a single "
                 "one of strings"));
    return;
  }

  g_autoptr(GError) error = NULL;
  gboolean is_given_twice = is_given(setup, target);
  withdraw(target);
  if (is_given_twice)
    burin_fail(&error, _("it is given both as text and in another way. Leave out one of them"));
  else if (ids != NULL)
    give_tokens(inputs, setup, model, target, &error);
  else
    give_string(target, setup->sentence, &error);
  if (error != NULL) {
    withdraw(target);
    target->source = g_strdup("");
    target->error = g_steal_pointer(&error);
  }
}

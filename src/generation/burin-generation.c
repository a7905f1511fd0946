/* Starts a generation, chooses its tokens from the logits, and puts them into words. */

#include "generation/burin-generation.h"

#include "generation/burin-end-tokens.h"
#include "generation/burin-token-steps.h"
#include "inputs/burin-sentence.h"
#include "tensor/burin-datum.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static void
token_clear(gpointer token)
{
  g_ref_string_release(((BurinToken *)token)->word);
}

GArray *
burin_tokens_new(void)
{
  GArray *tokens = g_array_new(FALSE, FALSE, sizeof(BurinToken));
  g_array_set_clear_func(tokens, token_clear);
  return tokens;
}

GArray *
burin_tokens_copy(const GArray *tokens)
{
  GArray *copy = g_array_append_vals(burin_tokens_new(), tokens->data, tokens->len);
  for (guint i = 0; i < copy->len; i++)
    g_ref_string_acquire(g_array_index(copy, BurinToken, i).word);
  return copy;
}

void
burin_generation_free(BurinGeneration *self)
{
  g_object_unref(self->model);
  g_clear_pointer(&self->feeds, g_array_unref);
  g_clear_pointer(&self->prompt, burin_inputs_unref);
  g_clear_pointer(&self->inputs, burin_inputs_unref);
  g_clear_pointer(&self->end_tokens, g_array_unref);
  g_clear_pointer(&self->tokenizer, burin_tokenizer_unref);
  g_array_unref(self->tokens);
  g_ptr_array_unref(self->notices);
  g_free(self);
}

/* Ids can be generated without one, so its absence is no failure. */
static gboolean
open_tokenizer(BurinGeneration *self, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr(GError) failure = NULL;
  self->tokenizer = path != NULL ? burin_tokenizer_open(path, cancellable, &failure) : NULL;
  if (failure != NULL)
    burin_add_notice(self->notices, _("The tokens will not be put into words. %s"),
                     failure->message);
  return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

BurinGeneration *
burin_generation_new(BurinModel *model, const char *model_path, const BurinInputSetup *setup,
                     const BurinInputs *inputs, GCancellable *cancellable, GError **error)
{
  g_autoptr(BurinGeneration) self = g_new(BurinGeneration, 1);
  *self = (BurinGeneration){
      .model = g_object_ref(model),
      .tokens = burin_tokens_new(),
      .notices = g_ptr_array_new_with_free_func(g_free),
  };
  if (!burin_inputs_check(inputs, error))
    return NULL;
  self->feeds = burin_pairing_new(model, inputs, setup->pairs, error);
  if (self->feeds == NULL || !burin_pairing_check(self->feeds, model, inputs, error))
    return NULL;
  while (g_array_index(self->feeds, BurinFeed, self->ids_index).kind != BURIN_FEED_TOKEN)
    self->ids_index++;

  g_autofree char *tokenizer = burin_input_setup_dup_tokenizer(setup, model_path);
  if (!burin_generation_set_prompt(self, inputs, error) ||
      !open_tokenizer(self, tokenizer, cancellable, error))
    return NULL;
  self->end_tokens = burin_end_tokens_find(setup->end_tokens, model_path, tokenizer,
                                           self->tokenizer, self->notices, error);
  return self->end_tokens != NULL ? g_steal_pointer(&self) : NULL;
}

/* The scores of the next token, as float64. A model may give those of the last place alone. */
static BurinTensor *
dup_last_row(BurinGeneration *self, BurinTensor *logits, const char *name, GError **error)
{
  const BurinInput *ids = self->inputs->inputs->pdata[self->ids_index];
  gint64 vocabulary = burin_input_find_table_size(burin_model_lookup(self->model, ids->value_id));
  gint64 n_places;
  gint64 last = burin_generation_find_last_place(self, &n_places);
  gint64 width = logits->rank > 0 ? logits->dims[logits->rank - 1] : 0;
  gint64 n_rows = width > 0 ? logits->count / width : 0;
  /* Either may be padded, but a hidden state or a few classes are far from the vocabulary. */
  gboolean is_wide = vocabulary == 0 || (width > vocabulary / 2 && width < vocabulary * 2);
  if (burin_dtype_is_float(logits->dtype) && is_wide &&
      (n_rows == n_places || (n_rows == 1 && last == n_places - 1))) {
    g_autoptr(BurinTensor) row =
        burin_tensor_new_view(logits, MIN(last, n_rows - 1) * width, 1, &width);
    return burin_tensor_convert(row, BURIN_DTYPE_FLOAT64, error);
  }
  g_autofree char *shape = burin_dims_to_string(logits->rank, logits->dims);
  if (is_wide)
    burin_fail(error, _("“%s” has the shape %s, so it does not score the token after place %lld"),
               name, shape, (long long)last);
  else
    burin_fail(
        error,
        _("The model is no decoder: “%s” has the shape %s, so it does not score the %lld tokens of the vocabulary"),
        name, shape, (long long)vocabulary);
  return NULL;
}

/* Of equal scores the first wins, as in NumPy. */
static gboolean
find_likeliest(const BurinTensor *row, const char *name, BurinToken *token, GError **error)
{
  const double *scores = row->data;
  *token = (BurinToken){.id = 0, .runner_up = -1};
  for (gint64 i = 0; i < row->count; i++) {
    if (isnan(scores[i]))
      return burin_fail(error, _("“%s” has a NaN, so no token is the likeliest"), name);
    if (scores[i] > scores[token->id]) {
      token->runner_up = token->id;
      token->id = i;
    } else if (i > 0 && (token->runner_up < 0 || scores[i] > scores[token->runner_up])) {
      token->runner_up = i;
    }
  }
  double best = scores[token->id];
  if (isinf(best))
    return burin_fail(
        error, _("The highest score in “%s” is infinite, so no token is the likeliest"), name);
  double sum = 0;
  for (gint64 i = 0; i < row->count; i++)
    sum += exp(scores[i] - best);
  token->probability = 1 / sum;
  token->lead = token->runner_up >= 0 ? best - scores[token->runner_up] : INFINITY;
  return TRUE;
}

gboolean
burin_generation_choose(BurinGeneration *self, BurinFetchFunc fetch, gpointer data, GError **error)
{
  guint id = g_array_index(self->feeds, BurinFeed, self->ids_index).output_id;
  const char *name = burin_value_get_name(burin_model_lookup(self->model, id));
  burin_generation_reopen(self);
  g_autoptr(BurinDatum) logits = fetch(data, id, error);
  if (logits == NULL)
    return FALSE;
  if (burin_datum_as_tensor(logits) == NULL)
    return burin_fail(error, _("“%s” is not a tensor"), name);

  BurinToken token;
  g_autoptr(BurinTensor) row = dup_last_row(self, burin_datum_as_tensor(logits), name, error);
  if (row == NULL || !find_likeliest(row, name, &token, error))
    return FALSE;
  g_autofree char *word = burin_generation_dup_word(self, token.id);
  token.word = g_ref_string_new(word);
  g_array_append_val(self->tokens, token);
  return TRUE;
}

void
burin_generation_reopen(BurinGeneration *self)
{
  g_array_set_size(self->tokens, self->pass);
}

gboolean
burin_generation_has_ended(const BurinGeneration *self)
{
  for (guint i = 0; self->tokens->len > self->pass && i < self->end_tokens->len; i++)
    if (g_array_index(self->tokens, BurinToken, self->pass).id ==
        g_array_index(self->end_tokens, gint64, i))
      return TRUE;
  return FALSE;
}

gboolean
burin_generation_advance(BurinGeneration *self, BurinFetchFunc fetch, gpointer data, GError **error)
{
  g_return_val_if_fail(self->tokens->len > self->pass, FALSE);
  gint64 token = g_array_index(self->tokens, BurinToken, self->pass).id;
  BurinInputs *next = burin_generation_make_next_inputs(self, token, fetch, data, error);
  if (next == NULL)
    return FALSE;
  burin_inputs_unref(self->inputs);
  self->inputs = next;
  self->pass++;
  return TRUE;
}

void
burin_generation_rewind(BurinGeneration *self)
{
  burin_inputs_unref(self->inputs);
  self->inputs = burin_inputs_ref(self->prompt);
  self->pass = 0;
  burin_generation_reopen(self);
}

/* NULL without a tokenizer. One that fails is dropped, so that it is said once. */
static char *
decode(BurinGeneration *self, const gint64 *ids, guint count, gboolean keeps_special)
{
  g_autoptr(GError) error = NULL;
  char *text = self->tokenizer != NULL ? burin_tokenizer_decode(self->tokenizer, ids, count,
                                                                keeps_special, NULL, &error)
                                       : NULL;
  if (error != NULL) {
    burin_add_notice(self->notices, _("The tokens will not be put into words. %s"), error->message);
    g_clear_pointer(&self->tokenizer, burin_tokenizer_unref);
  }
  return text;
}

char *
burin_generation_dup_text(BurinGeneration *self)
{
  g_autofree gint64 *ids = g_new(gint64, self->tokens->len + 1);
  for (guint i = 0; i < self->tokens->len; i++)
    ids[i] = g_array_index(self->tokens, BurinToken, i).id;
  char *text = decode(self, ids, self->tokens->len, FALSE);
  return text != NULL ? text : g_strdup("");
}

char *
burin_generation_dup_word(BurinGeneration *self, gint64 id)
{
  g_autofree char *word = decode(self, &id, 1, TRUE);
  return word != NULL && word[0] != '\0' ? g_steal_pointer(&word)
                                         : g_strdup_printf("%" G_GINT64_FORMAT, id);
}

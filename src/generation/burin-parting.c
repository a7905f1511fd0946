/* Generates with two decoders side by side, and says where they part. */

#include "generation/burin-parting.h"

#include "base/burin-text.h"
#include "tensor/burin-datum.h"

#include <glib/gi18n-lib.h>

void
burin_parting_free(BurinParting *self)
{
  for (int side = 0; side < 2; side++) {
    g_array_unref(self->tokens[side]);
    g_free(self->texts[side]);
  }
  g_ptr_array_unref(self->notices);
  g_free(self);
}

static const BurinTensor *
get_prompt(const BurinGeneration *generation)
{
  return burin_datum_as_tensor(
      ((BurinInput *)generation->prompt->inputs->pdata[generation->ids_index])->datum);
}

static gboolean
have_one_prompt(BurinGeneration *const sides[2])
{
  gboolean are_same = sides[0]->n_prompt_tokens == sides[1]->n_prompt_tokens;
  for (guint i = 0; are_same && i < sides[0]->n_prompt_tokens; i++)
    are_same = burin_tensor_get_int(get_prompt(sides[0]), i) ==
               burin_tensor_get_int(get_prompt(sides[1]), i);
  return are_same;
}

static gint64
get_id(const GArray *tokens, guint index)
{
  return g_array_index(tokens, BurinToken, index).id;
}

static void
take_notices(BurinParting *self, GPtrArray *notices)
{
  for (guint i = 0; i < notices->len; i++)
    if (!g_ptr_array_find_with_equal_func(self->notices, notices->pdata[i], g_str_equal, NULL))
      g_ptr_array_add(self->notices, g_strdup(notices->pdata[i]));
}

BurinParting *
burin_parting_find(BurinGeneration *const sides[2], BurinRuntime *const runtimes[2], guint count,
                   BurinTokenProgress progress, GError **error)
{
  if (!have_one_prompt(sides)) {
    burin_fail(
        error,
        _("The two decoders get different ids as their prompt, so their tokens cannot be compared"));
    return NULL;
  }
  BurinParting found = {0};
  while (found.n_agreed < count && !found.has_parted && !found.has_ended) {
    if (progress.func != NULL)
      progress.func((double)found.n_agreed / count, progress.data);
    for (int side = 0; side < 2; side++) {
      if (!burin_generation_step(sides[side], runtimes[side], &(double){0}, error)) {
        g_prefix_error(error, "%s",
                       side == 0 ? _("The first decoder: ") : _("The second decoder: "));
        return NULL;
      }
    }
    found.has_parted =
        get_id(sides[0]->tokens, found.n_agreed) != get_id(sides[1]->tokens, found.n_agreed);
    found.has_ended = !found.has_parted && (burin_generation_has_ended(sides[0]) ||
                                            burin_generation_has_ended(sides[1]));
    found.n_agreed += !found.has_parted;
  }

  found.notices = g_ptr_array_new_with_free_func(g_free);
  for (int side = 0; side < 2; side++) {
    found.tokens[side] = burin_tokens_copy(sides[side]->tokens);
    found.texts[side] = burin_generation_dup_text(sides[side]);
    take_notices(&found, sides[side]->notices);
    burin_runtime_take_notices(runtimes[side], found.notices);
  }
  return g_memdup2(&found, sizeof found);
}

char *
burin_parting_dup_verdict(const BurinParting *self, const char *const names[2])
{
  if (!self->has_parted)
    return g_strdup_printf(self->has_ended ? _("They agree to the end of the text, at token %u.")
                                           : _("They agree as far as token %u."),
                           self->n_agreed);

  GString *text = g_string_new(NULL);
  g_string_printf(text, _("They part at token %u."), self->n_agreed + 1);
  for (int side = 0; side < 2; side++) {
    const BurinToken *token = &g_array_index(self->tokens[side], BurinToken, self->n_agreed);
    g_autofree char *name = burin_printable(names[side]);
    g_autofree char *word = burin_printable(token->word);
    g_string_append_c(text, '\n');
    g_string_append_printf(
        text, _("%s chooses “%s” (id %lld) at %.1f%%, with a logit %.3g above the next."), name,
        word, (long long)token->id, 100 * token->probability, token->lead);
  }
  return g_string_free(text, FALSE);
}

void
burin_tokens_add_json(const GArray *tokens, const char *text, JsonBuilder *json)
{
  burin_json_begin_array(json, "tokens");
  for (guint i = 0; i < tokens->len; i++)
    burin_json_add_int(json, NULL, get_id(tokens, i));
  json_builder_end_array(json);
  burin_json_add_text(json, "text", text);
  burin_json_begin_array(json, "probabilities");
  for (guint i = 0; i < tokens->len; i++)
    burin_json_add_double(json, NULL, g_array_index(tokens, BurinToken, i).probability);
  json_builder_end_array(json);
}

void
burin_parting_add_json(const BurinParting *self, JsonBuilder *json)
{
  burin_json_add_boolean(json, "same", !self->has_parted);
  if (self->has_parted)
    burin_json_add_int(json, "first_different_token", self->n_agreed + 1);
  else
    burin_json_add_text(json, "first_different_token", NULL);
  burin_json_begin_array(json, "sides");
  for (int side = 0; side < 2; side++) {
    burin_json_begin_object(json, NULL);
    burin_tokens_add_json(self->tokens[side], self->texts[side], json);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
}

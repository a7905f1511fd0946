/* Profiles a decoder's prompt apart from its later tokens, which cost their time elsewhere. */

#include "profile/burin-profile-private.h"

#include "generation/burin-generation-loop.h"

#include <glib/gi18n-lib.h>

enum { GENERATING, PROMPT, LAST_TOKEN, N_STAGES };

typedef struct {
  const BurinProfileOptions *options;
  int stage;
} StagedProgress;

static void
report_stage(double fraction, gpointer data)
{
  const StagedProgress *self = data;
  if (self->options->on_progress != NULL)
    self->options->on_progress((self->stage + fraction) / N_STAGES, self->options->progress_data);
}

static gboolean
generate(BurinGeneration *generation, guint n_tokens, StagedProgress *progress,
         BurinTokenSpeed *speed, GError **error)
{
  const BurinProfileOptions *options = progress->options;
  BurinRuntimeChoice own = {.threads = options->n_threads};
  g_autoptr(BurinRuntime) runtime =
      burin_runtime_new(options->runtime != NULL ? options->runtime : &own);
  burin_runtime_set_cancellable(runtime, options->cancellable);
  *speed = (BurinTokenSpeed){.n_prompt_tokens = generation->n_prompt_tokens, .n_tokens = n_tokens};
  if (burin_generation_run(generation, runtime, n_tokens,
                           (BurinTokenProgress){report_stage, progress}, &speed->tokens_per_second,
                           error))
    return TRUE;
  if (options->culprit != NULL)
    *options->culprit = burin_runtime_get_culprit(runtime);
  return FALSE;
}

gboolean
burin_profile_measure_generations(guint count, BurinGeneration *const *generations, guint n_tokens,
                                  const BurinProfileOptions *options, BurinProfile **profiles,
                                  GError **error)
{
  if (n_tokens < 2)
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("The prompt gives the first token, so a profile needs at least 2"));
  StagedProgress progress = {.options = options, .stage = GENERATING};
  g_autofree BurinTokenSpeed *speeds = g_new(BurinTokenSpeed, count);
  g_autofree BurinModel **models = g_new(BurinModel *, count);
  g_autofree BurinInputs **first = g_new(BurinInputs *, count);
  g_autofree BurinInputs **last = g_new(BurinInputs *, count);
  for (guint i = 0; i < count; i++) {
    if (!generate(generations[i], n_tokens, &progress, &speeds[i], error))
      return FALSE;
    models[i] = generations[i]->model;
    first[i] = generations[i]->prompt;
    last[i] = generations[i]->inputs;
  }

  BurinProfileOptions staged = *options;
  staged.on_progress = report_stage;
  staged.progress_data = &progress;
  g_autofree BurinProfile **prompts = g_new0(BurinProfile *, count);
  progress.stage = PROMPT;
  if (!burin_profile_measure_in_turn(count, models, first, &staged, prompts, error))
    return FALSE;
  progress.stage = LAST_TOKEN;
  gboolean is_measured =
      burin_profile_measure_in_turn(count, models, last, &staged, profiles, error);
  for (guint i = 0; i < count; i++) {
    g_autoptr(BurinProfile) prompt = prompts[i];
    if (!is_measured)
      continue;
    speeds[i].prompt_time = prompt->timing.median;
    prompt->speed = profiles[i]->speed = speeds[i];
    profiles[i]->prompt = g_steal_pointer(&prompt);
    g_ptr_array_extend(profiles[i]->notices, generations[i]->notices,
                       (GCopyFunc)(GCallback)g_strdup, NULL);
  }
  return is_measured;
}

static double
get_prompt_rate(const BurinTokenSpeed *speed)
{
  return 1000 * speed->n_prompt_tokens / MAX(speed->prompt_time, 1e-9);
}

char *
burin_profile_dup_token_speed(const BurinProfile *self)
{
  const BurinTokenSpeed *speed = &self->speed;
  if (speed->n_tokens == 0)
    return NULL;
  g_autofree char *prompt_time = burin_format_time(speed->prompt_time);
  g_autofree char *token_time = burin_format_time(1000 / speed->tokens_per_second);
  if (self->prompt == NULL)
    return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE,
                                       "The prompt, of %u token: %s, or %.1f tokens a second.",
                                       "The prompt, of %u tokens: %s, or %.1f tokens a second.",
                                       speed->n_prompt_tokens),
                           speed->n_prompt_tokens, prompt_time, get_prompt_rate(speed));
  return g_strdup_printf(
      _("Later tokens: %s each, or %.1f tokens a second. The times below are of token %u."),
      token_time, speed->tokens_per_second, speed->n_tokens);
}

void
burin_profile_add_generation_json(const BurinProfile *self, JsonBuilder *json)
{
  burin_json_begin_object(json, "generation");
  burin_json_add_int(json, "prompt_tokens", self->speed.n_prompt_tokens);
  burin_json_add_double(json, "prompt_ms", self->speed.prompt_time);
  burin_json_add_double(json, "prompt_tokens_per_second", get_prompt_rate(&self->speed));
  burin_json_add_int(json, "tokens", self->speed.n_tokens);
  burin_json_add_double(json, "tokens_per_second", self->speed.tokens_per_second);
  json_builder_end_object(json);
  burin_json_begin_object(json, "prompt");
  burin_profile_add_json(self->prompt, json);
  json_builder_end_object(json);
}

/* Reads one sample after another, and keeps account of the bad ones, the worst and the notices. */
#include "samples/burin-sample-walk.h"

#include "inputs/burin-sentence.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* A notice that names its file is a new one for each sample. */
#define MOST_NOTICES 20
/* Further bad samples keep only their name and their fault. */
#define MOST_FAILED_SETUPS 200

static void
finding_free(gpointer data)
{
  BurinSampleFinding *finding = data;

  burin_sample_free(finding->sample);
  g_clear_pointer(&finding->setup, burin_input_setup_free);
  g_free(finding->text);
  g_free(finding);
}

void
burin_sample_report_free(BurinSampleReport *self)
{
  g_ptr_array_unref(self->failed);
  g_ptr_array_unref(self->worst);
  g_ptr_array_unref(self->notices);
  g_free(self);
}

char *
burin_sample_report_dup_extent(const BurinSampleReport *self)
{
  GString *text = g_string_new(NULL);

  g_string_printf(text,
                  g_dngettext(GETTEXT_PACKAGE, "Over %u sample.", "Over %u samples.", self->n_done),
                  self->n_done);
  if (self->failed->len > 0)
    g_string_append_printf(text,
                           g_dngettext(GETTEXT_PACKAGE, " %u other could not be used.",
                                       " %u others could not be used.", self->failed->len),
                           self->failed->len);
  return g_string_free(text, FALSE);
}

/* Numbers that stand alone may differ, as in how far each text is padded. */
static gboolean
say_the_same(gconstpointer first, gconstpointer second)
{
  const char *a = first;
  const char *b = second;

  while (*a != '\0' && *a == *b) {
    gboolean ends_word = *a == ' ';

    a++;
    b++;
    if (ends_word) {
      a += strspn(a, "0123456789");
      b += strspn(b, "0123456789");
    }
  }
  return *a == *b;
}

void
burin_sample_walk_add_notices(BurinSampleWalk *self, GPtrArray *notices)
{
  GPtrArray *told = self->report->notices;

  for (guint i = 0; i < notices->len && told->len <= MOST_NOTICES; i++) {
    if (g_ptr_array_find_with_equal_func(told, notices->pdata[i], say_the_same, NULL))
      continue;

    const char *notice =
        told->len < MOST_NOTICES ? notices->pdata[i] : _("Further notices are left out.");

    g_ptr_array_add(told, g_strdup(notice));
    if (self->options.on_notice != NULL)
      self->options.on_notice(notice, self->options.data);
  }
}

/* Finds what is wrong apart from the samples, so that it is not blamed on each of them: a bundle
 * that cannot be read, or for text a missing tokenizer. */
static gboolean
check_setup(BurinSampleWalk *self, GError **error)
{
  g_autoptr(BurinSample) sample = burin_sample_set_dup(self->set, 0);
  g_autoptr(BurinInputSetup) setup = burin_input_setup_copy(self->setup);
  gboolean is_text = sample->kind == BURIN_SAMPLE_LINE;
  BurinSample word = {.kind = BURIN_SAMPLE_LINE, .content = "a"};

  if (is_text && !burin_sample_apply(&word, setup, self->model, NULL, error))
    return FALSE;
  if (!is_text)
    g_clear_pointer(&setup->sentence, g_free);

  g_autoptr(BurinInputs) inputs = burin_inputs_resolve(setup, self->model);

  return (!is_text && inputs->error == NULL) || burin_inputs_check(inputs, error);
}

BurinSampleWalk *
burin_sample_walk_new(BurinModel *model, const BurinSampleOptions *options, GError **error)
{
  g_autoptr(BurinSampleWalk) self = g_new0(BurinSampleWalk, 1);
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);

  self->model = model;
  self->options = *options;
  self->setup = burin_input_setup_copy(options->setup);
  g_free(self->setup->tokenizer);
  self->setup->tokenizer = burin_input_setup_dup_tokenizer(options->setup, options->model_path);
  self->report = g_new0(BurinSampleReport, 1);
  self->report->failed = g_ptr_array_new_with_free_func(finding_free);
  self->report->worst = g_ptr_array_new_with_free_func(finding_free);
  self->report->notices = g_ptr_array_new_with_free_func(g_free);
  self->set = burin_sample_set_open(options->setup->samples, options->cancellable, notices, error);
  burin_sample_walk_add_notices(self, notices);
  if (self->set == NULL || !check_setup(self, error))
    return NULL;
  self->report->n_samples = burin_sample_set_get_count(self->set);
  return g_steal_pointer(&self);
}

void
burin_sample_walk_free(BurinSampleWalk *self)
{
  g_clear_pointer(&self->finding, finding_free);
  g_clear_pointer(&self->inputs, burin_inputs_unref);
  g_clear_pointer(&self->named_inputs, g_hash_table_unref);
  g_clear_pointer(&self->set, burin_sample_set_free);
  g_clear_pointer(&self->report, burin_sample_report_free);
  burin_input_setup_free(self->setup);
  g_clear_error(&self->error);
  g_free(self);
}

void
burin_sample_walk_stop(BurinSampleWalk *self, const GError *error)
{
  if (self->error == NULL)
    self->error = g_error_copy(error);
}

/* A crash or a hang may be this sample's doing, and the runtime starts again for the next. */
static gboolean
concerns_all_samples(const GError *error)
{
  if (error->domain == BURIN_HELPER_ERROR)
    return error->code != BURIN_HELPER_ERROR_CRASH && error->code != BURIN_HELPER_ERROR_HANG;
  return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

/* The whole path would push the cause out of sight. */
static char *
dup_fault(const BurinSample *sample, const GError *error)
{
  GString *text = g_string_new(error->message);

  if (sample->kind != BURIN_SAMPLE_LINE)
    g_string_replace(text, sample->content, sample->name, 0);
  return g_string_free(text, FALSE);
}

void
burin_sample_walk_fail(BurinSampleWalk *self, const GError *error)
{
  if (concerns_all_samples(error)) {
    burin_sample_walk_stop(self, error);
    return;
  }

  BurinSampleFinding *finding = g_steal_pointer(&self->finding);

  finding->has_failed = finding->is_faulty = TRUE;
  g_free(finding->text);
  finding->text = dup_fault(finding->sample, error);
  if (self->report->failed->len >= MOST_FAILED_SETUPS)
    g_clear_pointer(&finding->setup, burin_input_setup_free);
  g_ptr_array_add(self->report->failed, finding);
  if (self->options.on_failure != NULL)
    self->options.on_failure(finding, self->options.data);
}

gboolean
burin_sample_walk_run(BurinSampleWalk *self, BurinRuntime *runtime, const BurinRunRequest *request,
                      const char *prefix)
{
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GError) error = NULL;

  burin_runtime_set_cancellable(runtime, self->options.cancellable);

  gboolean is_loaded = burin_runtime_prepare(runtime, request, &error);
  gboolean has_run = is_loaded && burin_runtime_run(runtime, &error);

  burin_runtime_take_notices(runtime, notices);
  burin_sample_walk_add_notices(self, notices);
  if (has_run)
    return TRUE;
  if (prefix != NULL && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_prefix_error(&error, "%s", prefix);
  /* Once a sample has run, the model is known to be sound. */
  if (self->report->n_done == 0 &&
      (!is_loaded || g_error_matches(error, BURIN_ERROR, BURIN_ERROR_UNSUPPORTED)))
    burin_sample_walk_stop(self, error);
  else
    burin_sample_walk_fail(self, error);
  return FALSE;
}

static gboolean
is_worse(const BurinSampleFinding *a, const BurinSampleFinding *b)
{
  return a->is_faulty != b->is_faulty ? a->is_faulty : a->badness > b->badness;
}

static void
count_as_done(BurinSampleWalk *self, BurinSampleFinding *finding)
{
  GPtrArray *worst = self->report->worst;
  guint place = worst->len;

  self->report->n_done++;
  self->report->n_faulty += finding->is_faulty;
  while (place > 0 && is_worse(finding, worst->pdata[place - 1]))
    place--;
  g_ptr_array_insert(worst, (int)place, finding);
  if (worst->len > self->options.n_worst)
    g_ptr_array_remove_index(worst, worst->len - 1);
}

/* Whether an input is at fault that the user has chosen, and the sample has left as it was. */
static gboolean
has_bad_choice(BurinSampleWalk *self)
{
  for (guint i = 0; i < self->inputs->inputs->len; i++) {
    const BurinInput *input = self->inputs->inputs->pdata[i];
    const BurinInputSpec *spec = burin_input_setup_get(self->finding->setup, input->name);

    if (input->error != NULL && spec->kind != BURIN_INPUT_AUTOMATIC &&
        !g_str_equal(spec->text, self->finding->sample->content))
      return TRUE;
  }
  return FALSE;
}

/* Their sizes may follow those of the sample, so the notice does not give them. */
static void
tell_of_generated_inputs(const BurinInputs *inputs, GPtrArray *notices)
{
  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];

    if (input->is_left_out && input->role == BURIN_ROLE_NONE)
      burin_add_notice(notices, _("The input “%s” is generated, since no sample gives it."),
                       input->name);
  }
}

static gboolean
is_named_by_any_sample(BurinSampleWalk *self, const BurinInput *input)
{
  if (self->named_inputs == NULL) {
    self->named_inputs = g_hash_table_new(NULL, NULL);
    for (guint i = 0;
         i < self->report->n_samples && !g_cancellable_is_cancelled(self->options.cancellable);
         i++) {
      g_autoptr(BurinSample) sample = burin_sample_set_dup(self->set, i);

      burin_sample_collect_named_inputs(sample, self->model, self->named_inputs);
    }
  }
  return g_hash_table_contains(self->named_inputs, GUINT_TO_POINTER(input->value_id));
}

/* Among real values, a generated one would pass for data. */
static gboolean
check_complete(BurinSampleWalk *self, GError **error)
{
  for (guint i = 0; i < self->inputs->inputs->len; i++) {
    const BurinInput *input = self->inputs->inputs->pdata[i];

    if (input->is_left_out && is_named_by_any_sample(self, input))
      return burin_fail(error, _("It has no “%s”, which other samples have"), input->name);
  }
  return TRUE;
}

/* If not, a sample that the model has no place for may be a stray one. */
static gboolean
is_of_one_kind(BurinSampleWalk *self)
{
  for (guint i = 0; i < self->report->n_samples; i++) {
    g_autoptr(BurinSample) other = burin_sample_set_dup(self->set, i);

    if (other->kind != self->finding->sample->kind)
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_sample(BurinSampleWalk *self)
{
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GError) error = NULL;
  BurinSampleFinding *finding = self->finding = g_new0(BurinSampleFinding, 1);

  finding->sample = burin_sample_set_dup(self->set, self->next++);
  finding->setup = burin_input_setup_copy(self->setup);
  finding->sqnr = finding->agreement = NAN;
  if (!burin_sample_apply(finding->sample, finding->setup, self->model, notices, &error)) {
    g_clear_pointer(&finding->setup, burin_input_setup_free);
    if (g_error_matches(error, BURIN_ERROR, BURIN_ERROR_USAGE) && self->next == 1 &&
        is_of_one_kind(self))
      burin_sample_walk_stop(self, error);
    else
      burin_sample_walk_fail(self, error);
    return FALSE;
  }
  self->inputs = burin_inputs_resolve(finding->setup, self->model);
  if (!burin_inputs_check(self->inputs, &error) || !check_complete(self, &error)) {
    if (self->report->n_done == 0 && has_bad_choice(self))
      burin_sample_walk_stop(self, error);
    else
      burin_sample_walk_fail(self, error);
    return FALSE;
  }
  tell_of_generated_inputs(self->inputs, notices);
  burin_sample_walk_add_notices(self, notices);
  burin_sample_walk_add_notices(self, self->inputs->notices);
  return TRUE;
}

gboolean
burin_sample_walk_next(BurinSampleWalk *self)
{
  if (self->error == NULL && self->finding != NULL)
    count_as_done(self, g_steal_pointer(&self->finding));
  while (self->error == NULL && self->next < self->report->n_samples &&
         !g_cancellable_set_error_if_cancelled(self->options.cancellable, &self->error)) {
    g_clear_pointer(&self->inputs, burin_inputs_unref);
    if (self->options.on_progress != NULL)
      self->options.on_progress((double)self->next / self->report->n_samples, self->options.data);
    if (read_sample(self))
      return TRUE;
  }
  return FALSE;
}

BurinSampleReport *
burin_sample_walk_finish(BurinSampleWalk *self, GError **error)
{
  if (self->error != NULL) {
    g_propagate_error(error, g_steal_pointer(&self->error));
    return NULL;
  }
  if (self->report->n_done > 0)
    return g_steal_pointer(&self->report);

  const BurinSampleFinding *first = self->report->failed->pdata[0];

  burin_fail(error, _("No sample could be used. The first is “%s”: %s"), first->sample->name,
             first->text);
  return NULL;
}

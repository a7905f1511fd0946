/* Resolves a set-up against a model into one value, or one error, for each input. */

#include "inputs/burin-inputs.h"

#include "inputs/burin-bundle.h"
#include "inputs/burin-input-private.h"
#include "inputs/burin-picture-note.h"
#include "inputs/burin-sample-rate.h"

#include <glib/gi18n-lib.h>

static void
input_free(gpointer data)
{
  BurinInput *input = data;
  g_free(input->name);
  g_free(input->source);
  g_clear_pointer(&input->type, burin_type_unref);
  g_clear_pointer(&input->datum, burin_datum_unref);
  g_clear_error(&input->error);
  g_free(input);
}

static void
inputs_clear(gpointer data)
{
  BurinInputs *self = data;
  g_ptr_array_unref(self->inputs);
  g_ptr_array_unref(self->notices);
  g_hash_table_unref(self->sizes);
  g_clear_pointer(&self->tokens, g_array_unref);
  g_clear_error(&self->error);
}

static BurinInputs *
inputs_new(GHashTable *sizes)
{
  BurinInputs *self = g_atomic_rc_box_new0(BurinInputs);
  self->inputs = g_ptr_array_new_with_free_func(input_free);
  self->notices = g_ptr_array_new_with_free_func(g_free);
  self->sizes = burin_sizes_copy(sizes);
  return self;
}

BurinInputs *
burin_inputs_copy(const BurinInputs *self)
{
  BurinInputs *copy = inputs_new(self->sizes);
  for (guint i = 0; i < self->inputs->len; i++) {
    const BurinInput *input = self->inputs->pdata[i];
    BurinInput twin = {
        .value_id = input->value_id,
        .name = g_strdup(input->name),
        .role = input->role,
        .type = burin_type_ref(input->type),
        .datum = input->datum != NULL ? burin_datum_ref(input->datum) : NULL,
        .source = g_strdup(input->source),
        .is_left_out = input->is_left_out,
        .follows_tokens = input->follows_tokens,
        .is_written_into = input->is_written_into,
        .sample_rate = input->sample_rate,
    };
    g_ptr_array_add(copy->inputs, g_memdup2(&twin, sizeof twin));
  }
  copy->tokens = self->tokens != NULL ? g_array_copy(self->tokens) : NULL;
  return copy;
}

BurinTensor *
burin_input_get_tensor(const BurinInput *input)
{
  return input != NULL ? burin_datum_as_tensor(input->datum) : NULL;
}

BurinInput *
burin_inputs_find_role(const BurinInputs *self, BurinInputRole role)
{
  for (guint i = 0; i < self->inputs->len; i++)
    if (((BurinInput *)self->inputs->pdata[i])->role == role)
      return self->inputs->pdata[i];
  return NULL;
}

gboolean
burin_inputs_has_given(const BurinInputs *self)
{
  for (guint i = 0; i < self->inputs->len; i++) {
    const BurinInput *input = self->inputs->pdata[i];
    if (input->datum != NULL && !input->is_left_out)
      return TRUE;
  }
  return FALSE;
}

gboolean
burin_inputs_equal(const BurinInputs *a, const BurinInputs *b)
{
  if (a->inputs->len != b->inputs->len || !burin_inputs_check(a, NULL) ||
      !burin_inputs_check(b, NULL))
    return FALSE;
  for (guint i = 0; i < a->inputs->len; i++)
    if (!burin_datum_equal(((BurinInput *)a->inputs->pdata[i])->datum,
                           ((BurinInput *)b->inputs->pdata[i])->datum))
      return FALSE;
  return TRUE;
}

BurinInputs *
burin_inputs_ref(BurinInputs *self)
{
  return g_atomic_rc_box_acquire(self);
}

void
burin_inputs_unref(BurinInputs *self)
{
  g_atomic_rc_box_release_full(self, inputs_clear);
}

static void
name_the_file(GError **error, const char *path)
{
  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("in “%s”, "), name);
}

static BurinDatum *
read_one_value(const char *path, const char *name, BurinType *type, const char *image,
               guint32 *sample_rate, GPtrArray *notices, GError **error)
{
  BurinWantedInput request = {.name = name, .type = type};
  if (burin_bundle_answer(path, &request, 1, image, notices, error) && request.error != NULL) {
    g_propagate_error(error, g_steal_pointer(&request.error));
    name_the_file(error, path);
  }
  g_clear_error(&request.error);
  *sample_rate = request.sample_rate;
  return request.datum;
}

BurinDatum *
burin_datum_from_file(const char *path, const char *name, BurinType *type, const char *image,
                      GPtrArray *notices, GError **error)
{
  guint32 sample_rate;
  BurinDatum *datum = read_one_value(path, name, type, image, &sample_rate, notices, error);

  if (datum != NULL && sample_rate != 0)
    burin_add_notice(notices, _("The sound for “%s” has a sample rate of %u Hz."), name,
                     sample_rate);
  return datum;
}

static gboolean
has_default(BurinModel *model, const BurinInput *input)
{
  return burin_value_is_initializer(burin_model_lookup(model, input->value_id));
}

static void
take_answer(BurinInput *input, BurinWantedInput *request, const char *path)
{
  /* A column that one table lacks may come from another. */
  if (request->datum == NULL &&
      (request->error == NULL ||
       (input->source != NULL &&
        g_error_matches(request->error, BURIN_ERROR, BURIN_ERROR_NOT_FOUND))))
    return;
  g_clear_pointer(&input->datum, burin_datum_unref);
  g_clear_error(&input->error);
  g_free(input->source);
  input->datum = g_steal_pointer(&request->datum);
  input->error = g_steal_pointer(&request->error);
  input->sample_rate = request->sample_rate;
  input->source = g_filename_display_basename(path);
  name_the_file(&input->error, path);
}

/* What the input says of itself comes first, so that the user's options override it. */
static char *
dup_image_options(const BurinInputSetup *setup, BurinModel *model, const BurinInput *input)
{
  BurinValue *value = input != NULL ? burin_model_lookup(model, input->value_id) : NULL;
  g_autofree char *note =
      burin_picture_note_dup(value != NULL ? burin_value_get_input(value) : NULL);
  return g_strjoin(",", note, setup->image, NULL);
}

static void
read_bundle(BurinInputs *self, const BurinInputSetup *setup, BurinModel *model, const char *path)
{
  g_autofree BurinWantedInput *requests = g_new0(BurinWantedInput, self->inputs->len);
  const BurinInput *needed = NULL; /* a picture only answers if there is just one */
  for (guint i = 0; i < self->inputs->len; i++) {
    BurinInput *input = self->inputs->pdata[i];
    needed = has_default(model, input) ? needed : input;
    requests[i] = (BurinWantedInput){
        .name = input->name,
        .type = input->type,
        .has_default = has_default(model, input),
        .role = input->role,
    };
  }
  g_autofree char *image = dup_image_options(setup, model, needed);
  burin_bundle_answer(path, requests, self->inputs->len, image, self->notices,
                      self->error == NULL ? &self->error : NULL);
  for (guint i = 0; i < self->inputs->len; i++) {
    if (burin_input_setup_get(setup, requests[i].name)->kind == BURIN_INPUT_AUTOMATIC)
      take_answer(self->inputs->pdata[i], &requests[i], path);
    g_clear_pointer(&requests[i].datum, burin_datum_unref);
    g_clear_error(&requests[i].error);
  }
}

static void
read_given(BurinInputs *self, const BurinInputSetup *setup, BurinModel *model, BurinInput *input)
{
  const BurinInputSpec *spec = burin_input_setup_get(setup, input->name);
  if (spec->kind == BURIN_INPUT_TYPED) {
    input->source = g_strdup(_("typed in"));
    input->datum = burin_datum_from_text(spec->text, input->type, &input->error);
  } else if (spec->kind == BURIN_INPUT_FILE && spec->text[0] == '\0') {
    input->source = g_strdup("");
    burin_fail(&input->error, _("no file is chosen"));
  } else if (spec->kind == BURIN_INPUT_FILE) {
    input->source = g_filename_display_basename(spec->text);
    g_autofree char *image = dup_image_options(setup, model, input);
    input->datum = read_one_value(spec->text, input->name, input->type, image, &input->sample_rate,
                                  self->notices, &input->error);
  }
}

/* Exporters reuse names loosely and runtimes do not enforce them, so a clash is only a notice. */
static void
bind_sizes(BurinInputs *self, const BurinInput *input)
{
  BurinTensor *tensor = burin_datum_as_tensor(input->datum);
  for (int axis = 0; tensor != NULL && input->type != NULL && axis < input->type->rank; axis++) {
    const char *symbol = burin_dim_get_symbol(input->type->dims[axis]);
    const gint64 *size = symbol != NULL ? g_hash_table_lookup(self->sizes, symbol) : NULL;
    if (size != NULL && *size != tensor->dims[axis])
      burin_add_notice(self->notices, _("The size “%s” is %lld in “%s”, but %lld elsewhere."),
                       symbol, (long long)tensor->dims[axis], input->name, (long long)*size);
    if (symbol != NULL)
      burin_sizes_set(self->sizes, symbol, tensor->dims[axis]);
  }
}

BurinInputs *
burin_inputs_resolve(const BurinInputSetup *setup, BurinModel *model)
{
  BurinInputs *self = inputs_new(setup->sizes);
  BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_inputs(burin_model_get_graph(model))) {
    BurinValue *value = burin_declaration_get_value(entry);
    BurinInput *input = g_new0(BurinInput, 1);
    input->value_id = burin_object_get_id(value);
    input->name = g_strdup(burin_value_get_name(value));
    input->type = burin_type_interpret(burin_declaration_get_stored_type(entry), NULL);
    input->role = burin_input_find_role(value, input->type);
    input->is_written_into = burin_input_is_written_into(value);
    g_ptr_array_add(self->inputs, input);
  }

  for (guint i = 0; i < setup->bundles->len; i++)
    read_bundle(self, setup, model, setup->bundles->pdata[i]);
  for (guint i = 0; i < self->inputs->len; i++)
    read_given(self, setup, model, self->inputs->pdata[i]);
  burin_inputs_match_sound(self, setup, model);
  burin_inputs_read_sentence(self, setup, model);
  for (guint i = 0; i < self->inputs->len; i++)
    bind_sizes(self, self->inputs->pdata[i]);
  burin_inputs_choose_default_sizes(self, model);
  burin_inputs_make_up_token_inputs(self, setup, model);

  for (guint i = 0; i < self->inputs->len; i++) {
    BurinInput *input = self->inputs->pdata[i];
    const BurinInputSpec *spec = burin_input_setup_get(setup, input->name);
    if (input->source != NULL)
      continue;
    if (spec->kind == BURIN_INPUT_AUTOMATIC && has_default(model, input)) {
      input->source = g_strdup(_("the model’s default"));
      continue;
    }
    input->is_left_out = spec->kind == BURIN_INPUT_AUTOMATIC;
    input->source = g_strdup("");
    input->datum = burin_generate(burin_model_lookup(model, input->value_id), input->type, spec,
                                  self->sizes, setup->seed, &input->source, &input->error);
  }
  return self;
}

gboolean
burin_inputs_check(const BurinInputs *self, GError **error)
{
  if (self->error != NULL) {
    g_propagate_error(error, g_error_copy(self->error));
    return FALSE;
  }
  for (guint i = 0; i < self->inputs->len; i++) {
    const BurinInput *input = self->inputs->pdata[i];
    if (input->error != NULL) {
      g_propagate_prefixed_error(error, g_error_copy(input->error), _("Input “%s”: "), input->name);
      return FALSE;
    }
  }
  return TRUE;
}

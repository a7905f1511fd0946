/* Finds the inputs that a sample is for, and puts it into a set-up in their place. */
#include "samples/burin-sample-set.h"

#include "io/burin-disk-file.h"
#include "io/data/burin-npz-archive.h"
#include "io/data/burin-sound.h"

#include <glib/gi18n-lib.h>

static BurinType *
dup_type(BurinValue *input)
{
  return burin_type_interpret(burin_declaration_get_stored_type(burin_value_get_input(input)),
                              NULL);
}

static BurinInputRole
find_role(BurinValue *input)
{
  g_autoptr(BurinType) type = dup_type(input);

  return burin_input_find_role(input, type);
}

/* Those without a default; where all have one, all. */
static GPtrArray *
dup_needed_inputs(BurinModel *model)
{
  g_autoptr(GPtrArray) all = g_ptr_array_new();
  g_autoptr(GPtrArray) needed = g_ptr_array_new();

  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(burin_model_get_graph(model))) {
    BurinValue *value = burin_declaration_get_value(input);

    g_ptr_array_add(all, value);
    if (!burin_value_is_initializer(value))
      g_ptr_array_add(needed, value);
  }
  return g_ptr_array_ref(needed->len > 0 ? needed : all);
}

static void
tell_of_replacement(BurinValue *input, GPtrArray *notices)
{
  burin_add_notice(notices, _("The samples take the place of what was chosen for “%s”."),
                   burin_value_get_name(input));
}

static void
replace_choice(BurinInputSetup *setup, BurinValue *input, BurinInputKind kind, const char *text,
               GPtrArray *notices)
{
  if (burin_input_setup_get(setup, burin_value_get_name(input))->kind != BURIN_INPUT_AUTOMATIC)
    tell_of_replacement(input, notices);
  burin_input_setup_set(setup, burin_value_get_name(input), kind, text);
}

/* What the choice of an input may go by. */
typedef struct {
  BurinSampleKind kind;
  const BurinInputSetup *setup;
  BurinInputs *given; /* by the set-up alone */
} InputClues;

typedef gboolean (*InputTest)(BurinValue *input, const InputClues *clues);

static gboolean
could_take(BurinValue *input, const InputClues *clues)
{
  g_autoptr(BurinType) type = dup_type(input);

  if (clues->kind == BURIN_SAMPLE_ARRAY || !burin_type_is_tensor(type))
    return clues->kind == BURIN_SAMPLE_ARRAY || type == NULL;
  if (find_role(input) != BURIN_ROLE_NONE && !burin_dtype_is_float(type->dtype))
    return FALSE;
  if (clues->kind == BURIN_SAMPLE_PICTURE)
    return type->rank < 0 || (type->rank >= 2 && type->rank <= 4);
  return burin_type_takes_sound(type);
}

/* A picture of rank 2 is a grey one, which is the rarer kind. */
static gboolean
has_usual_rank(BurinValue *input, const InputClues *clues)
{
  g_autoptr(BurinType) type = dup_type(input);

  return clues->kind != BURIN_SAMPLE_PICTURE || type == NULL || type->rank != 2;
}

static gboolean
is_open(BurinValue *input, const InputClues *clues)
{
  for (guint i = 0; i < clues->given->inputs->len; i++) {
    const BurinInput *given = clues->given->inputs->pdata[i];
    if (given->value_id == burin_object_get_id(input))
      return given->is_left_out;
  }
  return FALSE;
}

static gboolean
reads_such_a_file(BurinValue *input, const InputClues *clues)
{
  const BurinInputSpec *spec = burin_input_setup_get(clues->setup, burin_value_get_name(input));

  return spec->kind == BURIN_INPUT_FILE && burin_path_get_sample_kind(spec->text) == clues->kind;
}

static gboolean
has_no_role(BurinValue *input, const InputClues *clues)
{
  return find_role(input) == BURIN_ROLE_NONE || find_role(input) == BURIN_ROLE_TOKEN_IDS;
}

/* Keeps those that pass the test, unless none does. Returns whether any does. */
static gboolean
narrow(GPtrArray *inputs, InputTest test, const InputClues *clues)
{
  guint n_kept = 0;

  for (guint i = 0; i < inputs->len; i++)
    if (test(inputs->pdata[i], clues))
      inputs->pdata[n_kept++] = inputs->pdata[i];
  if (n_kept > 0)
    g_ptr_array_set_size(inputs, (int)n_kept);
  return n_kept > 0;
}

/* The one input for a sample that has no names in it. */
static BurinValue *
choose_input(BurinSampleKind kind, const BurinInputSetup *setup, BurinModel *model, GError **error)
{
  g_autoptr(GPtrArray) inputs = dup_needed_inputs(model);
  InputClues clues = {.kind = kind, .setup = setup};

  if (!narrow(inputs, could_take, &clues)) {
    burin_fail_with(error, BURIN_ERROR_USAGE,
                    kind == BURIN_SAMPLE_PICTURE ? _("The model has no input for a picture")
                    : kind == BURIN_SAMPLE_SOUND ? _("The model has no input for a sound")
                                                 : _("The model has no input"));
    return NULL;
  }
  narrow(inputs, has_usual_rank, &clues);
  narrow(inputs, has_no_role, &clues);

  g_autoptr(BurinInputs) given = inputs->len > 1 ? burin_inputs_resolve(setup, model) : NULL;

  clues.given = given;
  if (inputs->len > 1 && !narrow(inputs, is_open, &clues))
    narrow(inputs, reads_such_a_file, &clues);
  if (inputs->len == 1)
    return inputs->pdata[0];
  burin_fail_with(
      error, BURIN_ERROR_USAGE,
      _("The samples could be for “%s” or for “%s”. Give every input but theirs, or use "
        ".npz files, which name their arrays"),
      burin_value_get_name(inputs->pdata[0]), burin_value_get_name(inputs->pdata[1]));
  return NULL;
}

static gboolean
takes_text(BurinValue *input, const InputClues *clues)
{
  g_autoptr(BurinType) type = dup_type(input);

  return burin_type_is_tensor(type) && type->dtype == BURIN_DTYPE_STRING;
}

static gboolean
takes_ids(BurinValue *input, const InputClues *clues)
{
  return find_role(input) == BURIN_ROLE_TOKEN_IDS;
}

static gboolean
apply_line(const char *line, BurinInputSetup *setup, BurinModel *model, GPtrArray *notices,
           GError **error)
{
  g_autoptr(GPtrArray) inputs = dup_needed_inputs(model);

  if (!narrow(inputs, takes_ids, NULL) && !narrow(inputs, takes_text, NULL))
    return burin_fail_with(
        error, BURIN_ERROR_USAGE,
        _("The samples are lines of text, but the model takes neither token ids nor strings"));
  if (setup->sentence != NULL && setup->sentence[0] != '\0')
    tell_of_replacement(inputs->pdata[0], notices);
  /* Of several, the others may well be chosen, and the sentence refuses if its own is. */
  if (inputs->len == 1)
    replace_choice(setup, inputs->pdata[0], BURIN_INPUT_AUTOMATIC, NULL, notices);
  g_free(setup->sentence);
  setup->sentence = g_strdup(line);
  return TRUE;
}

/* Those that the .npz names. An archive that cannot be read names none, and fails later. */
static GPtrArray *
dup_named_inputs(const char *path, BurinModel *model)
{
  GPtrArray *inputs = g_ptr_array_new();
  g_autoptr(BurinDiskFile) file = burin_disk_file_open(path, NULL);
  g_autoptr(zip_t) archive =
      file != NULL ? burin_npz_archive_open(path, file->status.st_size, NULL) : NULL;

  for (zip_int64_t i = 0; archive != NULL && i < zip_get_num_entries(archive, 0); i++) {
    g_autofree char *name = burin_npz_archive_dup_name(archive, i);
    BurinValue *value =
        name != NULL ? burin_graph_find_value(burin_model_get_graph(model), name) : NULL;

    if (value != NULL && burin_value_get_input(value) != NULL)
      g_ptr_array_add(inputs, value);
  }
  return inputs;
}

void
burin_sample_collect_named_inputs(const BurinSample *self, BurinModel *model, GHashTable *ids)
{
  g_autoptr(GPtrArray) inputs =
      self->kind == BURIN_SAMPLE_ARRAYS ? dup_named_inputs(self->content, model) : NULL;

  for (guint i = 0; inputs != NULL && i < inputs->len; i++)
    g_hash_table_add(ids, GUINT_TO_POINTER(burin_object_get_id(inputs->pdata[i])));
}

static void
apply_arrays(const char *path, BurinInputSetup *setup, BurinModel *model, GPtrArray *notices)
{
  g_autoptr(GPtrArray) inputs = dup_named_inputs(path, model);
  g_autoptr(GPtrArray) needed = dup_needed_inputs(model);

  /* Arrays without the names of inputs go to them in order, so at least to the first. */
  if (inputs->len == 0 && needed->len > 0)
    g_ptr_array_add(inputs, needed->pdata[0]);
  for (guint i = 0; i < inputs->len; i++) {
    replace_choice(setup, inputs->pdata[i], BURIN_INPUT_AUTOMATIC, NULL, notices);
    if (find_role(inputs->pdata[i]) == BURIN_ROLE_TOKEN_IDS && setup->sentence != NULL &&
        setup->sentence[0] != '\0') {
      tell_of_replacement(inputs->pdata[i], notices);
      g_clear_pointer(&setup->sentence, g_free);
    }
  }
  /* Of several bundles, the last counts. */
  g_ptr_array_add(setup->bundles, g_strdup(path));
}

gboolean
burin_sample_apply(const BurinSample *self, BurinInputSetup *setup, BurinModel *model,
                   GPtrArray *notices, GError **error)
{
  if (self->kind == BURIN_SAMPLE_NONE)
    return burin_fail(error, _("The folder cannot be read"));
  if (self->kind == BURIN_SAMPLE_LINE)
    return apply_line(self->content, setup, model, notices, error);
  if (self->kind == BURIN_SAMPLE_ARRAYS) {
    apply_arrays(self->content, setup, model, notices);
    return TRUE;
  }

  BurinValue *input = choose_input(self->kind, setup, model, error);

  if (input != NULL)
    replace_choice(setup, input, BURIN_INPUT_FILE, self->content, notices);
  return input != NULL;
}

void
burin_input_setup_drop_sample(BurinInputSetup *setup)
{
  if (setup->samples == NULL || setup->samples[0] == '\0')
    return;

  g_autofree char *folder = g_build_filename(setup->samples, "/", NULL);

  for (guint i = setup->bundles->len; i-- > 0;)
    if (g_str_has_prefix(setup->bundles->pdata[i], folder) &&
        burin_path_get_sample_kind(setup->bundles->pdata[i]) == BURIN_SAMPLE_ARRAYS)
      g_ptr_array_remove_index(setup->bundles, i);
}

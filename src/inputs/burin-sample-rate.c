/* Finds a model's sample rate, checks sound against it, and fills the inputs that describe a sound.
 */

#include "inputs/burin-sample-rate.h"

#include "inputs/burin-input-private.h"
#include "io/burin-side-files.h"
#include "io/data/burin-sound.h"
#include "io/onnx/burin-source.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* "sample_rate", "samplingRate", "sr" and the like. */
static gboolean
names_a_rate(const char *name)
{
  static const char *const spellings[] = {
      "sr", "samplerate", "samplingrate", "sampleratehz", "audiosamplerate", "samplefrequency",
      NULL};
  g_autoptr(GString) letters = g_string_new(NULL);

  for (; *name != '\0'; name++)
    if (g_ascii_isalpha(*name))
      g_string_append_c(letters, g_ascii_tolower(*name));
  return g_strv_contains(spellings, letters->str);
}

static guint32
parse_rate(const char *text)
{
  double rate;

  if (text == NULL || !burin_parse_double(text, &rate))
    return 0;
  return rate >= 1 && rate <= BURIN_SOUND_MAX_RATE && rate == floor(rate) ? (guint32)rate : 0;
}

static guint32
find_in_metadata(BurinModel *model)
{
  const BurinEntries *metadata = burin_object_get_metadata(model);

  for (guint i = 0; i < burin_entries_length(metadata); i++)
    if (names_a_rate(metadata->at[i].key) && parse_rate(metadata->at[i].text) != 0)
      return parse_rate(metadata->at[i].text);
  return 0;
}

static guint32
find_in_json(JsonNode *node)
{
  /* Where Piper and Coqui, VITS, and Hugging Face's processors keep it. */
  static const char *const sections[] = {"audio", "data", "feature_extractor"};

  if (node == NULL || !JSON_NODE_HOLDS_OBJECT(node))
    return 0;

  JsonObject *object = json_node_get_object(node);
  g_autoptr(GList) keys = json_object_get_members(object);
  guint32 rate = 0;

  for (GList *key = keys; key != NULL && rate == 0; key = key->next) {
    JsonNode *member = json_object_get_member(object, key->data);

    if (names_a_rate(key->data) && json_node_get_value_type(member) == G_TYPE_STRING)
      rate = parse_rate(json_node_get_string(member));
  }
  for (guint i = 0; i < G_N_ELEMENTS(sections) && rate == 0; i++)
    rate = find_in_json(json_object_get_member(object, sections[i]));
  return rate;
}

/* Nobody asked for this file, so one that cannot be read is passed over. */
static guint32
find_in_file(const char *path)
{
  g_autoptr(JsonNode) root = burin_side_file_read_json(path, NULL);

  return find_in_json(root);
}

/* The files that may describe the model, its own first. */
static GPtrArray *
list_config_paths(BurinModel *model)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  BurinSource *origin = burin_span_from_origin(burin_object_get_origin(model)).source;

  if (origin == NULL || origin->file == NULL)
    return paths;

  g_autofree char *path = g_canonicalize_filename(origin->file->path, NULL);
  g_auto(GStrv) folders = burin_side_files_list_folders(path);
  int stem = (int)(strlen(path) - (g_str_has_suffix(path, ".onnx") ? strlen(".onnx") : 0));

  g_ptr_array_add(paths, g_strconcat(path, ".json", NULL));
  g_ptr_array_add(paths, g_strdup_printf("%.*s.config.json", stem, path));
  for (char **folder = folders; *folder != NULL; folder++) {
    g_ptr_array_add(paths, g_build_filename(*folder, "preprocessor_config.json", NULL));
    g_ptr_array_add(paths, g_build_filename(*folder, "config.json", NULL));
  }
  return paths;
}

guint32
burin_sample_rate_find(const BurinInputSetup *setup, BurinModel *model, char **source)
{
  g_autofree char *phrase = NULL;
  guint32 rate = setup != NULL ? setup->sample_rate : 0;

  if (rate != 0) {
    phrase = g_strdup(_("as given"));
  } else if ((rate = find_in_metadata(model)) != 0) {
    phrase = g_strdup(_("from the model’s metadata"));
  } else {
    g_autoptr(GPtrArray) paths = list_config_paths(model);

    for (guint i = 0; i < paths->len && rate == 0; i++) {
      g_autofree char *name = g_filename_display_basename(paths->pdata[i]);

      if ((rate = find_in_file(paths->pdata[i])) != 0)
        phrase = g_strdup_printf(_("from %s"), name);
    }
  }
  if (source != NULL)
    *source = g_steal_pointer(&phrase);
  return rate;
}

static gboolean
takes_one_number(const BurinInput *input)
{
  const BurinType *type = input->type;

  return burin_type_is_tensor(type) &&
         (burin_dtype_is_integer(type->dtype) || burin_dtype_is_float(type->dtype)) &&
         (type->rank <= 0 || (type->rank == 1 && (!burin_dim_is_constant(type->dims[0]) ||
                                                  burin_dim_is(type->dims[0], 1))));
}

static gboolean
takes_rate(const BurinInput *input)
{
  return names_a_rate(input->name) && takes_one_number(input);
}

/* "length", or the sound's own name and more, as in "waveforms_lens" or "audio_length". */
static gboolean
takes_length_of(const BurinInput *input, const BurinInput *sound)
{
  static const char *const words[] = {"len", "lens", "length", "lengths", NULL};
  const char *underscore = strrchr(input->name, '_');
  gboolean is_related = underscore == NULL || g_str_has_prefix(input->name, "input_") ||
                        strncmp(input->name, sound->name, underscore - input->name) == 0;

  return is_related && g_strv_contains(words, underscore != NULL ? underscore + 1 : input->name) &&
         takes_one_number(input) && burin_dtype_is_integer(input->type->dtype);
}

static gboolean
is_automatic(const BurinInput *input, const BurinInputSetup *setup)
{
  return input->source == NULL &&
         burin_input_setup_get(setup, input->name)->kind == BURIN_INPUT_AUTOMATIC;
}

static void
give_number(BurinInput *input, gint64 number, const char *source)
{
  g_autofree char *text = g_strdup_printf("%lld", (long long)number);

  input->datum = burin_datum_from_text(text, input->type, &input->error);
  input->source = g_strdup(source);
}

/* The rate that the user has given to an input such as "sr", or 0. */
static guint32
find_in_inputs(const BurinInputs *inputs, const BurinInputSetup *setup, char **source)
{
  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];
    const BurinInputSpec *spec = burin_input_setup_get(setup, input->name);
    BurinTensor *tensor = burin_datum_as_tensor(input->datum);
    guint32 rate = 0;

    if (takes_rate(input) && tensor != NULL && tensor->count == 1)
      rate = (guint32)CLAMP(burin_tensor_get_int(tensor, 0), 0, G_MAXUINT32);
    else if (takes_rate(input) && spec->kind == BURIN_INPUT_CONSTANT)
      rate = parse_rate(spec->text);
    if (rate != 0) {
      *source = g_strdup_printf(_("from the input “%s”"), input->name);
      return rate;
    }
  }
  return 0;
}

static void
check_rate(BurinInput *sound, guint32 rate, const char *source)
{
  if (rate == 0 || rate == sound->sample_rate || sound->error != NULL)
    return;
  g_clear_pointer(&sound->datum, burin_datum_unref);
  burin_fail(&sound->error,
             _("“%s” has a sample rate of %u Hz, but the model’s is %u Hz (%s). Burin does not "
               "resample"),
             sound->source, sound->sample_rate, rate, source);
}

static void
match_one_sound(BurinInputs *inputs, const BurinInputSetup *setup, BurinModel *model,
                BurinInput *sound)
{
  g_autofree char *source = NULL;
  g_autofree char *input_source = NULL;
  guint32 rate = burin_sample_rate_find(setup, model, &source);
  gboolean is_told = rate != 0;
  BurinSoundLayout layout = {0};

  if (burin_datum_as_tensor(sound->datum) != NULL)
    burin_sound_find_layout(burin_datum_as_tensor(sound->datum), &layout, NULL);
  for (guint i = 0; i < inputs->inputs->len; i++) {
    BurinInput *input = inputs->inputs->pdata[i];
    g_autofree char *rate_phrase = g_strdup_printf(_("the rate of %s"), sound->source);
    g_autofree char *length_phrase = g_strdup_printf(_("the length of %s"), sound->source);

    is_told |= takes_rate(input);
    if (is_automatic(input, setup) && takes_rate(input))
      give_number(input, sound->sample_rate, rate_phrase);
    else if (is_automatic(input, setup) && takes_length_of(input, sound) && layout.n_samples > 0)
      give_number(input, layout.n_samples, length_phrase);
  }

  guint32 input_rate = find_in_inputs(inputs, setup, &input_source);
  check_rate(sound, rate, source);
  check_rate(sound, input_rate, input_source);
  if (!is_told)
    burin_add_notice(inputs->notices,
                     _("“%s” has a sample rate of %u Hz. The model does not say which it expects."),
                     sound->source, sound->sample_rate);
}

void
burin_inputs_match_sound(BurinInputs *inputs, const BurinInputSetup *setup, BurinModel *model)
{
  for (guint i = 0; i < inputs->inputs->len; i++) {
    BurinInput *input = inputs->inputs->pdata[i];

    if (input->datum != NULL && input->sample_rate != 0)
      match_one_sound(inputs, setup, model, input);
  }
  /* With no sound to go by, the model's rate is still better than a random one. */
  for (guint i = 0; i < inputs->inputs->len; i++) {
    BurinInput *input = inputs->inputs->pdata[i];
    g_autofree char *source = NULL;

    if (!is_automatic(input, setup) || !takes_rate(input) ||
        burin_value_is_initializer(burin_model_lookup(model, input->value_id)))
      continue;

    guint32 rate = burin_sample_rate_find(setup, model, &source);
    if (rate != 0) {
      give_number(input, rate, source);
      input->is_left_out = TRUE;
    }
  }
}

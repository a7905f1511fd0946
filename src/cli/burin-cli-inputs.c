/* Turns the INPUTS options into a run's inputs, and reports what was guessed. */

#include "cli/burin-cli-inputs.h"

#include "run/burin-unknown-operators.h"
#include "io/data/burin-image.h"
#include "run/runtimes/burin-tokenizer.h"
#include "analysis/burin-analysis.h"

void
burin_cli_inputs_add_options(BurinCliInputs *self, BurinCli *cli)
{
  const GOptionEntry entries[] = {
      {"input", 'i', 0, G_OPTION_ARG_FILENAME_ARRAY, &self->files,
       N_("One input, from .npy, .pb, .csv, .json, a picture or a sound"), N_("NAME=FILE")},
      {"inputs", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->bundles,
       N_("Inputs by name from .npz, .csv or .json, or a folder of input_N.pb"), N_("PATH")},
      {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->typed,
       N_("One input, written out, such as x=[1,2,3]"), N_("NAME=VALUE")},
      {"fill", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->fills,
       N_("Generate one input: random[:LOW,HIGH], constant:X or range[:START,STEP]"),
       N_("NAME=HOW")},
      {"image", 0, 0, G_OPTION_ARG_FILENAME, &self->image,
       N_("How to read pictures, such as size=224x224,order=bgr or imagenet"), N_("OPTIONS")},
      {"text", 0, 0, G_OPTION_ARG_FILENAME, &self->sentence, N_("A sentence, for a language model"),
       N_("TEXT")},
      {"tokenizer", 0, 0, G_OPTION_ARG_FILENAME, &self->tokenizer,
       N_("The tokenizer.json that makes its tokens (the one beside the model)"), N_("FILE")},
      {"sample-rate", 0, 0, G_OPTION_ARG_INT, &self->sample_rate,
       N_("The rate of the model’s sound, in hertz"), N_("N")},
      {"dim", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->dims,
       N_("A symbolic size, for generated inputs"), N_("NAME=N")},
      {"seed", 0, 0, G_OPTION_ARG_INT64, &self->seed, N_("The seed for generated inputs"), N_("N")},
      {"threads", 0, 0, G_OPTION_ARG_INT, &self->threads, N_("Threads to use (one for each core)"),
       N_("N")},
      G_OPTION_ENTRY_NULL,
  };
  self->cli = cli;
  g_option_context_add_main_entries(cli->context, entries, GETTEXT_PACKAGE);
}

void
burin_cli_inputs_clear(BurinCliInputs *self)
{
  g_strfreev(self->files);
  g_strfreev(self->bundles);
  g_strfreev(self->typed);
  g_strfreev(self->fills);
  g_strfreev(self->dims);
  g_free(self->image);
  g_free(self->sentence);
  g_free(self->tokenizer);
}

/* Names may hold "=" too, so the longest one that fits wins. */
const char *
burin_cli_split_assignment(BurinModel *model, const char *argument, const char **rest,
                           GError **error)
{
  const char *found = NULL;
  g_autoptr(GString) names = g_string_new(NULL);
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(burin_model_get_graph(model))) {
    BurinValue *value = burin_declaration_get_value(input);
    const char *name = burin_value_get_name(value);
    if (g_str_has_prefix(argument, name) && argument[strlen(name)] == '=' &&
        (found == NULL || strlen(name) > strlen(found)))
      found = name;
    if (!burin_value_is_initializer(value))
      g_string_append_printf(names, "%s“%s”", names->len > 0 ? ", " : "", name);
  }
  if (found != NULL)
    *rest = argument + strlen(found) + 1;
  else if (strchr(argument, '=') == NULL)
    burin_fail_with(error, BURIN_ERROR_USAGE, _("“%s” lacks “NAME=”. The model’s inputs are %s"),
                    argument, names->str);
  else
    burin_fail_with(error, BURIN_ERROR_NOT_FOUND,
                    _("The model has no input “%.*s”. Its inputs are %s"),
                    (int)strcspn(argument, "="), argument, names->str);
  return found;
}

/* BURIN_INPUT_AUTOMATIC stands for --fill, whose argument names the kind. */
static gboolean
add_specs(BurinInputSetup *setup, BurinModel *model, char **arguments, BurinInputKind given_kind,
          GError **error)
{
  for (; arguments != NULL && *arguments != NULL; arguments++) {
    const char *text = NULL;
    const char *name = burin_cli_split_assignment(model, *arguments, &text, error);
    if (name == NULL)
      return FALSE;
    if (burin_input_setup_get(setup, name)->kind != BURIN_INPUT_AUTOMATIC)
      return burin_fail_with(error, BURIN_ERROR_USAGE, _("The input “%s” is given twice"), name);
    BurinInputKind kind = given_kind;
    if (kind == BURIN_INPUT_AUTOMATIC) {
      g_autofree char *how = g_strndup(text, strcspn(text, ":"));
      kind = burin_input_kind_from_name(how);
      text += strlen(how) + (text[strlen(how)] == ':');
      if (kind < BURIN_INPUT_RANDOM || kind > BURIN_INPUT_RANGE)
        return burin_fail_with(error, BURIN_ERROR_USAGE,
                               _("--fill takes random, constant or range, not “%s”"), how);
    }
    burin_input_setup_set(setup, name, kind, text);
  }
  return TRUE;
}

/* Also without --text: samples and generation may have a use for it. */
static void
find_tokenizer(BurinCliInputs *self)
{
  if (self->tokenizer != NULL || self->cli == NULL || self->cli->n_arguments == 0)
    return;
  self->tokenizer = burin_tokenizer_dup_beside(self->cli->arguments[0]);
  if (self->tokenizer != NULL && self->sentence != NULL) {
    g_autofree char *name = g_filename_display_name(self->tokenizer);
    burin_cli_notice(_("The tokenizer is “%s”, from beside the model."), name);
  }
}

BurinInputSetup *
burin_cli_inputs_make_setup(BurinCliInputs *self, BurinModel *model, GError **error)
{
  if (self->threads < 0 || self->threads > BURIN_MAX_THREADS) {
    burin_fail_with(error, BURIN_ERROR_USAGE, _("--threads takes a number from 1 to %d"),
                    BURIN_MAX_THREADS);
    return NULL;
  }
  if (self->sample_rate < 0) {
    burin_fail_with(error, BURIN_ERROR_USAGE, _("--sample-rate takes 1 or more"));
    return NULL;
  }
  if (self->sentence != NULL && self->sentence[0] == '\0') {
    burin_fail_with(error, BURIN_ERROR_USAGE, _("--text is empty"));
    return NULL;
  }
  find_tokenizer(self);
  BurinImageOptions image;
  g_autoptr(GHashTable) sizes = burin_cli_parse_sizes(self->dims, error);
  g_autoptr(BurinInputSetup) setup = burin_input_setup_new();
  if (sizes == NULL || !burin_image_options_parse(self->image, &image, error) ||
      !add_specs(setup, model, self->files, BURIN_INPUT_FILE, error) ||
      !add_specs(setup, model, self->typed, BURIN_INPUT_TYPED, error) ||
      !add_specs(setup, model, self->fills, BURIN_INPUT_AUTOMATIC, error))
    return NULL;
  for (char **path = self->bundles; path != NULL && *path != NULL; path++)
    g_ptr_array_add(setup->bundles, g_strdup(*path));
  setup->image = g_strdup(self->image);
  setup->sentence = g_strdup(self->sentence);
  setup->tokenizer = g_strdup(self->tokenizer);
  setup->sample_rate = (guint32)self->sample_rate;
  setup->seed = (guint32)self->seed;

  g_autoptr(GPtrArray) symbols = burin_model_dup_size_names(model);
  GHashTableIter iter;
  gpointer name;
  gpointer size;
  g_hash_table_iter_init(&iter, sizes);
  while (g_hash_table_iter_next(&iter, &name, &size)) {
    if (!g_ptr_array_find_with_equal_func(symbols, name, g_str_equal, NULL))
      burin_cli_notice(_("No input has a size named “%s”."), (char *)name);
    burin_input_setup_set_size(setup, name, *(gint64 *)size);
  }
  return g_steal_pointer(&setup);
}

BurinInputs *
burin_cli_inputs_resolve(BurinCliInputs *self, BurinModel *model, GError **error)
{
  g_autoptr(BurinInputSetup) setup = burin_cli_inputs_make_setup(self, model, error);
  if (setup == NULL)
    return NULL;
  g_autoptr(BurinInputs) inputs = burin_inputs_resolve(setup, model);
  return burin_cli_inputs_report(inputs, error) ? g_steal_pointer(&inputs) : NULL;
}

gboolean
burin_cli_inputs_report(BurinInputs *inputs, GError **error)
{
  burin_cli_notices(inputs->notices);
  if (!burin_inputs_check(inputs, error))
    return FALSE;
  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];
    if (!input->is_left_out)
      continue;
    g_autoptr(BurinType) type = burin_datum_dup_type(input->datum);
    g_autofree char *text = burin_type_to_string(type);
    burin_cli_notice(_("The input “%s” is generated: %s, %s."), input->name, text, input->source);
  }
  return TRUE;
}

static void
show_measuring(double fraction, gpointer data)
{
  burin_cli_progress(_("Measuring"), fraction);
}

gboolean
burin_cli_make_profile_options(const BurinCliInputs *self, int repeat, int number,
                               BurinProfileOptions *options, GError **error)
{
  *options = (BurinProfileOptions){
      .repeat = MAX(repeat, 0),
      .number = MAX(number, 0),
      .n_threads = self->threads,
      .on_progress = show_measuring,
  };
  return (repeat != 0 && number != 0 && repeat >= -1 && number >= -1) ||
         burin_fail_with(error, BURIN_ERROR_USAGE, _("--repeat and --number take 1 or more"));
}

void
burin_cli_add_tolerance_options(BurinTolerance *tolerance, BurinCli *cli)
{
  const GOptionEntry entries[] = {
      {"rtol", 0, 0, G_OPTION_ARG_DOUBLE, &tolerance->relative, N_("The relative tolerance (1e-3)"),
       N_("X")},
      {"atol", 0, 0, G_OPTION_ARG_DOUBLE, &tolerance->absolute, N_("The absolute tolerance (1e-5)"),
       N_("X")},
      G_OPTION_ENTRY_NULL,
  };
  g_option_context_add_main_entries(cli->context, entries, GETTEXT_PACKAGE);
}

gboolean
burin_cli_check_tolerance(BurinTolerance tolerance, GError **error)
{
  return (tolerance.relative >= 0 && tolerance.absolute >= 0) ||
         burin_fail_with(error, BURIN_ERROR_USAGE, _("--rtol and --atol take 0 or more"));
}

BurinRuntimeChoice *
burin_cli_parse_runtime(const BurinCliInputs *self, const char *text, GError **error)
{
  BurinRuntimeChoice *choice = burin_runtime_choice_parse(text, error);
  if (choice != NULL && choice->threads == 0)
    choice->threads = CLAMP(self->threads, 0, BURIN_MAX_THREADS);
  if (choice != NULL)
    burin_tokenizer_follow_runtime(choice);
  return choice;
}

BurinRuntime *
burin_cli_make_runtime(const BurinCliInputs *self, const char *text, GError **error)
{
  g_autoptr(BurinRuntimeChoice) choice = burin_cli_parse_runtime(self, text, error);
  return choice != NULL ? burin_runtime_new(choice) : NULL;
}

void
burin_cli_report_runtime(BurinRuntime *runtime)
{
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
  burin_runtime_take_notices(runtime, notices);
  burin_cli_notices(notices);
}

void
burin_cli_report_unknown_operators(BurinModel *model)
{
  g_autoptr(GArray) unknown = burin_model_dup_unknown_operators(model);
  for (guint i = 0; i < unknown->len; i++) {
    const BurinUnknownOperator *op = &g_array_index(unknown, BurinUnknownOperator, i);
    burin_cli_notice(_("The operator %s of the domain “%s”, version %d, cannot be run. It is first "
                       "used by the node “%s”."),
                     op->op_type, op->domain[0] != '\0' ? op->domain : "ai.onnx", op->version,
                     burin_node_get_label(burin_model_lookup(model, op->first_node_id)));
  }
}

/* Lists interpreters by the usual conventions, asks what they have, and makes a private one. */

#include "run/runtimes/burin-interpreters.h"

#include "base/burin-error.h"
#include "run/runtimes/burin-helper.h"

#include <glib/gi18n-lib.h>

#define PREFERENCE_GROUP "runtimes"
#define PREFERENCE_VERSION 1
#define MOST_OUTPUT_SHOWN 1500

static void
interpreter_free(gpointer data)
{
  BurinInterpreter *self = data;
  g_free(self->path);
  g_free(self->version);
  for (BurinRuntimeKind kind = 0; kind < BURIN_N_RUNTIME_KINDS; kind++)
    g_free(self->runtime_versions[kind]);
  g_free(self->tokenizers_version);
  g_strfreev(self->providers);
  g_free(self->failure);
  g_free(self);
}

char *
burin_interpreter_dup_summary(const BurinInterpreter *self)
{
  if (self->failure != NULL)
    return g_strdup(self->failure);
  const char *onnxruntime = self->runtime_versions[BURIN_RUNTIME_ONNXRUNTIME];
  const char *onnx = self->runtime_versions[BURIN_RUNTIME_REFERENCE];
  return g_strdup_printf(
      "Python %s, onnxruntime %s, onnx %s, tokenizers %s", self->version,
      onnxruntime != NULL ? onnxruntime : _("not found"), onnx != NULL ? onnx : _("not found"),
      self->tokenizers_version != NULL ? self->tokenizers_version : _("not found"));
}

static void
add(GPtrArray *list, const char *path, const char *origin)
{
  if (path == NULL || path[0] == '\0')
    return;
  for (guint i = 0; i < list->len; i++)
    if (g_str_equal(((BurinInterpreter *)list->pdata[i])->path, path))
      return;
  BurinInterpreter interpreter = {.path = g_strdup(path), .origin = origin};
  g_ptr_array_add(list, g_memdup2(&interpreter, sizeof interpreter));
}

static void
add_environment(GPtrArray *list, const char *folder, const char *origin)
{
  g_autofree char *path = folder != NULL ? g_build_filename(folder, "bin", "python3", NULL) : NULL;
  if (path != NULL && g_path_is_absolute(path) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
    add(list, path, origin);
}

/* Not from a relative entry of the path, which would find a file that came with a model. */
static void
add_from_path(GPtrArray *list)
{
  g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
  for (char **folder = folders; *folder != NULL; folder++) {
    g_autofree char *path = g_build_filename(*folder, "python3", NULL);
    if (g_path_is_absolute(path) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)) {
      add(list, path, "PATH");
      return;
    }
  }
}

static char *
dup_private_folder(void)
{
  return g_build_filename(g_get_user_data_dir(), "burin", "python", NULL);
}

/* Not in GSettings, which burin-cli cannot read where the window has written it. */
static char *
dup_preference_path(void)
{
  return g_build_filename(g_get_user_config_dir(), "burin", "runtimes.ini", NULL);
}

char *
burin_interpreters_dup_preferred(void)
{
  g_autofree char *path = dup_preference_path();
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
  char *python = g_key_file_get_string(file, PREFERENCE_GROUP, "python", NULL);
  return python != NULL ? g_strstrip(python) : g_strdup("");
}

gboolean
burin_interpreters_set_preferred(const char *python, GError **error)
{
  g_autofree char *path = dup_preference_path();
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_key_file_load_from_file(file, path, G_KEY_FILE_KEEP_COMMENTS, NULL);
  g_key_file_set_integer(file, PREFERENCE_GROUP, "format-version", PREFERENCE_VERSION);
  g_key_file_set_string(file, PREFERENCE_GROUP, "python", python);
  g_mkdir_with_parents(folder, 0700);
  return g_key_file_save_to_file(file, path, error);
}

static gboolean
is_named(const BurinInterpreter *interpreter)
{
  return g_strv_contains((const char *[]){"python=", "BURIN_PYTHON", "preference", NULL},
                         interpreter->origin);
}

GPtrArray *
burin_interpreters_list(const BurinRuntimeChoice *choice, gboolean all)
{
  GPtrArray *list = g_ptr_array_new_with_free_func(interpreter_free);
  add(list, choice->python, "python=");
  if (choice->host != NULL) {
    /* The variable is meant for this machine as a rule, and so is merely worth a try on another. */
    if (list->len == 0) {
      add(list, g_getenv("BURIN_PYTHON"), "environment");
      add(list, "python3", "PATH");
    }
    return list;
  }

  g_autofree char *preference = burin_interpreters_dup_preferred();
  g_autofree char *private_folder = dup_private_folder();
  add(list, g_getenv("BURIN_PYTHON"), "BURIN_PYTHON");
  add(list, preference, "preference");
  add_environment(list, g_getenv("VIRTUAL_ENV"), "environment");
  add_environment(list, g_getenv("CONDA_PREFIX"), "environment");
  add_from_path(list);
  add_environment(list, private_folder, "private");
  if (!all && list->len > 0 && is_named(list->pdata[0]))
    g_ptr_array_set_size(list, 1);
  return list;
}

gboolean
burin_interpreters_would_try_private(const BurinRuntimeChoice *choice)
{
  g_autoptr(GPtrArray) list = burin_interpreters_list(choice, FALSE);
  return choice->host == NULL && (list->len == 0 || !is_named(list->pdata[0]));
}

const char *
burin_interpreters_get_advice(const BurinRuntimeChoice *choice)
{
  if (!burin_interpreters_would_try_private(choice))
    return _("Install the package there, or name another interpreter with python=PATH.");
  return _("Name an interpreter with python=PATH, or let Burin make an environment of its own: "
           "“burin-cli runtimes --set-up”, or Set Up in the runtime chooser.");
}

static void
read_survey(BurinInterpreter *self, JsonObject *found)
{
  g_autoptr(GStrvBuilder) providers = g_strv_builder_new();
  self->version = g_strdup(json_object_get_string_member(found, "version"));
  self->tokenizers_version =
      g_strdup(json_object_get_string_member_with_default(found, "tokenizers", NULL));
  for (BurinRuntimeKind kind = 0; kind < BURIN_N_RUNTIME_KINDS; kind++) {
    if (!json_object_has_member(found, burin_runtime_kind_name(kind)))
      continue;
    JsonObject *runtime = json_object_get_object_member(found, burin_runtime_kind_name(kind));
    JsonArray *names = json_object_get_array_member(runtime, "providers");
    self->runtime_versions[kind] = g_strdup(json_object_get_string_member(runtime, "version"));
    for (guint i = 0; i < json_array_get_length(names); i++)
      g_strv_builder_add(providers, json_array_get_string_element(names, i));
  }
  self->providers = g_strv_builder_end(providers);
}

static void
survey(BurinInterpreter *self, const BurinRuntimeChoice *choice, GCancellable *cancellable)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinHelper) helper =
      burin_helper_start(self->path, choice->host, "Python", choice->timeout, cancellable, &error);
  g_autoptr(JsonBuilder) request = burin_helper_request_new("survey");
  g_auto(BurinAnswer) answer = {0};
  if (helper == NULL || !burin_helper_ask(helper, request, NULL, &answer, cancellable, &error))
    self->failure = g_strdup(error->message);
  else if (burin_answer_get_text(&answer, "fault") != NULL)
    self->failure = g_strdup(burin_answer_get_text(&answer, "text"));
  else
    read_survey(self, answer.json);
}

GPtrArray *
burin_interpreters_survey(const BurinRuntimeChoice *choice, GCancellable *cancellable,
                          GError **error)
{
  g_autoptr(GPtrArray) list = burin_interpreters_list(choice, TRUE);
  for (guint i = 0; i < list->len; i++)
    survey(list->pdata[i], choice, cancellable);
  return g_cancellable_set_error_if_cancelled(cancellable, error) ? NULL : g_steal_pointer(&list);
}

const BurinInterpreter *
burin_interpreters_pick(GPtrArray *surveyed, BurinRuntimeKind kind)
{
  for (guint i = 0; i < surveyed->len; i++) {
    const BurinInterpreter *interpreter = surveyed->pdata[i];
    if (interpreter->runtime_versions[kind] != NULL)
      return interpreter;
    if (is_named(interpreter))
      break;
  }
  return NULL;
}

const BurinInterpreter *
burin_interpreters_pick_for_text(GPtrArray *surveyed)
{
  for (guint i = 0; i < surveyed->len; i++) {
    const BurinInterpreter *interpreter = surveyed->pdata[i];
    if (interpreter->tokenizers_version != NULL)
      return interpreter;
    /* python= is the runtime's, and so is merely worth a try for text. */
    if (is_named(interpreter) && !g_str_equal(interpreter->origin, "python="))
      break;
  }
  return NULL;
}

static gboolean
call(const char *const *command, GCancellable *cancellable, GError **error)
{
  g_autoptr(GSubprocess) process = g_subprocess_newv(
      command, G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE, error);
  g_autoptr(GBytes) output = NULL;
  if (process == NULL)
    return FALSE;
  if (!g_subprocess_communicate(process, NULL, cancellable, &output, NULL, error)) {
    g_subprocess_force_exit(process);
    return FALSE;
  }
  if (g_subprocess_get_successful(process))
    return TRUE;
  gsize size = 0;
  const char *printed = g_bytes_get_data(output, &size);
  gsize shown = MIN(size, MOST_OUTPUT_SHOWN);
  g_autofree char *end = g_utf8_make_valid(size > 0 ? printed + size - shown : "", (gssize)shown);
  return burin_fail(error, _("“%s -m %s” has failed:\n%s"), command[0], command[3],
                    g_strstrip(end));
}

gboolean
burin_interpreters_set_up(GCancellable *cancellable, GError **error)
{
  g_autoptr(GPtrArray) list = burin_interpreters_list(&(BurinRuntimeChoice){0}, TRUE);
  const BurinInterpreter *base = list->len > 0 ? list->pdata[0] : NULL;
  /* An active environment may be gone tomorrow, and the private one would go with it. */
  for (guint i = 0; i < list->len; i++)
    if (g_str_equal(((BurinInterpreter *)list->pdata[i])->origin, "PATH"))
      base = list->pdata[i];
  if (base == NULL)
    return burin_fail_with(error, BURIN_ERROR_NOT_FOUND,
                           _("No Python was found. Install the packages python3 and python3-venv"));

  g_autofree char *folder = dup_private_folder();
  g_autofree char *python = g_build_filename(folder, "bin", "python3", NULL);
  /* -I keeps a venv.py or a pip.py in the current folder from being taken for the real one. */
  return call((const char *[]){base->path, "-I", "-m", "venv", folder, NULL}, cancellable, error) &&
         call((const char *[]){python, "-I", "-m", "pip", "install", "--quiet", "--upgrade",
                               "--force-reinstall", "--no-input", "onnxruntime", "onnx", NULL},
              cancellable, error) &&
         /* What it depends on only serves to download tokenizers, which Burin never does. */
         call((const char *[]){python, "-I", "-m", "pip", "install", "--quiet", "--upgrade",
                               "--force-reinstall", "--no-input", "--no-deps", "tokenizers", NULL},
              cancellable, error);
}

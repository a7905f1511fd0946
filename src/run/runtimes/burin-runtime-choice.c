/* Reads, spells and remembers the choice of a runtime. */

#include "run/runtimes/burin-runtime-choice.h"

#include "base/burin-error.h"
#include "io/burin-model-state.h"

#include <glib/gi18n-lib.h>

#define STORED_TYPE "a{say}"
#define FORMAT_LINE "burin-runtime 1\n"
#define MAX_TIMEOUT (7 * 24 * 3600)

static const char *const kind_names[] = {"burin", "onnxruntime", "reference"};
static const char *const level_names[] = {"all", "extended", "basic", "none"};

typedef enum { PROVIDER, OPTIMIZE, LIBRARY, THREADS, PYTHON, HOST, TIMEOUT, N_KEYS } ChoiceKey;

static const char *const key_names[] = {"provider", "optimize", "library", "threads",
                                        "python",   "host",     "timeout"};

static guint
find_name(const char *const *names, guint count, const char *name)
{
  guint index = 0;
  while (index < count && !g_str_equal(names[index], name))
    index++;
  return index;
}

const char *
burin_runtime_kind_name(BurinRuntimeKind kind)
{
  return kind_names[kind];
}

const char *
burin_optimize_level_name(BurinOptimizeLevel level)
{
  return level_names[level];
}

const char *
burin_runtime_kind_title(BurinRuntimeKind kind)
{
  static const char *const titles[] = {"Burin", "ONNX Runtime", "onnx.reference"};
  return titles[kind];
}

BurinRuntimeChoice *
burin_runtime_choice_new(BurinRuntimeKind kind)
{
  BurinRuntimeChoice *self = g_new0(BurinRuntimeChoice, 1);
  self->kind = kind;
  return self;
}

BurinRuntimeChoice *
burin_runtime_choice_copy(const BurinRuntimeChoice *self)
{
  BurinRuntimeChoice *copy = g_memdup2(self, sizeof *self);
  copy->provider = g_strdup(self->provider);
  copy->library = g_strdup(self->library);
  copy->python = g_strdup(self->python);
  copy->host = g_strdup(self->host);
  return copy;
}

void
burin_runtime_choice_free(BurinRuntimeChoice *self)
{
  g_free(self->provider);
  g_free(self->library);
  g_free(self->python);
  g_free(self->host);
  g_free(self);
}

static gboolean
has_key(BurinRuntimeKind kind, ChoiceKey key)
{
  if (kind == BURIN_RUNTIME_OWN)
    return key == THREADS;
  return kind == BURIN_RUNTIME_ONNXRUNTIME || key == PYTHON || key == HOST || key == TIMEOUT;
}

static char *
dup_count(guint count)
{
  return count != 0 ? g_strdup_printf("%u", count) : NULL;
}

/* NULL at its default, and for a key that the kind does not have. */
static char *
dup_setting(const BurinRuntimeChoice *self, ChoiceKey key)
{
  switch (has_key(self->kind, key) ? key : N_KEYS) {
  case PROVIDER:
    return g_strdup(self->provider);
  case OPTIMIZE:
    return self->optimize != BURIN_OPTIMIZE_ALL ? g_strdup(level_names[self->optimize]) : NULL;
  case LIBRARY:
    return g_strdup(self->library);
  case THREADS:
    return dup_count(self->threads);
  case PYTHON:
    return g_strdup(self->python);
  case HOST:
    return g_strdup(self->host);
  case TIMEOUT:
    return dup_count(self->timeout);
  default:
    return NULL;
  }
}

gboolean
burin_runtime_choice_equal(const BurinRuntimeChoice *a, const BurinRuntimeChoice *b)
{
  gboolean is_equal = a->kind == b->kind;
  for (ChoiceKey key = 0; is_equal && key < N_KEYS; key++) {
    g_autofree char *first = dup_setting(a, key);
    g_autofree char *second = dup_setting(b, key);
    is_equal = g_strcmp0(first, second) == 0;
  }
  return is_equal;
}

static gboolean
read_count(const char *name, const char *text, guint most, guint *count, GError **error)
{
  guint64 number = 0;
  if (!g_ascii_string_to_unsigned(text, 10, 1, most, &number, NULL))
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("“%s” takes a number from 1 to %u, not “%s”"), name, most, text);
  *count = (guint)number;
  return TRUE;
}

static gboolean
set_setting(BurinRuntimeChoice *self, const char *name, const char *text, GError **error)
{
  ChoiceKey key = find_name(key_names, N_KEYS, name);
  if (key == N_KEYS || !has_key(self->kind, key)) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (ChoiceKey other = 0; other < N_KEYS; other++)
      if (has_key(self->kind, other))
        g_string_append_printf(known, "%s%s", known->len > 0 ? ", " : "", key_names[other]);
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("The runtime “%s” has no key “%s”. It takes: %s"),
                           kind_names[self->kind], name, known->str);
  }
  if (key == THREADS)
    return read_count(name, text, BURIN_MAX_THREADS, &self->threads, error);
  if (key == TIMEOUT)
    return read_count(name, text, MAX_TIMEOUT, &self->timeout, error);
  if (key == OPTIMIZE) {
    self->optimize = find_name(level_names, BURIN_N_OPTIMIZE_LEVELS, text);
    return self->optimize < BURIN_N_OPTIMIZE_LEVELS ||
           burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("“optimize” takes none, basic, extended or all, not “%s”"), text);
  }
  if (text[0] == '\0')
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("“%s=” lacks its value"), name);
  char **fields[N_KEYS] = {[PROVIDER] = &self->provider,
                           [LIBRARY] = &self->library,
                           [PYTHON] = &self->python,
                           [HOST] = &self->host};
  g_free(*fields[key]);
  *fields[key] = g_strdup(text);
  return TRUE;
}

static BurinRuntimeChoice *
choice_new_named(const char *name, GError **error)
{
  BurinRuntimeKind kind = find_name(kind_names, BURIN_N_RUNTIME_KINDS, name);
  if (kind < BURIN_N_RUNTIME_KINDS)
    return burin_runtime_choice_new(kind);
  burin_fail_with(error, BURIN_ERROR_USAGE,
                  _("“%s” is not a runtime. They are burin, onnxruntime and reference"), name);
  return NULL;
}

BurinRuntimeChoice *
burin_runtime_choice_parse(const char *text, GError **error)
{
  if (text == NULL)
    return burin_runtime_choice_new(BURIN_RUNTIME_OWN);
  g_autofree char *name = g_strndup(text, strcspn(text, ":"));
  g_autoptr(BurinRuntimeChoice) self = choice_new_named(name, error);
  const char *rest = text + strlen(name) + (text[strlen(name)] == ':');
  /* A path may hold commas, so only one before a key ends a value. */
  g_auto(GStrv) settings = g_regex_split_simple(",(?=\\s*[A-Za-z_]+=)", rest, G_REGEX_RAW, 0);
  for (char **setting = settings; self != NULL && *setting != NULL; setting++) {
    char *equals = strchr(*setting, '=');
    if (equals == NULL) {
      burin_fail_with(error, BURIN_ERROR_USAGE, _("A runtime takes KEY=VALUE, not “%s”"), *setting);
      return NULL;
    }
    *equals = '\0';
    if (!set_setting(self, g_strchug(*setting), equals + 1, error))
      return NULL;
  }
  return g_steal_pointer(&self);
}

char *
burin_runtime_choice_to_string(const BurinRuntimeChoice *self)
{
  GString *text = g_string_new(kind_names[self->kind]);
  char separator = ':';
  for (ChoiceKey key = 0; key < N_KEYS; key++) {
    g_autofree char *setting = dup_setting(self, key);
    if (setting != NULL) {
      g_string_append_printf(text, "%c%s=%s", separator, key_names[key], setting);
      separator = ',';
    }
  }
  return g_string_free(text, FALSE);
}

char *
burin_runtime_choice_dup_label(const BurinRuntimeChoice *self)
{
  g_autofree char *provider = dup_setting(self, PROVIDER);
  g_autofree char *level = dup_setting(self, OPTIMIZE);
  g_autofree char *host = dup_setting(self, HOST);
  g_autoptr(GString) label = g_string_new(burin_runtime_kind_title(self->kind));
  if (provider != NULL && g_str_has_suffix(provider, "ExecutionProvider"))
    provider[strlen(provider) - strlen("ExecutionProvider")] = '\0';
  if (provider != NULL && level != NULL)
    g_string_append_printf(label, " (%s, optimize=%s)", provider, level);
  else if (provider != NULL)
    g_string_append_printf(label, " (%s)", provider);
  else if (level != NULL)
    g_string_append_printf(label, " (optimize=%s)", level);
  /* Translators: a runtime, and the machine that it runs on. */
  g_autofree char *whole =
      host != NULL ? g_strdup_printf(_("%s on %s"), label->str, host) : g_strdup(label->str);
  return g_utf8_make_valid(whole, -1);
}

BurinRuntimeChoice *
burin_runtime_choice_recall(const char *model_path)
{
  g_autoptr(GVariant) stored =
      burin_model_state_read("runtimes", model_path, FORMAT_LINE, "(s" STORED_TYPE ")");
  g_autoptr(BurinRuntimeChoice) self = NULL;
  g_autoptr(GVariantIter) settings = NULL;
  const char *name;
  const char *text;
  if (stored != NULL) {
    g_variant_get(stored, "(&s" STORED_TYPE ")", &name, &settings);
    self = choice_new_named(name, NULL);
  }
  while (self != NULL && g_variant_iter_next(settings, "{&s^&ay}", &name, &text))
    if (!set_setting(self, name, text, NULL))
      g_clear_pointer(&self, burin_runtime_choice_free);
  return self != NULL ? g_steal_pointer(&self) : burin_runtime_choice_new(BURIN_RUNTIME_OWN);
}

gboolean
burin_runtime_choice_remember(const BurinRuntimeChoice *self, const char *model_path,
                              GError **error)
{
  GVariantBuilder settings;
  g_variant_builder_init(&settings, G_VARIANT_TYPE(STORED_TYPE));
  for (ChoiceKey key = 0; key < N_KEYS; key++) {
    g_autofree char *setting = dup_setting(self, key);
    if (setting != NULL)
      g_variant_builder_add(&settings, "{s^ay}", key_names[key], setting);
  }
  g_autoptr(GVariant) stored =
      g_variant_ref_sink(g_variant_new("(s" STORED_TYPE ")", kind_names[self->kind], &settings));
  return burin_model_state_write("runtimes", model_path, FORMAT_LINE, stored, error);
}

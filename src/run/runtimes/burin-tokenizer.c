/* Finds a Python that has `tokenizers`, keeps a tokenizer open in it, and asks it. */

#include "run/runtimes/burin-tokenizer.h"

#include "base/burin-text.h"
#include "io/burin-disk-file.h"
#include "io/burin-side-files.h"
#include "run/runtimes/burin-helper.h"
#include "run/runtimes/burin-interpreters.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

/* A comparison may have one for each model. */
#define N_KEPT 2

struct _BurinTokenizer {
  char *name;     /* of the file, for messages */
  char *identity; /* changes when the file does */
  GBytes *json;   /* for another helper, when one was cancelled or has crashed */
  BurinTokenPadding padding;
  gint64 size;
  GBytes *vocabulary; /* holds the texts of the next one */
  GHashTable *ids;    /* token → id */

  GMutex lock; /* for the helper, and for setting the labels */
  BurinHelper *helper;
  GBytes *label_texts;
  GHashTable *labels; /* id → label; set once, atomically */
};

static GMutex kept_lock;
static GQueue kept = G_QUEUE_INIT; /* BurinTokenizers, the one last used first */

/* It has a lock of its own because the main thread sets it, and opening holds the other long. */
static GMutex followed_lock;
static char *followed_python;

static void
tokenizer_clear(gpointer data)
{
  BurinTokenizer *self = data;
  g_free(self->name);
  g_free(self->identity);
  g_clear_pointer(&self->json, g_bytes_unref);
  g_clear_pointer(&self->vocabulary, g_bytes_unref);
  g_clear_pointer(&self->ids, g_hash_table_unref);
  g_clear_pointer(&self->helper, burin_helper_free);
  g_clear_pointer(&self->label_texts, g_bytes_unref);
  g_clear_pointer(&self->labels, g_hash_table_unref);
  g_mutex_clear(&self->lock);
}

BurinTokenizer *
burin_tokenizer_ref(BurinTokenizer *self)
{
  return g_atomic_rc_box_acquire(self);
}

void
burin_tokenizer_unref(BurinTokenizer *self)
{
  g_atomic_rc_box_release_full(self, tokenizer_clear);
}

char *
burin_tokenizer_dup_beside(const char *model_path)
{
  if (model_path == NULL)
    return NULL;
  g_autofree char *path = g_canonicalize_filename(model_path, NULL);
  g_auto(GStrv) folders = burin_side_files_list_folders(path);
  char *extension = strrchr(path + strlen(folders[0]), '.');
  if (extension != NULL)
    *extension = '\0';

  g_autofree char *own = g_strconcat(path, ".tokenizer.json", NULL);
  if (g_file_test(own, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer(&own);
  for (char **folder = folders; *folder != NULL; folder++) {
    g_autofree char *shared = g_build_filename(*folder, "tokenizer.json", NULL);
    if (g_file_test(shared, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer(&shared);
  }
  return NULL;
}

void
burin_tokenizer_follow_runtime(const BurinRuntimeChoice *choice)
{
  if (choice->python == NULL || choice->host != NULL)
    return;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&followed_lock);
  g_free(followed_python);
  followed_python = g_strdup(choice->python);
}

/* The runtime's interpreter need not have the package, so the usual ones come after it. */
static GStrv
list_interpreters(void)
{
  g_autoptr(GPtrArray) usual = burin_interpreters_list(&(BurinRuntimeChoice){0}, FALSE);
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&followed_lock);
  if (followed_python != NULL)
    g_strv_builder_add(paths, followed_python);
  for (guint i = 0; i < usual->len; i++)
    if (g_strcmp0(((BurinInterpreter *)usual->pdata[i])->path, followed_python) != 0)
      g_strv_builder_add(paths, ((BurinInterpreter *)usual->pdata[i])->path);
  return g_strv_builder_end(paths);
}

static gboolean
send_request(BurinHelper *helper, JsonBuilder *request, const void *data, gsize size,
             BurinAnswer *answer, GCancellable *cancellable, GError **error)
{
  g_autoptr(BurinRope) payload = burin_rope_new();
  if (size > 0)
    burin_rope_append_payload(payload, (BurinPayload){.memory = data, .size = size});
  return burin_helper_ask(helper, request, payload, answer, cancellable, error);
}

static gboolean
start_in(BurinTokenizer *self, const char *python, BurinAnswer *answer, GCancellable *cancellable,
         GError **error)
{
  /* Translators: the name of a process, as in “%s has crashed”. */
  const char *title = _("Python with tokenizers");
  g_autoptr(BurinHelper) helper = burin_helper_start(python, NULL, title, 0, cancellable, error);
  g_autoptr(JsonBuilder) request = burin_helper_request_new("open_tokenizer");
  if (helper == NULL || !send_request(helper, request, g_bytes_get_data(self->json, NULL),
                                      g_bytes_get_size(self->json), answer, cancellable, error))
    return FALSE;

  const char *fault = burin_answer_get_text(answer, "fault");
  const char *text = burin_answer_get_text(answer, "text");
  if (g_strcmp0(fault, "package") == 0) {
    g_set_error(error, BURIN_HELPER_ERROR, BURIN_HELPER_ERROR_SET_UP,
                _("“%s” cannot import the package %s: %s"), python, "tokenizers", text);
    return FALSE;
  }
  if (fault != NULL)
    return burin_fail(error, _("“%s” cannot be read as a tokenizer.json: %s"), self->name, text);
  self->helper = g_steal_pointer(&helper);
  return TRUE;
}

/* Takes the first interpreter that has the package. */
static gboolean
start(BurinTokenizer *self, BurinAnswer *answer, GCancellable *cancellable, GError **error)
{
  g_clear_pointer(&self->helper, burin_helper_free);
  g_auto(GStrv) candidates = list_interpreters();
  g_autoptr(GString) reasons = g_string_new(NULL);
  for (char **python = candidates; *python != NULL; python++) {
    g_autoptr(GError) failure = NULL;
    if (start_in(self, *python, answer, cancellable, &failure))
      return TRUE;
    if (!g_error_matches(failure, BURIN_HELPER_ERROR, BURIN_HELPER_ERROR_SET_UP)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
    g_string_append_printf(reasons, "%s\n", failure->message);
  }
  if (candidates[0] == NULL)
    g_string_append_printf(reasons, "%s\n", _("No Python was found."));
  g_set_error(error, BURIN_HELPER_ERROR, BURIN_HELPER_ERROR_SET_UP, "%s%s", reasons->str,
              burin_interpreters_would_try_private(&(BurinRuntimeChoice){0})
                  ? _("Text needs that package. Name an interpreter that has it in BURIN_PYTHON, "
                      "or let Burin make an environment of its own: “burin-cli runtimes --set-up”, "
                      "or Set Up Python in the Inputs panel.")
                  : _("Text needs that package. Install it there with pip, or name another "
                      "interpreter."));
  return FALSE;
}

static gboolean
ask(BurinTokenizer *self, JsonBuilder *request, const void *data, gsize size, BurinAnswer *answer,
    GCancellable *cancellable, GError **error)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  gboolean is_alive = self->helper != NULL && burin_helper_is_alive(self->helper);
  if ((!is_alive && !start(self, answer, cancellable, error)) ||
      !send_request(self->helper, request, data, size, answer, cancellable, error))
    return FALSE;
  return burin_answer_get_text(answer, "fault") == NULL ||
         burin_fail(error, _("The tokenizer “%s” fails: %s"), self->name,
                    burin_answer_get_text(answer, "text"));
}

/* The payload has an entry for each token: its id in digits, a space, a text and a NUL. The table
 * borrows the texts from it. */
static GHashTable *
read_entries(GBytes *payload, gboolean is_by_id)
{
  GHashTable *table =
      is_by_id ? g_hash_table_new(NULL, NULL) : g_hash_table_new(g_str_hash, g_str_equal);
  gsize left = 0;
  const char *entry = g_bytes_get_data(payload, &left);
  for (const char *end; left > 0 && (end = memchr(entry, '\0', left)) != NULL; entry = end + 1) {
    char *space = NULL;
    gpointer id = GUINT_TO_POINTER((guint)g_ascii_strtoull(entry, &space, 10));
    if (*space == ' ')
      g_hash_table_insert(table, is_by_id ? id : space + 1, is_by_id ? space + 1 : id);
    left -= end + 1 - entry;
  }
  return table;
}

static BurinTokenizer *
tokenizer_new(const char *path, const char *identity, GCancellable *cancellable, GError **error)
{
  g_autoptr(BurinTokenizer) self = g_atomic_rc_box_new0(BurinTokenizer);
  g_mutex_init(&self->lock);
  self->name = g_filename_display_name(path);
  self->identity = g_strdup(identity);
  g_autoptr(GBytes) bytes = burin_read_file(path, error);
  char *text = bytes != NULL ? burin_text_decode(bytes, error) : NULL;
  if (text == NULL) {
    g_prefix_error(error, _("“%s” cannot be read as a tokenizer.json: %s"), self->name, "");
    return NULL;
  }
  self->json = g_bytes_new_take(text, strlen(text));

  g_auto(BurinAnswer) answer = {0};
  if (!start(self, &answer, cancellable, error))
    return NULL;
  self->size = json_object_get_int_member(answer.json, "end");
  self->padding = (BurinTokenPadding){
      .id = json_object_get_int_member(answer.json, "pad_id"),
      .type = json_object_get_int_member(answer.json, "pad_type_id"),
      .is_on_left = g_strcmp0(burin_answer_get_text(&answer, "direction"), "left") == 0,
  };
  self->vocabulary = g_bytes_ref(answer.payload);
  self->ids = read_entries(self->vocabulary, FALSE);
  return g_steal_pointer(&self);
}

static char *
dup_identity(const char *path, GError **error)
{
  GStatBuf status;
  int code = g_stat(path, &status) != 0 ? errno : 0;
  if (code != 0 || !S_ISREG(status.st_mode)) {
    g_autofree char *name = g_filename_display_name(path);
    burin_fail(error, _("“%s” cannot be read as a tokenizer.json: %s"), name,
               code != 0 ? g_strerror(code) : _("it is not a file"));
    return NULL;
  }
  return g_strdup_printf("%llu %lld %lld.%ld %s", (unsigned long long)status.st_ino,
                         (long long)status.st_size, (long long)status.st_ctim.tv_sec,
                         status.st_ctim.tv_nsec, path);
}

BurinTokenizer *
burin_tokenizer_open(const char *path, GCancellable *cancellable, GError **error)
{
  g_autofree char *identity = dup_identity(path, error);
  if (identity == NULL)
    return NULL;
  /* Held throughout, so that threads that want the same file start one helper between them. */
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&kept_lock);
  GList *link = kept.head;
  while (link != NULL && !g_str_equal(((BurinTokenizer *)link->data)->identity, identity))
    link = link->next;
  BurinTokenizer *self =
      link != NULL ? link->data : tokenizer_new(path, identity, cancellable, error);
  if (self == NULL)
    return NULL;
  g_queue_remove(&kept, self);
  g_queue_push_head(&kept, self);
  if (kept.length > N_KEPT)
    burin_tokenizer_unref(g_queue_pop_tail(&kept));
  return burin_tokenizer_ref(self);
}

gint64
burin_tokenizer_find_id(BurinTokenizer *self, const char *token)
{
  gpointer id = NULL;
  return g_hash_table_lookup_extended(self->ids, token, NULL, &id) ? (gint64)GPOINTER_TO_UINT(id)
                                                                   : -1;
}

gint64
burin_tokenizer_get_size(BurinTokenizer *self)
{
  return self->size;
}

BurinTokenPadding
burin_tokenizer_get_padding(BurinTokenizer *self)
{
  return self->padding;
}

static GArray *
read_numbers(const BurinAnswer *answer, const char *key)
{
  JsonArray *list = json_object_get_array_member(answer->json, key);
  GArray *numbers = g_array_new(FALSE, FALSE, sizeof(gint64));
  for (guint i = 0; i < json_array_get_length(list); i++) {
    gint64 number = json_array_get_int_element(list, i);
    g_array_append_val(numbers, number);
  }
  return numbers;
}

GArray *
burin_tokenizer_encode(BurinTokenizer *self, const char *text, GArray **types,
                       GCancellable *cancellable, GError **error)
{
  g_autoptr(JsonBuilder) request = burin_helper_request_new("tokenize");
  g_auto(BurinAnswer) answer = {0};
  if (!ask(self, request, text, strlen(text), &answer, cancellable, error))
    return NULL;
  if (types != NULL)
    *types = read_numbers(&answer, "types");
  return read_numbers(&answer, "ids");
}

char *
burin_tokenizer_decode(BurinTokenizer *self, const gint64 *ids, guint count, gboolean keeps_special,
                       GCancellable *cancellable, GError **error)
{
  g_autoptr(JsonBuilder) request = burin_helper_request_new("detokenize");
  g_auto(BurinAnswer) answer = {0};
  burin_json_add_boolean(request, "keeps_special", keeps_special);
  burin_json_begin_array(request, "ids");
  for (guint i = 0; i < count; i++)
    if (ids[i] >= 0 && ids[i] < self->size)
      burin_json_add_int(request, NULL, ids[i]);
  json_builder_end_array(request);
  if (!ask(self, request, NULL, 0, &answer, cancellable, error))
    return NULL;
  gsize size = 0;
  const char *text = g_bytes_get_data(answer.payload, &size);
  return g_utf8_make_valid(size > 0 ? text : "", (gssize)size);
}

gboolean
burin_tokenizer_load_labels(BurinTokenizer *self, GCancellable *cancellable, GError **error)
{
  if (g_atomic_pointer_get(&self->labels) != NULL)
    return TRUE;
  g_autoptr(JsonBuilder) request = burin_helper_request_new("label_tokens");
  g_auto(BurinAnswer) answer = {0};
  if (!ask(self, request, NULL, 0, &answer, cancellable, error))
    return FALSE;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (self->label_texts == NULL) {
    self->label_texts = g_bytes_ref(answer.payload);
    g_atomic_pointer_set(&self->labels, read_entries(self->label_texts, TRUE));
  }
  return TRUE;
}

char *
burin_tokenizer_dup_label(BurinTokenizer *self, gint64 id)
{
  GHashTable *labels = g_atomic_pointer_get(&self->labels);
  g_return_val_if_fail(labels != NULL, NULL);
  const char *text =
      id >= 0 && id < self->size ? g_hash_table_lookup(labels, GUINT_TO_POINTER((guint)id)) : NULL;
  return text != NULL ? burin_printable(text) : NULL;
}

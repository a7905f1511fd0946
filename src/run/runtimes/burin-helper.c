/* Starts the helper, carries messages, and tells a crash from a hang from a lost connection. */

#include "run/runtimes/burin-helper.h"

#include "base/burin-text.h"
#include "run/burin-helper-resource.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define PROTOCOL 1
#define MARK "\n@burin "
#define END "@end\n"

/* The helper sends a pulse while it computes, so silence means that it is stuck. */
#define DEFAULT_SILENCE_SECONDS 20

#define MAX_STRAY_BYTES 1500
#define MAX_LINE_BYTES ((gsize)256 << 20)
#define READ_AT_ONCE 65536

enum {
  STATUS_NO_COMMAND = 127,
  STATUS_NOT_EXECUTABLE = 126,
  STATUS_SSH = 255,
  STATUS_SIGNAL = 128
};

/* The current folder leaves the search path first: it may be that of a model from anywhere. */
#define BOOT                                                                                       \
  "import sys;sys.path[:]=[p for p in sys.path if p];"                                             \
  "exec(compile(sys.stdin.buffer.read(%zu),\"burin_helper.py\",\"exec\"))"

G_DEFINE_QUARK(burin - helper - error - quark, burin_helper_error)

struct _BurinHelper {
  char *python, *host, *title;
  guint silence_seconds, request_seconds;
  GSubprocess *process; /* NULL once it has been ended */
  pid_t group;
  int input, output, errors; /* its standard streams; -1 once closed */
  gboolean has_greeted;
  GString *unread, *stray;

  /* Of the present request. */
  GCancellable *cancellable;
  gint64 asked_at, heard_at;
};

static void
close_stream(int *fd)
{
  if (*fd >= 0)
    close(*fd);
  *fd = -1;
}

/* A helper that has greeted notices the hang-up, kills its worker and removes its files. */
static void
end_process(BurinHelper *self)
{
  close_stream(&self->input);
  close_stream(&self->output);
  close_stream(&self->errors);
  if (self->process != NULL && self->has_greeted)
    g_subprocess_send_signal(self->process, SIGTERM);
  else if (self->process != NULL && self->group > 0)
    kill(-self->group, SIGKILL);
  g_clear_object(&self->process);
}

void
burin_helper_free(BurinHelper *self)
{
  end_process(self);
  g_string_free(self->unread, TRUE);
  g_string_free(self->stray, TRUE);
  g_free(self->python);
  g_free(self->host);
  g_free(self->title);
  g_free(self);
}

gboolean
burin_helper_is_alive(BurinHelper *self)
{
  return self->process != NULL;
}

static void
add_stray(BurinHelper *self, const char *text, gsize length)
{
  for (gsize i = 0; i < length; i++)
    if (text[i] != '\0' && text[i] != '\r')
      g_string_append_c(self->stray, text[i]);
  if (self->stray->len > MAX_STRAY_BYTES) {
    g_string_erase(self->stray, 0, (gssize)(self->stray->len - MAX_STRAY_BYTES));
    g_string_overwrite(self->stray, 0, "...");
  }
}

char *
burin_helper_take_stray_output(BurinHelper *self)
{
  g_autofree char *valid = g_utf8_make_valid(self->stray->str, -1);
  g_autoptr(GRegex) colours = g_regex_new("\x1b\\[[0-9;]*m", 0, 0, NULL);
  g_autofree char *text = g_regex_replace_literal(colours, valid, -1, 0, "", 0, NULL);
  g_string_truncate(self->stray, 0);
  return g_strstrip(text)[0] != '\0' ? g_steal_pointer(&text) : NULL;
}

/* What it printed last usually tells the cause. */
G_GNUC_PRINTF(4, 5)
static gboolean
fail(BurinHelper *self, GError **error, BurinHelperError code, const char *format, ...)
{
  va_list args;
  va_start(args, format);
  g_autofree char *message = g_strdup_vprintf(format, args);
  va_end(args);
  g_autofree char *stray = burin_helper_take_stray_output(self);
  g_set_error(error, BURIN_HELPER_ERROR, code, "%s%s%s", message, stray != NULL ? "\n" : "",
              stray != NULL ? stray : "");
  return FALSE;
}

static gboolean
fail_garbled(BurinHelper *self, GError **error)
{
  return fail(self, error, BURIN_HELPER_ERROR_GARBLED,
              _("The answer of %s is garbled. Does something else write to its standard output?"),
              self->title);
}

/* Waits until @fd is ready for @events, taking in the standard error meanwhile. With -1, it waits
 * for the end of the standard error. */
static gboolean
wait_for(BurinHelper *self, int fd, short events, GError **error)
{
  while (fd >= 0 || self->errors >= 0) {
    gint64 now = g_get_monotonic_time();
    gint64 until_silent = self->heard_at + (gint64)self->silence_seconds * G_USEC_PER_SEC - now;
    gint64 until_late = self->asked_at + (gint64)self->request_seconds * G_USEC_PER_SEC - now;
    if (g_cancellable_set_error_if_cancelled(self->cancellable, error))
      return FALSE;
    if (until_silent <= 0 || until_late <= 0)
      return fail(self, error, BURIN_HELPER_ERROR_HANG,
                  until_late <= 0 ? _("%s has not finished in %u s, and was stopped. The key "
                                      "timeout=SECONDS allows more.")
                                  : _("%s has hung: it has done nothing for %u s, and was stopped. "
                                      "The key timeout=SECONDS allows more."),
                  self->title, until_late <= 0 ? self->request_seconds : self->silence_seconds);

    struct pollfd watched[] = {
        {.fd = fd, .events = events},
        {.fd = self->errors, .events = POLLIN},
        {.fd = g_cancellable_get_fd(self->cancellable), .events = POLLIN},
    };
    poll(watched, G_N_ELEMENTS(watched), (int)(MIN(until_silent, until_late) / 1000 + 1));
    g_cancellable_release_fd(self->cancellable);
    if (watched[0].revents != 0 || watched[1].revents != 0)
      self->heard_at = g_get_monotonic_time();
    if (watched[1].revents != 0) {
      char text[READ_AT_ONCE];
      gssize length = read(self->errors, text, sizeof text);
      if (length > 0)
        add_stray(self, text, length);
      else
        close_stream(&self->errors);
    }
    if (watched[0].revents != 0)
      break;
  }
  return TRUE;
}

/* For when its streams have closed. */
static gboolean
explain_end(BurinHelper *self, GError **error)
{
  close_stream(&self->input);
  add_stray(self, self->unread->str, self->unread->len);
  if (!wait_for(self, -1, 0, error) || !g_subprocess_wait(self->process, self->cancellable, error))
    return FALSE;
  int status = g_subprocess_get_if_exited(self->process)
                   ? g_subprocess_get_exit_status(self->process)
                   : STATUS_SIGNAL + g_subprocess_get_term_sig(self->process);
  g_clear_object(&self->process);

  if (self->host != NULL && status == STATUS_SSH)
    return fail(self, error, BURIN_HELPER_ERROR_CONNECTION,
                self->has_greeted ? _("The connection to “%s” was lost.")
                                  : _("Cannot connect to “%s”. ssh has to get in without asking "
                                      "anything, with a key or an agent."),
                self->host);
  if (!self->has_greeted && self->host != NULL &&
      (status == STATUS_NO_COMMAND || status == STATUS_NOT_EXECUTABLE))
    return fail(self, error, BURIN_HELPER_ERROR_SET_UP, _("“%s” has no interpreter “%s”."),
                self->host, self->python);
  if (!self->has_greeted)
    return fail(self, error, BURIN_HELPER_ERROR_SET_UP,
                _("“%s” ended with status %d, and did not start Burin’s helper. Is it Python 3.8 "
                  "or later?"),
                self->python, status);
  if (status > STATUS_SIGNAL)
    return fail(self, error, BURIN_HELPER_ERROR_CRASH,
                status - STATUS_SIGNAL == SIGKILL
                    ? _("%s was killed (signal %d, %s), perhaps for want of memory.")
                    : _("%s has crashed (signal %d, %s)."),
                self->title, status - STATUS_SIGNAL, g_strsignal(status - STATUS_SIGNAL));
  return fail(self, error, BURIN_HELPER_ERROR_CRASH, _("%s has quit with status %d."), self->title,
              status);
}

static gboolean
send_bytes(const void *data, gsize size, gpointer user_data, GError **error)
{
  BurinHelper *self = user_data;
  for (gsize done = 0; done < size;) {
    if (!wait_for(self, self->input, POLLOUT, error))
      return FALSE;
    gssize sent =
        send(self->input, (const char *)data + done, size - done, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN && errno != EINTR)
      return explain_end(self, error);
    done += MAX(sent, 0);
    /* A slow line is no hang, however large the weight. */
    self->asked_at = self->heard_at;
  }
  return TRUE;
}

/* Gives the number of bytes, or 0 with an error. */
static gsize
receive_some(BurinHelper *self, void *out, gsize size, GError **error)
{
  if (!wait_for(self, self->output, POLLIN, error))
    return 0;
  gssize length = read(self->output, out, size);
  return length > 0 ? (gsize)length : (gsize)explain_end(self, error);
}

static gboolean
receive_exactly(BurinHelper *self, char *out, gsize size, GError **error)
{
  gsize done = MIN(size, self->unread->len);
  memcpy(out, self->unread->str, done);
  g_string_erase(self->unread, 0, (gssize)done);
  while (done < size) {
    gsize length = receive_some(self, out + done, size - done, error);
    if (length == 0)
      return FALSE;
    done += length;
    self->asked_at = self->heard_at;
  }
  return TRUE;
}

/* The JSON of the next message. Any other line is stray. */
static char *
receive_heading(BurinHelper *self, GError **error)
{
  const char *mark = &MARK[1];
  for (gsize searched = 0;;) {
    const char *text = self->unread->str;
    const char *end = memchr(text + searched, '\n', self->unread->len - searched);
    if (end != NULL) {
      gsize length = end + 1 - text;
      char *json = g_str_has_prefix(text, mark)
                       ? g_strndup(text + strlen(mark), length - strlen(mark))
                       : NULL;
      if (json == NULL && length > 1)
        add_stray(self, text, length);
      g_string_erase(self->unread, 0, (gssize)length);
      searched = 0;
      if (json != NULL)
        return json;
      continue;
    }
    searched = self->unread->len;
    char more[READ_AT_ONCE];
    gsize length = searched < MAX_LINE_BYTES ? receive_some(self, more, sizeof more, error)
                                             : (gsize)fail_garbled(self, error);
    if (length == 0)
      return NULL;
    g_string_append_len(self->unread, more, (gssize)length);
  }
}

static gboolean
receive(BurinHelper *self, BurinAnswer *answer, GError **error)
{
  g_autofree char *heading = receive_heading(self, error);
  if (heading == NULL)
    return FALSE;
  g_autoptr(JsonNode) root = burin_json_parse(heading, FALSE, NULL);
  if (root == NULL || !JSON_NODE_HOLDS_OBJECT(root))
    return fail_garbled(self, error);
  gint64 size = json_object_get_int_member_with_default(json_node_get_object(root), "size", -1);
  if (size < 0)
    return fail_garbled(self, error);
  g_autofree char *payload = g_try_malloc((gsize)size + strlen(END));
  if (payload == NULL) {
    g_autofree char *amount = g_format_size(size);
    return burin_fail_with(error, BURIN_ERROR_LIMIT, _("there is no memory for %s"), amount);
  }
  if (!receive_exactly(self, payload, size + strlen(END), error))
    return FALSE;
  /* Bytes that got into the payload have pushed the end out of its place. */
  if (memcmp(payload + size, END, strlen(END)) != 0)
    return fail_garbled(self, error);
  burin_answer_clear(answer);
  answer->json = json_node_dup_object(root);
  answer->payload = g_bytes_new_take(g_steal_pointer(&payload), size);
  return TRUE;
}

static void
begin_request(BurinHelper *self, GCancellable *cancellable)
{
  self->cancellable = cancellable;
  self->asked_at = self->heard_at = g_get_monotonic_time();
}

JsonBuilder *
burin_helper_request_new(const char *verb)
{
  JsonBuilder *request = json_builder_new();
  burin_json_begin_object(request, NULL);
  burin_json_add_text(request, "do", verb);
  return request;
}

gboolean
burin_helper_ask(BurinHelper *self, JsonBuilder *request, const BurinRope *payload,
                 BurinAnswer *answer, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail(burin_helper_is_alive(self), FALSE);
  burin_json_add_int(request, "size", payload != NULL ? (gint64)burin_rope_get_size(payload) : 0);
  json_builder_end_object(request);
  g_autofree char *json = burin_json_to_string(request, FALSE);
  g_autofree char *heading = g_strconcat(MARK, json, NULL);
  begin_request(self, cancellable);
  if (send_bytes(heading, strlen(heading), self, error) &&
      (payload == NULL || burin_rope_write(payload, send_bytes, self, error)) &&
      send_bytes(END, strlen(END), self, error) && receive(self, answer, error))
    return TRUE;
  end_process(self);
  return FALSE;
}

void
burin_answer_clear(BurinAnswer *self)
{
  g_clear_pointer(&self->json, json_object_unref);
  g_clear_pointer(&self->payload, g_bytes_unref);
}

const char *
burin_answer_get_text(const BurinAnswer *self, const char *key)
{
  return json_object_get_string_member_with_default(self->json, key, NULL);
}

/* The host stands after "--", and the other machine's shell gets each word quoted. */
static GStrv
make_remote_command(const char *host, const char *python, const char *boot)
{
  gboolean is_in_home = g_str_has_prefix(python, "~/");
  g_autofree char *program = g_shell_quote(python + (is_in_home ? strlen("~/") : 0));
  g_autofree char *script = g_shell_quote(boot);
  g_autofree char *command =
      g_strdup_printf("%s%s -c %s keep", is_in_home ? "~/" : "", program, script);
  const char *words[] = {"ssh",
                         "-T",
                         "-oBatchMode=yes",
                         "-oConnectTimeout=15",
                         "-oServerAliveInterval=4",
                         "-oServerAliveCountMax=3",
                         "--",
                         host,
                         command,
                         NULL};
  return g_strdupv((char **)words);
}

static GStrv
make_local_command(const char *python, const char *boot)
{
  g_autofree char *program = g_str_has_prefix(python, "~/")
                                 ? g_build_filename(g_get_home_dir(), python + 1, NULL)
                                 : g_strdup(python);
  const char *words[] = {program, "-c", boot, "scratch", NULL};
  return g_strdupv((char **)words);
}

/* Away from the terminal, Ctrl+C is Burin's alone, and ssh cannot stop to ask anything. */
static void
leave_terminal(gpointer data)
{
  setsid();
}

/* Sockets, unlike pipes, can be written to without a SIGPIPE when the reader has died. */
static gboolean
open_stream(int *ours, void (*give)(GSubprocessLauncher *, int), GSubprocessLauncher *launcher,
            GError **error)
{
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return burin_fail(error, "%s", g_strerror(errno));
  *ours = ends[0];
  give(launcher, ends[1]);
  return TRUE;
}

static gboolean
spawn(BurinHelper *self, gsize script_size, GError **error)
{
  g_autofree char *boot = g_strdup_printf(BOOT, script_size);
  g_auto(GStrv) command = self->host != NULL ? make_remote_command(self->host, self->python, boot)
                                             : make_local_command(self->python, boot);
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
  g_autoptr(GError) cause = NULL;
  g_subprocess_launcher_set_child_setup(launcher, leave_terminal, NULL, NULL);
  if (open_stream(&self->input, g_subprocess_launcher_take_stdin_fd, launcher, &cause) &&
      open_stream(&self->output, g_subprocess_launcher_take_stdout_fd, launcher, &cause) &&
      open_stream(&self->errors, g_subprocess_launcher_take_stderr_fd, launcher, &cause))
    self->process = g_subprocess_launcher_spawnv(launcher, (const char *const *)command, &cause);
  if (self->process == NULL)
    return fail(self, error,
                self->host != NULL ? BURIN_HELPER_ERROR_CONNECTION : BURIN_HELPER_ERROR_SET_UP,
                _("Cannot start %s: %s"), self->title, cause->message);
  const char *identifier = g_subprocess_get_identifier(self->process);
  self->group = identifier != NULL ? (pid_t)g_ascii_strtoll(identifier, NULL, 10) : 0;
  return TRUE;
}

/* ssh may put the name into a ProxyCommand, where a shell would read it. */
static gboolean
is_host_name(const char *host)
{
  return g_regex_match_simple("^[\\w\\[][\\w.@:/%+\\[\\]-]*\\z", host, G_REGEX_RAW, 0);
}

BurinHelper *
burin_helper_start(const char *python, const char *host, const char *title, guint timeout,
                   GCancellable *cancellable, GError **error)
{
  if (host != NULL && !is_host_name(host)) {
    g_set_error(error, BURIN_HELPER_ERROR, BURIN_HELPER_ERROR_CONNECTION,
                _("“%s” is not a host. Write NAME, USER@NAME or ssh://USER@NAME:PORT"), host);
    return NULL;
  }
  g_autoptr(BurinHelper) self = g_new(BurinHelper, 1);
  *self = (BurinHelper){
      .python = g_strdup(python),
      .host = g_strdup(host),
      .title = g_strdup(title),
      .silence_seconds = timeout != 0 ? timeout : DEFAULT_SILENCE_SECONDS,
      .request_seconds = timeout != 0 ? timeout : BURIN_DEFAULT_REQUEST_SECONDS,
      .input = -1,
      .output = -1,
      .errors = -1,
      .unread = g_string_new(NULL),
      .stray = g_string_new(NULL),
  };
  g_autoptr(GBytes) script = g_resource_lookup_data(burin_helper_get_resource(),
                                                    "/org/burin/runtimes/burin_helper.py", 0, NULL);
  g_auto(BurinAnswer) greeting = {0};
  begin_request(self, cancellable);
  if (!spawn(self, g_bytes_get_size(script), error) ||
      !send_bytes(g_bytes_get_data(script, NULL), g_bytes_get_size(script), self, error) ||
      !receive(self, &greeting, error))
    return NULL;
  if (json_object_get_int_member_with_default(greeting.json, "protocol", 0) != PROTOCOL) {
    fail_garbled(self, error);
    return NULL;
  }
  self->has_greeted = TRUE;
  return g_steal_pointer(&self);
}

/* Talks to the helper process, and caches its answers by piece. */

#include "layout/burin-placer.h"

#include "burin-config.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <sys/socket.h>

#define HELPER_NAME "burin-layout"
#define DEFAULT_TIMEOUT_MS 4000
#define NEATO_PATIENCE 30 /* neato cannot work in bands, so it gets this many timeouts */
#define MAX_FAILURES 3
#define MAX_CACHE_BYTES (48 << 20)

/* dot's time grows faster than its input. Past these, the simple layout is the better deal. */
#define MAX_DOT_VERTICES 700
#define MAX_DOT_LINKS 1000
#define MAX_DOT_WORK 14000

struct _BurinPlacer {
  GObject parent_instance;
  GMutex lock;
  char *helper_path;
  guint timeout_ms;
  GSubprocess *helper;
  GSocket *socket;
  GHashTable *cache; /* GBytes of a piece -> BurinPoint[] */
  gsize cache_bytes;
};

G_DEFINE_FINAL_TYPE(BurinPlacer, burin_placer, G_TYPE_OBJECT)

static void
stop_helper(BurinPlacer *self)
{
  if (self->helper != NULL)
    g_subprocess_force_exit(self->helper);
  g_clear_object(&self->helper);
  g_clear_object(&self->socket);
}

static void
burin_placer_finalize(GObject *object)
{
  BurinPlacer *self = BURIN_PLACER(object);

  stop_helper(self);
  g_hash_table_unref(self->cache);
  g_free(self->helper_path);
  g_mutex_clear(&self->lock);
  G_OBJECT_CLASS(burin_placer_parent_class)->finalize(object);
}

static void
burin_placer_class_init(BurinPlacerClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_placer_finalize;
}

static void
burin_placer_init(BurinPlacer *self)
{
  g_mutex_init(&self->lock);
  self->timeout_ms = DEFAULT_TIMEOUT_MS;
  self->cache =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
}

static char *
find_helper(void)
{
  static const char *const places[] = {".", "../libexec"};
  const char *chosen = g_getenv("BURIN_LAYOUT_HELPER");

  if (chosen != NULL)
    return g_strdup(chosen);

  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = program != NULL ? g_path_get_dirname(program) : NULL;

  for (guint i = 0; folder != NULL && i < G_N_ELEMENTS(places); i++) {
    g_autofree char *path = g_build_filename(folder, places[i], HELPER_NAME, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
      return g_steal_pointer(&path);
  }
  return g_build_filename(BURIN_LIBEXECDIR, HELPER_NAME, NULL);
}

BurinPlacer *
burin_placer_new(const char *helper_path)
{
  BurinPlacer *self = g_object_new(BURIN_TYPE_PLACER, NULL);

  self->helper_path = helper_path != NULL ? g_strdup(helper_path) : find_helper();
  return self;
}

void
burin_placer_set_timeout(BurinPlacer *self, guint milliseconds)
{
  self->timeout_ms = milliseconds;
}

static gboolean
start_helper(BurinPlacer *self, GError **error)
{
  int ends[2];

  /* An idle helper has nothing to say, so a readable socket means that it has died. */
  if (self->socket != NULL && g_socket_condition_check(self->socket, G_IO_IN | G_IO_HUP) != 0)
    stop_helper(self);
  if (self->helper != NULL)
    return TRUE;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, g_strerror(errno));
    return FALSE;
  }

  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);

  g_subprocess_launcher_take_stdin_fd(launcher, ends[1]);
  self->socket = g_socket_new_from_fd(ends[0], error);
  if (self->socket == NULL) {
    close(ends[0]);
    return FALSE;
  }
  g_socket_set_blocking(self->socket, FALSE);
  self->helper = g_subprocess_launcher_spawn(launcher, error, self->helper_path, NULL);
  if (self->helper == NULL)
    g_clear_object(&self->socket);
  return self->helper != NULL;
}

void
burin_placer_warm_up(BurinPlacer *self)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);

  start_helper(self, NULL);
}

static gboolean
transfer(BurinPlacer *self, GIOCondition way, char *data, gsize size, gint64 deadline,
         GCancellable *cancellable, GError **error)
{
  while (size > 0) {
    gint64 left = MAX(0, deadline - g_get_monotonic_time());

    if (!g_socket_condition_timed_wait(self->socket, way, left, cancellable, NULL)) {
      g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT, _("Graphviz took too long"));
      return FALSE;
    }

    gssize done = way == G_IO_OUT ? g_socket_send(self->socket, data, size, NULL, NULL)
                                  : g_socket_receive(self->socket, data, size, NULL, NULL);
    if (done <= 0) {
      g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE,
                          _("The layout helper stopped unexpectedly"));
      return FALSE;
    }
    data += done;
    size -= done;
  }
  return TRUE;
}

static gboolean
ask_helper(BurinPlacer *self, const BurinPiece *piece, BurinPoint *centres,
           GCancellable *cancellable, GError **error)
{
  gint64 patience = piece->engine == BURIN_ENGINE_NEATO ? NEATO_PATIENCE : 1;
  gint64 deadline = g_get_monotonic_time() + patience * self->timeout_ms * 1000;

  if (!start_helper(self, error) ||
      !transfer(self, G_IO_OUT, (char *)piece, burin_piece_size(piece), deadline, cancellable,
                error) ||
      !transfer(self, G_IO_IN, (char *)centres, piece->n_vertices * sizeof *centres, deadline,
                cancellable, error))
    return FALSE;
  for (int v = 0; v < piece->n_vertices; v++) {
    if (!isfinite(centres[v].x) || !isfinite(centres[v].y)) {
      g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                          _("Graphviz gave no usable positions"));
      return FALSE;
    }
  }
  if (piece->engine == BURIN_ENGINE_DOT)
    burin_piece_separate(piece, centres);
  return TRUE;
}

static void
remember(BurinPlacer *self, const BurinPiece *piece, const BurinPoint *centres)
{
  gsize size = burin_piece_size(piece);
  gsize answer_size = piece->n_vertices * sizeof *centres;

  if (self->cache_bytes > MAX_CACHE_BYTES) {
    g_hash_table_remove_all(self->cache);
    self->cache_bytes = 0;
  }
  self->cache_bytes += size + answer_size;
  g_hash_table_insert(self->cache, g_bytes_new(piece, size), g_memdup2(centres, answer_size));
}

static gboolean
suits_helper(const BurinPiece *piece, const BurinPlacerTally *tally)
{
  return piece->engine == BURIN_ENGINE_NEATO ||
         (piece->n_vertices <= MAX_DOT_VERTICES && piece->n_links <= MAX_DOT_LINKS &&
          tally->work < MAX_DOT_WORK);
}

gboolean
burin_placer_place(BurinPlacer *self, const BurinPiece *piece, BurinPoint *centres,
                   BurinPlacerTally *tally, GCancellable *cancellable)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  g_autoptr(GBytes) key = g_bytes_new_static(piece, burin_piece_size(piece));
  const BurinPoint *known = g_hash_table_lookup(self->cache, key);
  g_autoptr(GError) error = NULL;

  if (g_cancellable_is_cancelled(cancellable))
    return FALSE;
  if (known != NULL) {
    memcpy(centres, known, piece->n_vertices * sizeof *centres);
    tally->n_cached++;
  } else if (!suits_helper(piece, tally)) {
    burin_piece_place_simply(piece, centres);
    remember(self, piece, centres);
    tally->n_simple++;
  } else if (tally->n_failed < MAX_FAILURES &&
             ask_helper(self, piece, centres, cancellable, &error)) {
    remember(self, piece, centres);
    tally->n_by_helper++;
    tally->work += piece->n_vertices;
  } else {
    stop_helper(self);
    if (g_cancellable_is_cancelled(cancellable))
      return FALSE;
    if (tally->fault == NULL && error != NULL)
      tally->fault = g_strdup(error->message);
    burin_piece_place_simply(piece, centres);
    tally->n_failed++;
  }
  return TRUE;
}

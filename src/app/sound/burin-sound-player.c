/* Writes sound to a temporary file, which is all that GTK's backends take, and plays that. */
#include "app/sound/burin-sound-player.h"

#include "io/data/burin-sound.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

struct _BurinSoundPlayer {
  GObject parent_instance;

  GCancellable *writing; /* while the file is being written */
  GFile *file;
  GtkMediaStream *stream;
  char *trouble;
};

G_DEFINE_FINAL_TYPE(BurinSoundPlayer, burin_sound_player, G_TYPE_OBJECT)

typedef struct {
  BurinTensor *tensor;
  guint32 rate;
} PlayRequest;

static void
free_request(gpointer data)
{
  burin_tensor_unref(((PlayRequest *)data)->tensor);
  g_free(data);
}

static void
discard_file(gpointer file)
{
  g_unlink(g_file_peek_path(file));
  g_object_unref(file);
}

static void
write_file(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  PlayRequest *request = data;
  GError *error = NULL;
  g_autoptr(GBytes) bytes = burin_sound_encode(request->tensor, request->rate, NULL, &error);
  g_autoptr(GFileIOStream) stream = NULL;
  GFile *file = bytes != NULL ? g_file_new_tmp("burin-XXXXXX.wav", &stream, &error) : NULL;

  if (file != NULL && g_output_stream_write_all(g_io_stream_get_output_stream(G_IO_STREAM(stream)),
                                                g_bytes_get_data(bytes, NULL),
                                                g_bytes_get_size(bytes), NULL, NULL, &error)) {
    g_task_return_pointer(task, file, discard_file);
    return;
  }
  g_clear_pointer(&file, discard_file);
  g_task_return_error(task, error);
}

static void
release(BurinSoundPlayer *self)
{
  g_cancellable_cancel(self->writing);
  g_clear_object(&self->writing);
  if (self->stream != NULL) {
    g_signal_handlers_disconnect_by_data(self->stream, self);
    gtk_media_stream_pause(self->stream);
    /* This may be within one of the stream's own signals. */
    g_idle_add_once(g_object_unref, g_steal_pointer(&self->stream));
  }
  g_clear_pointer(&self->file, discard_file);
  g_clear_pointer(&self->trouble, g_free);
}

static void
give_up(BurinSoundPlayer *self, const GError *error)
{
  char *trouble =
      g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED)
          ? g_strdup(_("This system cannot play sound here, as GTK has no media backend "
                       "(libgtk-4-media-gstreamer). Save it, and open it in a player."))
          : g_strdup_printf(_("Cannot play it: %s"), error->message);

  release(self);
  self->trouble = trouble;
}

static void
on_stream_changed(BurinSoundPlayer *self)
{
  if (gtk_media_stream_get_error(self->stream) != NULL)
    give_up(self, gtk_media_stream_get_error(self->stream));
  g_signal_emit_by_name(self, "changed");
}

/* Without a device GStreamer plays into nothing, and GTK does not tell. */
static gboolean
may_have_device(void)
{
  g_autofree char *pulse = g_build_filename(g_get_user_runtime_dir(), "pulse", "native", NULL);
  g_autofree char *pipewire = g_build_filename(g_get_user_runtime_dir(), "pipewire-0", NULL);

  return g_getenv("PULSE_SERVER") != NULL || g_file_test(pulse, G_FILE_TEST_EXISTS) ||
         g_file_test(pipewire, G_FILE_TEST_EXISTS) || g_file_test("/dev/snd", G_FILE_TEST_EXISTS);
}

static void
on_written(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(GError) error = NULL;
  GFile *file = g_task_propagate_pointer(G_TASK(result), &error);

  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  BurinSoundPlayer *self = data;
  g_clear_object(&self->writing);
  if (file == NULL) {
    give_up(self, error);
    g_signal_emit_by_name(self, "changed");
    return;
  }
  self->file = file;
  self->stream = gtk_media_file_new_for_file(file);
  if (!may_have_device())
    self->trouble = g_strdup(_("No sound device was found, so you may hear nothing."));
  gtk_media_stream_play(self->stream);
  g_signal_connect_swapped(self->stream, "notify", G_CALLBACK(on_stream_changed), self);
  on_stream_changed(self);
}

void
burin_sound_player_start(BurinSoundPlayer *self, BurinTensor *tensor, guint32 rate)
{
  PlayRequest request = {burin_tensor_ref(tensor), rate};

  release(self);
  self->writing = g_cancellable_new();

  g_autoptr(GTask) task = g_task_new(NULL, self->writing, on_written, self);
  g_task_set_task_data(task, g_memdup2(&request, sizeof request), free_request);
  g_task_run_in_thread(task, write_file);
  g_signal_emit_by_name(self, "changed");
}

void
burin_sound_player_stop(BurinSoundPlayer *self)
{
  release(self);
  g_signal_emit_by_name(self, "changed");
}

gboolean
burin_sound_player_is_playing(BurinSoundPlayer *self)
{
  return self->writing != NULL ||
         (self->stream != NULL && gtk_media_stream_get_playing(self->stream));
}

double
burin_sound_player_get_seconds(BurinSoundPlayer *self)
{
  return self->stream != NULL
             ? (double)gtk_media_stream_get_timestamp(self->stream) / G_USEC_PER_SEC
             : 0;
}

const char *
burin_sound_player_get_trouble(BurinSoundPlayer *self)
{
  return self->trouble;
}

static void
burin_sound_player_dispose(GObject *object)
{
  release(BURIN_SOUND_PLAYER(object));
  G_OBJECT_CLASS(burin_sound_player_parent_class)->dispose(object);
}

static void
burin_sound_player_class_init(BurinSoundPlayerClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_sound_player_dispose;
  g_signal_new("changed", BURIN_TYPE_SOUND_PLAYER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
}

static void
burin_sound_player_init(BurinSoundPlayer *self)
{
}

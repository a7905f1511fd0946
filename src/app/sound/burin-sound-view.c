/* Shows, plays and saves a tensor as sound, at the rate that is typed in or that the model gives.
 */
#include "app/sound/burin-sound-view.h"

#include "app/sound/burin-sound-player.h"
#include "app/widgets/burin-chart-view.h"
#include "app/widgets/burin-file-export.h"
#include "app/widgets/burin-wrap-box.h"
#include "charts/burin-slice.h"
#include "charts/burin-waveform.h"
#include "document/burin-document-run.h"
#include "inputs/burin-sample-rate.h"
#include "io/burin-output-file.h"

#include <glib/gi18n-lib.h>

/* An eighth of a second of telephone speech. */
#define FEWEST_SAMPLES 1000
/* Vocoders overshoot full scale a little. */
#define LOUDEST_SAMPLE 2

struct _BurinSoundView {
  BurinPanel parent_instance;

  GtkButton *play;
  GtkWidget *save;
  GtkEditable *rate;
  GtkLabel *summary;
  GtkLabel *message;
  BurinChartView *chart;
  BurinSoundPlayer *player;
  GCancellable *preparing;
  gboolean is_updating;

  BurinTensor *tensor;
  guint value_id;
  BurinSoundLayout layout; /* of the tensor, once its chart is there */
  guint32 setup_rate;      /* with which the tensor was prepared */
  char *rate_source;       /* of the rate that was filled in, or NULL */
  guint typed_for;         /* the value for which the user has typed a rate, or 0 */
  char *refusal;           /* why the tensor is not sound, or NULL */
};

G_DEFINE_FINAL_TYPE(BurinSoundView, burin_sound_view, BURIN_TYPE_PANEL)

/* What a thread needs to draw or to save a sound, and what it finds. */
typedef struct {
  BurinTensor *tensor;
  BurinInputSetup *setup;
  BurinModel *snapshot;
  guint32 rate; /* 0 for the thread to find the model's */
  gboolean is_rate_typed;
  char *rate_source;
  GPtrArray *notices;
} SoundJob;

static BurinDebugger *
get_debugger(BurinSoundView *self)
{
  return burin_document_run_get_debugger(burin_document_get_run(burin_panel_get_document(self)));
}

/* The input of that id, if it was read from a sound file. */
static const BurinInput *
find_sound_input(BurinSoundView *self, guint value_id)
{
  const BurinInputs *inputs = burin_debugger_get_inputs(get_debugger(self));

  for (guint i = 0; inputs != NULL && i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];

    if (input->value_id == value_id && input->sample_rate != 0)
      return input;
  }
  return NULL;
}

/* 0 if the field holds no rate. */
static guint32
read_rate(BurinSoundView *self)
{
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(self->rate)));
  guint64 rate = 0;

  g_ascii_string_to_unsigned(text, 10, 1, BURIN_SOUND_MAX_RATE, &rate, NULL);
  return (guint32)rate;
}

static SoundJob *
job_new(BurinSoundView *self, BurinTensor *tensor, guint value_id)
{
  const BurinInput *input = find_sound_input(self, value_id);
  SoundJob *job = g_new0(SoundJob, 1);

  job->tensor = burin_tensor_ref(tensor);
  job->setup = burin_input_setup_copy(burin_debugger_get_setup(get_debugger(self)));
  job->snapshot = burin_model_snapshot(burin_document_get_model(burin_panel_get_document(self)));
  job->notices = g_ptr_array_new_with_free_func(g_free);
  if (input != NULL) {
    job->rate = input->sample_rate;
    job->rate_source = g_strdup_printf(_("from %s"), input->source);
  }
  return job;
}

static void
job_free(gpointer data)
{
  SoundJob *job = data;

  burin_tensor_unref(job->tensor);
  burin_input_setup_free(job->setup);
  g_object_unref(job->snapshot);
  g_ptr_array_unref(job->notices);
  g_free(job->rate_source);
  g_free(job);
}

static void
find_rate(SoundJob *job)
{
  if (job->rate == 0 && !job->is_rate_typed)
    job->rate = burin_sample_rate_find(job->setup, job->snapshot, &job->rate_source);
}

static void
show_summary(BurinSoundView *self, guint32 rate)
{
  g_autoptr(GString) text = g_string_new(NULL);

  if (rate != 0) {
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_formatd(seconds, sizeof seconds, "%.2f", (double)self->layout.n_samples / rate);
    g_string_printf(text, _("%s s"), seconds);
    if (self->typed_for != self->value_id && self->rate_source != NULL)
      g_string_append_printf(text, _(", rate %s"), self->rate_source);
  }
  burin_label_set_plain(self->summary, text->str);
}

static void
show_state(BurinSoundView *self)
{
  BurinChart *chart = burin_chart_view_get_chart(self->chart);
  gboolean is_playing = burin_sound_player_is_playing(self->player);
  guint32 rate = chart != NULL ? read_rate(self) : 0;
  const char *message =
      self->refusal != NULL ? self->refusal : burin_sound_player_get_trouble(self->player);

  if (chart != NULL && rate == 0)
    message = _("Type the sample rate, such as 22050, to play or save this. Until then the axis "
                "counts samples.");
  if (chart != NULL) {
    gint64 sample = (gint64)(burin_sound_player_get_seconds(self->player) * rate);

    burin_waveform_set_rate(chart, rate);
    burin_chart_view_select(self->chart, is_playing && sample < self->layout.n_samples
                                             ? sample * self->layout.sample_step
                                             : -1);
  }
  gtk_button_set_label(self->play, is_playing ? _("Stop") : _("Play"));
  gtk_widget_set_sensitive(GTK_WIDGET(self->play), rate != 0);
  gtk_widget_set_sensitive(self->save, rate != 0);
  burin_label_set_plain(self->message, message != NULL ? message : "");
  gtk_widget_set_visible(GTK_WIDGET(self->message), message != NULL);
  show_summary(self, rate);
}

static void
prepare(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  SoundJob *job = data;
  GError *error = NULL;
  BurinChart *chart = burin_waveform_new(job->tensor, &error);

  find_rate(job);
  if (chart != NULL)
    g_task_return_pointer(task, chart, (GDestroyNotify)burin_chart_free);
  else
    g_task_return_error(task, error);
}

static void
on_prepared(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(GError) error = NULL;
  BurinChart *chart = g_task_propagate_pointer(G_TASK(result), &error);
  SoundJob *job = g_task_get_task_data(G_TASK(result));

  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  BurinSoundView *self = data;
  if (chart == NULL)
    self->refusal = g_strdup_printf(_("There is no waveform: %s."), error->message);
  if (self->typed_for != self->value_id) {
    g_autofree char *text = job->rate != 0 ? g_strdup_printf("%u", job->rate) : g_strdup("");

    self->is_updating = TRUE;
    gtk_editable_set_text(self->rate, text);
    self->is_updating = FALSE;
    self->typed_for = 0;
  }
  g_free(self->rate_source);
  self->rate_source = g_steal_pointer(&job->rate_source);
  burin_sound_find_layout(self->tensor, &self->layout, NULL);
  burin_chart_view_take(self->chart, chart);
  show_state(self);
}

void
burin_sound_view_show(BurinSoundView *self, BurinTensor *tensor, guint value_id)
{
  guint32 setup_rate = burin_debugger_get_setup(get_debugger(self))->sample_rate;

  if (tensor == self->tensor && value_id == self->value_id && setup_rate == self->setup_rate)
    return;

  if (tensor != NULL)
    burin_tensor_ref(tensor);
  g_clear_pointer(&self->tensor, burin_tensor_unref);
  self->tensor = tensor;
  self->value_id = value_id;
  if (setup_rate != self->setup_rate)
    self->typed_for = 0;
  self->setup_rate = setup_rate;
  g_clear_pointer(&self->refusal, g_free);
  g_cancellable_cancel(self->preparing);
  g_clear_object(&self->preparing);
  burin_chart_view_take(self->chart, NULL);
  burin_sound_player_stop(self->player);
  if (tensor == NULL)
    return;

  self->preparing = g_cancellable_new();

  g_autoptr(GTask) task = g_task_new(NULL, self->preparing, on_prepared, self);
  g_task_set_task_data(task, job_new(self, tensor, value_id), job_free);
  g_task_run_in_thread(task, prepare);
}

static gboolean
is_named_as_sound(const char *name)
{
  static const char *const endings[] = {"audio",  "audio_values", "pcm",      "sound",
                                        "speech", "wav",          "waveform", "waveforms"};
  g_autofree char *lower = g_ascii_strdown(name, -1);

  for (guint i = 0; i < G_N_ELEMENTS(endings); i++)
    if (g_str_has_suffix(lower, endings[i]))
      return TRUE;
  return FALSE;
}

/* Embeddings and scores have as many elements in every run, and speech does not. */
static gboolean
has_open_length(BurinDeclaration *output, const BurinTensor *tensor, gint64 length)
{
  g_autoptr(BurinType) type = burin_type_interpret(burin_declaration_get_stored_type(output), NULL);

  for (int axis = 1; type != NULL && type->rank == tensor->rank && axis < type->rank; axis++)
    if (tensor->dims[axis] == length && !burin_dim_is_constant(type->dims[axis]))
      return TRUE;
  return FALSE;
}

gboolean
burin_sound_view_suits(BurinSoundView *self, const BurinTensor *tensor, const BurinStats *stats,
                       guint value_id)
{
  gpointer value =
      burin_model_lookup(burin_document_get_model(burin_panel_get_document(self)), value_id);
  BurinSoundLayout layout;

  if (!BURIN_IS_VALUE(value) || !burin_sound_find_layout(tensor, &layout, NULL))
    return FALSE;
  if (find_sound_input(self, value_id) != NULL)
    return TRUE;
  if (burin_value_get_output(value) == NULL || layout.n_samples < FEWEST_SAMPLES)
    return FALSE;

  gboolean swings_about_zero = stats->minimum < 0 && stats->minimum >= -LOUDEST_SAMPLE &&
                               stats->maximum > 0 && stats->maximum <= LOUDEST_SAMPLE;
  return is_named_as_sound(burin_value_get_name(value)) ||
         (swings_about_zero && layout.n_channels <= 2 &&
          has_open_length(burin_value_get_output(value), tensor, layout.n_samples));
}

static gboolean
write_sound(gpointer data, const char *path, GError **error)
{
  SoundJob *job = data;
  BurinSoundLayout layout;

  if (!burin_path_has_extension(path, ".wav"))
    return burin_fail_with(error, BURIN_ERROR_USAGE, _("The name must end in .wav"));
  find_rate(job);
  if (job->rate == 0 && burin_sound_find_layout(job->tensor, &layout, NULL))
    return burin_fail(error, _("The sample rate is not known. Type it in the Waveform view."));
  return burin_sound_save(job->tensor, job->rate, path, job->notices, error);
}

static gboolean
write_tensor(gpointer data, const char *path, GError **error)
{
  if (burin_path_has_extension(path, ".wav"))
    return write_sound(data, path, error);
  return burin_tensor_save(((SoundJob *)data)->tensor, "", path, error);
}

void
burin_sound_view_export(BurinSoundView *self, BurinTensor *tensor, guint value_id)
{
  SoundJob *job = job_new(self, tensor, value_id);
  BurinSoundLayout layout;
  BurinFileExport export = {
      .title = _("Export the Tensor"),
      .patterns = burin_sound_find_layout(tensor, &layout, NULL) ? "*.npy;*.csv;*.pb;*.wav"
                                                                 : "*.npy;*.csv;*.pb",
      .ending = "-tensor.npy",
      .write = write_tensor,
      .data = job,
      .free_data = job_free,
      .notices = job->notices,
  };

  job->is_rate_typed = self->typed_for == value_id;
  if (job->is_rate_typed)
    job->rate = read_rate(self);
  burin_file_export_start(BURIN_PANEL(self), &export);
}

static void
on_save(BurinSoundView *self)
{
  SoundJob *job = job_new(self, self->tensor, self->value_id);
  BurinFileExport export = {
      .title = _("Save the Sound"),
      .patterns = "*.wav",
      .ending = "-sound.wav",
      .write = write_sound,
      .data = job,
      .free_data = job_free,
      .notices = job->notices,
  };

  job->rate = read_rate(self);
  burin_file_export_start(BURIN_PANEL(self), &export);
}

static void
on_play(BurinSoundView *self)
{
  if (burin_sound_player_is_playing(self->player))
    burin_sound_player_stop(self->player);
  else
    burin_sound_player_start(self->player, self->tensor, read_rate(self));
}

static void
on_rate_typed(BurinSoundView *self)
{
  if (self->is_updating || self->player == NULL)
    return;
  self->typed_for = self->value_id;
  burin_sound_player_stop(self->player);
}

static void
on_picked(BurinSoundView *self, gint64 element)
{
  g_signal_emit_by_name(self, "picked", element);
}

/* The set-up's rate may have changed while the tensor has not. */
static void
on_inputs_changed(BurinSoundView *self)
{
  if (self->tensor != NULL && self->player != NULL)
    burin_sound_view_show(self, self->tensor, self->value_id);
}

static void
burin_sound_view_unmap(GtkWidget *widget)
{
  BurinSoundView *self = BURIN_SOUND_VIEW(widget);

  if (self->player != NULL)
    burin_sound_player_stop(self->player);
  GTK_WIDGET_CLASS(burin_sound_view_parent_class)->unmap(widget);
}

static void
burin_sound_view_constructed(GObject *object)
{
  BurinSoundView *self = BURIN_SOUND_VIEW(object);

  G_OBJECT_CLASS(burin_sound_view_parent_class)->constructed(object);
  BURIN_FOLLOW(get_debugger(self), "inputs-changed", on_inputs_changed, self);
}

static void
burin_sound_view_dispose(GObject *object)
{
  BurinSoundView *self = BURIN_SOUND_VIEW(object);

  g_cancellable_cancel(self->preparing);
  g_clear_object(&self->preparing);
  g_clear_object(&self->player);
  g_clear_pointer(&self->tensor, burin_tensor_unref);
  g_clear_pointer(&self->rate_source, g_free);
  g_clear_pointer(&self->refusal, g_free);
  G_OBJECT_CLASS(burin_sound_view_parent_class)->dispose(object);
}

static void
burin_sound_view_class_init(BurinSoundViewClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_sound_view_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_sound_view_dispose;
  GTK_WIDGET_CLASS(klass)->unmap = burin_sound_view_unmap;
  g_signal_new("picked", BURIN_TYPE_SOUND_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               1, G_TYPE_INT64);
  g_type_ensure(BURIN_TYPE_CHART_VIEW);
  g_type_ensure(BURIN_TYPE_WRAP_BOX);
  BURIN_SET_TEMPLATE(klass, "sound/sound-view.ui");
  BURIN_BIND(klass, BurinSoundView, play);
  BURIN_BIND(klass, BurinSoundView, save);
  BURIN_BIND(klass, BurinSoundView, rate);
  BURIN_BIND(klass, BurinSoundView, summary);
  BURIN_BIND(klass, BurinSoundView, message);
  BURIN_BIND(klass, BurinSoundView, chart);
  BURIN_BIND_CALLBACK(klass, on_play);
  BURIN_BIND_CALLBACK(klass, on_save);
  BURIN_BIND_CALLBACK(klass, on_rate_typed);
  BURIN_BIND_CALLBACK(klass, on_picked);
}

static void
burin_sound_view_init(BurinSoundView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->player = g_object_new(BURIN_TYPE_SOUND_PLAYER, NULL);
  BURIN_FOLLOW(self->player, "changed", show_state, self);
  show_state(self);
}

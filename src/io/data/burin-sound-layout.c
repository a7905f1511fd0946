/* Finds the axes of time and channels in an input's type or in a tensor, and lays sound out so. */

#include "io/data/burin-sound.h"

#include "io/data/burin-axis-names.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define OPEN (-1)
#define NO_AXIS (-1)

typedef struct {
  int time, channels;
} Axes;

static gint64
size_of(const BurinType *type, int axis)
{
  return burin_dim_is_constant(type->dims[axis]) ? type->dims[axis].value : OPEN;
}

static gboolean
is_named(const BurinType *type, int axis, BurinAxisMeaning meaning)
{
  return burin_axis_guess_meaning(type->dims[axis]) == meaning;
}

static gboolean
is_batch(const BurinType *type, int axis)
{
  return is_named(type, axis, BURIN_AXIS_BATCH) || (axis == 0 && type->rank >= 3);
}

static gboolean
holds_samples(BurinDType dtype)
{
  return burin_dtype_is_float(dtype) || dtype == BURIN_DTYPE_INT16;
}

/* Whether @axis, the last, is that of the channels, as in [1,N,2]. */
static gboolean
has_channels_last(const BurinType *type, int axis)
{
  gint64 size = size_of(type, axis);

  if (axis == 0 || is_batch(type, axis - 1) || is_named(type, axis - 1, BURIN_AXIS_CHANNELS))
    return FALSE;
  if (size == OPEN)
    return is_named(type, axis, BURIN_AXIS_CHANNELS) ||
           (axis > 1 && is_named(type, axis - 1, BURIN_AXIS_TIME) &&
            !is_named(type, axis, BURIN_AXIS_TIME));
  return size <= BURIN_SOUND_MAX_CHANNELS &&
         (size_of(type, axis - 1) == OPEN || size_of(type, axis - 1) > size);
}

static Axes
find_axes(const BurinType *type)
{
  int last = type->rank - 1;

  if (has_channels_last(type, last))
    return (Axes){.time = last - 1, .channels = last};

  Axes axes = {.time = last, .channels = NO_AXIS};
  while (axes.time > 0 && size_of(type, axes.time) == 1 && !is_batch(type, axes.time - 1))
    axes.time--;
  for (int axis = 0; axis < axes.time; axis++) {
    gint64 size = size_of(type, axis);

    if (is_named(type, axis, BURIN_AXIS_CHANNELS) || (size > 1 && !is_batch(type, axis)))
      return (Axes){.time = axes.time, .channels = axis};
    /* An open first axis is a batch, unless its name says otherwise. */
    if (size == OPEN && axis > 0 && !is_batch(type, axis))
      axes.channels = axis;
  }
  return axes;
}

/* Whether another axis could as well be that of time. */
static gboolean
is_time_guessed(const BurinType *type, Axes axes)
{
  if (size_of(type, axes.time) != OPEN || is_named(type, axes.time, BURIN_AXIS_TIME))
    return FALSE;
  for (int axis = 0; axis < type->rank; axis++)
    if (axis != axes.time && size_of(type, axis) == OPEN && !is_batch(type, axis) &&
        !is_named(type, axis, BURIN_AXIS_CHANNELS))
      return TRUE;
  return FALSE;
}

static gboolean
has_feature_axis(const BurinType *type)
{
  for (int axis = 0; axis < type->rank; axis++)
    if (is_named(type, axis, BURIN_AXIS_FEATURES))
      return TRUE;
  return FALSE;
}

/* With @n_channels, it also admits an array of that many microphones. */
static gboolean
takes_sound(const BurinType *type, gint64 n_channels)
{
  if (type == NULL)
    return TRUE;
  if (!burin_type_is_tensor(type) || type->rank == 0 || has_feature_axis(type) ||
      !(holds_samples(type->dtype) || type->dtype == BURIN_DTYPE_UNDEFINED))
    return FALSE;
  if (type->rank < 0)
    return TRUE;

  Axes axes = find_axes(type);
  for (int axis = 0; axis < type->rank; axis++) {
    gint64 size = size_of(type, axis);
    gboolean is_channel_count = size <= BURIN_SOUND_MAX_CHANNELS || size == n_channels;

    if (size != OPEN && size != 1 && axis != axes.time &&
        !(axis == axes.channels && is_channel_count))
      return FALSE;
  }
  return TRUE;
}

static const BurinType *
without_optional(const BurinType *type)
{
  return type != NULL && type->kind == BURIN_KIND_OPTIONAL ? type->item : type;
}

gboolean
burin_type_takes_sound(const BurinType *type)
{
  return takes_sound(without_optional(type), 1);
}

static gboolean
check_sizes(const BurinTensor *sound, const BurinType *type, Axes axes, GError **error)
{
  g_autofree char *expected = burin_type_to_string(type);
  gint64 n_channels = axes.channels != NO_AXIS ? size_of(type, axes.channels) : 1;
  gint64 n_samples = size_of(type, axes.time);

  if (n_channels != OPEN && n_channels != sound->dims[1])
    return burin_fail(error,
                      g_dngettext(GETTEXT_PACKAGE, "the sound has %lld channel, but %s takes %lld",
                                  "the sound has %lld channels, but %s takes %lld", sound->dims[1]),
                      (long long)sound->dims[1], expected, (long long)n_channels);
  if (n_samples != OPEN && n_samples != sound->dims[0])
    return burin_fail(error,
                      g_dngettext(GETTEXT_PACKAGE, "the sound has %lld sample, but %s takes %lld",
                                  "the sound has %lld samples, but %s takes %lld", sound->dims[0]),
                      (long long)sound->dims[0], expected, (long long)n_samples);
  return TRUE;
}

/* Files of floats, and lossy ones, can hold more than full scale. */
static gboolean
check_levels(const BurinTensor *sound, BurinDType dtype, const char *name, GPtrArray *notices,
             GError **error)
{
  const double *values = sound->data;
  gboolean is_rounded = FALSE;
  double peak = 0;

  for (gint64 i = 0; i < sound->count; i++) {
    if (!isfinite(values[i]))
      return burin_fail(error, _("sample %lld is not a finite number"),
                        (long long)(i / sound->dims[1]));
    peak = MAX(peak, fabs(values[i]));
    is_rounded |= dtype == BURIN_DTYPE_INT16 && values[i] * 32768 != rint(values[i] * 32768);
  }
  if (peak > (dtype == BURIN_DTYPE_INT16 ? 1 : 65504))
    return burin_fail(error, _("the sound reaches %g, where full scale is 1"), peak);
  if (peak > 1)
    burin_add_notice(notices, _("The sound for “%s” goes beyond -1 to 1, up to %g."), name, peak);
  if (is_rounded)
    burin_add_notice(notices, _("The sound for “%s” was rounded to 16 bits."), name);
  return TRUE;
}

BurinTensor *
burin_sound_fit(BurinTensor *sound, const BurinType *type, const char *name, GPtrArray *notices,
                GError **error)
{
  gint64 n_samples = sound->dims[0];
  gint64 n_channels = sound->dims[1];

  type = without_optional(type);
  if (!takes_sound(type, n_channels)) {
    g_autofree char *expected = burin_type_to_string(type);

    burin_fail(error,
               _("sound cannot be read as %s: that needs floats or int16, with an axis of samples "
                 "and at most one of channels. Burin computes no spectrogram"),
               expected);
    return NULL;
  }

  BurinDType dtype = type != NULL && holds_samples(type->dtype) ? type->dtype : BURIN_DTYPE_FLOAT32;
  g_autoptr(BurinType) usual = burin_type_new_tensor(dtype, n_channels > 1 ? 3 : 2, NULL);
  if (type == NULL || type->rank < 0)
    type = usual;

  Axes axes = find_axes(type);
  if (!check_sizes(sound, type, axes, error) || !check_levels(sound, dtype, name, notices, error))
    return NULL;

  gint64 dims[BURIN_MAX_RANK];
  for (int axis = 0; axis < type->rank; axis++)
    dims[axis] = axis == axes.channels ? n_channels : 1;
  dims[axes.time] = n_samples;
  if (is_time_guessed(type, axes)) {
    g_autofree char *shape = burin_dims_to_string(type->rank, dims);

    burin_add_notice(notices,
                     _("“%s” does not say which of its axes is time, so the sound is given as %s."),
                     name, shape);
  }

  g_autoptr(BurinTensor) laid_out = burin_tensor_new(BURIN_DTYPE_FLOAT64, type->rank, dims, error);
  if (laid_out == NULL)
    return NULL;
  for (gint64 i = 0; i < sound->count; i++) {
    double value = ((const double *)sound->data)[i];
    gint64 to = axes.channels > axes.time ? i : i % n_channels * n_samples + i / n_channels;

    ((double *)laid_out->data)[to] =
        dtype == BURIN_DTYPE_INT16 ? MIN(rint(value * 32768), G_MAXINT16) : value;
  }
  return burin_tensor_convert(laid_out, dtype, error);
}

gboolean
burin_sound_find_layout(const BurinTensor *tensor, BurinSoundLayout *layout, GError **error)
{
  Axes axes = {.time = 0, .channels = NO_AXIS};

  for (int axis = 0; axis < tensor->rank; axis++)
    if (tensor->dims[axis] >= tensor->dims[axes.time])
      axes.time = axis;
  /* The first of three axes is a batch. */
  for (int axis = tensor->rank >= 3; axis < tensor->rank; axis++)
    if (axis != axes.time && tensor->dims[axis] > 1)
      axes.channels = axis;

  gint64 n_channels = axes.channels != NO_AXIS ? tensor->dims[axes.channels] : 1;
  if (tensor->count == 0)
    return burin_fail(error, _("the sound has no samples"));
  if (!holds_samples(tensor->dtype) || tensor->rank == 0 || n_channels > BURIN_SOUND_MAX_CHANNELS ||
      tensor->dims[axes.time] * n_channels != tensor->count) {
    g_autofree char *shape = burin_dims_to_string(tensor->rank, tensor->dims);

    return burin_fail(error,
                      _("%s%s is not one sound: that needs floats or int16, with an axis of "
                        "samples and at most one of up to %d channels"),
                      burin_dtype_name(tensor->dtype), shape, BURIN_SOUND_MAX_CHANNELS);
  }
  *layout = (BurinSoundLayout){
      .n_samples = tensor->dims[axes.time],
      .n_channels = (int)n_channels,
      .sample_step = axes.channels > axes.time ? n_channels : 1,
      .channel_step = axes.channels > axes.time ? 1 : tensor->dims[axes.time],
  };
  return TRUE;
}

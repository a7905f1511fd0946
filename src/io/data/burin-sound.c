/* Reads and writes sound files in memory with libsndfile, and notices those that are cut short. */

#include "io/data/burin-sound.h"

#include "io/burin-output-file.h"
#include "io/data/burin-sound-ends.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <sndfile.h>

#define MAX_VALUES ((gint64)1 << 28)
#define BLOCK_VALUES 65536

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SNDFILE, sf_close)

typedef struct {
  guint8 *data;
  sf_count_t capacity; /* of @data */
  sf_count_t length;   /* as libsndfile is told it */
  sf_count_t position;
} MemoryFile;

static sf_count_t
memory_get_length(void *data)
{
  return ((MemoryFile *)data)->length;
}

static sf_count_t
memory_tell(void *data)
{
  return ((MemoryFile *)data)->position;
}

static sf_count_t
memory_seek(sf_count_t offset, int whence, void *data)
{
  MemoryFile *file = data;
  sf_count_t start = whence == SEEK_END ? file->length : 0;
  sf_count_t position;

  if (__builtin_add_overflow(whence == SEEK_CUR ? file->position : start, offset, &position) ||
      position < 0)
    return -1;
  return file->position = position;
}

static sf_count_t
memory_read(void *out, sf_count_t count, void *data)
{
  MemoryFile *file = data;

  /* The end of a file that is said to be longer, where a decoder may look for tags. */
  if (file->position > file->capacity && count > 0 && count == file->length - file->position) {
    memset(out, 0, count);
    file->position += count;
    return count;
  }
  count = MIN(count, MIN(file->length, file->capacity) - file->position);
  if (count <= 0)
    return 0;
  memcpy(out, file->data + file->position, count);
  file->position += count;
  return count;
}

static sf_count_t
memory_write(const void *bytes, sf_count_t count, void *data)
{
  MemoryFile *file = data;

  if (count <= 0 || count > file->capacity - file->position)
    return 0;
  memcpy(file->data + file->position, bytes, count);
  file->position += count;
  file->length = MAX(file->length, file->position);
  return count;
}

static SNDFILE *
open_memory(MemoryFile *file, int mode, SF_INFO *info, GError **error)
{
  static SF_VIRTUAL_IO functions = {memory_get_length, memory_seek, memory_read, memory_write,
                                    memory_tell};
  /* libsndfile keeps the outcome of the last opening in globals. */
  static GMutex mutex;

  g_mutex_lock(&mutex);

  SNDFILE *sound = sf_open_virtual(&functions, mode, info, file);

  if (sound == NULL && sf_error(NULL) == SF_ERR_UNRECOGNISED_FORMAT)
    burin_fail(error, _("it is not sound in a format that Burin reads, such as WAV, FLAC or Ogg"));
  else if (sound == NULL)
    burin_fail(error, _("the sound is damaged or truncated (%s)"), sf_strerror(NULL));
  g_mutex_unlock(&mutex);
  return sound;
}

static MemoryFile
memory_file_for(GBytes *bytes)
{
  sf_count_t size = (sf_count_t)g_bytes_get_size(bytes);

  return (MemoryFile){
      .data = (guint8 *)g_bytes_get_data(bytes, NULL), .capacity = size, .length = size};
}

static sf_count_t
count_samples_if_long(GBytes *bytes, sf_count_t length)
{
  MemoryFile file = memory_file_for(bytes);
  SF_INFO info = {0};

  file.length = length;

  g_autoptr(SNDFILE) sound = open_memory(&file, SFM_READ, &info, NULL);
  return sound != NULL ? info.frames : 0;
}

/* The samples that the header promises, or 0 if it does not say. libsndfile lowers that count to
 * what an uncompressed file holds, so it is asked what it would make of a much longer file. A count
 * that grows with the file was never set. */
static sf_count_t
count_promised_samples(GBytes *bytes, const SF_INFO *info)
{
  int format = info->format & SF_FORMAT_TYPEMASK;

  if (format == SF_FORMAT_MPEG && !burin_mp3_has_length(bytes))
    return 0;
  if (format == SF_FORMAT_FLAC || format == SF_FORMAT_OGG || format == SF_FORMAT_MPEG)
    return info->frames < SF_COUNT_MAX ? info->frames : 0;
  if (format == SF_FORMAT_NIST)
    return burin_nist_read_sample_count(bytes);

  sf_count_t promised = count_samples_if_long(bytes, BURIN_BELOW_UNSET_LENGTHS);
  return promised == count_samples_if_long(bytes, BURIN_BELOW_UNSET_LENGTHS - (1 << 20)) ? promised
                                                                                         : 0;
}

/* It grows with what is really there, since a header may promise anything. */
static GArray *
read_values(SNDFILE *sound, int n_channels, GError **error)
{
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
  g_autofree double *block = g_new(double, BLOCK_VALUES);
  sf_count_t count;

  do {
    count = sf_readf_double(sound, block, BLOCK_VALUES / n_channels) * n_channels;
    if (values->len + count > MAX_VALUES) {
      burin_fail_with(error, BURIN_ERROR_LIMIT, _("it has more than %lld samples"),
                      (long long)MAX_VALUES);
      return NULL;
    }
    g_array_append_vals(values, block, (guint)MAX(count, 0));
  } while (count > 0 && sf_error(sound) == SF_ERR_NO_ERROR);
  return g_steal_pointer(&values);
}

static gboolean
check_complete(SNDFILE *sound, const SF_INFO *info, GBytes *bytes, gint64 n_samples, GError **error)
{
  sf_count_t promised = count_promised_samples(bytes, info);

  if (n_samples < promised)
    return burin_fail(error,
                      _("the sound is truncated or damaged: it has %lld of its %lld samples"),
                      (long long)n_samples, (long long)promised);
  /* After the last sample, a decoder may stumble over a tag. */
  if (sf_error(sound) != SF_ERR_NO_ERROR && promised == 0)
    return burin_fail(error, _("the sound is damaged or truncated (%s)"), sf_strerror(sound));
  if (!burin_sound_check_end(bytes, error))
    return FALSE;
  return n_samples > 0 || burin_fail(error, _("the sound has no samples"));
}

BurinTensor *
burin_sound_decode(GBytes *bytes, guint32 *rate, GError **error)
{
  if (g_bytes_get_size(bytes) == 0) {
    burin_fail(error, _("the file is empty"));
    return NULL;
  }

  g_autoptr(GBytes) marked = burin_sound_mark_end(bytes);
  MemoryFile file = memory_file_for(marked);
  SF_INFO info = {0};
  g_autoptr(SNDFILE) sound = open_memory(&file, SFM_READ, &info, error);

  /* libsndfile would guess such an MP3's length from the file's, and stop there. */
  if (sound != NULL && (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG &&
      !burin_mp3_has_length(marked)) {
    sf_close(sound);
    file.position = 0;
    file.length = MAX(file.length, BURIN_BELOW_UNSET_LENGTHS);
    info = (SF_INFO){0};
    sound = open_memory(&file, SFM_READ, &info, error);
  }

  g_autoptr(GArray) values = sound != NULL ? read_values(sound, info.channels, error) : NULL;
  if (values == NULL)
    return NULL;

  gint64 dims[] = {values->len / info.channels, info.channels};
  if (!check_complete(sound, &info, marked, dims[0], error))
    return NULL;
  /* libsndfile reads this format to the end of the file. */
  if ((info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_NIST &&
      burin_nist_read_sample_count(marked) > 0)
    dims[0] = burin_nist_read_sample_count(marked);

  gsize size = dims[0] * dims[1] * sizeof(double);
  g_autoptr(GBytes) storage = g_bytes_new_take(g_array_steal(values, NULL), size);
  *rate = (guint32)info.samplerate;
  return burin_tensor_new_for_bytes(BURIN_DTYPE_FLOAT64, 2, dims, storage, error);
}

gboolean
burin_sound_check_rate(guint32 rate, GError **error)
{
  if (rate == 0)
    return burin_fail_with(error, BURIN_ERROR_USAGE,
                           _("the model does not say its sample rate. Give it with --sample-rate"));
  return rate <= BURIN_SOUND_MAX_RATE ||
         burin_fail_with(error, BURIN_ERROR_USAGE, _("a sample rate is at most %d Hz"),
                         BURIN_SOUND_MAX_RATE);
}

static gboolean
check_levels(const BurinTensor *floats, GPtrArray *notices, GError **error)
{
  const float *values = floats->data;
  gint64 n_loud = 0;
  float peak = 0;

  for (gint64 i = 0; i < floats->count; i++) {
    if (!isfinite(values[i]))
      return burin_fail(error,
                        _("element %lld is %s, which is not sound. An .npy file can hold it"),
                        (long long)i, isnan(values[i]) ? "NaN" : _("infinite"));
    n_loud += fabsf(values[i]) > 1;
    peak = MAX(peak, fabsf(values[i]));
  }
  if (n_loud > 0)
    burin_add_notice(notices,
                     _("The sound goes beyond -1 to 1, up to %g, in %lld of %lld samples. The file "
                       "keeps them, but a player will clip them."),
                     peak, (long long)n_loud, (long long)floats->count);
  return TRUE;
}

/* @samples is float32 or int16. */
static gboolean
write_samples(SNDFILE *sound, const BurinTensor *samples, const BurinSoundLayout *layout)
{
  gsize size = samples->dtype == BURIN_DTYPE_INT16 ? sizeof(short) : sizeof(float);
  gint64 block_length = BLOCK_VALUES / layout->n_channels;
  g_autofree void *block = g_malloc(BLOCK_VALUES * size);

  for (gint64 first = 0; first < layout->n_samples; first += block_length) {
    gint64 length = MIN(block_length, layout->n_samples - first);

    for (gint64 i = 0; i < length; i++) {
      for (int channel = 0; channel < layout->n_channels; channel++) {
        gint64 from = (first + i) * layout->sample_step + channel * layout->channel_step;

        memcpy((char *)block + (i * layout->n_channels + channel) * size,
               (const char *)samples->data + from * size, size);
      }
    }
    if (length != (samples->dtype == BURIN_DTYPE_INT16 ? sf_writef_short(sound, block, length)
                                                       : sf_writef_float(sound, block, length)))
      return FALSE;
  }
  return TRUE;
}

static GBytes *
encode_wav(const BurinTensor *samples, const BurinSoundLayout *layout, guint32 rate, GError **error)
{
  enum { ROOM_FOR_HEADER = 4096 };
  gsize capacity = burin_tensor_get_bytes(samples) + ROOM_FOR_HEADER;
  g_autofree guint8 *data = g_try_malloc0(capacity);
  MemoryFile file = {.data = data, .capacity = (sf_count_t)capacity};
  SF_INFO info = {
      .samplerate = (int)rate,
      .channels = layout->n_channels,
      .format = SF_FORMAT_WAV |
                (samples->dtype == BURIN_DTYPE_INT16 ? SF_FORMAT_PCM_16 : SF_FORMAT_FLOAT),
  };
  SNDFILE *sound = data != NULL ? open_memory(&file, SFM_WRITE, &info, NULL) : NULL;
  gboolean is_written = FALSE;

  if (sound != NULL) {
    /* That chunk holds the time of day, and equal sound should give equal files. */
    sf_command(sound, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    is_written = write_samples(sound, samples, layout);
    is_written &= sf_close(sound) == 0;
  }
  if (is_written)
    return g_bytes_new_take(g_steal_pointer(&data), file.length);
  burin_fail_with(error, BURIN_ERROR_LIMIT, _("there is no memory to encode it"));
  return NULL;
}

GBytes *
burin_sound_encode(BurinTensor *tensor, guint32 rate, GPtrArray *notices, GError **error)
{
  BurinSoundLayout layout;

  if (!burin_sound_find_layout(tensor, &layout, error) || !burin_sound_check_rate(rate, error))
    return NULL;
  if (tensor->count > MAX_VALUES) {
    burin_fail_with(error, BURIN_ERROR_LIMIT, _("it has more than %lld samples"),
                    (long long)MAX_VALUES);
    return NULL;
  }

  gboolean is_whole = tensor->dtype == BURIN_DTYPE_INT16;
  g_autoptr(BurinTensor) samples =
      burin_tensor_convert(tensor, is_whole ? BURIN_DTYPE_INT16 : BURIN_DTYPE_FLOAT32, error);
  if (samples == NULL || (!is_whole && !check_levels(samples, notices, error)))
    return NULL;
  if (tensor->rank == 2 && layout.n_channels > 1 && layout.sample_step == 1)
    burin_add_notice(notices, _("The %d rows are taken for channels, and not for a batch."),
                     layout.n_channels);
  return encode_wav(samples, &layout, rate, error);
}

gboolean
burin_sound_save(BurinTensor *tensor, guint32 rate, const char *path, GPtrArray *notices,
                 GError **error)
{
  g_autoptr(GBytes) bytes = burin_sound_encode(tensor, rate, notices, error);

  if (bytes != NULL)
    return burin_write_file(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);

  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("Cannot write “%s”: "), name);
  return FALSE;
}

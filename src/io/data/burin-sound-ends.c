/* Walks the chunks, pages and headers of sound files, to find where their samples end. */

#include "io/data/burin-sound-ends.h"

#include "io/data/burin-sound.h"

#include <glib/gi18n-lib.h>

typedef struct {
  const guint8 *data;
  gsize size;
} SoundBytes;

/* A chunk is a name, a length and that many bytes. */
typedef struct {
  const char *signature;
  guint first_chunk, name_size, length_size, alignment;
  gboolean is_big_endian, length_counts_header;
} ChunkFormat;

static const ChunkFormat chunk_formats[] = {
    {"RIFF", 12, 4, 4, 2, FALSE, FALSE}, /* WAV */
    {"RIFX", 12, 4, 4, 2, TRUE, FALSE},  /* WAV */
    {"riff", 40, 16, 8, 8, FALSE, TRUE}, /* Wave64 */
    {"FORM", 12, 4, 4, 2, TRUE, FALSE},  /* AIFF */
    {"caff", 8, 4, 8, 1, TRUE, FALSE},   /* CAF */
};

static SoundBytes
look_at(GBytes *bytes)
{
  return (SoundBytes){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

static gboolean
has_mark(SoundBytes file, guint64 at, const char *mark)
{
  return at + strlen(mark) <= file.size && memcmp(file.data + at, mark, strlen(mark)) == 0;
}

/* 0 beyond the end. */
static guint64
read_number(SoundBytes file, guint64 at, guint size, gboolean is_big_endian)
{
  guint64 number = 0;

  for (guint i = 0; at + size <= file.size && i < size; i++)
    number = number << 8 | file.data[at + (is_big_endian ? i : size - 1 - i)];
  return number;
}

/* The end of the chunk @name, or 0 if the file does not give it. */
static guint64
find_chunk_end(SoundBytes file, const char *name, guint64 *length)
{
  for (guint i = 0; i < G_N_ELEMENTS(chunk_formats); i++) {
    const ChunkFormat *format = &chunk_formats[i];
    guint header = format->name_size + format->length_size;
    guint64 at = format->first_chunk;

    while (has_mark(file, 0, format->signature) && at + header <= file.size) {
      *length =
          read_number(file, at + format->name_size, format->length_size, format->is_big_endian);
      if (*length >= BURIN_BELOW_UNSET_LENGTHS)
        return 0;
      if (format->length_counts_header)
        *length -= MIN(*length, header);

      guint64 end = at + header + *length;
      if (has_mark(file, at, name))
        return end;
      at = (end + format->alignment - 1) / format->alignment * format->alignment;
    }
  }
  return 0;
}

/* As find_chunk_end(). An AU file has no chunks, but gives the start and length of its samples. */
static guint64
find_samples_end(SoundBytes file, guint64 *length)
{
  if (!has_mark(file, 0, ".snd"))
    return find_chunk_end(file, has_mark(file, 0, "FORM") ? "SSND" : "data", length);
  *length = read_number(file, 8, 4, TRUE);
  return *length < BURIN_BELOW_UNSET_LENGTHS ? read_number(file, 4, 4, TRUE) + *length : 0;
}

GBytes *
burin_sound_mark_end(GBytes *bytes)
{
  SoundBytes file = look_at(bytes);
  guint64 length = 0;
  guint64 end = find_samples_end(file, &length);

  if (end == 0 || end >= file.size)
    return g_bytes_ref(bytes);
  /* libsndfile would take all that follows in a Wave64 or a compressed AU file for samples. */
  if ((has_mark(file, 0, "riff") || has_mark(file, 0, ".snd")) && length > 0)
    return g_bytes_new_from_bytes(bytes, 0, end);

  guint64 whole = read_number(file, 4, 4, FALSE);
  if (!has_mark(file, 0, "RIFF") || length > 0 ||
      (whole + 8 > end && whole < BURIN_BELOW_UNSET_LENGTHS))
    return g_bytes_ref(bytes);

  /* Some programs stream a WAV with a length of 0, which libsndfile believes. This is the more
   * usual mark of an unset length. */
  guint8 *marked = g_memdup2(file.data, file.size);
  memset(marked + 4, 0xff, 4);
  memset(marked + end - 4, 0xff, 4);
  return g_bytes_new_take(marked, file.size);
}

gint64
burin_nist_read_sample_count(GBytes *bytes)
{
  static const char field[] = "sample_count -i ";
  g_autofree char *header =
      g_strndup(g_bytes_get_data(bytes, NULL), MIN(g_bytes_get_size(bytes), 1024));
  const char *found = strstr(header, field);

  return found != NULL ? g_ascii_strtoll(found + strlen(field), NULL, 10) : 0;
}

static guint64
skip_id3_tags(SoundBytes file, guint64 at)
{
  enum { V1_SIZE = 128, V2_HEADER_SIZE = 10 };

  if (has_mark(file, at, "TAG"))
    at += V1_SIZE;
  while (at + V2_HEADER_SIZE < file.size && has_mark(file, at, "ID3")) {
    const guint8 *digits = file.data + at + 6;

    at += V2_HEADER_SIZE + (digits[0] << 21 | digits[1] << 14 | digits[2] << 7 | digits[3]);
  }
  return at;
}

static gboolean
is_mp3_frame(SoundBytes file, guint64 at)
{
  enum { SYNC_AND_LAYER = 0xffe6, LAYER_3 = 0xffe2 };

  return (read_number(file, at, 2, TRUE) & SYNC_AND_LAYER) == LAYER_3;
}

/* The first frame may hold a mark, flags, and the counts of frames and bytes. 0 if it does not. */
static guint64
find_mp3_counts(SoundBytes file)
{
  enum { REACH = 44 };
  guint64 start = skip_id3_tags(file, 0);

  for (guint64 at = start; is_mp3_frame(file, start) && at <= start + REACH; at++)
    if (has_mark(file, at, "Xing") || has_mark(file, at, "Info"))
      return at;
  return 0;
}

gboolean
burin_mp3_has_length(GBytes *bytes)
{
  return find_mp3_counts(look_at(bytes)) != 0;
}

static gboolean
is_mp3_joined(SoundBytes file)
{
  enum { FLAGS = 4, N_BYTES = 12, HAS_BOTH_COUNTS = 3 };
  guint64 counts = find_mp3_counts(file);
  guint64 n_bytes = read_number(file, counts + N_BYTES, 4, TRUE);

  return counts != 0 && n_bytes > 0 &&
         (read_number(file, counts + FLAGS, 4, TRUE) & HAS_BOTH_COUNTS) == HAS_BOTH_COUNTS &&
         is_mp3_frame(file, skip_id3_tags(file, skip_id3_tags(file, 0) + n_bytes));
}

/* An Ogg file does not give its length, but marks the first and last page of each stream. */
static guint
count_ogg_streams(SoundBytes file, gboolean *has_ended)
{
  enum { VERSION = 4, FLAGS = 5, N_SEGMENTS = 26, HEADER_SIZE = 27, IS_FIRST = 2, IS_LAST = 4 };
  guint count = 0;

  for (gsize at = 0; at + HEADER_SIZE <= file.size;) {
    const guint8 *page = file.data + at;

    if (!has_mark(file, at, "OggS") || page[VERSION] != 0) {
      at++;
      continue;
    }
    at += HEADER_SIZE + page[N_SEGMENTS];
    for (int i = 0; i < page[N_SEGMENTS] && at <= file.size; i++)
      at += page[HEADER_SIZE + i];
    count += (page[FLAGS] & IS_FIRST) != 0;
    *has_ended = at <= file.size && (page[FLAGS] & IS_LAST) != 0;
  }
  return count;
}

gboolean
burin_sound_check_end(GBytes *bytes, GError **error)
{
  SoundBytes file = look_at(bytes);
  gboolean has_ended = TRUE;
  guint64 length;

  if (has_mark(file, 0, "OggS") ? count_ogg_streams(file, &has_ended) > 1 : is_mp3_joined(file))
    return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                           _("it holds several streams, and Burin reads files of one"));
  /* Counting samples is not enough: libsndfile drops or fills up a compressed block that is cut.
   * A CAF file's table of packets may come last. */
  if (!has_ended || find_samples_end(file, &length) > file.size ||
      find_chunk_end(file, "pakt", &length) > file.size)
    return burin_fail(error, _("the sound is truncated: its end is missing"));
  return TRUE;
}

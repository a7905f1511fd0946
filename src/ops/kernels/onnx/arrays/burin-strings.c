/* Operators on strings. */

#include "ops/kernels/burin-lookup.h"
#include "ops/kernels/onnx/math/burin-math-kernels.h"

static void
concat(BurinCall *c)
{
  BurinTensor *y = burin_output(c, 0);
  BurinTensor *parts[2];
  for (int i = 0; i < 2; i++) {
    parts[i] = burin_temporary(c, y->dtype, y->rank, y->dims);
    burin_copy_broadcast(parts[i], burin_tensor(c, i));
  }
  g_autoptr(GString) text = g_string_new(NULL);
  for (gint64 at = 0; at < y->count; at++) {
    g_string_truncate(text, 0);
    for (int i = 0; i < 2; i++) {
      const BurinString *part = burin_tensor_get_string(parts[i], at);
      g_string_append_len(text, part->text, part->length);
    }
    burin_tensor_set_string(y, at, text->str, text->len);
  }
}

static void
split_rule(BurinCall *c)
{
  const BurinOperand *x = burin_shaped(c, 0);
  memcpy(burin_set_shape(c, 0, x->rank + 1, NULL), x->dims, x->rank * sizeof *x->dims);
  burin_set_shape(c, 1, x->rank, x->dims);
}

/* Counts the pieces, and with @y stores them there from @first on. */
static gint64
split_one(BurinCall *c, const BurinString *text, BurinTensor *y, gint64 first)
{
  const char *delimiter = burin_setting_text(c, "delimiter");
  const char *at = text->text;
  const char *end = at + text->length;
  gint64 limit = burin_setting_int_or(c, "maxsplit", -1);
  gint64 count = 0;
  gsize width = strlen(delimiter);
  while (width == 0 && end > at && g_ascii_isspace(end[-1]))
    end--;
  for (gboolean more = end > at; more; count++) {
    while (width == 0 && g_ascii_isspace(*at))
      at++;
    const char *stop;
    if (count == limit)
      stop = end;
    else if (width)
      stop = memmem(at, end - at, delimiter, width);
    else
      stop = at;
    stop = stop ? stop : end;
    while (width == 0 && stop < end && !g_ascii_isspace(*stop))
      stop++;
    if (y)
      burin_tensor_set_string(y, first + count, at, stop - at);
    more = stop < end;
    at = more ? stop + width : end;
  }
  return count;
}

static void
split(BurinCall *c)
{
  BurinTensor *x = burin_tensor(c, 0);
  gint64 *counts = burin_output(c, 1)->data;
  gint64 dims[BURIN_MAX_RANK];
  gint64 most = 0;
  for (gint64 i = 0; i < x->count; i++) {
    counts[i] = split_one(c, burin_tensor_get_string(x, i), NULL, 0);
    most = MAX(most, counts[i]);
  }
  memcpy(dims, x->dims, x->rank * sizeof *dims);
  dims[x->rank] = most;
  BurinTensor *y = burin_output_shaped(c, 0, x->rank + 1, dims);
  for (gint64 i = 0; i < x->count; i++)
    split_one(c, burin_tensor_get_string(x, i), y, i * most);
}

static const BurinString *
read_unicode(BurinCall *c, const BurinTensor *x, gint64 index)
{
  const BurinString *text = burin_tensor_get_string(x, index);
  for (const char *at = text->text; at < text->text + text->length; at += strlen(at) + 1)
    burin_require(c, g_utf8_validate(at, -1, NULL), _("string %" PRId64 " is not UTF-8"), index);
  return text;
}

/* The standard means RE2, whose \w, \d, \s and \b know only ASCII. GLib's know all of Unicode. */
static char *
translate_pattern(const char *pattern)
{
#define WORD "[0-9A-Z_a-z]"
  static const char letters[] = "dDsSwW";
  static const char *const ranges[] = {"0-9",           "\\x00-/:-\\x{10ffff}",
                                       "\\t\\n\\f\\r ", "\\x00-\\x08\\x0b\\x0e-\\x1f!-\\x{10ffff}",
                                       "0-9A-Z_a-z",    "\\x00-/:-@\\[-^`{-\\x{10ffff}"};
  GString *out = g_string_new("(*UTF)\\A(?:");
  const char *class_start = NULL;
  for (const char *at = pattern; *at; at++) {
    const char *letter = at[0] == '\\' && at[1] ? strchr(letters, at[1]) : NULL;
    const char *end = at;
    if (letter) {
      g_string_append_printf(out, class_start ? "%s" : "[%s]", ranges[letter - letters]);
      at++;
      continue;
    }
    if (at[0] == '\\' && g_ascii_tolower(at[1]) == 'b' && !class_start) {
      g_string_append(out, *++at == 'b' ? "(?(?<=" WORD ")(?!" WORD ")|(?=" WORD "))"
                                        : "(?(?<=" WORD ")(?=" WORD ")|(?!" WORD "))");
      continue;
    }
    if (at[0] == '\\' && at[1] == 'Q')
      end = strstr(at, "\\E") ? strstr(at, "\\E") + 1 : at + strlen(at) - 1;
    else if (at[0] == '\\' && at[1])
      end = at + 1;
    else if (class_start && at[0] == '[' && at[1] == ':' && strstr(at, ":]"))
      end = strstr(at, ":]") + 1;
    else if (*at == '[' && !class_start)
      class_start = at + 1 + (at[1] == '^');
    else if (*at == ']' && at != class_start)
      class_start = NULL;
    g_string_append_len(out, at, end + 1 - at);
    at = end;
  }
  return g_string_free(g_string_append(out, "\\E)\\z"), FALSE);
#undef WORD
}

static void
full_match(BurinCall *c)
{
  if (c->operation->cache == NULL) {
    char *whole = burin_own(c, translate_pattern(burin_setting_text(c, "pattern")), g_free);
    GError *error = NULL;
    GRegex *regex = g_regex_new(whole, G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0, &error);
    if (regex == NULL)
      burin_refuse(c, "%s", ((GError *)burin_own(c, error, (GDestroyNotify)g_error_free))->message);
    burin_keep_for_next_run(c, regex, (GDestroyNotify)g_regex_unref);
  }
  BurinTensor *y = burin_output(c, 0);
  for (gint64 i = 0; i < y->count; i++) {
    const BurinString *text = read_unicode(c, burin_tensor(c, 0), i);
    GError *error = NULL;
    burin_check_cancelled(c);
    ((guint8 *)y->data)[i] =
        g_regex_match_full(c->operation->cache, text->text, text->length, 0, 0, NULL, &error);
    if (error)
      burin_raise(c, error);
  }
}

static void
normalizer_rule(BurinCall *c)
{
  const BurinOperand *x = burin_ranked(c, 0, 1, 2);
  BurinDim *y = burin_set_shape(c, 0, x->rank, NULL);
  if (x->rank == 2)
    y[0] = burin_match_sizes(c, burin_dim(1), x->dims[0],
                             N_("the allowed and actual numbers of rows"));
  if (!burin_setting(c, "stopwords"))
    y[x->rank - 1] = burin_dim_max(x->dims[x->rank - 1], burin_dim(1));
}

enum { UNCHANGED, LOWER, UPPER };

/* Letter by letter, so that the result does not depend on the locale. */
static BurinTensor *
change_case(BurinCall *c, BurinTensor *x, int change)
{
  if (x == NULL || change == UNCHANGED)
    return x;
  BurinTensor *y = burin_temporary(c, x->dtype, x->rank, x->dims);
  for (gint64 i = 0; i < x->count; i++) {
    const BurinString *text = read_unicode(c, x, i);
    g_autoptr(GString) changed = g_string_new(NULL);
    for (const char *at = text->text; at < text->text + text->length; at = g_utf8_next_char(at))
      g_string_append_unichar(
          changed, (change == LOWER ? g_unichar_tolower : g_unichar_toupper)(g_utf8_get_char(at)));
    burin_tensor_set_string(y, i, changed->str, changed->len);
  }
  return y;
}

static void
normalizer(BurinCall *c)
{
  int folding = burin_setting_int(c, "is_case_sensitive") ? UNCHANGED : LOWER;
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *stopwords = change_case(c, burin_setting_tensor(c, "stopwords"), folding);
  const gint64 *found =
      stopwords ? burin_lookup_positions(c, stopwords, change_case(c, x, folding)) : NULL;
  x = change_case(c, x, burin_setting_choice(c, "case_change_action", "NONE LOWER UPPER"));
  gint64 count = 0;
  for (gint64 i = 0; i < x->count; i++)
    count += !found || found[i] < 0;
  BurinTensor *y = burin_output_shaped(c, 0, x->rank, (gint64[]){1, MAX(count, 1)} + 2 - x->rank);
  for (gint64 i = 0, n = 0; i < x->count; i++)
    if (!found || found[i] < 0)
      memcpy(burin_element(y, n++), burin_element(x, i), burin_dtype_size(x->dtype));
}

static void
ngram_rule(BurinCall *c)
{
  const BurinOperand *x = burin_ranked(c, 0, 1, 2);
  BurinInts columns = burin_setting_ints(c, "ngram_indexes");
  gint64 width = 0;
  for (int i = 0; i < columns.n; i++) {
    burin_require(c, columns.at[i] >= 0 && columns.at[i] < BURIN_MAX_ELEMENTS,
                  _("attribute “%s” holds %" PRId64 ", which is out of range"), "ngram_indexes",
                  columns.at[i]);
    width = MAX(width, columns.at[i] + 1);
  }
  burin_set_shape(c, 0, x->rank, x->dims)[x->rank - 1] = burin_dim(width);
}

static BurinLookup *
list_ngrams(BurinCall *c)
{
  const char *name = c->in[0].dtype == BURIN_DTYPE_STRING ? "pool_strings" : "pool_int64s";
  burin_require(c, burin_setting(c, name), _("attribute “%s” is missing"), name);
  if (c->operation->cache)
    return c->operation->cache;
  BurinTensor *pool = burin_setting_tensor(c, name);
  BurinInts starts = burin_setting_ints(c, "ngram_counts");
  gint64 total = 0;
  for (int i = 0; i < starts.n; i++) {
    gint64 end = i + 1 < starts.n ? starts.at[i + 1] : pool->count;
    burin_require(c, starts.at[i] >= 0 && starts.at[i] <= end && end <= pool->count,
                  _("attribute “%s” holds %" PRId64 ", which is out of range"), "ngram_counts",
                  starts.at[i]);
    total += (end - starts.at[i]) / (i + 1);
  }
  burin_require(c, total <= burin_setting_ints(c, "ngram_indexes").n,
                _("attribute “%s” has too few entries"), "ngram_indexes");
  BurinLookup *lookup = burin_lookup_keep(c);
  for (gint64 n = 1, number = 0; n <= starts.n; n++)
    for (gint64 at = starts.at[n - 1]; at + n <= (n < starts.n ? starts.at[n] : pool->count);
         at += n)
      burin_lookup_add(lookup, pool, at, n, number++);
  return lookup;
}

static void
count_ngrams(BurinCall *c)
{
  enum { TF, IDF, TFIDF } mode = burin_setting_choice(c, "mode", "TF IDF TFIDF");
  BurinLookup *lookup = list_ngrams(c);
  BurinTensor *x = burin_tensor(c, 0);
  BurinTensor *y = burin_output(c, 0);
  const BurinSetting *weights = burin_setting(c, "weights");
  BurinInts columns = burin_setting_ints(c, "ngram_indexes");
  gint64 length = x->dims[x->rank - 1];
  gint64 width = y->dims[y->rank - 1];
  gint64 longest =
      MIN(burin_setting_int(c, "max_gram_length"), burin_setting_ints(c, "ngram_counts").n);
  gint64 n_skips = CLAMP(burin_setting_int(c, "max_skip_count"), 0, length);
  burin_require(c, !weights || !weights->count || weights->count >= columns.n,
                _("attribute “%s” has too few entries"), "weights");
  burin_fill(y, NULL);
  for (gint64 row = 0; row < y->count / width; row++) {
    float *counts = (float *)y->data + row * width;
    for (gint64 n = MAX(burin_setting_int(c, "min_gram_length"), 1); n <= longest; n++)
      for (gint64 step = 1; step <= (n == 1 ? 1 : n_skips + 1); step++) {
        burin_check_cancelled(c);
        for (gint64 at = 0; at + (n - 1) * step < length; at++) {
          gint64 found = burin_lookup_find(lookup, x, row * length + at, n, step);
          if (found < 0)
            continue;
          float weight = mode != TF && weights && weights->count ? weights->floats[found] : 1;
          counts[columns.at[found]] = weight + (mode == IDF ? 0 : counts[columns.at[found]]);
        }
      }
  }
}

const BurinOperator burin_text_operators[] = {
    {"StringConcat", burin_rule_broadcast, concat},
    {"StringSplit", split_rule, split},
    {"RegexFullMatch", burin_rule_same, full_match},
    {"StringNormalizer", normalizer_rule, normalizer},
    {"TfIdfVectorizer", ngram_rule, count_ngrams},
    {NULL},
};

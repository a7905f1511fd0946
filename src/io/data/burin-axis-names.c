/* Tells batches, channels, space and time apart by the names that exporters give to sizes. */

#include "io/data/burin-axis-names.h"

BurinAxisMeaning
burin_axis_guess_meaning(BurinDim size)
{
  /* The first that is found counts. */
  static const struct {
    BurinAxisMeaning meaning;
    const char *parts[5];      /* anywhere in the name */
    const char *last_words[7]; /* as in "C" and "in_ch" */
  } names[] = {
      {BURIN_AXIS_FEATURES, {"feat", "mel", "freq"}, {NULL}},
      {BURIN_AXIS_BATCH, {"batch"}, {"b", "bs"}},
      {BURIN_AXIS_CHANNELS, {"chan", "color", "colour"}, {"c", "ch", "nc", "rgb", "bands", "mics"}},
      {BURIN_AXIS_SPACE, {"height", "width"}, {"h", "w", "rows", "cols", "columns"}},
      {BURIN_AXIS_TIME, {"time", "sample", "frames", "seq"}, {"t", "l", "len", "length"}},
  };
  const char *symbol = burin_dim_get_symbol(size);
  g_autofree char *name = g_ascii_strdown(symbol != NULL ? symbol : "", -1);
  const char *gap = strrchr(name, '_');

  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    for (const char *const *part = names[i].parts; *part != NULL; part++)
      if (strstr(name, *part) != NULL)
        return names[i].meaning;
    if (g_strv_contains(names[i].last_words, gap != NULL ? gap + 1 : name))
      return names[i].meaning;
  }
  return BURIN_AXIS_UNKNOWN;
}

/* The light and the dark palette, each also in high contrast, and the mixing of colours. */

#include "render/burin-theme.h"

static const BurinTheme themes[] = {
    {.dark = FALSE,
     .background = 0xfbfbfc,
     .card = 0xffffff,
     .border = 0xc9ccd4,
     .text = 0x23262d,
     .faint_text = 0x646a76,
     .wire = 0x666d7b,
     .faint_wire = 0xb0b5bf,
     .group = 0x5a6b94,
     .accent = 0x1c71d8,
     .input = 0x1d8659,
     .output = 0xb5560f,
     .error = 0xd81b27,
     .warning = 0xc98400,
     .success = 0x26a269,
     .note = 0xfff3b8},
    {.dark = TRUE,
     .background = 0x1c1d21,
     .card = 0x2c2e35,
     .border = 0x4b4f5a,
     .text = 0xeceef2,
     .faint_text = 0xa3a9b5,
     .wire = 0x979eac,
     .faint_wire = 0x565b66,
     .group = 0x93a4cf,
     .accent = 0x78aeed,
     .input = 0x57d39a,
     .output = 0xffa860,
     .error = 0xf6535e,
     .warning = 0xe5a50a,
     .success = 0x33c27e,
     .note = 0x4d4526},
};

/* Against the background and the cards, text has a contrast of 7 or more, and lines of 3 or more.
 */
static const BurinTheme high_contrast_themes[] = {
    {.dark = FALSE,
     .high_contrast = TRUE,
     .background = 0xffffff,
     .card = 0xffffff,
     .border = 0x4a4e57,
     .text = 0x000000,
     .faint_text = 0x30343c,
     .wire = 0x15171b,
     .faint_wire = 0x6b707a,
     .group = 0x22345f,
     .accent = 0x0a4a9e,
     .input = 0x0b5c38,
     .output = 0x803600,
     .error = 0xa30d18,
     .warning = 0x8a5a00,
     .success = 0x0d6339,
     .note = 0xfff3b8},
    {.dark = TRUE,
     .high_contrast = TRUE,
     .background = 0x000000,
     .card = 0x121316,
     .border = 0xb4b9c4,
     .text = 0xffffff,
     .faint_text = 0xdde0e6,
     .wire = 0xf0f2f5,
     .faint_wire = 0x969ca8,
     .group = 0xb9c7ec,
     .accent = 0x99c6fa,
     .input = 0x7be6b4,
     .output = 0xffc08a,
     .error = 0xff7b84,
     .warning = 0xe5a50a,
     .success = 0x33c27e,
     .note = 0x332d14},
};

static const BurinColour category_colours[BURIN_N_CATEGORIES] = {
    [BURIN_CATEGORY_CUSTOM] = 0x7a6a58,     [BURIN_CATEGORY_LAYER] = 0x3468c0,
    [BURIN_CATEGORY_ACTIVATION] = 0xc24f45, [BURIN_CATEGORY_NORMALIZATION] = 0x2a8a5e,
    [BURIN_CATEGORY_POOL] = 0x18859a,       [BURIN_CATEGORY_MATH] = 0x7058b8,
    [BURIN_CATEGORY_LOGIC] = 0xa8508f,      [BURIN_CATEGORY_REDUCTION] = 0x1f7f7a,
    [BURIN_CATEGORY_SHAPE] = 0x667389,      [BURIN_CATEGORY_DATA] = 0xa36d1f,
    [BURIN_CATEGORY_CONSTANT] = 0x77777d,   [BURIN_CATEGORY_QUANTIZATION] = 0x73801f,
    [BURIN_CATEGORY_CONTROL] = 0xc25a18,    [BURIN_CATEGORY_SEQUENCE] = 0x8d5a9e,
    [BURIN_CATEGORY_TEXT] = 0x4a8438,       [BURIN_CATEGORY_SIGNAL] = 0x2a7bb0,
    [BURIN_CATEGORY_IMAGE] = 0xb5476b,      [BURIN_CATEGORY_CLASSICAL] = 0x4c5fb0,
    [BURIN_CATEGORY_TRAINING] = 0x93552f,
};

const BurinTheme *
burin_theme_get(gboolean dark)
{
  return &themes[dark ? 1 : 0];
}

const BurinTheme *
burin_theme_get_high_contrast(gboolean dark)
{
  return &high_contrast_themes[dark ? 1 : 0];
}

/* For a colour that white text is written on. */
static BurinColour
suit_to_theme(const BurinTheme *self, BurinColour colour)
{
  if (self->high_contrast)
    return burin_colour_mix(colour, 0x000000, 0.35);
  return burin_colour_mix(colour, self->background, self->dark ? 0.08 : 0);
}

BurinColour
burin_theme_get_category_colour(const BurinTheme *self, BurinCategory category)
{
  return suit_to_theme(self, category_colours[category]);
}

BurinColour
burin_theme_get_arithmetic_colour(const BurinTheme *self, BurinArithmetic arithmetic)
{
  static const BurinColour colours[BURIN_N_ARITHMETICS] = {
      [BURIN_ARITHMETIC_NONE] = 0x858b96,       [BURIN_ARITHMETIC_UNKNOWN] = 0x45454b,
      [BURIN_ARITHMETIC_CONVERSION] = 0x666b75, [BURIN_ARITHMETIC_INT4] = 0x24388c,
      [BURIN_ARITHMETIC_INT8] = 0x2a6fd0,       [BURIN_ARITHMETIC_INT16] = 0x4f86a8,
      [BURIN_ARITHMETIC_WEIGHTS4] = 0x5d43a8,   [BURIN_ARITHMETIC_WEIGHTS8] = 0x0f7f8f,
      [BURIN_ARITHMETIC_FLOAT16] = 0xa84a86,    [BURIN_ARITHMETIC_FLOAT32] = 0xcf6400,
      [BURIN_ARITHMETIC_FLOAT64] = 0x7d3a0c,
  };

  return suit_to_theme(self, colours[arithmetic]);
}

BurinColour
burin_theme_get_heat_colour(const BurinTheme *self, double heat)
{
  BurinColour cool = self->dark ? 0x4a5161 : 0x8590a5;
  BurinColour warm = 0xcf8214;
  BurinColour hot = 0xa8102a; /* far darker, for those who cannot tell it by its hue */

  heat = CLAMP(heat, 0, 1);
  return heat < 0.5 ? burin_colour_mix(cool, warm, 2 * heat)
                    : burin_colour_mix(warm, hot, 2 * heat - 1);
}

BurinColour
burin_colour_mix(BurinColour a, BurinColour b, double amount)
{
  BurinColour mixed = 0;

  for (int shift = 0; shift < 24; shift += 8)
    mixed |= (BurinColour)((a >> shift & 0xff) * (1 - amount) + (b >> shift & 0xff) * amount)
             << shift;
  return mixed;
}

void
burin_colour_use(cairo_t *cr, BurinColour colour, double alpha)
{
  cairo_set_source_rgba(cr, (colour >> 16 & 0xff) / 255.0, (colour >> 8 & 0xff) / 255.0,
                        (colour & 0xff) / 255.0, alpha);
}

/* libFuzzer target for the readers of pictures and sound. */

#include "io/data/burin-sound.h"
#include "io/pictures/burin-picture.h"

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  g_auto(BurinPicture) picture = {0};
  if (burin_picture_decode(bytes, &picture, NULL, NULL)) {
    g_assert_true(burin_picture_turn_upright(&picture, NULL));
    burin_picture_resize(&picture, 5, 3, TRUE, NULL);
    return 0;
  }

  guint32 rate;
  g_autoptr(BurinTensor) sound = burin_sound_decode(bytes, &rate, NULL);
  g_autoptr(BurinTensor) fitted =
      sound != NULL ? burin_sound_fit(sound, NULL, "x", NULL, NULL) : NULL;
  g_assert_true(fitted == NULL || fitted->count == sound->count);
  return 0;
}

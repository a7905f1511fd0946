/* The Waveform view of the Values panel. */
#include "burin-debug-testing.h"

#include "io/burin-disk-file.h"
#include "io/data/burin-sound.h"

#include <math.h>

enum { NUMBERS, WAVEFORM = 6 };
enum { N_SAMPLES = 4000, LOUDEST = 2000 };

static void
assert_saved(const char *path, guint32 expected_rate, const BurinTensor *expected, double gain)
{
  g_autoptr(GBytes) bytes = burin_read_file(path, NULL);
  guint32 rate = 0;

  g_assert_nonnull(bytes);

  g_autoptr(BurinTensor) sound = burin_sound_decode(bytes, &rate, NULL);
  g_assert_cmpuint(rate, ==, expected_rate);
  g_assert_cmpint(sound->count, ==, expected->count);
  for (gint64 i = 0; i < sound->count; i++)
    g_assert_cmpfloat(burin_tensor_get_double(sound, i), ==,
                      burin_tensor_get_double(expected, i) * gain);
}

static void
wait_for_waveform(void)
{
  BURIN_WAIT_FOR(burin_chart_view_get_chart(burin_test_find("sound-chart")) != NULL);
}

static void
test_from_file_to_file(BurinFixture *f)
{
  g_autoptr(BurinTensor) tone =
      burin_tensor_new(BURIN_DTYPE_FLOAT32, 1, (gint64[]){N_SAMPLES}, NULL);

  for (int i = 0; i < N_SAMPLES; i++)
    burin_tensor_set_double(tone, i, i == LOUDEST ? 0.75 : sin(i * 0.1) / 4);
  g_assert_true(burin_sound_save(tone, 8000, burin_test_path(f, "in.wav"), NULL, NULL));
  burin_test_open(f, "add-input x float32[1,n]\ny = x + x\nadd-output y");
  burin_test_press(f, "ctrl+i");
  burin_test_enter(f, "input-text-x", burin_test_path(f, "in.wav"));
  burin_test_press(f, "F5");

  /* The output is seen to be sound, but its rate is not guessed from the input's. */
  wait_for_waveform();
  burin_assert_contains(burin_test_label("sound-message"), "Type the sample rate");
  g_assert_false(gtk_widget_get_sensitive(burin_test_find("sound-save")));
  gtk_editable_set_text(burin_test_find("sound-rate"), "16000");
  g_assert_cmpstr(burin_test_label("sound-summary"), ==, "0.25 s");

  burin_test_click(f, burin_test_find("sound-play"));
  BURIN_WAIT_FOR(burin_test_find_text("no media backend") != NULL);

  burin_test_click(f, burin_test_find("sound-save"));
  burin_test_choose_file(f, burin_test_path(f, "out.wav"));
  BURIN_WAIT_FOR(burin_test_find_text("beyond -1 to 1") != NULL);
  assert_saved(burin_test_path(f, "out.wav"), 16000, tone, 2);

  burin_test_select(f, "x");
  wait_for_waveform();
  g_assert_cmpstr(burin_test_label("sound-summary"), ==, "0.50 s, rate from in.wav");

  GtkWidget *chart = burin_test_find("sound-chart");
  g_autofree char *tip = burin_test_pick(chart, gtk_widget_get_width(chart) / 2.0, 5, NULL);
  g_assert_cmpstr(tip, ==, "[0, 2000] = 0.75\n0.25000 s");

  burin_test_choose(f, "tensor-mode", NUMBERS);
  burin_test_click(f, burin_test_find("tensor-export"));
  burin_test_choose_file(f, burin_test_path(f, "again.wav"));
  assert_saved(burin_test_path(f, "again.wav"), 8000, tone, 1);

  burin_test_edit(f, "add-initializer w int64[2] [1,2]\nadd-output w");
  burin_test_select(f, "w");
  burin_test_choose(f, "tensor-mode", WAVEFORM);
  BURIN_WAIT_FOR(burin_test_find_text("int64[2] is not one sound") != NULL);
}

int
main(int argc, char **argv)
{
  /* The same on every machine, and silent. */
  g_setenv("GTK_MEDIA", "none", TRUE);
  burin_test_init(&argc, &argv);
  burin_test_add("/sound/from-file-to-file", test_from_file_to_file);
  return burin_test_run();
}

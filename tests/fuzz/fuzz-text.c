/* libFuzzer target for the text form: it builds, completes, saves, prints and reads again. A text
 * with two tildes is also a pattern, a replacement and a condition. */

#include "edit/files/burin-text-form.h"
#include "edit/patterns/burin-substitution.h"
#include "edit/text/burin-completion.h"
#include "edit/text/burin-printer.h"

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

static void
append(const char *text, gsize length, gpointer out)
{
  g_string_append_len(out, text, length);
}

static void
try_substitution(const char *text)
{
  static const char source[] =
      "<opset_import: [\"\": 18]> g (float[N,4] x, bool c) => (y, b) {\n"
      "  a, b = Split(LeakyRelu(x * 2, alpha=0.2) + x, axis=1, num_outputs=2)\n"
      "  y = If(c, then_branch=() => (t) { t = Clip(a, 0, 6) }, else_branch=() => (e) { e = -b })\n"
      "}";
  g_auto(GStrv) parts = g_strsplit(text, "~", 3);
  if (g_strv_length(parts) < 3)
    return;
  g_autoptr(BurinSubstitution) substitution =
      burin_substitution_new(parts[0], parts[1], *parts[2] ? parts[2] : NULL, NULL);
  if (!substitution)
    return;
  g_autoptr(BurinModel) model = burin_model_build_text(source, NULL, NULL);
  burin_model_begin(model);
  burin_model_substitute(model, substitution, NULL, &(BurinPassWatcher){NULL}, NULL);
  burin_model_rollback(model);
}

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
  /* These two would read whatever file the fuzzer happens to name. */
  if (strstr(text, "inline") || strstr(text, "location"))
    return 0;

  try_substitution(text);
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) model = burin_model_build_text(text, NULL, &error);
  g_assert_true((model == NULL) == (error != NULL));
  if (model == NULL)
    return 0;

  G_GNUC_UNUSED g_autoptr(BurinCompletion) completion =
      burin_completion_new(burin_model_get_graph(model), NULL, text + strlen(text) / 2);
  G_GNUC_UNUSED g_autoptr(GBytes) saved = burin_model_save_bytes(model, BURIN_STORAGE_KEEP, NULL);
  g_autoptr(GString) printed = g_string_new(NULL);
  if (burin_model_print_text(model, append, printed, NULL, NULL)) {
    G_GNUC_UNUSED g_autoptr(BurinModel) again = burin_model_build_text(printed->str, NULL, NULL);
  }
  return 0;
}

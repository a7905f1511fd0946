/* libFuzzer target for the readers of input files. The first byte picks the format and the type. */

#include "io/data/burin-tensor-file.h"
#include "io/data/burin-weight-formats.h"
#include "inputs/burin-bundle.h"
#include "inputs/burin-inputs.h"

enum { NPY, NPZ, PB, TABLE, JSON, TYPED, SAFETENSORS, N_FORMATS };

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

static void
answer(int format, GBytes *bytes, BurinType *type, guint n_requests)
{
  BurinWantedInput requests[] = {{"x", type}, {"y", type}};
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GError) error = NULL;
  gboolean answered = (format == TABLE ? burin_bundle_answer_table : burin_bundle_answer_json)(
      bytes, requests, n_requests, notices, &error);
  g_assert_cmpint(answered, ==, error == NULL);
  for (guint i = 0; i < n_requests; i++) {
    g_clear_pointer(&requests[i].datum, burin_datum_unref);
    g_clear_error(&requests[i].error);
  }
}

/* Whatever the reader lets through must lie within the file. */
static void
load_safetensors(GBytes *bytes)
{
  g_autoptr(GPtrArray) named = burin_safetensors_open_bytes(bytes, NULL);
  for (guint i = 0; named != NULL && i < named->len; i++) {
    const BurinNamedWeight *item = named->pdata[i];
    g_autoptr(BurinTensor) tensor = burin_weight_load(item->weight, NULL);
    g_assert_nonnull(tensor);
  }
}

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
  static const char *const types[] = {
      "float32[N,3]", "int64[N]", "string[N,1]",        "bool",
      "float16[]",    "uint8",    "map(int64,float32)", "seq(float32[N])",
  };
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  if (size == 0)
    return 0;

  int format = (data[0] & 7) % N_FORMATS;
  g_autoptr(BurinType) type =
      data[0] & 0x40 ? NULL : burin_type_parse(types[data[0] >> 3 & 7], NULL);
  g_autoptr(GBytes) bytes = g_bytes_new(data + 1, size - 1);
  g_autofree char *text = g_strndup((const char *)data + 1, size - 1);
  g_autoptr(BurinDatum) datum = NULL;
  g_autoptr(GPtrArray) named = NULL;
  if (format == NPY)
    datum = BURIN_DATUM(burin_npy_load_bytes(bytes, NULL));
  else if (format == NPZ)
    named = burin_npz_load_bytes(bytes, NULL);
  else if (format == PB)
    datum = burin_pb_load_bytes(bytes, type, NULL, NULL);
  else if (format == SAFETENSORS)
    load_safetensors(bytes);
  else if (format == TYPED)
    datum = burin_datum_from_text(text, type, NULL);
  else
    answer(format, bytes, type, 1 + (data[0] >> 7));
  return 0;
}

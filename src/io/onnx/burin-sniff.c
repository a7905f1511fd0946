/* Recognises the files that people mistake for models, to say what each is. */

#include "io/onnx/burin-sniff.h"

#include "io/onnx/burin-wire.h"
#include "base/burin-error.h"

#include <glib/gi18n-lib.h>

#define MAGIC(text) text, sizeof(text) - 1

static const struct {
  gsize offset;
  const char *magic;
  gsize size;
  const char *explanation;
} formats[] = {
    {0, MAGIC("version https://git-lfs"),
     N_("it is a Git LFS pointer, not the model itself. Run “git lfs pull” in its repository to "
        "get the real file")},
    {0, MAGIC("PK\3\4"),
     N_("it is a ZIP archive, such as a PyTorch checkpoint or an .npz file. Unpack it, or export "
        "the model to ONNX")},
    {0, MAGIC("\x1f\x8b"), N_("it is compressed with gzip. Unpack it first")},
    {0,
     MAGIC("\xfd"
           "7zXZ"),
     N_("it is compressed with xz. Unpack it first")},
    {0, MAGIC("\x28\xb5\x2f\xfd"), N_("it is compressed with zstd. Unpack it first")},
    {257, MAGIC("ustar"), N_("it is a tar archive. Unpack it first")},
    {0, MAGIC("GGUF"), N_("it is a GGUF file, not an ONNX model")},
    {0, MAGIC("\x89HDF"), N_("it is an HDF5 file, such as a Keras model, not an ONNX model")},
    {0, MAGIC("\x93NUMPY"), N_("it is a NumPy array, not an ONNX model")},
    {0, MAGIC("\x89PNG"), N_("it is a PNG picture, not an ONNX model")},
    {0, MAGIC("\xff\xd8\xff"), N_("it is a JPEG picture, not an ONNX model")},
    {4, MAGIC("ORTM"),
     N_("it is in ONNX Runtime’s own .ort format. Open the .onnx file that it "
        "was made from")},
    {4, MAGIC("TFL3"), N_("it is a TensorFlow Lite model, not an ONNX model")},
    {6, MAGIC("\0\0{\""), N_("it is a safetensors file, which holds weights but no graph")},
};

gboolean
burin_source_is_model(BurinSource *source)
{
  BurinField graph;
  return source != NULL && burin_wire_find(burin_source_get_span(source), MODEL_GRAPH, &graph);
}

static gboolean
is_text(const guint8 *head, gsize size)
{
  for (gsize i = 0; i < size; i++)
    if (head[i] < ' ' && !g_ascii_isspace(head[i]))
      return FALSE;
  return TRUE;
}

static const char *
explain_content(const guint8 *head, gsize size)
{
  if (size == 0)
    return _("it is empty");
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
    if (size >= formats[i].offset + formats[i].size &&
        memcmp(head + formats[i].offset, formats[i].magic, formats[i].size) == 0)
      return _(formats[i].explanation);
  if (!is_text(head, size))
    return NULL;
  g_autofree char *text = g_ascii_strdown((const char *)head, (gssize)size);
  if (strstr(text, "<!doctype html") != NULL || strstr(text, "<html") != NULL)
    return _("it is an HTML page, not a model. The download probably saved the page about the "
             "file; use its “raw” or “download” link");
  return _("it is text, not a binary ONNX model. ONNX’s textual syntax needs the extension "
           ".onnxtxt");
}

void
burin_explain_refusal(const guint8 *head, gsize size, const GError *failure, GError **error)
{
  gboolean is_content_fault = failure == NULL ||
                              g_error_matches(failure, BURIN_ERROR, BURIN_ERROR_INVALID) ||
                              g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT);
  const char *explanation = is_content_fault ? explain_content(head, size) : NULL;
  if (explanation != NULL)
    burin_fail(error, "%s", explanation);
  else if (failure == NULL)
    burin_fail(error, _("it holds no graph, so it is truncated at its end or not an ONNX model"));
  else if (is_content_fault && head[0] != MODEL_IR_VERSION << 3)
    burin_fail(error, _("it is not an ONNX model (read as one, %s)"), failure->message);
  else
    g_propagate_error(error, g_error_copy(failure));
}

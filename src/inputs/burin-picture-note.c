/* Reads and writes the line of an input's doc string that says how it takes pictures. */
#include "inputs/burin-picture-note.h"

#include <string.h>

/* A line of another version is left alone, like any other text. */
#define PREFIX "burin-picture-v1: "

static GStrv
dup_lines(BurinDeclaration *input)
{
  return g_strsplit(input != NULL ? burin_object_get_text(input, BURIN_TEXT_DOC) : "", "\n", -1);
}

char *
burin_picture_note_dup(BurinDeclaration *input)
{
  g_auto(GStrv) lines = dup_lines(input);
  for (char **line = lines; *line != NULL; line++)
    if (g_str_has_prefix(*line, PREFIX))
      return g_strdup(*line + strlen(PREFIX));
  return g_strdup("");
}

void
burin_picture_note_set(BurinDeclaration *input, const char *options)
{
  g_auto(GStrv) lines = dup_lines(input);
  g_autoptr(GString) doc = g_string_new(NULL);
  for (char **line = lines; *line != NULL; line++)
    if (!g_str_has_prefix(*line, PREFIX))
      g_string_append_printf(doc, "%s\n", *line);
  g_string_append_printf(doc, PREFIX "%s", options);
  burin_object_set_text(input, BURIN_TEXT_DOC, doc->str);
}

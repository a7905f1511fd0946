/* What the parser and the printer of the text form must agree on. */
#pragma once

#include "model/burin-object.h"

G_BEGIN_DECLS

/* In braces, ONNX writes a complex number as two words, a narrow float as the integer that holds
 * its bits, and several 4-bit or 2-bit elements as one byte. */
typedef struct {
  BurinDType dtype; /* of a word */
  guint per_element, elements;
} BurinDataWords;

BurinDataWords burin_dtype_get_words(BurinDType dtype);
/* "seq", "map"; NULL for a tensor. */
const char *burin_kind_get_word(BurinKind kind);

/* "doc_string"; NULL for a text that no header holds. */
const char *burin_text_get_header_word(BurinText field);

G_END_DECLS

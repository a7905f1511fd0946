/* Numbers and tensors as text, the same in every locale. */

#pragma once

#include "tensor/burin-tensor.h"

G_BEGIN_DECLS

/* The shortest text that reads back as the same value of the float type @dtype; also "nan", "inf"
 * and "-inf". */
void burin_append_float(GString *out, double value, BurinDType dtype);
/* In double quotes, as valid UTF-8, with \" \\ \n \r \t and \xHH. A negative @length means up to
 * the NUL. */
void burin_append_quoted(GString *out, const char *text, gssize length);
/* One element exactly: 1.5, -3, true, 1+2j, or a quoted string. */
void burin_tensor_append_element(const BurinTensor *self, gint64 index, GString *out);
/* Nested lists, "[[1, 2], [3, 4]]". Past @limit elements (negative for none) it is one flat list
 * that ends in an ellipsis. */
char *burin_tensor_to_string(const BurinTensor *self, gint64 limit);
/* "950", "25.6 M" */
char *burin_format_count(double count);

/* The whole of @text as one number. */
gboolean burin_parse_double(const char *text, double *value);
gboolean burin_parse_int(const char *text, gint64 *value);
/* int64, float32, bool or string: the first that all the texts fit. */
BurinDType burin_guess_dtype(GPtrArray *texts);
/* Sets one element from @text, refusing what the type cannot hold. A string is taken as it is. */
gboolean burin_tensor_parse_element(BurinTensor *self, gint64 index, const char *text,
                                    GError **error);
/* Reads a scalar or nested lists, as burin_tensor_to_string() writes them; "1, 2, 3" is a list too.
 * With an undefined @dtype, the text decides between int64, float32, bool and string. */
BurinTensor *burin_tensor_parse(const char *text, BurinDType dtype, GError **error);

G_END_DECLS

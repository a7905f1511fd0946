/* Tables of text, as spreadsheets and scripts save them. Errors give the row and the cause. */
#pragma once

#include "tensor/burin-tensor.h"

G_BEGIN_DECLS

typedef struct {
  guint line;       /* in the file, from 1 */
  GPtrArray *cells; /* trimmed strings */
} BurinTextTableRow;

typedef struct {
  char delimiter;
  guint n_columns;
  GPtrArray *rows;           /* BurinTextTableRow with n_columns cells each: the data alone */
  BurinTextTableRow *header; /* or NULL */
  gboolean has_index;        /* the first column has no name, as pandas writes its row labels */
} BurinTextTable;

/* Finds the delimiter, and passes over a title, comments and empty rows. A leading row that holds
 * one of @names, a NULL-terminated list, is the header; so is one of words above numbers, unless
 * @is_text says that the data is words too. Guesses are told in @notices, which may be NULL. */
BurinTextTable *burin_text_table_parse(GBytes *bytes, const char *const *names, gboolean is_text,
                                       GPtrArray *notices, GError **error);
void burin_text_table_free(BurinTextTable *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinTextTable, burin_text_table_free)

/* The column of that name, whatever its case if that is unique; -1 for none, -2 for several. */
int burin_text_table_find_column(const BurinTextTable *self, const char *name);

/* A matrix of @count columns from @first on. An undefined @dtype is guessed. */
BurinTensor *burin_text_table_read(const BurinTextTable *self, guint first, guint count,
                                   BurinDType dtype, GError **error);

/* A number as people write it, in a form that burin_parse_double() takes; or NULL if its marks do
 * not fit @decimal_mark. */
char *burin_number_normalize(const char *cell, char decimal_mark);

G_END_DECLS

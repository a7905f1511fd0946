/* Reads a table's numbers, whichever marks they are written with. */

#include "io/data/burin-text-table.h"

#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

/* Whether the digits before the decimal mark are in groups of three, parted by @group_mark. */
static gboolean
is_well_grouped(const char *digits, gsize length, char group_mark)
{
  gsize lead = strspn(digits, "0123456789");
  if (lead == 0 || lead > 3 || digits[0] == '0' || (length - lead) % 4 != 0)
    return FALSE;
  for (gsize i = lead; i < length; i++)
    if ((i - lead) % 4 == 0 ? digits[i] != group_mark : !g_ascii_isdigit(digits[i]))
      return FALSE;
  return TRUE;
}

char *
burin_number_normalize(const char *cell, char decimal_mark)
{
  g_autoptr(GString) text = g_string_new(cell);
  if (!g_str_is_ascii(cell)) {
    g_string_replace(text, "\xe2\x88\x92", "-", 0);
    g_string_replace(text, "\xe2\x80\x99", "'", 0);
    g_string_replace(text, "\xe2\x80\xaf", " ", 0);
    g_string_replace(text, "\xc2\xa0", " ", 0);
  }
  gsize sign = text->str[0] == '-' || text->str[0] == '+';
  const char group_marks[] = {decimal_mark == '.' ? ',' : '.', ' ', '\'', '\0'};
  char *group = strpbrk(text->str, group_marks);
  if (group != NULL) {
    char mark[] = {*group, '\0'};
    gsize whole = strcspn(text->str + sign, (char[]){decimal_mark, '\0'});
    if (!is_well_grouped(text->str + sign, whole, mark[0]) ||
        strpbrk(text->str + sign + whole, group_marks) != NULL)
      return NULL;
    g_string_replace(text, mark, "", 0);
  }
  g_strdelimit(text->str, ",", '.');
  return g_string_free(g_steal_pointer(&text), FALSE);
}

static gboolean
reads_with(const char *cell, char decimal_mark)
{
  double value;
  g_autofree char *plain = burin_number_normalize(cell, decimal_mark);
  return plain != NULL && burin_parse_double(plain, &value);
}

typedef struct {
  guint line;
  const char *cell;
} Witness;

/* "1,234" reads both ways, so the numbers that read only one way decide: those in the columns that
 * are read, or failing that, those in the rest of the table. */
static gboolean
find_decimal_mark(const BurinTextTable *self, guint first, guint count, char *mark, GError **error)
{
  Witness point = {0};
  Witness comma = {0};
  Witness either = {0};
  for (int pass = 0; pass < 2; pass++) {
    for (guint i = 0; i < self->rows->len; i++) {
      const BurinTextTableRow *row = self->rows->pdata[i];
      for (guint column = pass ? 0 : first; column < (pass ? self->n_columns : first + count);
           column++) {
        const char *cell = row->cells->pdata[column];
        gboolean has_comma = strchr(cell, ',') != NULL;
        if (!has_comma && (point.cell != NULL || strchr(cell, '.') == NULL))
          continue;
        gboolean as_point = reads_with(cell, '.');
        gboolean as_comma = reads_with(cell, ',');
        Witness *witness;
        if (as_point && as_comma)
          witness = &either;
        else if (as_point)
          witness = &point;
        else
          witness = &comma;
        /* Without semicolons, "1.234" is no mystery. */
        if ((as_point || as_comma) && witness->cell == NULL &&
            (witness != &either || has_comma || self->delimiter == ';'))
          *witness = (Witness){.line = row->line, .cell = cell};
      }
    }
    if (point.cell != NULL || comma.cell != NULL || either.cell == NULL)
      break;
  }
  *mark = comma.cell != NULL ? ',' : '.';
  if (point.cell != NULL && comma.cell != NULL)
    return burin_fail(
        error, _("row %u has a decimal point in “%s”, but row %u has a decimal comma in “%s”"),
        point.line, point.cell, comma.line, comma.cell);
  if (point.cell == NULL && comma.cell == NULL && either.cell != NULL)
    return burin_fail(error,
                      _("row %u: “%s” is ambiguous, since its mark may part decimals or thousands. "
                        "Save the numbers without grouping, or with another number of decimals"),
                      either.line, either.cell);
  return TRUE;
}

static BurinDType
guess_dtype(const BurinTextTable *self, guint first, guint count)
{
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < self->rows->len; i++) {
    const BurinTextTableRow *row = self->rows->pdata[i];
    for (guint column = first; column < first + count; column++)
      g_ptr_array_add(texts, g_strdelimit(g_strdup(row->cells->pdata[column]), ",", '.'));
  }
  return burin_guess_dtype(texts);
}

static gboolean
read_cell(BurinTensor *tensor, gint64 index, const char *cell, char mark, GError **error)
{
  if (tensor->dtype == BURIN_DTYPE_STRING)
    return burin_tensor_parse_element(tensor, index, cell, error);
  if (cell[0] == '\0')
    return burin_fail(error, _("the cell is empty. Write “nan” for a missing number"));
  g_autofree char *plain = burin_number_normalize(cell, mark);
  return burin_tensor_parse_element(tensor, index, plain != NULL ? plain : cell, error);
}

BurinTensor *
burin_text_table_read(const BurinTextTable *self, guint first, guint count, BurinDType dtype,
                      GError **error)
{
  if (burin_dtype_class(dtype) == BURIN_CLASS_NONE)
    dtype = guess_dtype(self, first, count);
  char mark = '.';
  if (dtype != BURIN_DTYPE_STRING && !find_decimal_mark(self, first, count, &mark, error))
    return NULL;
  g_autoptr(BurinTensor) tensor =
      burin_tensor_new(dtype, 2, (gint64[]){self->rows->len, count}, error);
  for (gint64 i = 0; tensor != NULL && i < tensor->count; i++) {
    const BurinTextTableRow *row = self->rows->pdata[i / count];
    guint column = first + i % count;
    if (!read_cell(tensor, i, row->cells->pdata[column], mark, error)) {
      g_prefix_error(error, _("row %u, column %u: "), row->line, column + 1);
      return NULL;
    }
  }
  return g_steal_pointer(&tensor);
}

/* Splits delimited text into rows and cells, and finds its header. */

#include "io/data/burin-text-table.h"

#include "base/burin-text.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

/* In order of preference: where semicolons part a table, its commas are decimal marks. */
static const char delimiters[] = {'\t', ';', '|', ',', ' '};

#define SAMPLED_ROWS 200
#define NO_BREAK_SPACE "\xc2\xa0"

static void
row_free(gpointer data)
{
  BurinTextTableRow *row = data;
  g_ptr_array_unref(row->cells);
  g_free(row);
}

static const char *
cell_at(const BurinTextTableRow *row, guint column)
{
  return column < row->cells->len ? row->cells->pdata[column] : "";
}

static guint
count_filled(const BurinTextTableRow *row)
{
  guint count = 0;
  for (guint i = 0; i < row->cells->len; i++)
    count += cell_at(row, i)[0] != '\0';
  return count;
}

/* Without the empty cells at its end. */
static guint
used_width(const BurinTextTableRow *row)
{
  guint width = row->cells->len;
  while (width > 0 && cell_at(row, width - 1)[0] == '\0')
    width--;
  return width;
}

typedef struct {
  const char *at;
  guint line;
  char delimiter;
  guint unclosed_line; /* where a quotation that never ends began */
} Lexer;

static void
skip_blanks(Lexer *lexer)
{
  for (;;) {
    if (*lexer->at == ' ' || (*lexer->at == '\t' && lexer->delimiter != '\t'))
      lexer->at++;
    else if (g_str_has_prefix(lexer->at, NO_BREAK_SPACE))
      lexer->at += strlen(NO_BREAK_SPACE);
    else
      return;
  }
}

static void
take_quoted(Lexer *lexer, GString *cell)
{
  guint first_line = lexer->line;
  for (lexer->at++; *lexer->at != '"' || lexer->at[1] == '"'; lexer->at++) {
    if (*lexer->at == '\0') {
      lexer->unclosed_line = first_line;
      return;
    }
    lexer->line += *lexer->at == '\n';
    lexer->at += *lexer->at == '"';
    g_string_append_c(cell, *lexer->at);
  }
  lexer->at++;
}

static char *
take_cell(Lexer *lexer)
{
  GString *cell = g_string_new(NULL);
  skip_blanks(lexer);
  if (*lexer->at == '"')
    take_quoted(lexer, cell);
  gsize quoted = cell->len;
  gsize length = strcspn(lexer->at, (char[]){'\r', '\n', lexer->delimiter, 0});
  g_string_append_len(cell, lexer->at, (gssize)length);
  lexer->at += length;
  while (cell->len > quoted) {
    if (g_ascii_isspace(cell->str[cell->len - 1]))
      g_string_truncate(cell, cell->len - 1);
    else if (cell->len >= quoted + 2 && memcmp(cell->str + cell->len - 2, NO_BREAK_SPACE, 2) == 0)
      g_string_truncate(cell, cell->len - 2);
    else
      break;
  }
  return g_string_free(cell, FALSE);
}

/* The rows that are not empty, @limit at most. */
static GPtrArray *
split_rows(Lexer *lexer, guint limit)
{
  GPtrArray *rows = g_ptr_array_new_with_free_func(row_free);
  while (*lexer->at != '\0' && rows->len < limit) {
    BurinTextTableRow *row = g_new(BurinTextTableRow, 1);
    *row = (BurinTextTableRow){
        .line = lexer->line,
        .cells = g_ptr_array_new_with_free_func(g_free),
    };
    for (gboolean more = TRUE; more; lexer->at += more) {
      g_ptr_array_add(row->cells, take_cell(lexer));
      more = *lexer->at != '\0' && *lexer->at == lexer->delimiter;
    }
    lexer->at += *lexer->at == '\r';
    lexer->at += *lexer->at == '\n';
    lexer->line++;
    if (count_filled(row) > 0)
      g_ptr_array_add(rows, row);
    else
      row_free(row);
  }
  return rows;
}

/* What a spreadsheet or R writes where a number should be: #DIV/0!, #NAME?, #N/A, NA. */
static gboolean
is_failed_number(const char *cell)
{
  if (cell[0] == '#' && g_ascii_isupper(cell[1]) && strchr(cell, ' ') == NULL)
    return strchr("!?", cell[strlen(cell) - 1]) != NULL || g_str_has_prefix(cell, "#N/") ||
           g_str_equal(cell, "#NV");
  return g_str_equal(cell, "NA") || g_ascii_strcasecmp(cell, "n/a") == 0;
}

static gboolean
looks_numeric(const char *cell)
{
  double value;
  for (const char *mark = ".,"; *mark != '\0'; mark++) {
    g_autofree char *plain = burin_number_normalize(cell, *mark);
    if (plain != NULL && burin_parse_double(plain, &value))
      return TRUE;
  }
  return g_ascii_strcasecmp(cell, "true") == 0 || g_ascii_strcasecmp(cell, "false") == 0;
}

static guint
count_numeric(const BurinTextTableRow *row)
{
  guint count = 0;
  for (guint i = 0; i < row->cells->len; i++)
    count += looks_numeric(cell_at(row, i));
  return count;
}

/* A title may hold any character, so the later rows decide. Spaces part numbers only. */
static char
find_delimiter(const char *text, gboolean is_text)
{
  for (gsize i = 0; i < sizeof delimiters; i++) {
    Lexer lexer = {.at = text, .line = 1, .delimiter = delimiters[i]};
    g_autoptr(GPtrArray) rows = split_rows(&lexer, SAMPLED_ROWS);
    guint parted = 0;
    guint sampled = rows->len - rows->len / 2;
    for (guint j = rows->len / 2; j < rows->len; j++) {
      BurinTextTableRow *row = rows->pdata[j];
      parted += delimiters[i] == ' '
                    ? !is_text && count_filled(row) > 1 && count_numeric(row) == count_filled(row)
                    : row->cells->len > 1;
    }
    if (parted > 0 && 2 * parted >= sampled)
      return delimiters[i];
  }
  return '\0';
}

static guint
commonest_width(GPtrArray *rows)
{
  g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
  guint best = 0;
  guint best_count = 0;
  for (guint i = 0; i < rows->len; i++) {
    gpointer width = GUINT_TO_POINTER(used_width(rows->pdata[i]));
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, width)) + 1;
    g_hash_table_insert(counts, width, GUINT_TO_POINTER(count));
    if (count > best_count || (count == best_count && GPOINTER_TO_UINT(width) > best)) {
      best = GPOINTER_TO_UINT(width);
      best_count = count;
    }
  }
  return best;
}

/* NumPy puts "# " before its header. */
static gboolean
is_comment(const BurinTextTableRow *row)
{
  return cell_at(row, 0)[0] == '#' && !is_failed_number(cell_at(row, 0));
}

static void
uncomment(BurinTextTableRow *row, char delimiter)
{
  char *first = row->cells->pdata[0];
  if (first[0] != '#' || (first[1] != ' ' && first[1] != '\0'))
    return;
  first[0] = ' ';
  if (g_strchug(first)[0] == '\0' && delimiter == ' ')
    g_ptr_array_remove_index(row->cells, 0);
}

static guint
count_names(const BurinTextTableRow *row, const char *const *names)
{
  guint count = 0;
  for (guint i = 0; i < row->cells->len; i++) {
    const char *cell =
        cell_at(row, i) + (i == 0 && g_str_has_prefix(cell_at(row, 0), "# ") ? 2 : 0);
    for (const char *const *name = names; *name != NULL; name++)
      count += g_ascii_strcasecmp(cell, *name) == 0 && !looks_numeric(cell);
  }
  return count;
}

/* pandas numbers the columns of a table that has no names. */
static gboolean
is_numbering(GPtrArray *rows, guint index, guint width)
{
  BurinTextTableRow *row = rows->pdata[index];
  guint first = cell_at(row, 0)[0] == '\0';
  for (guint i = first; i < width; i++) {
    g_autofree char *number = g_strdup_printf("%u", i - first);
    if (!g_str_equal(cell_at(row, i), number))
      return FALSE;
  }
  if (first > 0 || width < 2 || index + 1 == rows->len)
    return first > 0;
  /* Among whole numbers it may as well be data. */
  for (guint i = 0; i < width; i++)
    if (strpbrk(cell_at(rows->pdata[index + 1], i), ".,") == NULL)
      return FALSE;
  return TRUE;
}

static gboolean
could_be_data(const BurinTextTableRow *row, guint width, gboolean is_text)
{
  if (is_text)
    return used_width(row) >= width || count_filled(row) > 1;
  if (is_comment(row))
    return FALSE;
  /* A mistyped number must be reported, not taken for a heading. */
  const char *first = cell_at(row, 0);
  guint numeric = count_numeric(row);
  guint failed = 0;
  for (guint i = 0; i < row->cells->len; i++)
    failed += is_failed_number(cell_at(row, i));
  if (numeric + failed == count_filled(row))
    return TRUE;
  if (numeric == 0)
    return width == 1 && g_ascii_isdigit(first[first[0] == '-']) && strchr(first, ' ') == NULL;
  return used_width(row) >= width;
}

/* Sets the header, and gives the number of rows above the data. */
static guint
find_header(BurinTextTable *self, const char *const *names, gboolean is_text, GPtrArray *notices)
{
  GPtrArray *rows = self->rows;
  guint start = 0;
  guint most_names = 0;
  for (guint i = 0; i < MIN(rows->len, SAMPLED_ROWS); i++) {
    guint count = count_names(rows->pdata[i], names);
    if (count > most_names && used_width(rows->pdata[i]) >= MIN(2, self->n_columns)) {
      most_names = count;
      start = i + 1;
    } else if (most_names > 0 ||
               (!is_text && could_be_data(rows->pdata[i], self->n_columns, FALSE))) {
      break;
    }
  }
  if (most_names > 0) {
    self->header = rows->pdata[start - 1];
    return start;
  }

  while (start < rows->len && !could_be_data(rows->pdata[start], self->n_columns, is_text))
    start++;
  if (start < rows->len && !is_text && is_numbering(rows, start, self->n_columns)) {
    self->header = rows->pdata[start++];
    burin_add_notice(notices, _("Row %u numbers the columns, and is taken as the header."),
                     self->header->line);
  } else if (start > 0 && used_width(rows->pdata[start - 1]) >= self->n_columns) {
    self->header = rows->pdata[start - 1];
  } else if (start < rows->len && is_text) {
    burin_add_notice(notices, _("No row names an input, so row %u is taken as data."),
                     ((BurinTextTableRow *)rows->pdata[start])->line);
  }
  return start;
}

/* Tables that were pasted at B2 have empty columns on their left. */
static void
drop_left_margin(GPtrArray *rows)
{
  guint margin = G_MAXUINT;
  for (guint i = 0; i < rows->len; i++) {
    guint empty = 0;
    while (cell_at(rows->pdata[i], empty)[0] == '\0')
      empty++;
    margin = MIN(margin, empty);
  }
  for (guint i = 0; margin > 0 && i < rows->len; i++)
    g_ptr_array_remove_range(((BurinTextTableRow *)rows->pdata[i])->cells, 0, margin);
}

static gboolean
check_rows(BurinTextTable *self, gboolean is_text, GError **error)
{
  GPtrArray *kept = g_ptr_array_new_with_free_func(row_free);
  for (guint i = 0; i < self->rows->len; i++) {
    BurinTextTableRow *row = self->rows->pdata[i];
    if (!is_text && g_str_has_prefix(cell_at(row, 0), "# "))
      row_free(row);
    else
      g_ptr_array_add(kept, row);
  }
  g_free(g_ptr_array_free(self->rows, FALSE));
  self->rows = kept;

  for (guint i = 0; i < kept->len; i++) {
    BurinTextTableRow *row = kept->pdata[i];
    if (used_width(row) > self->n_columns || row->cells->len < self->n_columns)
      return burin_fail(error,
                        self->delimiter == ',' || self->delimiter == '\0'
                            ? _("row %u has %u cells, but the table has %u columns. If its commas "
                                "are decimal marks, part the columns with semicolons")
                            : _("row %u has %u cells, but the table has %u columns"),
                        row->line, used_width(row), self->n_columns);
  }
  return kept->len > 0 || burin_fail(error, _("it has no rows of data"));
}

BurinTextTable *
burin_text_table_parse(GBytes *bytes, const char *const *names, gboolean is_text,
                       GPtrArray *notices, GError **error)
{
  g_autofree char *text = burin_text_decode(bytes, error);
  if (text == NULL)
    return NULL;
  Lexer lexer = {.at = text, .line = 1};
  /* Excel's way to state the delimiter. */
  if (g_str_has_prefix(text, "sep=") && text[4] > 0 && (text[5] == '\r' || text[5] == '\n') &&
      strchr("\"\r\n", text[4]) == NULL)
    lexer = (Lexer){.at = text + 5, .line = 1, .delimiter = text[4]};
  else
    lexer.delimiter = find_delimiter(text, is_text);

  g_autoptr(BurinTextTable) self = g_new0(BurinTextTable, 1);
  self->delimiter = lexer.delimiter;
  self->rows = split_rows(&lexer, G_MAXUINT);
  if (lexer.unclosed_line > 0) {
    burin_fail(error, _("a quotation that begins in row %u never ends"), lexer.unclosed_line);
    return NULL;
  }
  drop_left_margin(self->rows);
  self->n_columns = commonest_width(self->rows);
  guint start = find_header(self, names, is_text, notices);
  if (self->header != NULL) {
    g_ptr_array_steal_index(self->rows, --start);
    uncomment(self->header, self->delimiter);
    if (self->delimiter != ' ')
      self->n_columns = used_width(self->header);
    const char *first = cell_at(self->header, 0);
    self->has_index = self->n_columns > 1 && (first[0] == '\0' || g_str_equal(first, "Unnamed: 0"));
  }
  g_ptr_array_remove_range(self->rows, 0, start);
  return check_rows(self, is_text, error) ? g_steal_pointer(&self) : NULL;
}

void
burin_text_table_free(BurinTextTable *self)
{
  g_clear_pointer(&self->header, row_free);
  g_ptr_array_unref(self->rows);
  g_free(self);
}

int
burin_text_table_find_column(const BurinTextTable *self, const char *name)
{
  int found = -1;
  for (int pass = 0; pass < 2 && found == -1 && self->header != NULL; pass++)
    for (guint i = 0; i < self->n_columns; i++)
      if ((pass == 0 ? strcmp : g_ascii_strcasecmp)(cell_at(self->header, i), name) == 0)
        found = found == -1 ? (int)i : -2;
  return found;
}

/* Sizes to and from text, with Python's operators and precedence. */

#include "tensor/burin-expr-private.h"

#include <string.h>

#define MAX_DEPTH 64

static gboolean
is_name_char(char c)
{
  return g_ascii_isalnum(c) || c == '_' || c == '.' || (guchar)c >= 0x80;
}

static gboolean
is_plain_name(const char *name)
{
  while (is_name_char(*name))
    name++;
  return *name == '\0';
}

/* "batch-size" is a name, though "size-1" and "total - past" are differences. */
static gboolean
is_hyphenated_name(const char *text)
{
  if (!g_ascii_isalpha(*text))
    return FALSE;
  for (const char *at = text; *at; at++)
    if (!is_name_char(*at) && !(*at == '-' && g_ascii_isalpha(at[1])))
      return FALSE;
  return TRUE;
}

static void
append_term(const BurinTerm *term, gboolean first, GString *out)
{
  gint64 magnitude = ABS(term->coefficient);
  if (term->coefficient < 0 || !first)
    g_string_append_c(out, term->coefficient < 0 ? '-' : '+');
  if (magnitude != 1 || term->n_factors == 0)
    g_string_append_printf(out, "%" G_GINT64_FORMAT "%s", magnitude, term->n_factors ? "*" : "");

  gboolean alone = magnitude == 1 && term->n_factors == 1 && (term->coefficient > 0 || !first);
  for (guint i = 0; i < term->n_factors; i++) {
    const BurinAtom *atom = term->factors[i];
    gboolean enclose = atom->kind == BURIN_ATOM_SYMBOL
                           ? !is_plain_name(atom->text)
                           : atom->kind == BURIN_ATOM_FLOOR_DIV && !alone;
    g_string_append_printf(out, enclose ? "%s(%s)" : "%s%s", i ? "*" : "", atom->text);
  }
}

static void
append_sum(const BurinExpr *expr, GString *out)
{
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < expr->n_terms; i++)
    append_term(&expr->terms[i], i == 0, text);
  /* Without spaces it would read back as one name. */
  if (is_hyphenated_name(text->str))
    g_string_replace(text, "-", " - ", 0);
  g_string_append(out, text->str);
}

void
burin_dim_append(BurinDim dim, GString *out)
{
  const char *name = burin_dim_get_symbol(dim);
  if (name || !burin_dim_is_known(dim))
    g_string_append(out, name ? name : "?");
  else if (!dim.expr)
    g_string_append_printf(out, "%" G_GINT64_FORMAT, dim.value);
  else
    append_sum(dim.expr, out);
}

char *
burin_dim_to_string(BurinDim dim)
{
  GString *out = g_string_new(NULL);
  burin_dim_append(dim, out);
  return g_string_free(out, FALSE);
}

char *
burin_atom_dup_text(BurinAtomKind kind, BurinDim a, BurinDim b)
{
  g_autofree char *first = burin_dim_to_string(a);
  g_autofree char *second = burin_dim_to_string(b);
  if (kind != BURIN_ATOM_FLOOR_DIV)
    return g_strdup_printf("%s(%s,%s)", kind == BURIN_ATOM_MIN ? "min" : "max", first, second);
  gboolean open_top = is_plain_name(first);
  gboolean open_bottom = is_plain_name(second);
  return g_strconcat(open_top ? "" : "(", first, open_top ? "" : ")", "//", open_bottom ? "" : "(",
                     second, open_bottom ? "" : ")", NULL);
}

typedef struct {
  const char *at;
  int depth;
} DimReader;

static BurinDim read_sum(DimReader *reader);

static gboolean
accept(DimReader *reader, const char *token)
{
  while (*reader->at == ' ')
    reader->at++;
  if (g_ascii_strncasecmp(reader->at, token, strlen(token)) != 0)
    return FALSE;
  reader->at += strlen(token);
  return TRUE;
}

static BurinDim
read_until(DimReader *reader, const char *closer)
{
  BurinDim inside = read_sum(reader);
  return accept(reader, closer) ? inside : burin_dim_unknown();
}

static BurinDim
read_word(DimReader *reader)
{
  const char *start = reader->at;
  while (is_name_char(*reader->at))
    reader->at++;
  g_autofree char *word = g_strndup(start, reader->at - start);
  gint64 number;
  if (g_ascii_string_to_signed(word, 10, 0, G_MAXINT64, &number, NULL))
    return burin_dim(number);
  return *word && !g_ascii_isdigit(*word) ? burin_dim_symbol(word) : burin_dim_unknown();
}

static BurinDim
read_operand(DimReader *reader)
{
  BurinDim result = burin_dim_unknown();
  gboolean is_min = FALSE;
  if (reader->depth == MAX_DEPTH)
    return result;
  reader->depth++;
  if (accept(reader, "-")) {
    result = burin_dim_sub(burin_dim(0), read_operand(reader));
  } else if (accept(reader, "(")) {
    result = read_until(reader, ")");
  } else {
    is_min = accept(reader, "min(");
    if (is_min || accept(reader, "max(")) {
      BurinDim a = read_until(reader, ",");
      BurinDim b = read_until(reader, ")");
      result = is_min ? burin_dim_min(a, b) : burin_dim_max(a, b);
    } else {
      result = read_word(reader);
    }
  }
  reader->depth--;
  return result;
}

static BurinDim
read_product(DimReader *reader)
{
  BurinDim result = read_operand(reader);
  while (burin_dim_is_known(result)) {
    if (accept(reader, "*"))
      result = burin_dim_mul(result, read_operand(reader));
    else if (accept(reader, "//"))
      result = burin_dim_floor_div(result, read_operand(reader));
    else if (accept(reader, "%"))
      result = burin_dim_mod(result, read_operand(reader));
    else
      break;
  }
  return result;
}

static BurinDim
read_sum(DimReader *reader)
{
  BurinDim result = read_product(reader);
  while (burin_dim_is_known(result)) {
    if (accept(reader, "+"))
      result = burin_dim_add(result, read_product(reader));
    else if (accept(reader, "-"))
      result = burin_dim_sub(result, read_product(reader));
    else
      break;
  }
  return result;
}

BurinDim
burin_dim_parse(const char *text)
{
  if (!*text || g_str_equal(text, "?"))
    return burin_dim_unknown();
  if (is_hyphenated_name(text))
    return burin_dim_symbol(text);
  DimReader reader = {text};
  BurinDim result = read_sum(&reader);
  return burin_dim_is_known(result) && *reader.at == '\0' ? result : burin_dim_symbol(text);
}

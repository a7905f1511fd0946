/* Reads a device's list of operators, and finds the nodes of a model that it lacks. */
#include "edit/target/burin-target.h"

#include "base/burin-quoting.h"
#include "base/burin-text.h"
#include "edit/surgery/burin-address.h"
#include "edit/surgery/burin-surgery.h"

#include <glib/gi18n-lib.h>
#include <string.h>

/* The default domain's other spelling. */
#define STANDARD_PREFIX "ai.onnx."
/* Far more than any list or file of patterns: this is a model that was chosen by mistake. */
#define MAX_FILE_BYTES (16 << 20)
#define MAX_DOUBTS 20
#define MAX_QUOTED_CHARS 60

struct _BurinTarget {
  char *path;
  char *name;
  GHashTable *operators; /* a set of names */
  GPtrArray *doubts;
};

static void
clear_target(gpointer data)
{
  BurinTarget *self = data;
  g_free(self->path);
  g_free(self->name);
  g_hash_table_unref(self->operators);
  g_ptr_array_unref(self->doubts);
}

BurinTarget *
burin_target_ref(BurinTarget *self)
{
  return g_atomic_rc_box_acquire(self);
}

void
burin_target_unref(BurinTarget *self)
{
  g_atomic_rc_box_release_full(self, clear_target);
}

static char *
dup_full_name(const char *domain, const char *op_type)
{
  return g_strconcat(domain, *domain ? "." : "", op_type, NULL);
}

static GPtrArray *
dup_known_names(void)
{
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  for (int is_runtime = 0; is_runtime < 2; is_runtime++) {
    guint count;
    const BurinSignature *table =
        is_runtime ? burin_signatures_get_runtime(&count) : burin_signatures_get_all(&count);
    for (guint i = 0; i < count; i++)
      g_ptr_array_add(names, dup_full_name(table[i].domain, table[i].name));
  }
  return names;
}

/* "; did you mean …?" for the same operator in another domain, or else for a near name. */
static char *
dup_hint(const char *name, const char *op_type, gboolean is_own_domain)
{
  g_autoptr(GPtrArray) known = dup_known_names();
  g_autofree char *ending = g_strconcat(".", op_type, NULL);
  g_autoptr(GPtrArray) namesakes = g_ptr_array_new();
  for (guint i = 0; i < known->len; i++)
    if (g_str_equal(known->pdata[i], op_type) || g_str_has_suffix(known->pdata[i], ending))
      g_ptr_array_add(namesakes, known->pdata[i]);
  if (is_own_domain)
    return burin_dup_suggestion(name, namesakes);
  if (namesakes->len > 0)
    return g_strdup_printf(_("; did you mean “%s”?"), (const char *)namesakes->pdata[0]);
  return burin_dup_suggestion(name, known);
}

/* A device may have operators of its own, so an unknown name is no error. In a domain of its own
 * it is not even doubtful, unless that domain looks like a slip for a known one. */
static void
check_spelling(BurinTarget *self, const char *name, guint line_number)
{
  const char *dot = strrchr(name, '.');
  const char *op_type = dot ? dot + 1 : name;
  g_autofree char *domain = g_strndup(name, dot ? dot - name : 0);
  if (self->doubts->len == MAX_DOUBTS || burin_signature_lookup_any(domain, op_type, G_MAXINT))
    return;
  gboolean is_own_domain =
      burin_domain_get_newest_opset(domain) == 0 && !g_str_equal(domain, "com.microsoft");
  g_autofree char *hint = dup_hint(name, op_type, is_own_domain);
  if (!is_own_domain || *hint)
    g_ptr_array_add(self->doubts, g_strdup_printf(_("%s:%u: Burin knows no operator “%s”%s"),
                                                  self->name, line_number, name, hint));
}

static gboolean
read_line(BurinTarget *self, char *line, guint number, GError **error)
{
  line[strcspn(line, "#")] = '\0';
  const char *name = g_strstrip(line);
  if (!*name)
    return TRUE;
  if (strpbrk(name, " \t,;")) {
    g_autofree char *start =
        g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), MAX_QUOTED_CHARS));
    return burin_fail(
        error, _("%s:%u: write one operator a line, as Conv or com.microsoft.QGemm, and not “%s”"),
        self->name, number, start);
  }
  if (g_str_has_prefix(name, STANDARD_PREFIX) && !strchr(name + strlen(STANDARD_PREFIX), '.'))
    name += strlen(STANDARD_PREFIX);
  if (g_hash_table_add(self->operators, g_strdup(name)))
    check_spelling(self, name, number);
  return TRUE;
}

BurinTarget *
burin_target_parse(const char *text, const char *path, GError **error)
{
  g_autoptr(BurinTarget) self = g_atomic_rc_box_new0(BurinTarget);
  self->path = g_strdup(path);
  self->name = g_filename_display_basename(path);
  self->operators = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->doubts = g_ptr_array_new_with_free_func(g_free);

  for (guint number = 1; *text; number++) {
    gsize length = strcspn(text, "\r\n");
    g_autofree char *line = g_utf8_make_valid(text, (gssize)length);
    if (!read_line(self, line, number, error))
      return NULL;
    text += length;
    text += *text == '\r';
    text += *text == '\n';
  }
  return g_steal_pointer(&self);
}

char *
burin_read_text_file(const char *path, GError **error)
{
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GFileInputStream) stream = g_file_read(file, NULL, error);
  g_autofree char *content = g_malloc(MAX_FILE_BYTES + 1);
  gsize length;
  if (!stream || !g_input_stream_read_all(G_INPUT_STREAM(stream), content, MAX_FILE_BYTES + 1,
                                          &length, NULL, error))
    return NULL;
  g_autoptr(GBytes) bytes = g_bytes_new_static(content, length);
  char *text = NULL;
  if (length > MAX_FILE_BYTES)
    burin_fail(error, _("it is too large to be a list of operators or of patterns"));
  else
    text = burin_text_decode(bytes, error);
  if (!text)
    g_prefix_error(error, "%s: ", path);
  return text;
}

BurinTarget *
burin_target_load(const char *path, GError **error)
{
  g_autofree char *text = burin_read_text_file(path, error);
  return text ? burin_target_parse(text, path, error) : NULL;
}

const char *
burin_target_get_path(BurinTarget *self)
{
  return self->path;
}

const char *
burin_target_get_name(BurinTarget *self)
{
  return self->name;
}

const GPtrArray *
burin_target_get_doubts(BurinTarget *self)
{
  return self->doubts;
}

char *
burin_node_dup_operator_name(BurinNode *node)
{
  return dup_full_name(burin_node_get_domain(node), burin_node_get_op_type(node));
}

gboolean
burin_target_lists(BurinTarget *self, BurinNode *node)
{
  g_autofree char *name = burin_node_dup_operator_name(node);
  return g_hash_table_contains(self->operators, name);
}

static GPtrArray *
dup_unlisted(BurinTarget *self, BurinModel *model)
{
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(model);
  GPtrArray *unlisted = g_ptr_array_new();
  for (guint i = 0; i < nodes->len; i++)
    if (!burin_target_lists(self, nodes->pdata[i]))
      g_ptr_array_add(unlisted, nodes->pdata[i]);
  return unlisted;
}

BurinTally *
burin_target_count_unlisted(BurinTarget *self, BurinModel *model)
{
  g_autoptr(GPtrArray) nodes = dup_unlisted(self, model);
  BurinTally *tally = burin_tally_new();
  for (guint i = 0; i < nodes->len; i++) {
    g_autofree char *name = burin_node_dup_operator_name(nodes->pdata[i]);
    burin_tally_add(tally, name);
  }
  return tally;
}

void
burin_target_check(BurinTarget *self, BurinModel *model, BurinAnalysis *analysis,
                   gboolean offers_lowering)
{
  g_autoptr(GPtrArray) nodes = dup_unlisted(self, model);
  g_autoptr(GPtrArray) messages = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < nodes->len; i++) {
    g_autofree char *name = burin_node_dup_operator_name(nodes->pdata[i]);
    g_ptr_array_add(messages, g_strdup_printf(_("%s does not list %s"), self->name, name));
  }
  g_autofree char *pass = g_strconcat("lower:target=", self->path, NULL);
  g_autofree char *fix = offers_lowering ? burin_words_join("pass", pass, NULL) : NULL;
  burin_analysis_add_errors(analysis, "not-on-target", nodes, messages, _("Lower the model"), fix);
}

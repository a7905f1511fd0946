/* Finds the values, operators and attributes that fit at the cursor of a statement. */
#include "edit/text/burin-completion.h"

#include "edit/surgery/burin-surgery.h"
#include "edit/text/burin-printer.h"
#include "edit/text/burin-scanner.h"
#include "ops/schema/burin-catalog.h"

#define MAX_CANDIDATES 100

typedef struct {
  BurinCompletion *completion;
  BurinGraph *graph;
  const char *word;
  gboolean anywhere; /* the second round, for names that hold the word further in */
} CandidateSearch;

/* Returns the start of the word that @text ends in, and gives the innermost call that is open. */
static const char *
scan(const char *text, char **callee)
{
  g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func(g_free);
  const char *at = text, *name = NULL;
  while (*at) {
    const char *end = g_ascii_isdigit(*at) ? burin_skip_name(at + 1) : burin_skip_name(at);
    gboolean quoted = *at == '"' || *at == '\'';
    if (quoted ? end == at : !*end && !g_ascii_isdigit(*at))
      break;
    if (*at == '(')
      g_ptr_array_add(calls, name ? g_strndup(name, at - name) : NULL);
    else if (*at == ')' && calls->len > 0)
      g_ptr_array_set_size(calls, calls->len - 1);
    name = end > at ? at : NULL;
    at = MAX(end, at + 1);
  }
  for (guint i = calls->len; i-- > 0 && !*callee;)
    *callee = g_strdup(calls->pdata[i]);
  return at;
}

static gboolean
matches(const CandidateSearch *search, const char *name)
{
  const char *found = strcasestr(name, search->word);
  return found && (found > name) == search->anywhere &&
         search->completion->candidates->len < MAX_CANDIDATES;
}

static void
take_candidate(const CandidateSearch *search, char *text, char *note)
{
  BurinCandidate candidate = {text, note};
  g_array_append_val(search->completion->candidates, candidate);
}

static void
add_attributes(const CandidateSearch *search, const BurinSignature *signature)
{
  for (int i = 0; signature && i < signature->n_attributes; i++) {
    const BurinAttributeSpec *spec = &signature->attributes[i];
    if (matches(search, spec->name))
      take_candidate(search, g_strconcat(spec->name, "=", NULL),
                     g_strdup(burin_attribute_kind_name(spec->kind)));
  }
}

/* The latest first, since work goes on at the end of a graph. */
static void
add_values(const CandidateSearch *search, BurinAnalysis *types)
{
  g_autoptr(GPtrArray) values = burin_graph_dup_visible_values(search->graph);
  for (guint i = values->len; i-- > 0;) {
    if (!matches(search, burin_value_get_name(values->pdata[i])))
      continue;
    GString *text = g_string_new(NULL);
    burin_append_text_name(text, burin_value_get_name(values->pdata[i]));
    take_candidate(search, g_string_free(text, FALSE),
                   burin_type_to_string(burin_analysis_get_value_type(types, values->pdata[i])));
  }
}

static int
get_opset(BurinGraph *graph, const char *domain)
{
  int opset = burin_graph_get_opset(graph, domain);
  return opset > 0 ? opset : burin_domain_get_newest_opset(domain);
}

static void
add_operators(const CandidateSearch *search, const char *domain)
{
  g_autoptr(GPtrArray) signatures =
      burin_signatures_dup_for_opset(domain, get_opset(search->graph, domain));
  for (guint i = 0; i < signatures->len; i++) {
    const BurinSignature *signature = signatures->pdata[i];
    const char *name = signature->name;
    /* A bare name never means an operator of ONNX Runtime's domains. */
    g_autofree char *spelled =
        signature->is_runtime && *domain ? g_strconcat(domain, ".", name, NULL) : g_strdup(name);
    if (matches(search, name) || (strchr(search->word, '.') && matches(search, spelled)))
      take_candidate(search, g_strconcat(spelled, "(", NULL),
                     g_strdup(burin_operator_get_summary(domain, name)));
  }
}

static void
add_functions(const CandidateSearch *search)
{
  BurinModel *model = burin_object_get_model(search->graph);
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model))
    if (matches(search, burin_function_get_name(function)))
      take_candidate(search, g_strconcat(burin_function_get_name(function), "(", NULL),
                     g_strdup(burin_object_get_text(function, BURIN_TEXT_DOMAIN)));
}

static void
append_item(GString *out, const char *name, const char *suffix)
{
  gboolean first = strchr("( ", out->str[out->len - 1]) != NULL;
  g_string_append_printf(out, "%s%s%s", first ? "" : ", ", name, suffix);
}

static void
append_params(GString *out, const BurinParam *params, int count)
{
  static const char *const suffixes[] = {"", "?", "…", "…"};
  for (int i = 0; i < count; i++)
    append_item(out, params[i].name, suffixes[params[i].arity]);
}

static char *
dup_signature_text(const BurinSignature *signature)
{
  GString *out = g_string_append_c(g_string_new(signature->name), '(');
  append_params(out, signature->inputs, signature->n_inputs);
  for (int i = 0; i < signature->n_attributes; i++) {
    g_autoptr(BurinAttribute) fallback =
        burin_attribute_spec_dup_default(&signature->attributes[i]);
    g_autofree char *value = fallback ? burin_attribute_to_string(fallback, 4) : NULL;
    append_item(out, signature->attributes[i].name, "=");
    g_string_append(out, value ? value : signature->attributes[i].required ? "…" : "?");
  }
  append_params(g_string_append(out, ") → "), signature->outputs, signature->n_outputs);
  return g_string_free(out, FALSE);
}

static void
append_entries(GString *out, BurinList *entries)
{
  BURIN_FOR_EACH (BurinDeclaration, entry, entries)
    append_item(out, burin_value_get_name(burin_declaration_get_value(entry)), "");
}

static char *
dup_function_text(BurinFunction *function)
{
  GString *out = g_string_append_c(g_string_new(burin_function_get_name(function)), '(');
  BurinGraph *body = burin_function_get_body(function);
  append_entries(out, burin_graph_get_inputs(body));
  append_entries(g_string_append(out, ") → "), burin_graph_get_outputs(body));
  return g_string_free(out, FALSE);
}

static void
clear_candidate(gpointer data)
{
  g_free(((BurinCandidate *)data)->text);
  g_free(((BurinCandidate *)data)->note);
}

BurinCompletion *
burin_completion_new(BurinGraph *graph, BurinAnalysis *types, const char *text)
{
  BurinModel *model = burin_object_get_model(graph);
  g_autofree char *callee = NULL;
  const char *word = scan(text, &callee);
  char *dot = callee ? strrchr(callee, '.') : NULL;
  const char *name = dot ? dot + 1 : callee;
  const char *domain = callee && !dot ? burin_model_guess_domain(model, callee) : callee;
  if (dot)
    *dot = '\0';
  const BurinSignature *signature =
      domain ? burin_signature_lookup_for_new_node(domain, name, get_opset(graph, domain)) : NULL;
  BurinFunction *function = domain ? burin_model_find_function(model, domain, name, NULL) : NULL;

  BurinCompletion *self = g_new(BurinCompletion, 1);
  *self = (BurinCompletion){word - text, g_array_new(FALSE, FALSE, sizeof(BurinCandidate)),
                            signature  ? dup_signature_text(signature)
                            : function ? dup_function_text(function)
                                       : NULL};
  g_array_set_clear_func(self->candidates, clear_candidate);

  gboolean quoted = *word == '"' || *word == '\'';
  for (int round = 0; *word && round < 2; round++) {
    CandidateSearch search = {self, graph, word + quoted, round == 1};
    add_attributes(&search, quoted ? NULL : signature);
    if (quoted || !g_ascii_isupper(*word))
      add_values(&search, types);
    if (quoted)
      continue;
    add_functions(&search);
    add_operators(&search, "");
    add_operators(&search, "ai.onnx.ml");
    add_operators(&search, "com.microsoft");
    if (g_ascii_isupper(*word))
      add_values(&search, types);
  }
  return self;
}

void
burin_completion_free(BurinCompletion *self)
{
  g_array_unref(self->candidates);
  g_free(self->signature);
  g_free(self);
}

/* Asks which layers to drop: the selected scope, or any of those beside it. */
#include "app/jobs/burin-job-prompt.h"

#include "app/widgets/burin-widgets.h"
#include "edit/jobs/burin-named-part.h"

#include <glib/gi18n-lib.h>

/* Rows are not made lazily. */
#define MAX_ROWS 200

G_DECLARE_FINAL_TYPE(BurinBypassPrompt, burin_bypass_prompt, BURIN, BYPASS_PROMPT, BurinJobPrompt)

struct _BurinBypassPrompt {
  BurinJobPrompt parent_instance;
  GPtrArray *words;  /* that name the scopes, which themselves do not outlast an edit */
  GPtrArray *fields; /* for each of those */
};

G_DEFINE_FINAL_TYPE(BurinBypassPrompt, burin_bypass_prompt, BURIN_TYPE_JOB_PROMPT)

static BurinCommand *
burin_bypass_prompt_make_job(BurinJobPrompt *prompt, GError **error)
{
  BurinBypassPrompt *self = BURIN_BYPASS_PROMPT(prompt);
  g_autoptr(BurinCommand) command = burin_command_new(BURIN_VERB_BYPASS_SCOPE, BURIN_ARG_END);
  gboolean has_scope = FALSE;

  for (guint i = 0; i < self->fields->len; i++) {
    g_autofree char *state = burin_question_dup_text(self->fields->pdata[i]);

    if (g_str_equal(state, "true")) {
      burin_command_append(command, BURIN_ARG_WORD(self->words->pdata[i]));
      has_scope = TRUE;
    }
  }
  return has_scope ? g_steal_pointer(&command) : NULL;
}

/* The scope at or under @scope that has the most children, with folds before all others. */
static const BurinScope *
find_longest_stack(const BurinScope *scope)
{
  const BurinScope *best = scope;

  for (guint i = 0; !scope->repeats && i < scope->children->len; i++) {
    const BurinScope *inner = find_longest_stack(scope->children->pdata[i]);

    if (inner->repeats != best->repeats ? inner->repeats
                                        : inner->children->len > best->children->len)
      best = inner;
  }
  return best;
}

/* The set of the selected scope, or of the layers that hold the selected nodes. */
static GHashTable *
dup_chosen(BurinDocument *document, BurinScopes *scopes, const BurinScope **stack)
{
  GHashTable *chosen = g_hash_table_new(NULL, NULL);
  const BurinScope *selected = burin_document_get_selected_scope(document);
  g_autoptr(GPtrArray) nodes = burin_document_dup_selected_nodes(document);
  BurinList *all = burin_graph_get_nodes(burin_model_get_graph(burin_document_get_model(document)));

  if (selected != NULL && selected->parent != NULL &&
      burin_scope_key_get_graph(selected->key) == 0) {
    *stack = selected->repeats ? selected : selected->parent;
    g_hash_table_add(chosen, (gpointer)selected);
    return chosen;
  }
  *stack = find_longest_stack(burin_scopes_get_root(scopes));
  for (guint i = 0; i < nodes->len; i++) {
    const BurinScope *layer = burin_scopes_find_layer(scopes, nodes->pdata[i]);
    int position = burin_list_find(all, nodes->pdata[i]);

    if (layer == NULL && position >= 0)
      layer = burin_scopes_get_scope(scopes, position);
    if (layer == NULL || layer->parent == NULL)
      continue;
    if (g_hash_table_size(chosen) == 0)
      *stack = layer->parent;
    g_hash_table_add(chosen, (gpointer)layer);
  }
  return chosen;
}

/* Returns the control of the first row that is chosen, or NULL. */
static GtkWidget *
add_rows(BurinBypassPrompt *self, GtkListBox *list, const BurinScope *stack, GHashTable *chosen,
         gboolean is_all_chosen)
{
  GtkWidget *first = NULL;

  for (guint i = 0; i < stack->children->len; i++) {
    const BurinScope *scope = stack->children->pdata[i];
    gboolean is_chosen = is_all_chosen || g_hash_table_contains(chosen, scope);
    g_autofree char *word = burin_scope_dup_word(scope);
    g_autofree char *name = g_strdup_printf("scope-%u", self->fields->len);
    GtkWidget *control = NULL;

    if (scope->repeats || (stack->of_pairs && scope->children->len == 2)) {
      control = add_rows(self, list, scope, chosen, is_chosen);
    } else if (word != NULL && (is_chosen || self->fields->len < MAX_ROWS)) {
      BurinQuestionInfo info = {word, is_chosen ? "true" : "false", BURIN_QUESTION_SWITCH};
      BurinQuestion *field = burin_prompt_add_field(self, list, &info, name);

      g_ptr_array_add(self->fields, field);
      g_ptr_array_add(self->words, g_steal_pointer(&word));
      control = is_chosen ? burin_question_get_control(field) : NULL;
    }
    first = first != NULL ? first : control;
  }
  return first;
}

static gboolean
focus_once_placed(GtkWidget *control, GdkFrameClock *clock, gpointer data)
{
  if (gtk_widget_get_height(control) == 0)
    return G_SOURCE_CONTINUE;
  gtk_widget_grab_focus(control);
  return G_SOURCE_REMOVE;
}

void
burin_bypass_prompt_show(BurinDocument *document, gpointer parent)
{
  if (!burin_document_request_scopes(document)) {
    burin_document_toast(document, "%s", _("The layers are still being found."));
    return;
  }

  BurinScopes *scopes = burin_document_get_scopes(
      document, burin_model_get_graph(burin_document_get_model(document)));
  const BurinScope *stack;
  g_autoptr(GHashTable) chosen = dup_chosen(document, scopes, &stack);

  if (stack->children->len == 0) {
    burin_document_toast(document, "%s", _("The model has no scopes or repeated layers."));
    return;
  }

  BurinBypassPrompt *self = burin_prompt_new(burin_bypass_prompt_get_type(), document, parent,
                                             _("Drop Layers…"), _("_Drop"));
  GtkListBox *list = burin_prompt_add_list(
      self, NULL, _("Each layer that is switched on goes, with its weights and its cache."));
  GtkWidget *first = add_rows(self, list, stack, chosen, FALSE);

  burin_job_prompt_present(self);
  /* The list scrolls to the focus, but only once it has been laid out. */
  if (first != NULL)
    gtk_widget_add_tick_callback(first, focus_once_placed, NULL, NULL);
}

static void
burin_bypass_prompt_finalize(GObject *object)
{
  g_ptr_array_unref(BURIN_BYPASS_PROMPT(object)->words);
  g_ptr_array_unref(BURIN_BYPASS_PROMPT(object)->fields);
  G_OBJECT_CLASS(burin_bypass_prompt_parent_class)->finalize(object);
}

static void
burin_bypass_prompt_class_init(BurinBypassPromptClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_bypass_prompt_finalize;
  BURIN_JOB_PROMPT_CLASS(klass)->make_job = burin_bypass_prompt_make_job;
}

static void
burin_bypass_prompt_init(BurinBypassPrompt *self)
{
  self->words = g_ptr_array_new_with_free_func(g_free);
  self->fields = g_ptr_array_new();
}

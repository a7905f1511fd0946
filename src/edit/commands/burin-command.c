/* Builds typed commands, and spells and runs them line by line. */
#include "edit/commands/burin-command.h"

#include "edit/commands/burin-request.h"

typedef enum {
  LINE_VERB,
  LINE_SCRIPT,
  LINE_SCRIPT_FILE,
  LINE_STATEMENT,
  LINE_PASTE,
} LineKind;

/* Objects are held by id, so that the command can run on a copy of its model. */
typedef struct {
  BurinArgumentKind kind;
  guint id;
  guint user_id;
  gint64 number;
  char *text;
} HeldArgument;

typedef struct {
  LineKind kind;
  BurinVerb verb;
  GArray *arguments; /* of HeldArgument */
  char *text;        /* the script, its path, or the statement */
  guint graph_id;    /* of a statement or a paste */
  gboolean as_output;
  gboolean hides_placeholders; /* from `each`, in the words that are added from now on */
  gboolean is_repetition;      /* and so selects nothing */
  BurinModel *fragment;
} CommandLine;

struct _BurinCommand {
  GArray *lines;
  BurinModel *model;
  BurinInputSetup *samples;
  gboolean keeps_selection;
  guint selected_user_id; /* if not 0, this node's input is selected afterwards */
  guint selected_slot;
};

G_DEFINE_BOXED_TYPE(BurinCommand, burin_command, burin_command_ref, burin_command_unref)

static void
clear_argument(gpointer argument)
{
  g_free(((HeldArgument *)argument)->text);
}

static void
clear_line(gpointer data)
{
  CommandLine *line = data;
  g_array_unref(line->arguments);
  g_free(line->text);
  g_clear_object(&line->fragment);
}

static void
clear_command(gpointer data)
{
  BurinCommand *self = data;
  g_array_unref(self->lines);
  g_clear_object(&self->model);
  g_clear_pointer(&self->samples, burin_input_setup_free);
}

BurinCommand *
burin_command_new_empty(void)
{
  BurinCommand *self = g_atomic_rc_box_new0(BurinCommand);
  self->lines = g_array_new(FALSE, TRUE, sizeof(CommandLine));
  g_array_set_clear_func(self->lines, clear_line);
  return self;
}

BurinCommand *
burin_command_ref(BurinCommand *self)
{
  return g_atomic_rc_box_acquire(self);
}

void
burin_command_unref(BurinCommand *self)
{
  g_atomic_rc_box_release_full(self, clear_command);
}

static CommandLine *
line_at(BurinCommand *self, guint index)
{
  return &g_array_index(self->lines, CommandLine, index);
}

static HeldArgument *
argument_at(const CommandLine *line, guint index)
{
  return &g_array_index(line->arguments, HeldArgument, index);
}

/* Like @pattern, but with no arguments yet. It is good until the next line is added. */
static CommandLine *
start_line(BurinCommand *self, CommandLine pattern)
{
  pattern.arguments = g_array_new(FALSE, TRUE, sizeof(HeldArgument));
  g_array_set_clear_func(pattern.arguments, clear_argument);
  pattern.text = g_strdup(pattern.text);
  if (pattern.fragment != NULL)
    g_object_ref(pattern.fragment);
  g_array_append_val(self->lines, pattern);
  return line_at(self, self->lines->len - 1);
}

static void
hold(CommandLine *line, HeldArgument argument)
{
  argument.text = g_strdup(argument.text);
  g_array_append_val(line->arguments, argument);
}

static guint
hold_object(BurinCommand *self, gpointer object)
{
  if (object == NULL)
    return 0;
  if (self->model == NULL)
    self->model = g_object_ref(burin_object_get_model(object));
  g_assert(self->model == burin_object_get_model(object));
  return burin_object_get_id(object);
}

static void
add_argument(BurinCommand *self, CommandLine *line, const BurinArgument *argument)
{
  if (argument->kind == BURIN_ARGUMENT_OBJECTS) {
    GPtrArray *objects = argument->object;
    for (guint i = 0; i < objects->len; i++)
      add_argument(self, line, &BURIN_ARG_OBJECT(objects->pdata[i]));
    return;
  }
  g_autoptr(GString) hidden =
      line->hides_placeholders && argument->text ? g_string_new(argument->text) : NULL;
  if (hidden != NULL)
    g_string_replace(hidden, "{}", "{{}}", 0);
  hold(line, (HeldArgument){.kind = argument->kind,
                            .id = hold_object(self, argument->object),
                            .user_id = hold_object(self, argument->user),
                            .number = argument->number,
                            .text = hidden != NULL ? hidden->str : (char *)argument->text});
}

void
burin_command_add_arguments(BurinCommand *self, const BurinArgument *arguments)
{
  for (; arguments->kind != BURIN_ARGUMENT_END; arguments++)
    add_argument(self, line_at(self, self->lines->len - 1), arguments);
}

void
burin_command_add_line(BurinCommand *self, BurinVerb verb, const BurinArgument *arguments)
{
  start_line(self, (CommandLine){.kind = LINE_VERB, .verb = verb});
  burin_command_add_arguments(self, arguments);
}

BurinCommand *
burin_command_new_line(BurinVerb verb, const BurinArgument *arguments)
{
  BurinCommand *self = burin_command_new_empty();
  burin_command_add_line(self, verb, arguments);
  return self;
}

BurinCommand *
burin_command_new_for_each(BurinVerb verb, GPtrArray *nodes)
{
  if (nodes->len == 1)
    return burin_command_new(verb, BURIN_ARG_OBJECTS(nodes));
  BurinCommand *self = burin_command_new(
      BURIN_VERB_EACH, BURIN_ARG_WORD("--nodes"), BURIN_ARG_OBJECTS(nodes), BURIN_ARG_WORD("--do"),
      BURIN_ARG_WORD(burin_verb_get_spec(verb)->name), BURIN_ARG_WORD("{}"));
  line_at(self, 0)->hides_placeholders = TRUE;
  return self;
}

BurinCommand *
burin_command_new_script(const char *script)
{
  BurinCommand *self = burin_command_new_empty();
  start_line(self, (CommandLine){.kind = LINE_SCRIPT, .text = (char *)script});
  return self;
}

BurinCommand *
burin_command_new_script_file(const char *path)
{
  BurinCommand *self = burin_command_new_empty();
  start_line(self, (CommandLine){.kind = LINE_SCRIPT_FILE, .text = (char *)path});
  self->keeps_selection = TRUE;
  return self;
}

BurinCommand *
burin_command_new_statement(const char *statement, BurinGraph *graph, gboolean as_output)
{
  BurinCommand *self = burin_command_new_empty();
  start_line(self, (CommandLine){.kind = LINE_STATEMENT,
                                 .text = (char *)statement,
                                 .graph_id = hold_object(self, graph),
                                 .as_output = as_output});
  return self;
}

BurinCommand *
burin_command_new_paste(BurinModel *fragment, BurinGraph *graph)
{
  BurinCommand *self = burin_command_new_empty();
  g_autoptr(BurinModel) snapshot = burin_model_snapshot(fragment);
  start_line(self, (CommandLine){.kind = LINE_PASTE,
                                 .graph_id = hold_object(self, graph),
                                 .fragment = snapshot});
  return self;
}

/* With everything but the lines. */
static BurinCommand *
new_like(BurinCommand *other)
{
  BurinCommand *self = burin_command_new_empty();
  g_set_object(&self->model, other->model);
  self->keeps_selection = other->keeps_selection;
  self->selected_user_id = other->selected_user_id;
  self->selected_slot = other->selected_slot;
  return self;
}

static gboolean
is_blank(const HeldArgument *argument)
{
  return argument->kind == BURIN_ARGUMENT_BLANK || argument->kind == BURIN_ARGUMENT_BLANK_WORDS;
}

BurinCommand *
burin_command_fill_with(BurinCommand *self, const BurinArgument *fillings)
{
  BurinCommand *filled = new_like(self);
  for (guint i = 0; i < self->lines->len; i++) {
    const CommandLine *source = line_at(self, i);
    CommandLine *line = start_line(filled, *source);
    for (guint j = 0; j < source->arguments->len; j++) {
      const HeldArgument *argument = argument_at(source, j);
      if (!is_blank(argument) || fillings->kind == BURIN_ARGUMENT_END) {
        hold(line, *argument);
        continue;
      }
      BurinArgument filling = *fillings++;
      if (argument->kind == BURIN_ARGUMENT_BLANK_WORDS && filling.kind == BURIN_ARGUMENT_WORD)
        filling.kind = BURIN_ARGUMENT_TYPED_WORDS;
      add_argument(filled, line, &filling);
    }
  }
  return filled;
}

BurinCommand *
burin_command_fill(BurinCommand *self, const char *const *texts)
{
  g_autoptr(GArray) fillings = g_array_new(TRUE, TRUE, sizeof(BurinArgument));
  for (guint i = 0; i < self->lines->len; i++)
    for (guint j = 0; j < line_at(self, i)->arguments->len; j++)
      if (is_blank(argument_at(line_at(self, i), j)))
        g_array_append_vals(fillings, &BURIN_ARG_WORD(*texts++), 1);
  return burin_command_fill_with(self, (const BurinArgument *)fillings->data);
}

BurinModel *
burin_command_get_model(BurinCommand *self)
{
  return self->model;
}

static const HeldArgument *
find_weight(BurinCommand *self)
{
  for (guint i = 0; i < self->lines->len; i++)
    for (guint j = 0; j < line_at(self, i)->arguments->len; j++)
      if (argument_at(line_at(self, i), j)->kind == BURIN_ARGUMENT_WEIGHT)
        return argument_at(line_at(self, i), j);
  return NULL;
}

BurinValue *
burin_command_get_weight(BurinCommand *self, BurinNode **user, guint *slot)
{
  const HeldArgument *weight = find_weight(self);
  if (weight == NULL)
    return NULL;
  *user = weight->user_id != 0 ? burin_model_lookup(self->model, weight->user_id) : NULL;
  *slot = weight->number;
  return burin_model_lookup(self->model, weight->id);
}

BurinCommand *
burin_command_new_for_one_user(BurinCommand *self, BurinNode *user, guint slot, gboolean selects)
{
  BurinCommand *own = new_like(self);
  /* By id alone, as a dialog may show the users of a snapshot. */
  guint user_id = burin_object_get_id(user);
  CommandLine *line = start_line(own, (CommandLine){.kind = LINE_VERB, .verb = BURIN_VERB_UNSHARE});
  hold(line, (HeldArgument){.kind = BURIN_ARGUMENT_OBJECT, .id = find_weight(self)->id});
  hold(line, (HeldArgument){.kind = BURIN_ARGUMENT_OBJECT, .id = user_id});
  hold(line, (HeldArgument){.kind = BURIN_ARGUMENT_NUMBER, .number = slot});

  HeldArgument own_weight = {.kind = BURIN_ARGUMENT_INPUT_OF, .id = user_id, .number = slot};
  for (guint i = 0; i < self->lines->len; i++) {
    line = start_line(own, *line_at(self, i));
    for (guint j = 0; j < line_at(self, i)->arguments->len; j++) {
      const HeldArgument *argument = argument_at(line_at(self, i), j);
      hold(line, argument->kind == BURIN_ARGUMENT_WEIGHT ? own_weight : *argument);
    }
  }
  own->selected_user_id = selects ? user_id : 0;
  own->selected_slot = slot;
  return own;
}

static gboolean
is_repeatable(const CommandLine *line)
{
  static const BurinVerb verbs[] = {
      BURIN_VERB_ADD_NODE,      BURIN_VERB_ADD_OUTPUT,     BURIN_VERB_BYPASS,
      BURIN_VERB_CAST_WEIGHT,   BURIN_VERB_CONNECT,        BURIN_VERB_DELETE,
      BURIN_VERB_DISCONNECT,    BURIN_VERB_DUPLICATE,      BURIN_VERB_INLINE_CALL,
      BURIN_VERB_INSERT,        BURIN_VERB_REMOVE_ATTR,    BURIN_VERB_REMOVE_METADATA,
      BURIN_VERB_REMOVE_OUTPUT, BURIN_VERB_RESHAPE_WEIGHT, BURIN_VERB_SET_ATTR,
      BURIN_VERB_SET_DIM,       BURIN_VERB_SET_DOC,        BURIN_VERB_SET_ELEMENT,
      BURIN_VERB_SET_METADATA,  BURIN_VERB_SET_OP,         BURIN_VERB_SET_TYPE,
      BURIN_VERB_SET_WEIGHT,    BURIN_VERB_TO_CONSTANT,    BURIN_VERB_TO_INITIALIZER,
      BURIN_VERB_TO_INPUT,      BURIN_VERB_UNSHARE,
  };

  for (guint i = 0; line->kind == LINE_VERB && i < G_N_ELEMENTS(verbs); i++)
    if (line->verb == verbs[i])
      return TRUE;
  return FALSE;
}

GPtrArray *
burin_command_dup_repeatable_objects(BurinCommand *self)
{
  g_autoptr(GPtrArray) objects = g_ptr_array_new();

  for (guint i = 0; i < self->lines->len; i++) {
    if (!is_repeatable(line_at(self, i)))
      return NULL;
    for (guint j = 0; j < line_at(self, i)->arguments->len; j++) {
      guint id = argument_at(line_at(self, i), j)->id;
      if (id != 0)
        g_ptr_array_add(objects, burin_model_lookup(self->model, id));
    }
  }
  return objects->len == 0 || g_ptr_array_find(objects, NULL, NULL) ? NULL
                                                                    : g_steal_pointer(&objects);
}

/* With @objects in the places of its own. */
static void
add_lines_of(BurinCommand *self, BurinCommand *other, GPtrArray *objects, gboolean is_repetition)
{
  guint n_used = 0;

  for (guint i = 0; i < other->lines->len; i++) {
    CommandLine *line = start_line(self, *line_at(other, i));
    line->is_repetition = is_repetition;
    for (guint j = 0; j < line_at(other, i)->arguments->len; j++) {
      HeldArgument argument = *argument_at(line_at(other, i), j);
      if (argument.id != 0)
        argument.id = burin_object_get_id(objects->pdata[n_used++]);
      hold(line, argument);
    }
  }
}

BurinCommand *
burin_command_new_repeated(BurinCommand *self, GPtrArray *versions, guint own)
{
  BurinCommand *all = new_like(self);
  for (guint i = 0; i < versions->len; i++)
    add_lines_of(all, self, versions->pdata[i], i != own);
  return all;
}

void
burin_command_keep_selection(BurinCommand *self)
{
  self->keeps_selection = TRUE;
}

void
burin_command_set_samples(BurinCommand *self, const BurinInputSetup *samples)
{
  g_clear_pointer(&self->samples, burin_input_setup_free);
  self->samples = burin_input_setup_copy(samples);
}

gboolean
burin_command_is_short(BurinCommand *self)
{
  guint n_words = 0;
  for (guint i = 0; i < self->lines->len; i++) {
    const CommandLine *line = line_at(self, i);
    if (line->kind == LINE_SCRIPT)
      return burin_script_is_short(line->text);
    if (line->kind != LINE_VERB || !(burin_verb_get_spec(line->verb)->traits & BURIN_VERB_IS_SHORT))
      return FALSE;
    n_words += 1 + line->arguments->len;
  }
  return n_words <= BURIN_MAX_SHORT_EDIT_WORDS;
}

static gpointer
require_object(BurinModel *model, guint id, GError **error)
{
  gpointer object = id != 0 ? burin_model_lookup(model, id) : NULL;
  if (object == NULL)
    burin_fail_with(error, BURIN_ERROR_NOT_FOUND,
                    _("What this edit was about is no longer in the model"));
  return object;
}

static gboolean
spell_object(GString *text, BurinModel *model, const HeldArgument *argument, GError **error)
{
  gpointer object = require_object(model, argument->id, error);
  if (object != NULL && argument->kind == BURIN_ARGUMENT_INPUT_OF) {
    BurinValue *input = burin_node_get_input(object, argument->number);
    object = require_object(model, input != NULL ? burin_object_get_id(input) : 0, error);
  }
  if (object == NULL)
    return FALSE;
  if (argument->kind == BURIN_ARGUMENT_IN) {
    if (object == burin_model_get_graph(model))
      return TRUE;
    burin_words_append(text, "--in");
  }
  g_autofree char *address = burin_address_dup(object);
  burin_words_append(text, address);
  return TRUE;
}

/* They are split and quoted again, so that nothing typed can end the line or comment out its rest.
 */
static gboolean
spell_typed_words(GString *text, const char *typed, GError **error)
{
  g_autofree char *one_line = g_strdelimit(g_strdup(typed), "\r\n", ' ');
  g_auto(GStrv) words = burin_words_split(one_line, error);
  for (guint i = 0; words != NULL && words[i] != NULL; i++)
    burin_words_append(text, words[i]);
  return words != NULL;
}

static gboolean
spell_argument(GString *text, BurinModel *model, const HeldArgument *argument, GError **error)
{
  g_assert(!is_blank(argument));
  switch (argument->kind) {
  case BURIN_ARGUMENT_WORD:
    burin_words_append(text, argument->text);
    return TRUE;
  case BURIN_ARGUMENT_NUMBER:
    g_string_append_printf(text, " %" G_GINT64_FORMAT, argument->number);
    return TRUE;
  case BURIN_ARGUMENT_TYPED_WORDS:
    return spell_typed_words(text, argument->text, error);
  default:
    return spell_object(text, model, argument, error);
  }
}

static gboolean
spell_line(GString *text, const CommandLine *line, BurinModel *model, gsize limit, GError **error)
{
  if (line->kind == LINE_STATEMENT) {
    BurinGraph *graph = require_object(model, line->graph_id, error);
    g_autofree char *statement = graph ? burin_statement_dup_command(line->text, graph) : NULL;

    g_string_append(text, statement != NULL ? statement : "");
    return statement != NULL;
  }
  g_assert(line->kind == LINE_VERB);
  g_string_append(text, burin_verb_get_spec(line->verb)->name);
  for (guint i = 0; i < line->arguments->len; i++) {
    if (text->len > limit) {
      g_string_append(text, " …");
      break;
    }
    if (!spell_argument(text, model, argument_at(line, i), error))
      return FALSE;
  }
  return TRUE;
}

char *
burin_command_dup_script(BurinCommand *self, BurinModel *model, gsize limit, GError **error)
{
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < self->lines->len; i++)
    if (!spell_line(g_string_append(text, i > 0 ? "\n" : ""), line_at(self, i), model, limit,
                    error))
      return NULL;
  return g_strchomp(g_string_free(g_steal_pointer(&text), FALSE));
}

static gboolean
apply_verb(const CommandLine *line, BurinModel *model, const BurinScriptOptions *options,
           GError **error)
{
  g_autoptr(GString) text = g_string_new(burin_verb_get_spec(line->verb)->name);
  for (guint i = 0; i < line->arguments->len; i++)
    if (g_cancellable_set_error_if_cancelled(options->cancellable, error) ||
        !spell_argument(text, model, argument_at(line, i), error))
      return FALSE;
  return burin_edit_apply_with(model, text->str, options, error);
}

static gboolean
apply_statement(const CommandLine *line, BurinModel *model, const BurinScriptOptions *options,
                GError **error)
{
  BurinGraph *graph = require_object(model, line->graph_id, error);
  if (graph == NULL)
    return FALSE;
  guint first_new_id = burin_model_get_n_ids(model);
  g_autofree char *text = burin_statement_dup_command(line->text, graph);
  if (!burin_edit_apply_with(model, text, options, error))
    return FALSE;

  BurinNode *node = line->as_output ? burin_model_find_newest_node(model, first_new_id) : NULL;
  for (guint i = 0; node != NULL && i < burin_node_get_n_outputs(node); i++) {
    BurinValue *result = burin_node_get_output(node, i);
    if (result == NULL)
      continue;
    g_autoptr(BurinCommand) add =
        burin_command_new(BURIN_VERB_ADD_OUTPUT, BURIN_ARG_OBJECT(result));
    if (!apply_verb(line_at(add, 0), model, options, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
apply_paste(const CommandLine *line, BurinModel *model, const BurinScriptOptions *options,
            GError **error)
{
  BurinGraph *graph = require_object(model, line->graph_id, error);
  if (graph == NULL)
    return FALSE;
  /* Types are kept on the model that they are of, and other threads may be reading this one. */
  g_autoptr(BurinModel) fragment = burin_model_copy(line->fragment);
  g_autofree char *text = burin_fragment_dup_paste_command(fragment, graph, options, error);
  return text != NULL && burin_edit_apply_with(model, text, options, error);
}

static gboolean
apply_line(const CommandLine *line, BurinModel *model, const BurinScriptOptions *options,
           GError **error)
{
  switch (line->kind) {
  case LINE_SCRIPT:
    return burin_edit_apply_with(model, line->text, options, error);
  case LINE_SCRIPT_FILE:
    return burin_edit_apply_file(model, line->text, options, error);
  case LINE_STATEMENT:
    return apply_statement(line, model, options, error);
  case LINE_PASTE:
    return apply_paste(line, model, options, error);
  default:
    return apply_verb(line, model, options, error);
  }
}

static void
select_use(BurinCommand *self, BurinModel *model, BurinEditSelection *selection)
{
  BurinNode *user = burin_model_lookup(model, self->selected_user_id);
  guint id = burin_object_get_id(burin_node_get_input(user, self->selected_slot));
  g_array_set_size(selection->ids, 0);
  g_array_append_val(selection->ids, id);
  selection->user_id = self->selected_user_id;
  selection->slot = self->selected_slot;
}

gboolean
burin_command_apply(BurinCommand *self, BurinModel *model, const BurinScriptOptions *options,
                    GError **error)
{
  BurinScriptOptions own_options = *options;
  if (self->samples != NULL)
    own_options.samples = self->samples;

  burin_model_begin(model);
  for (guint i = 0; i < self->lines->len; i++) {
    gboolean selects = !self->keeps_selection && !line_at(self, i)->is_repetition;
    own_options.selection = selects ? options->selection : NULL;
    if (!apply_line(line_at(self, i), model, &own_options, error)) {
      burin_model_rollback(model);
      return FALSE;
    }
  }
  if (self->selected_user_id != 0 && options->selection != NULL)
    select_use(self, model, options->selection);
  burin_model_commit(model, NULL);
  return TRUE;
}

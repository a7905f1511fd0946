/* An edit as a value: verbs with typed arguments, which together make one step of the history.
 *
 *   burin_command_new(BURIN_VERB_RENAME, BURIN_ARG_OBJECT(value), BURIN_ARG_WORD("logits"))
 *
 * A command holds objects, not their names. Each line is spelt only when its turn comes, against
 * the model as it is then, and that very line is both run and recorded. So a command that waits in
 * a dialog or a queue never hits the wrong object, and the history always replays as it ran.
 * docs/scripts.md gives the arguments of each verb. */
#pragma once

#include "edit/commands/burin-edit.h"
#include "edit/commands/burin-verb.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_ARGUMENT_END,
  BURIN_ARGUMENT_OBJECT,
  BURIN_ARGUMENT_OBJECTS,
  BURIN_ARGUMENT_IN,
  BURIN_ARGUMENT_WEIGHT,
  BURIN_ARGUMENT_WORD,
  BURIN_ARGUMENT_NUMBER,
  BURIN_ARGUMENT_BLANK,
  BURIN_ARGUMENT_BLANK_WORDS,
  /* These two arise only from filling a blank, and from giving a user its own weight. */
  BURIN_ARGUMENT_TYPED_WORDS,
  BURIN_ARGUMENT_INPUT_OF,
} BurinArgumentKind;

/* Write these with the macros below. */
typedef struct {
  BurinArgumentKind kind;
  gpointer object;
  BurinNode *user;
  const char *text;
  gint64 number;
} BurinArgument;

#define BURIN_ARG(...) ((BurinArgument){__VA_ARGS__})
/* A node, a value or a graph. All the objects of a command are of one model. */
#define BURIN_ARG_OBJECT(item) BURIN_ARG(BURIN_ARGUMENT_OBJECT, .object = (item))
/* A GPtrArray of such objects. */
#define BURIN_ARG_OBJECTS(items) BURIN_ARG(BURIN_ARGUMENT_OBJECTS, .object = (items))
/* "--in GRAPH", or nothing for the main graph. */
#define BURIN_ARG_IN(graph) BURIN_ARG(BURIN_ARGUMENT_IN, .object = (graph))
/* A weight that the command changes, and the use of it in hand; @node may be NULL. */
#define BURIN_ARG_WEIGHT(value, node, slot)                                                        \
  BURIN_ARG(BURIN_ARGUMENT_WEIGHT, .object = (value), .user = (node), .number = (slot))
/* One word of any bytes, such as a name or an option. */
#define BURIN_ARG_WORD(word) BURIN_ARG(BURIN_ARGUMENT_WORD, .text = (word))
#define BURIN_ARG_NUMBER(count) BURIN_ARG(BURIN_ARGUMENT_NUMBER, .number = (count))
/* Left for the user: one word, or several that the user quotes as in a script. */
#define BURIN_ARG_BLANK BURIN_ARG(BURIN_ARGUMENT_BLANK)
#define BURIN_ARG_BLANK_WORDS BURIN_ARG(BURIN_ARGUMENT_BLANK_WORDS)
#define BURIN_ARG_END BURIN_ARG(BURIN_ARGUMENT_END)

/* Reference-counted. Build it, and change it no more once it is shared. */
typedef struct _BurinCommand BurinCommand;

#define BURIN_TYPE_COMMAND (burin_command_get_type())
GType burin_command_get_type(void);
BurinCommand *burin_command_ref(BurinCommand *self);
void burin_command_unref(BurinCommand *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinCommand, burin_command_unref)

/* For a verb without arguments, give BURIN_ARG_END. */
#define burin_command_new(verb, ...)                                                               \
  burin_command_new_line(verb, (BurinArgument[]){__VA_ARGS__, BURIN_ARG_END})
/* Adds another line. */
#define burin_command_then(self, verb, ...)                                                        \
  burin_command_add_line(self, verb, (BurinArgument[]){__VA_ARGS__, BURIN_ARG_END})
/* Adds arguments to the last line. */
#define burin_command_append(self, ...)                                                            \
  burin_command_add_arguments(self, (BurinArgument[]){__VA_ARGS__, BURIN_ARG_END})

BurinCommand *burin_command_new_empty(void);
BurinCommand *burin_command_new_line(BurinVerb verb, const BurinArgument *arguments);
void burin_command_add_line(BurinCommand *self, BurinVerb verb, const BurinArgument *arguments);
void burin_command_add_arguments(BurinCommand *self, const BurinArgument *arguments);

/* @verb with one of @nodes as its first argument, for each of them. Append the other arguments. */
BurinCommand *burin_command_new_for_each(BurinVerb verb, GPtrArray *nodes);

/* What is text by nature: a line that the user typed, the fix of a problem, a script file. */
BurinCommand *burin_command_new_script(const char *script);
BurinCommand *burin_command_new_script_file(const char *path);
/* Builds a statement or an expression of the text form in @graph. */
BurinCommand *burin_command_new_statement(const char *statement, BurinGraph *graph,
                                          gboolean as_output);
/* Pastes a burin_fragment_new() of any model into @graph. */
BurinCommand *burin_command_new_paste(BurinModel *fragment, BurinGraph *graph);

/* A copy in which @fillings, which end in BURIN_ARG_END, stand for the blanks in order. A filling
 * for BURIN_ARG_BLANK_WORDS that is a word is read as the user would quote it. */
BurinCommand *burin_command_fill_with(BurinCommand *self, const BurinArgument *fillings);
/* The same with one text for each blank. */
BurinCommand *burin_command_fill(BurinCommand *self, const char *const *texts);

/* The model that its objects are of, or NULL if it has none. */
BurinModel *burin_command_get_model(BurinCommand *self);
/* The value of its BURIN_ARG_WEIGHT and the use in hand; NULL if it has none, or if it is gone. */
BurinValue *burin_command_get_weight(BurinCommand *self, BurinNode **user, guint *slot);
/* A copy that first gives this input of @user a weight of its own, and then changes that one. If
 * @selects, it leaves that use selected. */
BurinCommand *burin_command_new_for_one_user(BurinCommand *self, BurinNode *user, guint slot,
                                             gboolean selects);

/* The objects that it names, in order, if it makes sense for others in their places; else NULL. One
 * that gives a name does not, as names are unique. */
GPtrArray *burin_command_dup_repeatable_objects(BurinCommand *self);
/* Does the same for each of @versions, which are arrays like that one. Only version @own selects.
 */
BurinCommand *burin_command_new_repeated(BurinCommand *self, GPtrArray *versions, guint own);

/* Verbs that make something select it. This keeps the selection as it is instead. */
void burin_command_keep_selection(BurinCommand *self);
/* For a pass that measures the model. It keeps a copy. */
void burin_command_set_samples(BurinCommand *self, const BurinInputSetup *samples);

/* Whether it is quick enough for the main thread. */
gboolean burin_command_is_short(BurinCommand *self);

/* Its verbs and statements as they would be spelt if they ran on @model now, one a line. Past about
 * @limit bytes it ends in an ellipsis. */
char *burin_command_dup_script(BurinCommand *self, BurinModel *model, gsize limit, GError **error);

/* As burin_edit_apply_with(). @model is the command's own, or a copy of that. */
gboolean burin_command_apply(BurinCommand *self, BurinModel *model,
                             const BurinScriptOptions *options, GError **error);

G_END_DECLS

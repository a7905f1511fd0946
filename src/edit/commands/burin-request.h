/* One edit command being carried out. A getter that fails sets the error, and from then on they all
 * give NULL or FALSE, so a command may fetch all its arguments and test the last. */

#pragma once

#include "edit/commands/burin-edit.h"
#include "edit/commands/burin-verb.h"
#include "edit/surgery/burin-surgery.h"

#include <glib/gi18n-lib.h>

G_BEGIN_DECLS

typedef struct {
  BurinModel *model;
  const BurinScriptOptions *script;
  char **words; /* those that belong to no option */
  guint n_words;
  GHashTable *options;       /* from "--name" to a NULL-terminated GPtrArray of its words */
  GError **error;            /* never NULL */
  char **line;               /* all of the words, from the verb on */
  char *recorded_line;       /* for the history, if that is not to get the line as it was written */
  GHashTable *made_up_names; /* of the script, for burin_graph_add_statements() */
} BurinRequest;

typedef enum {
  /* Its time does not grow with the weights, it visits few nodes, and it reads no file. */
  BURIN_VERB_IS_SHORT = 1 << 0,
  /* What to select after it: the nodes that it made, or else the values; or the last node alone. */
  BURIN_VERB_SELECTS_NEW = 1 << 1,
  BURIN_VERB_SELECTS_RESULT = 1 << 2,
  /* It leaves the model just as it should be, so nothing is tidied after it. */
  BURIN_VERB_IS_EXACT = 1 << 3,
  /* The outputs are what they were, so their declared sizes stay even where nothing confirms them.
   */
  BURIN_VERB_KEEPS_MEANING = 1 << 4,
} BurinVerbTraits;

typedef struct {
  const char *name;
  /* Also the grammar: [ ] marks what is optional, and ... what repeats. */
  const char *usage;
  gboolean (*run)(BurinRequest *request);
  BurinVerb verb;
  BurinVerbTraits traits;
} BurinVerbSpec;

/* Each ends in an entry without a name. */
extern const BurinVerbSpec burin_node_verbs[], burin_wiring_verbs[], burin_weight_verbs[],
    burin_interface_verbs[], burin_model_verbs[], burin_rewrite_verbs[], burin_copy_verbs[],
    burin_compose_verbs[], burin_job_verbs[], burin_each_verbs[], burin_pattern_verbs[];

const BurinVerbSpec *burin_verb_get_spec(BurinVerb verb);
const BurinVerbSpec *burin_verb_find_spec(const char *name, GError **error);

/* Sorts @words, which follow the command's name and are borrowed, by its usage. */
gboolean burin_request_init(BurinRequest *self, const BurinVerbSpec *command, char **words);
void burin_request_clear(BurinRequest *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinRequest, burin_request_clear)

/* The words of an option, or NULL if it is not given; and the first of them. */
char **burin_request_option(BurinRequest *self, const char *name);
const char *burin_request_option_word(BurinRequest *self, const char *name);
/* The words from @first on, joined again, for a list that was typed with spaces. */
char *burin_request_dup_rest(BurinRequest *self, guint first);
/* The content of the file that @word names. A command reads files only through these, so that the
 * script's imports have all that it takes to run it again. */
BurinTensor *burin_request_read_tensor(BurinRequest *self, const char *word);
BurinModel *burin_request_read_model(BurinRequest *self, const char *word);
/* Of BurinNamedWeight, from a .safetensors or an .npz. */
GPtrArray *burin_request_read_weights(BurinRequest *self, const char *word);

BurinNode *burin_request_node(BurinRequest *self, const char *word);
BurinValue *burin_request_value(BurinRequest *self, const char *word);
/* Each once, in the order given. */
GPtrArray *burin_request_dup_nodes(BurinRequest *self, char **words);
/* NULL stands for '' if @allow_empty. @words may be NULL. */
GPtrArray *burin_request_dup_values(BurinRequest *self, char **words, gboolean allow_empty);
/* That of --in, else @fallback, else the main graph. */
BurinGraph *burin_request_graph(BurinRequest *self, BurinGraph *fallback);
gboolean burin_request_int(BurinRequest *self, const char *word, gint64 low, gint64 high,
                           gint64 *number);
gboolean burin_request_slot(BurinRequest *self, BurinNode *node, const char *word, guint *slot);
/* Refuse an empty name and one that is taken; the second makes the value. */
gboolean burin_request_check_name(BurinRequest *self, BurinGraph *graph, const char *name);
BurinValue *burin_request_new_value(BurinRequest *self, BurinGraph *graph, const char *name);
/* Refuses a value that @node cannot see, or that depends on it. NULL passes. */
gboolean burin_request_check_link(BurinRequest *self, BurinValue *value, BurinNode *node);

void burin_request_notice(BurinRequest *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

G_END_DECLS

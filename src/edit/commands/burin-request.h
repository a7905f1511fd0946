/* One edit command being carried out. A getter that fails sets the error, and from then on they all
 * give NULL or FALSE, so a command may fetch all its arguments and test the last. */

#pragma once

#include "edit/commands/burin-edit.h"
#include "edit/surgery/burin-surgery.h"

#include <glib/gi18n-lib.h>

G_BEGIN_DECLS

typedef struct {
  BurinModel *model;
  const BurinScriptOptions *script;
  char **words; /* those that belong to no option */
  guint n_words;
  GHashTable *options; /* from "--name" to a NULL-terminated GPtrArray of its words */
  GError **error;      /* never NULL */
} BurinRequest;

typedef struct {
  const char *name;
  /* Also the grammar: [ ] marks what is optional, and ... what repeats. */
  const char *usage;
  gboolean (*run)(BurinRequest *request);
} BurinEditCommand;

/* Each ends in an entry without a name. */
extern const BurinEditCommand burin_node_commands[], burin_wiring_commands[],
    burin_weight_commands[], burin_interface_commands[], burin_model_commands[],
    burin_job_commands[], burin_copy_commands[], burin_compose_commands[];

/* Sorts @words, which follow the command's name and are borrowed, by its usage. */
gboolean burin_request_init(BurinRequest *self, const BurinEditCommand *command, char **words);
void burin_request_clear(BurinRequest *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinRequest, burin_request_clear)

/* The words of an option, or NULL if it is not given; and the first of them. */
char **burin_request_option(BurinRequest *self, const char *name);
const char *burin_request_option_word(BurinRequest *self, const char *name);
/* The words from @first on, joined again, for a list that was typed with spaces. */
char *burin_request_dup_rest(BurinRequest *self, guint first);
char *burin_request_dup_path(BurinRequest *self, const char *word);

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

/* What one edit has taken from outside its own text, kept so that it can be made again alike.
 *
 * First, the content of the files that it read, which may change or go. Each is a model, under the
 * file's path; a tensor is kept as a model with that one weight, and a file of weights as one with
 * all of them. Second, the objects that its names
 * stood for, as in a changed model the same names may stand for others.
 *
 * One thread fills it while the edit runs. After that it does not change, and any may read it. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

typedef struct _BurinImports BurinImports;

BurinImports *burin_imports_new(void);
BurinImports *burin_imports_ref(BurinImports *self);
void burin_imports_unref(BurinImports *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinImports, burin_imports_unref)
/* With the same files and no targets, for making the edit again. */
BurinImports *burin_imports_copy(BurinImports *self);

guint burin_imports_get_count(BurinImports *self);
const char *burin_imports_get_key(BurinImports *self, guint index);
/* A snapshot. */
BurinModel *burin_imports_get_model(BurinImports *self, guint index);
/* The burin_status_dup_mark() of the file when it was read, or NULL. */
const char *burin_imports_get_mark(BurinImports *self, guint index);
void burin_imports_add(BurinImports *self, const char *key, BurinModel *model, const char *mark);
/* Whether a script that names this file would still read the same from it. */
gboolean burin_imports_is_as_read(BurinImports *self, guint index);

typedef struct {
  guint id;
  guint label_hash;
} BurinEditTarget;

/* Of BurinEditTarget, in the order in which the edit named them. */
const GArray *burin_imports_get_targets(BurinImports *self);

/* A step of the history carries what it read. @self may be NULL, and so may the result. */
void burin_imports_attach_to_step(BurinImports *self, BurinModel *model);
BurinImports *burin_model_get_step_imports(BurinModel *model, guint index);

/* A file name for an import that has never had a file, such as what was on the clipboard. Whoever
 * saves the script writes those beside it. */
char *burin_imports_dup_held_key(void);
gboolean burin_imports_is_held_key(const char *key);

/* The rest is for commands. It takes NULL for @self, which keeps nothing, and gives new references.
 * A command first asks for what is kept, and only then reads the file and has that kept. */
/* Returns @object, which may be NULL. */
gpointer burin_imports_note_target(BurinImports *self, gpointer object);
/* The path to read for a word of a script in @folder, which may be NULL. If files are being kept
 * it is also their key, and absolute, so that the history means the same file wherever it goes. */
char *burin_imports_dup_path(BurinImports *self, const char *folder, const char *word);
BurinModel *burin_imports_dup_model(BurinImports *self, const char *key);
BurinWeight *burin_imports_dup_weight(BurinImports *self, const char *key);
/* Of BurinNamedWeight. */
GPtrArray *burin_imports_dup_weights(BurinImports *self, const char *key);
/* Each gives what the command should go on with: the same content, but with no tie to the file that
 * it came from, which another program may write over at any time. */
BurinModel *burin_imports_keep_model(BurinImports *self, const char *key, BurinModel *model,
                                     GCancellable *cancellable, GError **error);
BurinWeight *burin_imports_keep_weight(BurinImports *self, const char *key, BurinWeight *weight,
                                       GError **error);
GPtrArray *burin_imports_keep_weights(BurinImports *self, const char *key, GPtrArray *named,
                                      GCancellable *cancellable, GError **error);

G_END_DECLS

/* What one edit has read from files, kept so that it can be made again with the same values after
 * those files have changed or gone. Each import is a model, under the word by which the script
 * names its file. A tensor is kept as a model with that one weight.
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
/* With the same content, for an edit that may add to it. */
BurinImports *burin_imports_copy(BurinImports *self);

guint burin_imports_get_count(BurinImports *self);
const char *burin_imports_get_key(BurinImports *self, guint index);
/* A snapshot. */
BurinModel *burin_imports_get_model(BurinImports *self, guint index);
void burin_imports_add(BurinImports *self, const char *key, BurinModel *model);

/* A step of the history carries what it read. @self may be NULL, and so may the result. */
void burin_imports_attach_to_step(BurinImports *self, BurinModel *model);
BurinImports *burin_model_get_step_imports(BurinModel *model, guint index);

/* A file name for an import that has never had a file, such as what was on the clipboard. Whoever
 * saves the script writes those beside it. */
char *burin_imports_dup_held_key(void);
gboolean burin_imports_is_held_key(const char *key);

/* The rest is for commands. It takes NULL for @self, which keeps nothing, and gives new references.
 * A command first asks for what is kept, and only then reads the file and has that kept. */
BurinModel *burin_imports_dup_model(BurinImports *self, const char *key);
BurinWeight *burin_imports_dup_weight(BurinImports *self, const char *key);
/* Each gives what the command should go on with: the same content, but with no tie to the file that
 * it came from, which another program may write over at any time. */
BurinModel *burin_imports_keep_model(BurinImports *self, const char *key, BurinModel *model,
                                     GCancellable *cancellable, GError **error);
BurinWeight *burin_imports_keep_weight(BurinImports *self, const char *key, BurinWeight *weight,
                                       GError **error);

G_END_DECLS

/* What a model file and its data files looked like at one moment. It never changes, so threads may
 * share it. */
#pragma once

#include "model/burin-model.h"

G_BEGIN_DECLS

typedef struct _BurinFileStamp BurinFileStamp;

/* Of the files as they were when @model was loaded; NULL if it came from no .onnx file. */
BurinFileStamp *burin_file_stamp_new_for_model(BurinModel *model);
/* Of @path and the data files that it names, as they are now. This scans the model. */
BurinFileStamp *burin_file_stamp_new(const char *path);
BurinFileStamp *burin_file_stamp_new_without_data(const char *path);
/* For a file of unknown content: whatever is at @path counts as a change. */
BurinFileStamp *burin_file_stamp_new_unseen(const char *path);
BurinFileStamp *burin_file_stamp_ref(BurinFileStamp *self);
void burin_file_stamp_unref(BurinFileStamp *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinFileStamp, burin_file_stamp_unref)

/* Whether any of them has been rewritten, replaced, removed or supplied since. One stat() a file,
 * so it is fine to call on a timer. */
gboolean burin_file_stamp_has_changed(BurinFileStamp *self);
/* The burin_status_dup_mark() of each file, the model's first, with spaces between. */
char *burin_file_stamp_to_string(BurinFileStamp *self);

G_END_DECLS

/* Many samples for a model: the files of a folder, or the lines of a text file. The set holds only
 * their names. burin-sample-walk.h goes through one, and reads each sample in its turn. */
#pragma once

#include "inputs/burin-inputs.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_SAMPLE_NONE, /* a stray file */
  BURIN_SAMPLE_PICTURE,
  BURIN_SAMPLE_SOUND,
  BURIN_SAMPLE_ARRAY,  /* .npy */
  BURIN_SAMPLE_ARRAYS, /* .npz */
  BURIN_SAMPLE_LINE,
} BurinSampleKind;

/* By the extension. */
BurinSampleKind burin_path_get_sample_kind(const char *path);

typedef struct {
  BurinSampleKind kind; /* none for a subfolder that cannot be read */
  guint number;         /* from 1: of its line, or else its place in the set */
  char *name;           /* its path inside the folder, or "line 7" */
  char *content;        /* its whole path, or the text of its line */
} BurinSample;

void burin_sample_free(BurinSample *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinSample, burin_sample_free)

/* Its name, and for a line the start of its text. */
char *burin_sample_dup_title(const BurinSample *self);

/* Changes @setup so that it gives this sample to @model. The sample takes the place of what was
 * chosen for the inputs that it feeds, with a notice, and the other choices stay. It may read
 * files. BURIN_ERROR_USAGE means that the model has no place for samples of this kind. */
gboolean burin_sample_apply(const BurinSample *self, BurinInputSetup *setup, BurinModel *model,
                            GPtrArray *notices, GError **error);
/* Adds to the set @ids those of the inputs that an .npz names. */
void burin_sample_collect_named_inputs(const BurinSample *self, BurinModel *model, GHashTable *ids);
/* Takes out an .npz that came from the set-up's own samples, since it would fill in whatever the
 * next one lacks. */
void burin_input_setup_drop_sample(BurinInputSetup *setup);

typedef struct _BurinSampleSet BurinSampleSet;

/* It is never empty. The order depends on the names alone, with numbers by their value. */
BurinSampleSet *burin_sample_set_open(const char *path, GCancellable *cancellable,
                                      GPtrArray *notices, GError **error);
void burin_sample_set_free(BurinSampleSet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinSampleSet, burin_sample_set_free)

guint burin_sample_set_get_count(const BurinSampleSet *self);
BurinSample *burin_sample_set_dup(const BurinSampleSet *self, guint index);

G_END_DECLS

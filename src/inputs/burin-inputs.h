/* Where a run's inputs come from: a set-up that people choose, and the values that it gives. */
#pragma once

#include "inputs/burin-input-roles.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_INPUT_AUTOMATIC, /* from a bundle, else the model's default, else generated to be valid */
  BURIN_INPUT_RANDOM,    /* the text is "LOW,HIGH", or empty */
  BURIN_INPUT_CONSTANT,  /* the text is the value of every element */
  BURIN_INPUT_RANGE,     /* the text is "START,STEP", "START", or empty */
  BURIN_INPUT_TYPED,     /* the text is a scalar or nested lists */
  BURIN_INPUT_FILE,      /* the text is a path */
  BURIN_N_INPUT_KINDS
} BurinInputKind;

/* "random", "constant" and so on; BURIN_N_INPUT_KINDS for any other name. */
BurinInputKind burin_input_kind_from_name(const char *name);

typedef struct {
  BurinInputKind kind;
  char *text;
} BurinInputSpec;

/* It knows inputs by name, so one set-up serves several versions of a model. */
typedef struct {
  GHashTable *specs;  /* name → BurinInputSpec */
  GHashTable *sizes;  /* name → gint64 *, for symbolic sizes */
  GPtrArray *bundles; /* paths of .npz, .csv or .json files, or of folders of .pb files */
  char *image;        /* how pictures are read, as burin_image_options_parse() takes it */
  guint32 seed;

  /* Each of these texts is NULL or empty if there is none. */
  char *sentence;      /* which gives the token ids, and the inputs that go with them */
  char *tokenizer;     /* the path of a tokenizer.json */
  char *samples;       /* the path of a folder or a text file, for a run over many */
  guint32 sample_rate; /* of the model's sound, in hertz; 0 if nobody has said it */
  GHashTable *pairs;   /* for generation: an input's name → that of the output that feeds it */
  char *end_tokens;    /* for generation: ids with commas between them, or "none" */
} BurinInputSetup;

BurinInputSetup *burin_input_setup_new(void);
BurinInputSetup *burin_input_setup_copy(const BurinInputSetup *self);
void burin_input_setup_free(BurinInputSetup *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinInputSetup, burin_input_setup_free)

/* Never NULL. */
const BurinInputSpec *burin_input_setup_get(const BurinInputSetup *self, const char *name);
void burin_input_setup_set(BurinInputSetup *self, const char *name, BurinInputKind kind,
                           const char *text);
/* Whether any input is more than automatic. */
gboolean burin_input_setup_has_choices(const BurinInputSetup *self);
/* Whether any input is read from a picture, going by its name. */
gboolean burin_input_setup_has_pictures(const BurinInputSetup *self);
/* A negative size unsets it. */
void burin_input_setup_set_size(BurinInputSetup *self, const char *name, gint64 size);

/* The set-up last used with the model at @model_path, kept in the user's state folder. */
BurinInputSetup *burin_input_setup_recall(const char *model_path);
gboolean burin_input_setup_remember(const BurinInputSetup *self, const char *model_path,
                                    GError **error);

typedef struct {
  guint value_id;
  char *name;
  BurinInputRole role;
  BurinType *type;   /* as declared and interpreted; may be NULL */
  BurinDatum *datum; /* NULL with an error, or when the model's default stands */
  char *source;      /* for people: "iris.npy", "random, 0 to 1" */
  GError *error;
  gboolean is_left_out;     /* nobody chose it, so it was generated */
  gboolean follows_tokens;  /* it was made to go with the ids */
  gboolean is_written_into; /* the model scatters into it, so as a cache it does not grow */
  guint32 sample_rate;      /* of the sound file that it was read from, or 0 */
} BurinInput;

/* NULL if @input is, or if it has no tensor. */
BurinTensor *burin_input_get_tensor(const BurinInput *input);

typedef struct {
  GPtrArray *inputs;  /* BurinInput, in the model's order */
  GHashTable *sizes;  /* every symbolic size that is now set, name → gint64 * */
  GPtrArray *notices; /* sentences for the user */
  GArray *tokens;     /* in a generation: the gint64 ids so far, the cached ones too; or NULL */
  GError *error;      /* that concerns no single input, such as an unreadable bundle */
} BurinInputs;

/* Reads and generates, on any thread. It goes on past errors, so that each input can show its own;
 * burin_inputs_check() gives the first. Generated values depend on the seed, the name, the type
 * and the shape alone. */
BurinInputs *burin_inputs_resolve(const BurinInputSetup *setup, BurinModel *model);
gboolean burin_inputs_check(const BurinInputs *self, GError **error);
/* The first in that role, or NULL. */
BurinInput *burin_inputs_find_role(const BurinInputs *self, BurinInputRole role);
/* Whether any of them was chosen, and not left to be generated. */
gboolean burin_inputs_has_given(const BurinInputs *self);
/* Whether neither has an error, and both give the same values. */
gboolean burin_inputs_equal(const BurinInputs *a, const BurinInputs *b);
/* It shares the values, and has no notices and no errors. */
BurinInputs *burin_inputs_copy(const BurinInputs *self);
BurinInputs *burin_inputs_ref(BurinInputs *self);
void burin_inputs_unref(BurinInputs *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinInputs, burin_inputs_unref)

/* One value, typed in or from a file, converted and checked to fit @type, which may be NULL. From a
 * file with several, @name picks. @image and @notices may be NULL. */
BurinDatum *burin_datum_from_text(const char *text, BurinType *type, GError **error);
BurinDatum *burin_datum_from_file(const char *path, const char *name, BurinType *type,
                                  const char *image, GPtrArray *notices, GError **error);

G_END_DECLS

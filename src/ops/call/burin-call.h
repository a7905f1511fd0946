/* What shape rules and kernels are written with.
 *
 * An operator's rule runs on symbolic sizes during inference, and on the real ones before each run
 * of its kernel. So the rule does the checking, and the kernel may rely on it. Element types are
 * checked against the signature beforehand, and outputs start with the type that it implies. The
 * kernel is not run when all outputs are empty.
 *
 * burin_require() and burin_give_up() leave by longjmp(). That is safe because rules and kernels
 * own nothing: all that they get here belongs to the call. They must not use g_autoptr() across a
 * function that takes the call, nor use the call inside burin_parallel_for(). */

#pragma once

#include "ops/call/burin-operation.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>

G_BEGIN_DECLS

typedef struct {
  gboolean present;
  BurinDType dtype; /* undefined if unknown, or not a tensor */
  int rank;         /* -1 likewise */
  const BurinDim *dims;
  BurinType *type;     /* see burin_type_of() */
  BurinDatum *datum;   /* during a run */
  BurinFact *fact;     /* during inference */
  BurinTensor *staged; /* see burin_write() */
  gboolean fresh;      /* an output that the kernel fills */
} BurinOperand;

typedef struct {
  gpointer pointer;
  GDestroyNotify destroy;
} BurinOwned;

struct _BurinCall {
  BurinOperation *operation;
  int version, variant;
  int n_inputs, n_outputs;
  BurinOperand *in, *out; /* both reach at least as far as the signature's parameters */
  BurinDim multiply_adds; /* the rule's to set */
  /* Set by a rule where ONNX Runtime and the standard give different results. No rewrite may work
   * such a node out ahead of time. */
  gboolean is_disputed;
  const BurinInferContext *context;
  gboolean running; /* as opposed to inferring */

  /* What the rule worked out for the kernel, or what a kernel needs after a graph has run. */
  gpointer state;
  BurinDatum *const *results;
  BurinGraphRequest request;

  GCancellable *cancellable;
  gint64 element_limit;
  GError *error;
  jmp_buf exit;
  BurinOwned *owned;
  gsize n_owned, owned_capacity, arena_used;
  _Alignas(16) char arena[8192];
};

/* Leaving. The message gets the types of the inputs added to it. */
G_NORETURN void burin_refuse(BurinCall *c, const char *format, ...) G_GNUC_PRINTF(2, 3);
G_NORETURN void burin_raise(BurinCall *c, GError *error);
/* Ends a rule with what it has found so far. */
G_NORETURN void burin_give_up(BurinCall *c);
#define burin_require(c, condition, ...)                                                           \
  (G_LIKELY(condition) ? (void)0 : burin_refuse(c, __VA_ARGS__))
/* Refuses a form that may be right but that Burin does not do, which is no error of the model's.
 * The text names the form as the model spells it, and is not translated: "qk_output=%d". */
G_NORETURN void burin_decline(BurinCall *c, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same in a run, while during inference the rule goes on to give the shapes. */
#define burin_require_supported(c, condition, ...)                                                 \
  (G_LIKELY(condition) || !(c)->running ? (void)0 : burin_decline(c, __VA_ARGS__))
void burin_check_cancelled(BurinCall *c);

/* Memory. */
gpointer burin_own(BurinCall *c, gpointer pointer, GDestroyNotify destroy);
/* Frees what has come to be owned since `n_owned` was @mark. */
void burin_call_release(BurinCall *c, gsize mark);
#define burin_own_type(c, type) ((BurinType *)burin_own(c, type, (GDestroyNotify)burin_type_unref))
gpointer burin_allocate(BurinCall *c, gint64 count, gsize size);
#define burin_new(c, Type, count) ((Type *)burin_allocate(c, count, sizeof(Type)))
#define burin_new0(c, Type, count)                                                                 \
  ((Type *)memset(burin_new(c, Type, count), 0, (count) * sizeof(Type)))
/* A product that fails when it is larger than any tensor. */
gint64 burin_checked_product(BurinCall *c, gint64 a, gint64 b);
BurinTensor *burin_temporary(BurinCall *c, BurinDType dtype, int rank, const gint64 *dims);
/* Only for reading: the view of a small tensor is a copy. */
BurinTensor *burin_viewed(BurinCall *c, BurinTensor *source, gint64 offset, int rank,
                          const gint64 *dims);
/* The tensor itself if it has the type; NULL for NULL. */
BurinTensor *burin_converted(BurinCall *c, BurinTensor *tensor, BurinDType dtype);
BurinTensor *burin_loaded(BurinCall *c, BurinWeight *weight);
/* Keeps @cache for later runs of this node, and returns it. */
gpointer burin_keep_for_next_run(BurinCall *c, gpointer cache, GDestroyNotify destroy);

/* Attributes, with the signature's defaults. An absent one is 0, empty or NULL. */
typedef struct {
  int n;
  const gint64 *at;
  gboolean given;
} BurinInts;

const BurinSetting *burin_setting(BurinCall *c, const char *name);
gint64 burin_setting_int_or(BurinCall *c, const char *name, gint64 fallback);
double burin_setting_float_or(BurinCall *c, const char *name, double fallback);
#define burin_setting_int(c, name) burin_setting_int_or(c, name, 0)
#define burin_setting_float(c, name) burin_setting_float_or(c, name, 0)
const char *burin_setting_text(BurinCall *c, const char *name);
gboolean burin_setting_text_is(BurinCall *c, const char *name, const char *text);
/* The position of the attribute's text among the space-separated @choices; 0 if it is absent. */
int burin_setting_choice(BurinCall *c, const char *name, const char *choices);
BurinInts burin_setting_ints(BurinCall *c, const char *name);
BurinAttribute *burin_setting_attribute(BurinCall *c, const char *name);
/* Any list or tensor attribute as a tensor. */
BurinTensor *burin_setting_tensor(BurinCall *c, const char *name);
BurinDType burin_setting_dtype_or(BurinCall *c, const char *name, BurinDType fallback);

/* Whether a rule must leave out what is only usually true. */
static inline gboolean
burin_is_proving(BurinCall *c)
{
  return c->context && c->context->proves;
}

/* Inputs. */
static inline gboolean
burin_has_input(BurinCall *c, int input)
{
  return input < c->n_inputs && c->in[input].present;
}

/* Gives up if the rank is unknown, and fails if it is out of range. */
const BurinOperand *burin_ranked(BurinCall *c, int input, int min_rank, int max_rank);
#define burin_shaped(c, input) burin_ranked(c, input, 0, BURIN_MAX_RANK)
/* The sizes of an input that must have this rank; unknown ones if its rank is. */
const BurinDim *burin_dims(BurinCall *c, int input, int rank);
/* Requires an input, if it is there, to have this shape. */
void burin_expect(BurinCall *c, int input, int rank, const BurinDim *dims);
/* NULL if absent or, during inference, not constant. */
BurinTensor *burin_tensor(BurinCall *c, int input);
const void *burin_read(BurinCall *c, int input, BurinDType dtype);
/* An input of one element. These give up when it is not constant. */
double burin_scalar_or(BurinCall *c, int input, double fallback);
gint64 burin_index_or(BurinCall *c, int input, gint64 fallback);
/* The same as a size, which may be unknown. */
BurinDim burin_scalar_dim(BurinCall *c, int input);
BurinType *burin_type_of(BurinCall *c, BurinOperand *operand);

typedef struct {
  int n; /* -1 when even that is unknown */
  const BurinDim *at;
} BurinContent;

BurinContent burin_content(BurinCall *c, int input);
/* A list that is an attribute in old versions and an input in new ones. The first gives up if its
 * length is unknown, and the second if any of it is. */
BurinContent burin_dims_argument(BurinCall *c, const char *name, int input);
BurinInts burin_ints_argument(BurinCall *c, const char *name, int input);

/* Shapes. */
typedef struct {
  int rank;
  BurinDim dims[BURIN_MAX_RANK];
} BurinShape;

#define BURIN_DIMS(...)                                                                            \
  (int)(sizeof((BurinDim[]){__VA_ARGS__}) / sizeof(BurinDim)), (BurinDim[])                        \
  {                                                                                                \
    __VA_ARGS__                                                                                    \
  }

void burin_shape_append(BurinCall *c, BurinShape *shape, BurinDim dim);
void burin_shape_append_all(BurinCall *c, BurinShape *shape, int count, const BurinDim *dims);
BurinDim burin_product(int count, const BurinDim *dims);
gint64 burin_count_between_axes(const BurinTensor *tensor, int begin, int end);
/* Counts a negative axis from the end. */
int burin_axis(BurinCall *c, gint64 axis, int rank);
/* One bit for each axis; fails on a repeated one. */
guint64 burin_axis_set(BurinCall *c, BurinInts axes, int rank);
/* Two sizes that have to be equal; @what names them in the error. */
BurinDim burin_match_sizes(BurinCall *c, BurinDim a, BurinDim b, const char *what);
BurinDim burin_divide_exactly(BurinCall *c, BurinDim size, BurinDim parts, const char *what);
void burin_broadcast(BurinCall *c, BurinShape *shape, int rank, const BurinDim *dims);
/* Requires an input, if it is there, to broadcast to this shape without enlarging it. */
void burin_expect_broadcast(BurinCall *c, int input, int rank, const BurinDim *dims);

/* Outputs, in a rule. With NULL for @dims the sizes are unknown. It returns the output's own sizes,
 * which the rule may go on to change. */
BurinDim *burin_set_shape(BurinCall *c, int output, int rank, const BurinDim *dims);
/* For an element type that an attribute chose; fails if the signature does not allow it. */
void burin_set_dtype(BurinCall *c, int output, BurinDType dtype);
/* Takes over the reference. */
void burin_set_type(BurinCall *c, int output, BurinType *type);
void burin_set_content(BurinCall *c, int output, const BurinDim *content);
/* The rule of operators whose first output has the shape of their first input. */
void burin_rule_same(BurinCall *c);

/* Outputs, in a kernel. */
static inline gboolean
burin_wants_output(BurinCall *c, int output)
{
  return output < c->n_outputs && c->out[output].present;
}

/* Made on first use, in the shape that the rule gave, and not cleared. */
BurinTensor *burin_output(BurinCall *c, int output);
/* For a shape that depends on the data. */
BurinTensor *burin_output_shaped(BurinCall *c, int output, int rank, const gint64 *dims);
/* The output's elements as another type, from which they are converted afterwards. */
BurinTensor *burin_write(BurinCall *c, int output, BurinDType dtype);
/* Makes the output a view of @source from @offset on. */
void burin_output_view(BurinCall *c, int output, BurinTensor *source, gint64 offset);
void burin_output_datum(BurinCall *c, int output, gpointer datum);
/* The kernel of operators that only give their first input another shape. */
void burin_kernel_view(BurinCall *c);
/* Asks for a graph to be run. The kernel then returns, and is called again with `results`. */
void burin_enter_graph(BurinCall *c, BurinGraph *graph, BurinDatum *const *inputs,
                       gint64 iteration);

/* The type in which arithmetic on @dtype is done: float32, float64, int64, uint64 or bool. */
BurinDType burin_working_type(BurinDType dtype);

static inline char *
burin_element(const BurinTensor *tensor, gint64 index)
{
  return (char *)tensor->data + index * (gint64)burin_dtype_size(tensor->dtype);
}

/* For the drivers in this folder. */
void burin_call_prepare(BurinCall *c, BurinOperation *operation);
void burin_call_bind_datum(BurinCall *c, int input, BurinDatum *datum);
void burin_call_bind_type(BurinOperand *operand, BurinType *type);
/* Runs @body and says whether it ended without an error, which is otherwise in `c->error`. */
gboolean burin_call_protect(BurinCall *c, void (*body)(BurinCall *c));
void burin_call_apply_rule(BurinCall *c);
G_NORETURN void burin_fail_without_kernel(BurinCall *c);
/* Fails if the node has an attribute whose meaning is not known. */
void burin_call_check_attributes(BurinCall *c);
void burin_call_reset(BurinCall *c);

G_END_DECLS

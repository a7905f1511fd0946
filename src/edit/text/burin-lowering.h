/* Rewrites one node with statements of the text form.
 *
 * The statements see the node's inputs and numeric attributes under the names that its signature
 * gives them. The inputs are also `x0`, `x1` and so on, and the first is `X` unless another has
 * that name. A name may be bound anew, and what goes unused is dropped. After the first failure
 * nothing more is built, so a rewrite need not check each step. */
#pragma once

#include "edit/text/burin-builder.h"

G_BEGIN_DECLS

typedef struct {
  BurinNode *node;
  const BurinSignature *signature; /* under which the node has its meaning; may be NULL */
  int opset;                       /* at which the statements are built */
  int final_opset;                 /* to which their nodes will be converted afterwards */
  guint first_new_id;
  BurinBuilder builder;
  BurinScanner scanner;
  BurinNamespace scope;
} BurinLowering;

typedef void (*BurinLoweringFunc)(BurinLowering *lowering);

/* @builder lends its types and constants. */
void burin_lowering_begin(BurinLowering *self, BurinNode *node, const BurinSignature *signature,
                          BurinBuilder *builder);
/* On failure the caller rolls back. */
gboolean burin_lowering_end(BurinLowering *self, GError **error);

/* Builds statements, one a line. */
void burin_lower(BurinLowering *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same, and then `Y`, `Y1`, `Y2` and so on take the place of the node's outputs. */
void burin_lower_finally(BurinLowering *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Keeps the node, and gives it an expression as an input. */
void burin_lower_input(BurinLowering *self, guint slot, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Keeps the node, which must be valid by now, and passes an output through an expression of `Y`. */
void burin_lower_output(BurinLowering *self, guint slot, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* `@result = Reshape(@data, @shape)`, where a 0 in the shape is a size at any opset. */
void burin_lower_reshape(BurinLowering *self, const char *result, const char *data,
                         const char *shape);
/* Whether the value @shape has no 0 that an ordinary Reshape of @data would read as another size.
 */
gboolean burin_lower_can_reshape_plainly(BurinLowering *self, const char *data, const char *shape);

/* Makes a new node give @output in place of @result, and returns that node. @output, which has no
 * producer by now, keeps its name, its users and what is known of it. */
BurinNode *burin_lower_hand_over(BurinLowering *self, BurinValue *result, BurinValue *output);
/* Its name, its documentation and its metadata. */
void burin_node_inherit_description(BurinNode *heir, BurinNode *node);

/* These return FALSE. */
gboolean burin_lower_refuse(BurinLowering *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The final opset has no equivalent for this attribute, input or output. */
gboolean burin_lower_refuse_operand(BurinLowering *self, const char *name);
gboolean burin_lower_has_failed(BurinLowering *self);

void burin_lower_bind_int(BurinLowering *self, const char *name, gint64 number);
void burin_lower_bind_float(BurinLowering *self, const char *name, double number);
void burin_lower_bind_ints(BurinLowering *self, const char *name, int count, const gint64 *numbers);
/* The integers from @first up to but without @end. */
void burin_lower_bind_range(BurinLowering *self, const char *name, int first, int end);
/* Takes @tensor, which may be NULL. */
void burin_lower_bind_tensor(BurinLowering *self, const char *name, BurinTensor *tensor);

/* What is known of a name. Each has a result for "nothing": NULL, -1, undefined or unknown. */
gboolean burin_lower_has(BurinLowering *self, const char *name);
BurinValue *burin_lower_get_value(BurinLowering *self, const char *name);
BurinType *burin_lower_get_type(BurinLowering *self, const char *name);
BurinDType burin_lower_get_dtype(BurinLowering *self, const char *name);
int burin_lower_get_rank(BurinLowering *self, const char *name);
BurinDim burin_lower_get_size(BurinLowering *self, const char *name, int axis);
/* The content of a literal or a small constant, borrowed until the end. */
BurinTensor *burin_lower_get_tensor(BurinLowering *self, const char *name);
/* Its one element, or @fallback. */
gint64 burin_lower_get_int(BurinLowering *self, const char *name, gint64 fallback);
/* Whether the string attribute, or else its default, is @choice. */
gboolean burin_lower_is_choice(BurinLowering *self, const char *attribute, const char *choice);
gboolean burin_lower_is_output_used(BurinLowering *self, guint slot);

/* The same questions, but they refuse the node where the answer is not known. */
BurinDType burin_lower_require_dtype(BurinLowering *self, const char *name);
int burin_lower_require_rank(BurinLowering *self, const char *name);
/* 0 on failure. */
int burin_lower_require_size(BurinLowering *self, const char *name, int axis);
BurinTensor *burin_lower_require_tensor(BurinLowering *self, const char *name);
/* @axis counted from the start; 0 on failure. */
int burin_lower_require_axis(BurinLowering *self, gint64 axis, int rank);
/* The same for the name `axis` and the rank of `X`, but it stays as it is if that is not known. */
int burin_lower_get_axis(BurinLowering *self);

/* Stores a tensor type without its named sizes, as those of a proof mean nothing in a file. */
void burin_declaration_store_fixed_sizes(BurinDeclaration *entry, BurinType *type);

G_END_DECLS

/* libburin: read, build, edit, run and save ONNX models.
 *
 * The comments on the functions are in Burin-1.gir as well. A `_get_` function lends its result; a
 * `_dup_` or `_new` function gives the caller a reference or a string to free. An error's message
 * is for people, and its domain and code are not part of the interface. One thread at a time may
 * use a BurinOnnx or a BurinEvaluation; a BurinArray or a BurinOp never changes. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/**
 * BurinArray:
 *
 * A dense, row-major tensor.
 */
typedef struct _BurinArray BurinArray;
#define BURIN_TYPE_ARRAY (burin_array_get_type())
GType burin_array_get_type(void);

/**
 * burin_array_new:
 * @element_type: as NumPy names it, such as "float32"; not "string"
 * @dims: (array length=rank) (nullable): the sizes
 * @rank: how many there are
 * @data: the elements in the machine's byte order, with a whole byte for each narrower one
 *
 * Returns: (transfer full): an array with a copy of @data
 */
BurinArray *burin_array_new(const char *element_type, const gint64 *dims, gsize rank, GBytes *data,
                            GError **error);

/**
 * burin_array_new_for_text:
 * @element_type: such as "float32" or "string"
 * @text: one element, or nested lists as in `[[1, 2], [3, 4]]` or `["a", "b"]`
 *
 * Returns: (transfer full): an array of that shape
 */
BurinArray *burin_array_new_for_text(const char *element_type, const char *text, GError **error);
BurinArray *burin_array_ref(BurinArray *self);
void burin_array_unref(BurinArray *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinArray, burin_array_unref)

const char *burin_array_get_element_type(BurinArray *self);
gint64 burin_array_get_count(BurinArray *self);

/**
 * burin_array_get_dims:
 * @rank: (out): how many sizes there are
 *
 * Returns: (array length=rank) (transfer none): the sizes
 */
const gint64 *burin_array_get_dims(BurinArray *self, gsize *rank);

/**
 * burin_array_dup_data:
 *
 * Returns: (transfer full) (nullable): the elements, not copied; %NULL for strings
 */
GBytes *burin_array_dup_data(BurinArray *self);

/**
 * burin_array_get_number:
 * @index: flat, and below the count
 *
 * Returns: one element of an array of numbers, converted
 */
double burin_array_get_number(BurinArray *self, gint64 index);

/**
 * burin_array_get_string:
 * @index: flat, and below the count
 *
 * Returns: one element of an array of strings
 */
const char *burin_array_get_string(BurinArray *self, gint64 index);

/**
 * burin_array_dup_text:
 *
 * Returns: all elements, as burin_array_new_for_text() reads them
 */
char *burin_array_dup_text(BurinArray *self);

/**
 * BurinOp:
 *
 * A node, as it was when it was obtained. Later edits do not show in it.
 */
#define BURIN_TYPE_OP (burin_op_get_type())
G_DECLARE_FINAL_TYPE(BurinOp, burin_op, BURIN, OP, GObject)

const char *burin_op_get_name(BurinOp *self);
const char *burin_op_get_op_type(BurinOp *self);

/**
 * burin_op_get_domain:
 *
 * Returns: the operator's domain, which is "" for the standard one
 */
const char *burin_op_get_domain(BurinOp *self);

/**
 * burin_op_dup_inputs:
 *
 * Returns: (transfer full): the names of the values that it reads, with "" for an empty slot
 */
GStrv burin_op_dup_inputs(BurinOp *self);

/**
 * burin_op_dup_outputs:
 *
 * Returns: (transfer full): the names of the values that it gives, with "" for an empty slot
 */
GStrv burin_op_dup_outputs(BurinOp *self);

/**
 * burin_op_dup_attributes:
 *
 * Returns: (transfer full): the names of the attributes that are set
 */
GStrv burin_op_dup_attributes(BurinOp *self);

/**
 * burin_op_read_attribute:
 * @name: of an attribute that holds numbers, strings or a tensor
 *
 * Returns: (transfer full): its value, of rank 0 for one item and of rank 1 for a list
 */
BurinArray *burin_op_read_attribute(BurinOp *self, const char *name, GError **error);

/**
 * burin_op_dup_body:
 * @attribute: (nullable): of a graph attribute, or %NULL for the function that the node calls
 *
 * Returns: (transfer container) (element-type BurinOp) (nullable): its nodes, or %NULL if there is
 * no such graph
 */
GPtrArray *burin_op_dup_body(BurinOp *self, const char *attribute);

/**
 * BurinOnnx:
 *
 * A model. Its functions name values as edit commands do: by name, or as `NAME@GRAPH` where a name
 * inside a subgraph or function is not unique.
 */
#define BURIN_TYPE_ONNX (burin_onnx_get_type())
G_DECLARE_FINAL_TYPE(BurinOnnx, burin_onnx, BURIN, ONNX, GObject)

/**
 * burin_onnx_new_for_path:
 * @path: (type filename): of an .onnx or .onnxtxt file
 * @cancellable: (nullable):
 *
 * Returns: (transfer full): the model, whose weights stay on disk until they are needed
 */
BurinOnnx *burin_onnx_new_for_path(const char *path, GCancellable *cancellable, GError **error);

/**
 * burin_onnx_new_for_bytes:
 * @bytes: the content of an .onnx file
 * @folder: (type filename) (nullable): where its external data is
 *
 * Returns: (transfer full): the model
 */
BurinOnnx *burin_onnx_new_for_bytes(GBytes *bytes, const char *folder, GError **error);

/**
 * burin_onnx_new_for_stream:
 * @stream: the content of an .onnx file
 * @folder: (type filename) (nullable): where its external data is
 * @cancellable: (nullable):
 *
 * Returns: (transfer full): the model
 */
BurinOnnx *burin_onnx_new_for_stream(GInputStream *stream, const char *folder,
                                     GCancellable *cancellable, GError **error);

/**
 * burin_onnx_new_for_text:
 * @text: a model in the text form, with expressions
 * @folder: (type filename) (nullable): what the paths of `inline` are relative to
 *
 * Returns: (transfer full): the model that the text builds
 */
BurinOnnx *burin_onnx_new_for_text(const char *text, const char *folder, GError **error);

/**
 * burin_onnx_dup_ops:
 *
 * Returns: (transfer container) (element-type BurinOp): the main graph's nodes, in the file's order
 */
GPtrArray *burin_onnx_dup_ops(BurinOnnx *self);

/**
 * burin_onnx_dup_inputs:
 *
 * Returns: (transfer full): the names of the inputs, those with a default included
 */
GStrv burin_onnx_dup_inputs(BurinOnnx *self);

/**
 * burin_onnx_dup_outputs:
 *
 * Returns: (transfer full): the names of the outputs
 */
GStrv burin_onnx_dup_outputs(BurinOnnx *self);

/**
 * burin_onnx_dup_constants:
 *
 * Returns: (transfer full): the names of the main graph's initializers and Constant results
 */
GStrv burin_onnx_dup_constants(BurinOnnx *self);

/**
 * burin_onnx_read_constant:
 * @value: an initializer, or the result of a Constant
 *
 * Returns: (transfer full): its content
 */
BurinArray *burin_onnx_read_constant(BurinOnnx *self, const char *value, GError **error);

/**
 * burin_onnx_dup_value_type:
 *
 * Returns: the inferred type of @value, such as "float32[batch,3]", or "?" if nothing is known
 */
char *burin_onnx_dup_value_type(BurinOnnx *self, const char *value, GError **error);

/**
 * burin_onnx_add_constant:
 * @name: one that no value has yet
 *
 * Adds an initializer to the main graph, for statements to use.
 */
gboolean burin_onnx_add_constant(BurinOnnx *self, const char *name, BurinArray *array,
                                 GError **error);

/**
 * burin_onnx_apply:
 * @script: edit commands and statements such as `y = Relu(x) * 2`, one a line
 *
 * Applies all of @script, or none of it.
 */
gboolean burin_onnx_apply(BurinOnnx *self, const char *script, GError **error);

/**
 * burin_onnx_save:
 * @path: (type filename): whose extension picks the form
 * @cancellable: (nullable):
 *
 * Saves atomically, external data included.
 */
gboolean burin_onnx_save(BurinOnnx *self, const char *path, GCancellable *cancellable,
                         GError **error);

/**
 * burin_onnx_dup_bytes:
 *
 * Returns: (transfer full): the content of an .onnx file that holds all its weights
 */
GBytes *burin_onnx_dup_bytes(BurinOnnx *self, GError **error);

/**
 * BurinEvaluation:
 *
 * A run of a model, as it was when the evaluation was made. It stands before its first node at
 * first, and the next step or run after the end begins again.
 */
#define BURIN_TYPE_EVALUATION (burin_evaluation_get_type())
G_DECLARE_FINAL_TYPE(BurinEvaluation, burin_evaluation, BURIN, EVALUATION, GObject)

BurinEvaluation *burin_evaluation_new(BurinOnnx *onnx);

/**
 * burin_evaluation_keep_all:
 *
 * Keeps every value that is computed from now on. Otherwise only the outputs outlive their last
 * use.
 */
void burin_evaluation_keep_all(BurinEvaluation *self);

/**
 * burin_evaluation_set_value:
 * @value: an input, or any other value to override
 * @array: (nullable): which must fit the value's type; %NULL takes it back
 *
 * It holds for the rest of this run and for later ones.
 */
gboolean burin_evaluation_set_value(BurinEvaluation *self, const char *value, BurinArray *array,
                                    GError **error);

/**
 * burin_evaluation_skip:
 * @node: its name, or that of one of its outputs
 *
 * Has the node pass its first input on as its first output.
 */
gboolean burin_evaluation_skip(BurinEvaluation *self, const char *node, GError **error);

/**
 * burin_evaluation_dup_next_op:
 *
 * Returns: (transfer full) (nullable): the node that runs next, or %NULL at the end
 */
BurinOp *burin_evaluation_dup_next_op(BurinEvaluation *self);

/**
 * burin_evaluation_step:
 * @cancellable: (nullable):
 *
 * Goes on to the next node, into subgraphs and functions too. A node that fails stays the next one.
 */
gboolean burin_evaluation_step(BurinEvaluation *self, GCancellable *cancellable, GError **error);

/**
 * burin_evaluation_run:
 * @cancellable: (nullable):
 *
 * Goes on to the end.
 */
gboolean burin_evaluation_run(BurinEvaluation *self, GCancellable *cancellable, GError **error);

/**
 * burin_evaluation_read_value:
 * @value: a tensor that has been computed and is still kept
 *
 * Returns: (transfer full): its content
 */
BurinArray *burin_evaluation_read_value(BurinEvaluation *self, const char *value, GError **error);

/**
 * BurinInvocation:
 *
 * One call of a kernel or shape rule of one's own. It means nothing once that has returned.
 */
#define BURIN_TYPE_INVOCATION (burin_invocation_get_type())
G_DECLARE_FINAL_TYPE(BurinInvocation, burin_invocation, BURIN, INVOCATION, GObject)

/**
 * burin_invocation_get_op:
 *
 * Returns: (transfer none): the node
 */
BurinOp *burin_invocation_get_op(BurinInvocation *self);

/**
 * burin_invocation_dup_input:
 *
 * Returns: (transfer full) (nullable): the input; %NULL if its slot is empty, if it is not a tensor
 *   or, in a shape rule, if it is not constant
 */
BurinArray *burin_invocation_dup_input(BurinInvocation *self, guint index);

/**
 * burin_invocation_dup_input_type:
 *
 * Returns: the input's type, as burin_onnx_dup_value_type() writes it
 */
char *burin_invocation_dup_input_type(BurinInvocation *self, guint index);

/**
 * burin_invocation_set_output:
 *
 * A kernel sets each output that the node has. A shape rule may set one that it knows.
 */
void burin_invocation_set_output(BurinInvocation *self, guint index, BurinArray *array);

/**
 * burin_invocation_set_output_type:
 * @type: such as "float32[2*batch,?]"; "?" says nothing
 *
 * For a shape rule.
 */
void burin_invocation_set_output_type(BurinInvocation *self, guint index, const char *type);

/**
 * burin_invocation_fail:
 * @cause: for people; the node's name is added to it
 */
void burin_invocation_fail(BurinInvocation *self, const char *cause);

/**
 * BurinOperatorFunc:
 * @user_data: (closure):
 *
 * A kernel or a shape rule. It is called on the thread that runs or edits the model.
 */
typedef void (*BurinOperatorFunc)(BurinInvocation *invocation, gpointer user_data);

/**
 * burin_register_kernel:
 * @domain: "" for the standard one, whose operator this then overrides
 * @kernel: (nullable) (scope notified) (closure user_data) (destroy destroy): %NULL takes it back
 *
 * Holds for the whole process and every opset, in evaluations that are made afterwards.
 */
void burin_register_kernel(const char *domain, const char *op_type, BurinOperatorFunc kernel,
                           gpointer user_data, GDestroyNotify destroy);

/**
 * burin_register_shape_rule:
 * @domain: "" for the standard one, whose operator this then overrides
 * @rule: (nullable) (scope notified) (closure user_data) (destroy destroy): %NULL takes it back
 *
 * Holds for the whole process and every opset.
 */
void burin_register_shape_rule(const char *domain, const char *op_type, BurinOperatorFunc rule,
                               gpointer user_data, GDestroyNotify destroy);

G_END_DECLS

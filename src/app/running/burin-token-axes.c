/* Tells the axes of tokens by their inferred sizes. That a size equals the number of tokens proves
 * nothing, since there may be as many heads: it also has to grow by one with each further token. */
#include "app/running/burin-token-axes.h"

#include "inputs/burin-input-private.h"
#include "inputs/burin-token-inputs.h"

#define MAX_HOPS 6

/* What may be one more than it is in the run. */
enum { MORE_NEW, MORE_CACHED, MORE_ROWS, N_GROWTHS };
#define GROWS(growth) (1 << (growth))

/* The named sizes of a run, as they are and after each growth. */
typedef struct {
  const BurinInputs *inputs;
  BurinModel *model;
  BurinAnalysis *analysis;
  const BurinInput *ids;
  gint64 n_rows, n_new, n_cached;
  gboolean has_cache;
  GHashTable *actual, *grown[N_GROWTHS];
} RunSizes;

static void
run_sizes_clear(RunSizes *self)
{
  g_clear_pointer(&self->actual, g_hash_table_unref);
  for (int growth = 0; growth < N_GROWTHS; growth++)
    g_clear_pointer(&self->grown[growth], g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunSizes, run_sizes_clear)

static int
find_cache_axis(const RunSizes *self, const BurinInput *input)
{
  if (input->role != BURIN_ROLE_CACHE || burin_input_get_tensor(input) == NULL ||
      !burin_input_goes_with(input, self->ids))
    return -1;
  return burin_cache_find_growing_axis(input, self->ids);
}

/* The growths that an input's axis follows, going by the input's role. */
static int
get_growths_by_role(const RunSizes *self, const BurinInput *input, int axis)
{
  const BurinTensor *tensor = burin_input_get_tensor(input);
  gboolean is_mask = input->role == BURIN_ROLE_MASK;

  if (input->role == BURIN_ROLE_CACHE)
    return axis == find_cache_axis(self, input) ? GROWS(MORE_CACHED) : 0;
  if (input != self->ids &&
      !(burin_input_goes_with(input, self->ids) &&
        (is_mask || input->role == BURIN_ROLE_POSITIONS || input->role == BURIN_ROLE_TOKEN_TYPES)))
    return 0;
  if (axis == tensor->rank - 1 &&
      tensor->dims[axis] == self->n_new + (is_mask ? self->n_cached : 0))
    return GROWS(MORE_NEW) | (is_mask && self->has_cache ? GROWS(MORE_CACHED) : 0);
  return axis == 0 && tensor->rank == 2 && tensor->dims[0] == self->n_rows ? GROWS(MORE_ROWS) : 0;
}

static const BurinType *
get_inferred_type(const RunSizes *self, BurinValue *value, const BurinTensor *tensor)
{
  const BurinType *type = burin_analysis_get_value_type(self->analysis, value);

  return tensor != NULL && burin_type_is_tensor(type) && type->rank == tensor->rank ? type : NULL;
}

/* Exporters reuse names loosely, so the first meaning of a name stands. */
static void
note_sizes(RunSizes *self, const BurinInput *input)
{
  const BurinTensor *tensor = burin_input_get_tensor(input);
  const BurinType *type =
      get_inferred_type(self, burin_model_lookup(self->model, input->value_id), tensor);

  for (int axis = 0; type != NULL && axis < type->rank; axis++) {
    const char *name = burin_dim_get_symbol(type->dims[axis]);
    int growths = get_growths_by_role(self, input, axis);

    if (name == NULL || g_hash_table_contains(self->actual, name))
      continue;
    /* One name for the batch and the length tells of neither. */
    if (input == self->ids && type->rank == 2 && burin_dim_same(type->dims[0], type->dims[1]))
      growths = 0;
    burin_sizes_set(self->actual, name, tensor->dims[axis]);
    for (int growth = 0; growth < N_GROWTHS; growth++)
      burin_sizes_set(self->grown[growth], name, tensor->dims[axis] + (growths >> growth & 1));
  }
}

static void
measure_run(RunSizes *self)
{
  const BurinTensor *ids = burin_input_get_tensor(self->ids);
  GPtrArray *inputs = self->inputs->inputs;

  self->n_new = ids->dims[ids->rank - 1];
  self->n_rows = ids->count / self->n_new;
  for (guint i = 0; i < inputs->len && !self->has_cache; i++) {
    int axis = find_cache_axis(self, inputs->pdata[i]);

    self->has_cache = axis >= 0;
    self->n_cached = axis >= 0 ? burin_input_get_tensor(inputs->pdata[i])->dims[axis] : 0;
  }
  self->actual = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (int growth = 0; growth < N_GROWTHS; growth++)
    self->grown[growth] = burin_sizes_copy(self->actual);
  note_sizes(self, self->ids);
  for (guint i = 0; i < inputs->len; i++)
    note_sizes(self, inputs->pdata[i]);
}

static int
get_growths_by_size(const RunSizes *self, BurinDim inferred, gint64 size)
{
  int growths = 0;

  if (!burin_dim_is(burin_dim_substitute(inferred, self->actual), size))
    return 0;
  for (int growth = 0; growth < N_GROWTHS; growth++)
    if (burin_dim_is(burin_dim_substitute(inferred, self->grown[growth]), size + 1))
      growths |= GROWS(growth);
  return growths;
}

static int
get_growths(const RunSizes *self, BurinValue *value, const BurinTensor *tensor, int axis)
{
  const BurinType *type = get_inferred_type(self, value, tensor);

  /* An input's role tells even where its sizes are fixed. */
  for (guint i = 0; i < self->inputs->inputs->len; i++) {
    const BurinInput *input = self->inputs->inputs->pdata[i];

    if (input->value_id == burin_object_get_id(value) && burin_input_get_tensor(input) == tensor &&
        get_growths_by_role(self, input, axis) != 0)
      return get_growths_by_role(self, input, axis);
  }
  return type != NULL ? get_growths_by_size(self, type->dims[axis], tensor->dims[axis]) : 0;
}

/* Of a generation all ids so far, and else those of this run. */
static BurinTensor *
dup_known_ids(const RunSizes *sizes)
{
  BurinTensor *ids = burin_input_get_tensor(sizes->ids);
  const GArray *all = sizes->inputs->tokens;
  /* A cache that is longer than the text is a buffer, which is only partly filled. */
  gboolean ends_alike =
      all != NULL && sizes->n_rows == 1 && all->len >= sizes->n_cached + sizes->n_new;

  for (gint64 i = 0; ends_alike && i < sizes->n_new; i++)
    ends_alike =
        g_array_index(all, gint64, all->len - sizes->n_new + i) == burin_tensor_get_int(ids, i);
  if (ends_alike)
    return burin_tensor_new_copy(BURIN_DTYPE_INT64, 2, (gint64[]){1, all->len}, all->data);

  g_autoptr(BurinTensor) rows =
      burin_tensor_new_view(ids, 0, 2, (gint64[]){sizes->n_rows, sizes->n_new});

  return burin_tensor_convert(rows, BURIN_DTYPE_INT64, NULL);
}

static gboolean
has_equal_rows(const BurinTensor *ids)
{
  const gint64 *data = ids->data;

  return memcmp(data, data + ids->dims[1], (ids->count - ids->dims[1]) * sizeof *data) == 0;
}

static void
find_token_axes(BurinTokenAxes *self, const RunSizes *sizes, BurinValue *value,
                const BurinTensor *tensor)
{
  gint64 n_known = self->ids->dims[1];
  gint64 n_all = sizes->n_cached + sizes->n_new;

  for (int axis = 0; axis < tensor->rank; axis++) {
    int growths = get_growths(sizes, value, tensor, axis);
    gint64 size = tensor->dims[axis];

    if (growths & GROWS(MORE_CACHED)
            ? size == n_all || (size == sizes->n_cached && !(growths & GROWS(MORE_NEW)))
            : growths & GROWS(MORE_NEW) && size == sizes->n_new) {
      self->labels.axes |= 1U << axis;
      self->n_unknown[axis] = (growths & GROWS(MORE_CACHED) ? n_all : size) - n_known;
    } else if (growths & GROWS(MORE_ROWS) && size == sizes->n_rows && self->batch_axis < 0) {
      self->batch_axis = axis;
    }
  }
  if (has_equal_rows(self->ids))
    self->batch_axis = -1;
  else if (self->batch_axis < 0)
    self->labels.axes = 0;
}

static gboolean
keeps_scores(BurinNode *node)
{
  return burin_node_is(node, "Cast") || burin_node_is(node, "Identity");
}

/* The model's output that is @value, at most cast or normalised; or NULL. */
static BurinValue *
find_output(BurinValue *value, int hops)
{
  if (value == NULL || burin_value_get_output(value) != NULL)
    return value;
  for (guint i = 0; i < burin_value_get_n_uses(value) && hops < MAX_HOPS; i++) {
    BurinNode *reader = burin_value_get_uses(value)[i].node;
    gboolean passes_on = keeps_scores(reader) || burin_node_is(reader, "Softmax") ||
                         burin_node_is(reader, "LogSoftmax");
    BurinValue *output = passes_on ? find_output(burin_node_get_output(reader, 0), hops + 1) : NULL;

    if (output != NULL)
      return output;
  }
  return NULL;
}

static gboolean
comes_from_softmax(BurinValue *value)
{
  for (int hops = 0; value != NULL && hops < MAX_HOPS; hops++) {
    BurinNode *producer = burin_value_get_producer(value);

    if (!keeps_scores(producer))
      return burin_node_is(producer, "Softmax");
    value = burin_node_get_input(producer, 0);
  }
  return FALSE;
}

/* Whether the vectors that the ids are turned into may be that long. */
static gboolean
may_be_width(const RunSizes *sizes, gint64 size)
{
  g_autoptr(GArray) readers =
      burin_value_dup_readers(burin_model_lookup(sizes->model, sizes->ids->value_id));

  for (guint i = 0; i < readers->len; i++) {
    BurinValue *result = burin_node_get_output(g_array_index(readers, BurinUse, i).node, 0);
    const BurinType *type = burin_analysis_get_value_type(sizes->analysis, result);

    if (burin_type_is_tensor(type) && type->rank > 0 &&
        burin_dim_is(type->dims[type->rank - 1], size))
      return TRUE;
  }
  return FALSE;
}

/* Logits are an output as long as the model's table of tokens. Where the hidden size is that long
 * too, or the table is unknown or rounded otherwise, the name has to say so. */
static gboolean
is_logits(const RunSizes *sizes, BurinTokenizer *tokenizer, BurinValue *value,
          const BurinTensor *tensor)
{
  BurinValue *output = find_output(value, 0);
  int last = tensor->rank - 1;

  if (output == NULL || last < 0 || last > 2 || !burin_dtype_is_float(tensor->dtype) ||
      get_growths(sizes, value, tensor, last) != 0)
    return FALSE;

  gint64 size = tensor->dims[last];
  gboolean is_table_size =
      size == burin_input_find_table_size(burin_model_lookup(sizes->model, sizes->ids->value_id));

  if (burin_name_mentions(burin_value_get_name(output), "logit"))
    return is_table_size || burin_tokenizer_suits_table(tokenizer, size);
  return is_table_size && !may_be_width(sizes, size);
}

/* The blank that a masked model is to fill in, else the last token that is not padding. */
static gint64
choose_position(const RunSizes *sizes, BurinTokenizer *tokenizer)
{
  const BurinInput *input = burin_inputs_find_role(sizes->inputs, BURIN_ROLE_MASK);
  const BurinTensor *mask = input != NULL ? burin_input_get_tensor(input) : NULL;
  gint64 blank = MAX(burin_tokenizer_find_id(tokenizer, "[MASK]"),
                     burin_tokenizer_find_id(tokenizer, "<mask>"));
  gint64 last = sizes->n_new - 1;

  for (gint64 i = 0; blank >= 0 && i <= last; i++)
    if (burin_tensor_get_int(burin_input_get_tensor(sizes->ids), i) == blank)
      return i;
  if (mask != NULL && mask->count == sizes->n_rows * (sizes->n_cached + sizes->n_new))
    while (last > 0 && burin_tensor_get_double(mask, sizes->n_cached + last) == 0)
      last--;
  return last;
}

static void
take_as_logits(BurinTokenAxes *self, const RunSizes *sizes, BurinValue *value,
               const BurinTensor *tensor)
{
  self->vocabulary_axis = tensor->rank - 1;
  self->labels.axes |= 1U << self->vocabulary_axis;
  self->holds_probabilities = comes_from_softmax(value);

  int axis = tensor->rank - 2;

  if (axis == 1 || burin_axis_labels_cover(&self->labels, axis)) {
    self->position_axis = axis;
    self->position = tensor->dims[axis] == sizes->n_new ? choose_position(sizes, self->tokenizer)
                                                        : tensor->dims[axis] - 1;
  }
}

static char *
dup_label(const BurinAxisLabels *labels, const gint64 *index, int axis)
{
  const BurinTokenAxes *self = (const BurinTokenAxes *)labels;

  if (axis == self->vocabulary_axis)
    return burin_tokenizer_dup_label(self->tokenizer, index[axis]);

  gint64 row = self->batch_axis >= 0 ? index[self->batch_axis] : 0;
  gint64 place = index[axis] - self->n_unknown[axis];

  if (row < 0 || place < 0 || place >= self->ids->dims[1])
    return NULL;
  return burin_tokenizer_dup_label(
      self->tokenizer, burin_tensor_get_int(self->ids, row * self->ids->dims[1] + place));
}

static void
token_axes_clear(gpointer data)
{
  BurinTokenAxes *self = data;

  burin_tokenizer_unref(self->tokenizer);
  g_clear_pointer(&self->ids, burin_tensor_unref);
}

BurinTokenAxes *
burin_token_axes_new(BurinModel *model, BurinAnalysis *analysis, const BurinInputs *inputs,
                     BurinTokenizer *tokenizer, BurinValue *value, const BurinTensor *tensor)
{
  g_auto(RunSizes) sizes = {.inputs = inputs,
                            .model = model,
                            .analysis = analysis,
                            .ids = burin_inputs_find_sentence_input(inputs)};
  const BurinTensor *ids = sizes.ids != NULL ? burin_input_get_tensor(sizes.ids) : NULL;

  if (ids == NULL || ids->rank == 0 || ids->count == 0 || tensor->count == 0)
    return NULL;
  measure_run(&sizes);

  g_autoptr(BurinTokenAxes) self = g_atomic_rc_box_new(BurinTokenAxes);

  *self = (BurinTokenAxes){
      .labels = {.dup_label = dup_label},
      .tokenizer = burin_tokenizer_ref(tokenizer),
      .ids = dup_known_ids(&sizes),
      .batch_axis = -1,
      .vocabulary_axis = -1,
      .position_axis = -1,
  };
  if (self->ids == NULL)
    return NULL;
  find_token_axes(self, &sizes, value, tensor);
  if (is_logits(&sizes, tokenizer, value, tensor))
    take_as_logits(self, &sizes, value, tensor);
  return self->labels.axes != 0 ? g_steal_pointer(&self) : NULL;
}

BurinTokenAxes *
burin_token_axes_ref(BurinTokenAxes *self)
{
  return g_atomic_rc_box_acquire(self);
}

void
burin_token_axes_unref(BurinTokenAxes *self)
{
  g_atomic_rc_box_release_full(self, token_axes_clear);
}

void
burin_token_axes_describe(const BurinTokenAxes *self, const BurinSlice *slice, gint64 flat,
                          GString *out)
{
  BurinSlice place = *slice;
  gboolean has_any = FALSE;

  burin_slice_go_to(&place, flat);
  for (int axis = 0; self != NULL && axis < place.tensor->rank; axis++) {
    g_autofree char *label = burin_axis_labels_dup(&self->labels, place.index, axis);

    if (label != NULL)
      g_string_append_printf(out, "%s%s", has_any ? " → " : "  (", label);
    has_any |= label != NULL;
  }
  if (has_any)
    g_string_append_c(out, ')');
}

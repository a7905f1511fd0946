/* Operators that run subgraphs. Their kernels never call the runner: each asks for one pass through
 * a graph and returns, and is called again with the results. */

#include "ops/kernels/burin-kernels.h"
#include "ops/kernels/onnx/arrays/burin-array-kernels.h"
#include "ops/kernels/burin-loop-condition.h"

BurinGraph *
burin_setting_graph(BurinCall *c, const char *name, int n_inputs, int n_outputs)
{
  BurinGraph *graph = burin_attribute_get_graph(burin_setting_attribute(c, name), 0);
  int has_inputs = burin_list_length(burin_graph_get_inputs(graph));
  int has_outputs = burin_list_length(burin_graph_get_outputs(graph));
  burin_require(c, has_inputs == n_inputs, _("the inputs of “%s” number %d, but must number %d"),
                name, has_inputs, n_inputs);
  burin_require(c, has_outputs == n_outputs, _("the outputs of “%s” number %d, but must number %d"),
                name, has_outputs, n_outputs);
  return graph;
}

BurinFact **
burin_infer_body(BurinCall *c, BurinGraph *graph, BurinType *const *input_types)
{
  guint n_inputs = burin_list_length(burin_graph_get_inputs(graph));
  guint n_outputs = burin_list_length(burin_graph_get_outputs(graph));
  BurinFact **inputs = burin_new(c, BurinFact *, n_inputs);
  BurinFact **outputs = burin_new0(c, BurinFact *, n_outputs);
  for (guint i = 0; i < n_inputs; i++)
    inputs[i] = burin_own(c, burin_fact_new(input_types[i]), (GDestroyNotify)burin_fact_unref);
  if (c->context && c->context->infer_graph)
    c->context->infer_graph(graph, inputs, outputs, c->context->data);
  for (guint i = 0; i < n_outputs; i++)
    burin_own(c, outputs[i], (GDestroyNotify)burin_fact_unref);
  return outputs;
}

static void
check_alike(BurinCall *c, const BurinType *a, const BurinType *b, const char *format, int index)
{
  gboolean comparable = a && b && a->kind != BURIN_KIND_OPTIONAL && b->kind != BURIN_KIND_OPTIONAL;
  burin_require(
      c, !comparable || (a->kind == b->kind && (!a->dtype || !b->dtype || a->dtype == b->dtype)),
      format, index, (char *)burin_own(c, burin_type_to_string(a), g_free),
      (char *)burin_own(c, burin_type_to_string(b), g_free));
}

static void
if_rule(BurinCall *c)
{
  BurinFact **yes =
      burin_infer_body(c, burin_setting_graph(c, "then_branch", 0, c->n_outputs), NULL);
  BurinFact **no =
      burin_infer_body(c, burin_setting_graph(c, "else_branch", 0, c->n_outputs), NULL);
  BurinDim condition = burin_scalar_dim(c, 0);
  for (int i = 0; i < c->n_outputs; i++) {
    check_alike(c, burin_fact_get_type(yes[i]), burin_fact_get_type(no[i]),
                _("output %d is %s in one branch and %s in the other"), i);
    burin_set_type(c, i,
                   burin_type_either(burin_fact_get_type(yes[i]), burin_fact_get_type(no[i])));
    if (burin_dim_is_constant(condition) || burin_fact_equal(yes[i], no[i]))
      c->out[i].fact = burin_dim_is(condition, 0) ? no[i] : yes[i];
  }
}

static void
if_kernel(BurinCall *c)
{
  if (c->results)
    for (int i = 0; i < c->n_outputs; i++)
      burin_output_datum(c, i, c->results[i]);
  else
    burin_enter_graph(c,
                      burin_setting_graph(c,
                                          burin_index_or(c, 0, 0) ? "then_branch" : "else_branch",
                                          0, c->n_outputs),
                      NULL, -1);
}

/* Infers the body until the types of the carried values hold for every pass. @types are those of
 * all its inputs, and are widened in place. */
static BurinFact **
infer_passes(BurinCall *c, BurinGraph *graph, BurinType **types, int first_input, int first_output,
             int n_carried)
{
  enum { PATIENCE = 3 };
  for (int round = 0;; round++) {
    BurinFact **results = burin_infer_body(c, graph, types);
    gboolean settled = TRUE;
    for (int i = 0; i < n_carried; i++) {
      BurinType **type = &types[first_input + i];
      BurinType *next = burin_fact_get_type(results[first_output + i]);
      check_alike(c, *type, next, _("carried value %d enters the body as %s and leaves it as %s"),
                  i);
      /* The element type cannot change, even where the body's result is unknown. */
      if ((next == NULL || round >= PATIENCE) && burin_type_is_tensor(*type))
        next = burin_own_type(c, burin_type_new_tensor((*type)->dtype, -1, NULL));
      BurinType *wider = burin_own_type(c, burin_type_either(*type, next));
      settled &= burin_type_equal(wider, *type);
      *type = wider;
    }
    if (settled)
      return results;
  }
}

static void
set_stacked_type(BurinCall *c, int output, const BurinType *slice, gint64 given_axis,
                 BurinDim count)
{
  if (!burin_type_is_tensor(slice))
    return;
  c->out[output].dtype = slice->dtype;
  /* Without a single pass, each runtime makes up a shape of its own. */
  BurinTruth is_empty = burin_dim_equal(count, burin_dim(0));
  if (slice->rank < 0 || is_empty == BURIN_YES || (is_empty == BURIN_MAYBE && burin_is_proving(c)))
    return;
  int axis = burin_axis(c, given_axis, slice->rank + 1);
  BurinDim *dims = burin_set_shape(c, output, slice->rank + 1, NULL);
  for (int i = 0; i < slice->rank + 1; i++)
    dims[i] = i == axis ? count : slice->dims[i - (i > axis)];
}

/* What a repeating kernel keeps from pass to pass. */
typedef struct {
  BurinGraph *graph;
  gint64 iteration;
  int n_inputs;
  int n_lists;
  BurinDatum **inputs;
  GPtrArray **lists; /* each pass's results, for the outputs that collect them */
} Passes;

static void
passes_free(gpointer data)
{
  Passes *passes = data;
  for (int i = 0; i < passes->n_inputs; i++)
    g_clear_pointer(&passes->inputs[i], burin_datum_unref);
  for (int i = 0; i < passes->n_lists; i++)
    g_ptr_array_unref(passes->lists[i]);
  g_free(passes->inputs);
  g_free(passes->lists);
  g_free(passes);
}

static Passes *
passes_new(BurinCall *c, BurinGraph *graph, int n_lists)
{
  int n_inputs = burin_list_length(burin_graph_get_inputs(graph));
  Passes *passes = g_new(Passes, 1);
  *passes = (Passes){
      .graph = graph,
      .iteration = 0,
      .n_inputs = n_inputs,
      .n_lists = n_lists,
      .inputs = g_new0(BurinDatum *, n_inputs),
      .lists = g_new(GPtrArray *, n_lists),
  };
  for (int i = 0; i < n_lists; i++)
    passes->lists[i] = g_ptr_array_new_with_free_func((GDestroyNotify)burin_datum_unref);
  return c->state = burin_own(c, passes, passes_free);
}

static void
feed(Passes *passes, int input, gpointer datum)
{
  BurinDatum *old = passes->inputs[input];
  passes->inputs[input] = burin_datum_ref(datum);
  if (old)
    burin_datum_unref(old);
}

static void
collect(BurinCall *c, Passes *passes, int first_result)
{
  for (int i = 0; i < passes->n_lists; i++) {
    BurinDatum *result = c->results[first_result + i];
    burin_require(c, burin_datum_as_tensor(result), _("output %d of the body must be a tensor"),
                  first_result + i);
    g_ptr_array_add(passes->lists[i], burin_datum_ref(result));
  }
  passes->iteration++;
}

static BurinType *
declared_result(const Passes *passes, int list)
{
  BurinList *outputs = burin_graph_get_outputs(passes->graph);
  return burin_declaration_get_stored_type(
      burin_list_at(outputs, burin_list_length(outputs) - passes->n_lists + list));
}

static BurinTensor *
stack(BurinCall *c, const Passes *passes, int list, gint64 given_axis, gboolean backward)
{
  GPtrArray *parts = passes->lists[list];
  if (parts->len > 0) {
    BurinTensor **ordered = burin_new(c, BurinTensor *, parts->len);
    for (guint i = 0; i < parts->len; i++)
      ordered[i] = parts->pdata[backward ? parts->len - 1 - i : i];
    return burin_joined(c, parts->len, ordered, given_axis, TRUE);
  }
  /* Without a single pass, the declaration is all there is to go by. */
  const BurinType *slice = declared_result(passes, list);
  int rank = burin_type_is_tensor(slice) ? MAX(slice->rank, 0) : 0;
  int axis = rank ? burin_axis(c, given_axis, rank + 1) : 0;
  gint64 dims[BURIN_MAX_RANK + 1];
  for (int i = 0; i < rank + 1; i++)
    dims[i] = i == axis ? 0 : MAX(slice->dims[i - (i > axis)].value, 0);
  return burin_temporary(c,
                         burin_type_is_tensor(slice) && burin_dtype_size(slice->dtype)
                             ? slice->dtype
                             : BURIN_DTYPE_FLOAT32,
                         rank + 1, dims);
}

static int
count_carried(BurinCall *c)
{
  int n_carried = MAX(c->n_inputs - 2, 0);
  burin_require(c, c->n_outputs >= n_carried, _("there are fewer outputs than carried values"));
  return n_carried;
}

static gboolean
is_true(const BurinFact *fact)
{
  g_autoptr(BurinTensor) tensor = burin_fact_dup_tensor(fact, 1);
  return tensor && tensor->count == 1 && burin_tensor_get_int(tensor, 0);
}

static void
loop_rule(BurinCall *c)
{
  int n_carried = count_carried(c);
  BurinGraph *graph = burin_setting_graph(c, "body", n_carried + 2, c->n_outputs + 1);
  BurinType **types = burin_new(c, BurinType *, n_carried + 2);
  for (int i = 0; i < 2; i++) {
    BurinType *declared = burin_value_get_stored_type(burin_graph_get_input(graph, i));
    types[i] =
        burin_own_type(c, burin_type_new_fixed(i ? BURIN_DTYPE_BOOL : BURIN_DTYPE_INT64,
                                               declared && declared->rank == 1, (gint64[]){1}));
  }
  for (int i = 0; i < n_carried; i++)
    types[2 + i] = burin_type_of(c, &c->in[2 + i]);
  BurinFact **results = infer_passes(c, graph, types, 2, 1, n_carried);

  gboolean runs_out = burin_has_input(c, 0) && (!burin_has_input(c, 1) || is_true(c->in[1].fact)) &&
                      (is_true(results[0]) || burin_loop_passes_condition_on(graph));
  BurinDim count =
      runs_out ? burin_dim_max(burin_scalar_dim(c, 0), burin_dim(0)) : burin_dim_unknown();
  for (int i = 0; i < c->n_outputs; i++) {
    BurinType *result = burin_fact_get_type(results[i + 1]);
    if (i >= n_carried)
      set_stacked_type(c, i, result, 0, count);
    else
      burin_set_type(c, i,
                     burin_type_ref(result && burin_dim_less(burin_dim(0), count) == BURIN_YES
                                        ? result
                                        : types[2 + i]));
  }
}

static void
feed_scalar(Passes *passes, int input, BurinDType dtype, const void *value)
{
  BurinType *declared = burin_value_get_stored_type(burin_graph_get_input(passes->graph, input));
  g_autoptr(BurinTensor) tensor =
      burin_tensor_new_copy(dtype, declared && declared->rank == 1, (gint64[]){1}, value);
  feed(passes, input, tensor);
}

/* A body may take an optional value and give back a plain one. */
static void
feed_carried(Passes *passes, int input, BurinDatum *datum)
{
  BurinDatum *before = passes->inputs[input];
  gboolean wrap = before && before->kind == BURIN_DATUM_OPTIONAL && datum->kind != before->kind;
  g_autoptr(BurinDatum) wrapped = wrap ? burin_optional_new(NULL, datum) : NULL;
  feed(passes, input, wrap ? wrapped : datum);
}

static void
loop(BurinCall *c)
{
  int n_carried = count_carried(c);
  Passes *passes = c->state;
  guint8 go_on;
  if (passes == NULL) {
    passes = passes_new(c, burin_setting_graph(c, "body", n_carried + 2, c->n_outputs + 1),
                        c->n_outputs - n_carried);
    go_on = burin_index_or(c, 1, TRUE) != 0;
  } else {
    BurinTensor *condition = burin_datum_as_tensor(c->results[0]);
    burin_require(c, condition && condition->count == 1 && condition->dtype == BURIN_DTYPE_BOOL,
                  _("the body's first output must be one bool"));
    go_on = burin_tensor_get_int(condition, 0) != 0;
    collect(c, passes, 1 + n_carried);
  }
  for (int i = 0; i < n_carried; i++)
    feed_carried(passes, 2 + i, c->results ? c->results[1 + i] : c->in[2 + i].datum);

  if (go_on && passes->iteration < burin_index_or(c, 0, G_MAXINT64)) {
    feed_scalar(passes, 0, BURIN_DTYPE_INT64, &passes->iteration);
    feed_scalar(passes, 1, BURIN_DTYPE_BOOL, &go_on);
    burin_enter_graph(c, passes->graph, passes->inputs, passes->iteration);
    return;
  }
  for (int i = 0; i < c->n_outputs; i++)
    burin_output_datum(c, i,
                       i >= n_carried ? BURIN_DATUM(stack(c, passes, i - n_carried, 0, FALSE))
                       : c->results   ? c->results[1 + i]
                                      : c->in[2 + i].datum);
}

/* Version 8 has a batch axis before everything else, and sequence lengths as its first input. */
typedef struct {
  int batched;
  int n_states;
  int n_scanned;
  BurinGraph *graph;
} ScanLayout;

static ScanLayout
scan_layout(BurinCall *c)
{
  int batched = c->version < 9;
  int n_inputs = c->n_inputs - batched;
  gint64 n_scanned = burin_setting_int(c, "num_scan_inputs");
  burin_require(c, n_scanned >= 1 && n_scanned <= n_inputs && c->n_outputs >= n_inputs - n_scanned,
                _("num_scan_inputs is %" PRId64 ", which does not fit the inputs and outputs"),
                n_scanned);
  return (ScanLayout){
      .batched = batched,
      .n_states = n_inputs - n_scanned,
      .n_scanned = n_scanned,
      .graph = burin_setting_graph(c, "body", n_inputs, c->n_outputs),
  };
}

static gint64
entry(BurinCall *c, const char *name, int index)
{
  BurinInts list = burin_setting_ints(c, name);
  burin_require(c, list.n == 0 || index < list.n, _("attribute “%s” has too few entries"), name);
  return list.n ? list.at[index] : 0;
}

static int
scanned_axis(BurinCall *c, ScanLayout layout, int index)
{
  return burin_axis(c, layout.batched + entry(c, "scan_input_axes", index),
                    c->in[layout.batched + layout.n_states + index].rank);
}

static BurinDim
scan_length(BurinCall *c, ScanLayout layout)
{
  BurinDim length = burin_dim_unknown();
  for (int i = 0; i < layout.n_scanned; i++) {
    const BurinOperand *x = &c->in[layout.batched + layout.n_states + i];
    if (x->rank >= 0)
      length = burin_match_sizes(c, length, x->dims[scanned_axis(c, layout, i)],
                                 N_("the lengths of the scanned inputs"));
  }
  return length;
}

static void
scan_rule(BurinCall *c)
{
  ScanLayout layout = scan_layout(c);
  BurinDim length = scan_length(c, layout);
  BurinDim batch = burin_dim_unknown();
  BurinType **types = burin_new(c, BurinType *, c->n_inputs);
  for (int i = 0; i < layout.n_states + layout.n_scanned; i++) {
    const BurinOperand *x = &c->in[layout.batched + i];
    int axis =
        i >= layout.n_states && x->rank >= 0 ? scanned_axis(c, layout, i - layout.n_states) : -1;
    BurinShape slice = {0};
    for (int j = layout.batched; j < x->rank; j++)
      if (j != axis)
        burin_shape_append(c, &slice, x->dims[j]);
    if (layout.batched && x->rank > 0)
      batch = burin_match_sizes(c, batch, x->dims[0], N_("the batch sizes"));
    types[i] = burin_own_type(
        c, burin_type_new_tensor(x->dtype, x->rank < 0 ? -1 : slice.rank, slice.dims));
  }
  BurinFact **results = infer_passes(c, layout.graph, types, 0, 0, layout.n_states);
  for (int i = 0; i < c->n_outputs; i++) {
    if (i < layout.n_states)
      burin_set_type(c, i, burin_type_ref(types[i]));
    else
      set_stacked_type(c, i, burin_fact_get_type(results[i]),
                       entry(c, "scan_output_axes", i - layout.n_states), length);
    if (layout.batched)
      set_stacked_type(c, i, burin_type_of(c, &c->out[i]), 0, batch);
  }
}

/* Slices are made for one pass only, so they must not pile up among what the call owns. */
static void
feed_slice(BurinCall *c, Passes *passes, int input, BurinTensor *x, int axis, gint64 position)
{
  gsize mark = c->n_owned;
  feed(passes, input, burin_slice_at(c, x, axis, position));
  burin_call_release(c, mark);
}

typedef struct {
  Passes *passes;
  gint64 sample;
  gint64 n_samples;
  gint64 full_length;
  gint64 length;
  BurinTensor **inputs;  /* of the current sample */
  BurinTensor **outputs; /* by output, then by sample */
} ScanState;

static void
start_sample(BurinCall *c, ScanLayout layout, ScanState *scan)
{
  scan->passes = passes_new(c, layout.graph, c->n_outputs - layout.n_states);
  c->state = scan;
  for (int i = 0; i < layout.n_states + layout.n_scanned; i++) {
    BurinTensor *x = burin_tensor(c, layout.batched + i);
    scan->inputs[i] = layout.batched ? burin_slice_at(c, x, 0, scan->sample) : x;
    feed(scan->passes, i, scan->inputs[i]);
  }
  scan->length = layout.batched && burin_has_input(c, 0)
                     ? burin_tensor_get_int(burin_tensor(c, 0), scan->sample)
                     : scan->full_length;
  burin_require(c, scan->length >= 0 && scan->length <= scan->full_length,
                _("sequence length %" PRId64 " is out of range"), scan->length);
}

static void
finish_sample(BurinCall *c, ScanLayout layout, ScanState *scan)
{
  for (int i = 0; i < c->n_outputs; i++) {
    int list = i - layout.n_states;
    BurinTensor *y = list < 0 ? burin_datum_as_tensor(scan->passes->inputs[i])
                              : stack(c, scan->passes, list, entry(c, "scan_output_axes", list),
                                      entry(c, "scan_output_directions", list) != 0);
    burin_require(c, y, _("output %d of the body must be a tensor"), i);
    if (list >= 0 && scan->length < scan->full_length) {
      gint64 dims[BURIN_MAX_RANK];
      for (int j = 0; j < y->rank; j++)
        dims[j] = j ? y->dims[j] : scan->full_length - scan->length;
      BurinTensor *parts[] = {y, burin_temporary(c, y->dtype, y->rank, dims)};
      burin_fill(parts[1], NULL);
      y = burin_joined(c, 2, parts, 0, FALSE);
    }
    scan->outputs[i * scan->n_samples + scan->sample] = y;
  }
}

static ScanState *
start_scan(BurinCall *c, ScanLayout layout)
{
  BurinDim batch = layout.batched ? burin_dim_unknown() : burin_dim(1);
  for (int i = 0; layout.batched && i < c->n_inputs; i++)
    if (burin_has_input(c, i))
      batch = burin_match_sizes(c, batch, burin_ranked(c, i, 1, BURIN_MAX_RANK)->dims[0],
                                N_("the batch sizes"));
  burin_require(c, batch.value > 0, _("the batch is empty"));
  if (layout.batched)
    burin_expect(c, 0, 1, &batch);
  ScanState *scan = burin_new(c, ScanState, 1);
  *scan = (ScanState){
      .passes = NULL,
      .sample = 0,
      .n_samples = batch.value,
      .full_length = scan_length(c, layout).value,
      .length = 0,
      .inputs = burin_new(c, BurinTensor *, c->n_inputs),
      .outputs = burin_new(c, BurinTensor *, burin_checked_product(c, c->n_outputs, batch.value)),
  };
  start_sample(c, layout, scan);
  return scan;
}

static void
scan_kernel(BurinCall *c)
{
  ScanLayout layout = scan_layout(c);
  ScanState *scan = c->state ? c->state : start_scan(c, layout);
  if (c->results) {
    for (int i = 0; i < layout.n_states; i++)
      feed(scan->passes, i, c->results[i]);
    collect(c, scan->passes, layout.n_states);
  }
  while (scan->passes->iteration == scan->length) {
    finish_sample(c, layout, scan);
    if (++scan->sample == scan->n_samples) {
      for (int i = 0; i < c->n_outputs; i++)
        burin_output_datum(
            c, i,
            layout.batched
                ? burin_joined(c, scan->n_samples, scan->outputs + i * scan->n_samples, 0, TRUE)
                : scan->outputs[i]);
      return;
    }
    start_sample(c, layout, scan);
  }
  gint64 step = scan->passes->iteration;
  for (int i = 0; i < layout.n_scanned; i++) {
    gboolean backward = entry(c, layout.batched ? "directions" : "scan_input_directions", i) != 0;
    feed_slice(c, scan->passes, layout.n_states + i, scan->inputs[layout.n_states + i],
               scanned_axis(c, layout, i) - layout.batched,
               backward ? scan->length - 1 - step : step);
  }
  burin_enter_graph(c, layout.graph, scan->passes->inputs, step);
}

static void
map_rule(BurinCall *c)
{
  BurinType **types = burin_new(c, BurinType *, c->n_inputs);
  for (int i = 0; i < c->n_inputs; i++) {
    BurinType *type = burin_type_of(c, &c->in[i]);
    types[i] = type && type->kind == BURIN_KIND_SEQUENCE ? type->item : type;
  }
  BurinFact **results =
      burin_infer_body(c, burin_setting_graph(c, "body", c->n_inputs, c->n_outputs), types);
  for (int i = 0; i < c->n_outputs; i++)
    burin_set_type(c, i,
                   burin_type_new(BURIN_KIND_SEQUENCE, BURIN_DTYPE_UNDEFINED,
                                  burin_fact_get_type(results[i]), -1, NULL));
}

static void
map(BurinCall *c)
{
  Passes *passes =
      c->state
          ? c->state
          : passes_new(c, burin_setting_graph(c, "body", c->n_inputs, c->n_outputs), c->n_outputs);
  gint64 length = burin_datum_as_container(c->in[0].datum)->n_items;
  if (c->results)
    collect(c, passes, 0);
  for (int i = 0; i < c->n_inputs; i++) {
    BurinContainer *items = burin_datum_as_container(c->in[i].datum);
    if (items)
      burin_match_sizes(c, burin_dim(length), burin_dim(items->n_items),
                        N_("the lengths of the sequences"));
    if (passes->iteration < length)
      feed(passes, i, items ? items->items[passes->iteration] : c->in[i].datum);
  }
  if (passes->iteration < length) {
    burin_enter_graph(c, passes->graph, passes->inputs, passes->iteration);
    return;
  }
  for (int i = 0; i < c->n_outputs; i++)
    burin_output_datum(c, i,
                       burin_own(c,
                                 burin_sequence_new(declared_result(passes, i), length,
                                                    (BurinDatum **)passes->lists[i]->pdata),
                                 (GDestroyNotify)burin_datum_unref));
}

const BurinOperator burin_control_operators[] = {
    {"If", if_rule, if_kernel, BURIN_RUNS_GRAPHS},
    {"Loop", loop_rule, loop, BURIN_RUNS_GRAPHS},
    {"Scan", scan_rule, scan_kernel, BURIN_RUNS_GRAPHS},
    {"SequenceMap", map_rule, map, BURIN_RUNS_GRAPHS},
    {NULL},
};

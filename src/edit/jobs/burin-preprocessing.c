/* Builds the nodes that turn a picture as it is given into what the model was made for. */
#include "edit/jobs/burin-preprocessing.h"

#include "edit/jobs/burin-job-report.h"
#include "edit/surgery/burin-surgery.h"
#include "inputs/burin-picture-note.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define N_COLOURS 3
#define IMAGENET_SCALE (1.0 / 255)

typedef struct {
  BurinValue *input;
  BurinType *former;
  BurinImageOptions noted; /* how pictures were to be read until now */
  BurinImageOptions wanted;
  BurinDType dtype;
  int channel_axis; /* in the former type; -1 if there is none, or if it is not known */
  gboolean swaps, transposes;
  BurinValue *result; /* of the last node so far */
  GPtrArray *changes;
} Preprocessing;

static gboolean
is_colour_axis(BurinDim size)
{
  return burin_dim_is(size, 1) || burin_dim_is(size, 3) || burin_dim_is(size, 4);
}

/* The first convolution that reads @value, whose weight tells of the channels; or NULL. */
static BurinNode *
find_convolution(BurinValue *value)
{
  for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
    BurinUse use = burin_value_get_uses(value)[i];
    if (use.index == 0 && burin_node_is(use.node, "Conv"))
      return use.node;
  }
  return NULL;
}

static char *
dup_note(BurinValue *input)
{
  return burin_picture_note_dup(burin_value_get_input(input));
}

BurinImageLayout
burin_input_find_picture_layout(BurinValue *input)
{
  const BurinType *type = burin_value_get_stored_type(input);
  g_autofree char *note = dup_note(input);
  BurinImageOptions noted;
  if (!burin_type_is_tensor(type) || type->rank < 3)
    return BURIN_LAYOUT_AUTOMATIC;
  if (burin_image_options_parse(note, &noted, NULL) && noted.layout != BURIN_LAYOUT_AUTOMATIC)
    return noted.layout;
  if (type->rank == 4 && find_convolution(input))
    return BURIN_LAYOUT_NCHW;
  BurinDim first = type->dims[type->rank - 3], last = type->dims[type->rank - 1];
  if (burin_dim_is(first, 1) && burin_dim_is(last, N_COLOURS))
    return BURIN_LAYOUT_NHWC;
  if (is_colour_axis(first))
    return BURIN_LAYOUT_NCHW;
  return is_colour_axis(last) ? BURIN_LAYOUT_NHWC : BURIN_LAYOUT_AUTOMATIC;
}

/* 0 if it is not known. */
static gint64
count_channels(const Preprocessing *self)
{
  if (self->channel_axis < 0)
    return self->former->rank == 2;
  BurinDim size = self->former->dims[self->channel_axis];
  if (burin_dim_is_constant(size) && size.value > 0)
    return size.value;
  BurinNode *convolution = find_convolution(self->input);
  BurinValue *kernel = convolution ? burin_node_get_input(convolution, 1) : NULL;
  BurinWeight *weight = kernel ? burin_value_get_weight(kernel) : NULL;
  const BurinType *type = weight ? burin_weight_get_tensor_type(weight) : NULL;
  return type && type->rank > 1 && burin_node_get_int(convolution, "group", 1) == 1
             ? type->dims[1].value
             : 0;
}

/* Options. */

static gboolean
parse_type(Preprocessing *self, const char *name, GError **error)
{
  self->dtype = burin_dtype_from_name(name);
  if ((burin_dtype_is_integer(self->dtype) && burin_dtype_bits(self->dtype) >= 8) ||
      (burin_dtype_is_float(self->dtype) && burin_dtype_bits(self->dtype) >= 16))
    return TRUE;
  return burin_fail_with(error, BURIN_ERROR_USAGE,
                         _("“%s” is no element type for pixels, as uint8 and float32 are"), name);
}

static gboolean
parse_options(Preprocessing *self, const char *text, GError **error)
{
  g_autofree char *lower = g_ascii_strdown(text, -1);
  g_auto(GStrv) items = g_strsplit(lower, ",", -1);
  g_autoptr(GString) shared = g_string_new(self->noted.bgr ? "order=bgr" : "");
  gboolean is_imagenet = FALSE;
  for (char **item = items; *item; item++) {
    g_strstrip(*item);
    if (g_str_has_prefix(*item, "size=") || g_str_has_prefix(*item, "fit="))
      return burin_fail_with(error, BURIN_ERROR_USAGE,
                             _("“%s” is for reading a file, and the input keeps its size; "
                               "resize-input changes that"),
                             *item);
    is_imagenet |= g_str_equal(*item, "imagenet");
    if (!g_str_has_prefix(*item, "type="))
      g_string_append_printf(shared, ",%s", *item);
    else if (!parse_type(self, *item + strlen("type="), error))
      return FALSE;
  }
  if (!burin_image_options_parse(shared->str, &self->wanted, error))
    return FALSE;
  if (is_imagenet && self->wanted.scale == 0)
    self->wanted.scale = IMAGENET_SCALE;
  return TRUE;
}

static gboolean
is_all(const double *colours, double number)
{
  return colours[0] == number && colours[1] == number && colours[2] == number;
}

static gboolean
scales(const Preprocessing *self)
{
  return self->wanted.scale != 0 && self->wanted.scale != 1;
}

static gboolean
computes(const Preprocessing *self)
{
  return scales(self) || !is_all(self->wanted.mean, 0) || !is_all(self->wanted.deviation, 1);
}

static gboolean
check_channels(Preprocessing *self, GError **error)
{
  const BurinImageOptions *wanted = &self->wanted;
  const char *name = burin_value_get_name(self->input);
  gint64 count = count_channels(self);
  gboolean tells_colours_apart = self->swaps || !is_all(wanted->mean, wanted->mean[0]) ||
                                 !is_all(wanted->deviation, wanted->deviation[0]);
  g_autofree char *type = burin_type_to_string(self->former);
  if ((wanted->layout != BURIN_LAYOUT_AUTOMATIC && self->channel_axis < 0) ||
      (tells_colours_apart && count == 0))
    return burin_fail(error,
                      _("“%s” is %s, which does not show 1, 3 or 4 channels before (NCHW) or after "
                        "(NHWC) the height and width"),
                      name, type);
  if (tells_colours_apart && count == 1)
    return burin_fail(error, _("“%s” is grey, so it has no order, and takes one mean and one std"),
                      name);
  if (tells_colours_apart && !is_colour_axis(burin_dim(count)))
    return burin_fail(error, _("“%s” is %s, whose channels are not red, green and blue"), name,
                      type);
  return TRUE;
}

/* Rounding or wrapping would give the model something else than it got. */
static gboolean
check_numbers(Preprocessing *self, GError **error)
{
  BurinDType former = self->former->dtype;
  gboolean fits = burin_dtype_is_integer(self->dtype) &&
                  burin_dtype_lowest(self->dtype) >= burin_dtype_lowest(former) &&
                  burin_dtype_highest(self->dtype) <= burin_dtype_highest(former);
  if (burin_dtype_is_float(former) || (fits && !computes(self)))
    return TRUE;
  return burin_fail(error,
                    _("the model takes “%s” as %s, which cannot hold scaled pixels or those of a "
                      "wider type"),
                    burin_value_get_name(self->input), burin_dtype_name(former));
}

/* Nodes. */

static BurinNode *
add_step(Preprocessing *self, const char *op_type, BurinValue *operand)
{
  BurinValue *inputs[] = {self->result, operand};
  BurinNode *node = burin_graph_add_node(burin_value_get_graph(self->input), NULL, op_type,
                                         operand ? 2 : 1, inputs);
  g_autofree char *name = g_strconcat("/preprocessing/", op_type, NULL);
  burin_object_set_text(node, BURIN_TEXT_NAME, name);
  self->result = burin_node_get_output(node, 0);
  return node;
}

static void
add_cast(Preprocessing *self, BurinDType from, BurinDType to)
{
  if (from == to)
    return;
  BurinNode *node = add_step(self, "Cast", NULL);
  g_autofree char *spelt = g_ascii_strup(burin_dtype_onnx_name(to), -1);
  burin_node_take_attribute(node, burin_node_get_opset(node) < 6
                                      ? burin_attribute_new_string("to", spelt)
                                      : burin_attribute_new_int("to", to));
  burin_job_note(self->changes, node, _("turns %s into %s"), burin_dtype_name(from),
                 burin_dtype_name(to));
}

/* Returns the type that the input gets. */
static BurinType *
add_transpose(Preprocessing *self)
{
  int rank = self->former->rank;
  BurinType *type = burin_type_new_tensor(self->dtype, rank, self->former->dims);
  if (!self->transposes)
    return type;
  gint64 order[BURIN_MAX_RANK];
  int turn = self->wanted.layout == BURIN_LAYOUT_NHWC ? 2 : 1, first = rank - 3;
  for (int axis = 0; axis < rank; axis++) {
    order[axis] = axis < first ? axis : first + (axis - first + turn) % 3;
    type->dims[order[axis]] = self->former->dims[axis];
  }
  BurinNode *node = add_step(self, "Transpose", NULL);
  burin_node_set_ints(node, "perm", rank, order);
  burin_job_note(self->changes, node, _("moves the channels to axis %d"), self->channel_axis);
  return type;
}

static void
add_swap(Preprocessing *self)
{
  static const gint64 order[] = {2, 1, 0, 3};
  BurinValue *indices = burin_graph_add_ints(burin_value_get_graph(self->input), "channel_order",
                                             count_channels(self), order);
  BurinNode *node = add_step(self, "Gather", indices);
  burin_node_take_attribute(node, burin_attribute_new_int("axis", self->channel_axis));
  burin_job_note(self->changes, node, "%s", _("swaps red and blue"));
}

typedef struct {
  const char *op_type, *name;
  const double *colours; /* red, green and blue */
  double neutral;
  gboolean spares_alpha;
} Arithmetic;

static BurinNode *
add_arithmetic(Preprocessing *self, Arithmetic step, BurinDType dtype)
{
  BurinGraph *graph = burin_value_get_graph(self->input);
  gint64 count = count_channels(self);
  gboolean is_uniform = is_all(step.colours, step.colours[0]) && !(step.spares_alpha && count == 4);
  /* Before opset 7, an operand is lined up by an attribute, and not by its trailing axes. */
  gboolean is_early = burin_graph_get_opset(graph, "") < 7;
  int rank = is_uniform ? 0 : is_early ? 1 : self->former->rank - self->channel_axis;
  gint64 dims[] = {count, 1, 1};
  double numbers[] = {step.colours[self->noted.bgr ? 2 : 0], step.colours[1],
                      step.colours[self->noted.bgr ? 0 : 2], step.neutral};
  float narrow[G_N_ELEMENTS(numbers)];
  burin_dtype_convert(BURIN_DTYPE_FLOAT64, numbers, BURIN_DTYPE_FLOAT32, narrow,
                      G_N_ELEMENTS(numbers));
  g_autoptr(BurinTensor) tensor = burin_tensor_new_copy(
      dtype, rank, dims, dtype == BURIN_DTYPE_FLOAT64 ? (void *)numbers : (void *)narrow);
  BurinNode *node =
      add_step(self, step.op_type, burin_graph_add_constant(graph, step.name, tensor));
  if (is_early)
    burin_node_take_attribute(node, burin_attribute_new_int("broadcast", 1));
  if (is_early && !is_uniform)
    burin_node_take_attribute(node, burin_attribute_new_int("axis", self->channel_axis));
  return node;
}

/* Halves would lose digits at each step, so those are rounded once, at the end. */
static void
add_normalisation(Preprocessing *self)
{
  const BurinImageOptions *wanted = &self->wanted;
  const double scale[] = {wanted->scale, wanted->scale, wanted->scale};
  BurinDType former = self->former->dtype;
  BurinDType dtype = former == BURIN_DTYPE_FLOAT64 ? former : BURIN_DTYPE_FLOAT32;
  add_cast(self, self->dtype, dtype);
  if (scales(self))
    burin_job_note(self->changes,
                   add_arithmetic(self, (Arithmetic){"Mul", "pixel_scale", scale, 1, FALSE}, dtype),
                   _("multiplies by %g"), wanted->scale);
  if (!is_all(wanted->mean, 0))
    burin_job_note(
        self->changes,
        add_arithmetic(self, (Arithmetic){"Sub", "pixel_mean", wanted->mean, 0, TRUE}, dtype), "%s",
        _("subtracts the mean"));
  if (!is_all(wanted->deviation, 1))
    burin_job_note(
        self->changes,
        add_arithmetic(self, (Arithmetic){"Div", "pixel_std", wanted->deviation, 1, TRUE}, dtype),
        "%s", _("divides by the deviation"));
  add_cast(self, dtype, former);
}

static void
hand_result_to_readers(Preprocessing *self, guint first_id, const BurinPassWatcher *watcher)
{
  const char *name = burin_value_get_name(self->input);
  g_autofree char *stem = g_strconcat(name, "_preprocessed", NULL);
  g_autofree char *unique = burin_model_dup_unique_name(burin_object_get_model(self->input), stem);
  burin_object_set_text(self->result, BURIN_TEXT_NAME, unique);
  /* Dropping a use moves the last one into its place, which this order has passed already. */
  for (guint i = burin_value_get_n_uses(self->input); i-- > 0;) {
    BurinUse use = burin_value_get_uses(self->input)[i];
    if (use.node && burin_object_get_id(use.node) < first_id)
      burin_node_set_input(use.node, use.index, self->result);
    if (use.output)
      burin_declaration_set_value(use.output, self->result);
    if (use.output && burin_declaration_get_graph(use.output) == burin_value_get_graph(self->input))
      burin_add_notice(watcher->notices,
                       _("The output “%s” is now called “%s”, as the input keeps that name."), name,
                       unique);
  }
  while (burin_value_get_info(self->input))
    burin_declaration_set_value(burin_value_get_info(self->input), self->result);
}

/* A picture file must reach the new input as it is, or it would be scaled or swapped twice. */
static void
leave_note(Preprocessing *self, BurinImageLayout layout)
{
  g_autoptr(GString) note = g_string_new(self->wanted.bgr ? "order=bgr" : "order=rgb");
  if (layout != BURIN_LAYOUT_AUTOMATIC)
    g_string_append(note, layout == BURIN_LAYOUT_NHWC ? ",layout=nhwc" : ",layout=nchw");
  if (self->wanted.scale != 0 || self->noted.scale != 0)
    g_string_append(note, ",scale=1");
  burin_picture_note_set(burin_value_get_input(self->input), note->str);
}

static gboolean
check_new_nodes(BurinModel *model, guint first_id, GError **error)
{
  BurinAnalysis *types = burin_model_get_proven_types(model);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(burin_model_get_graph(model))) {
    const GError *failure = burin_analysis_get_failure(types, node);
    if (burin_object_get_id(node) >= first_id && failure &&
        failure->code != BURIN_ERROR_UNSUPPORTED)
      return burin_fail(error, _("%s cannot do this at opset %d: %s"), burin_node_get_op_type(node),
                        burin_node_get_opset(node), failure->message);
  }
  return TRUE;
}

gboolean
burin_input_add_preprocessing(BurinValue *input, const char *options,
                              const BurinPassWatcher *watcher, GError **error)
{
  BurinModel *model = burin_object_get_model(input);
  const char *name = burin_value_get_name(input);
  g_autoptr(BurinType) former = burin_type_ref(burin_value_get_stored_type(input));
  if (!burin_type_is_tensor(former) ||
      !(burin_dtype_is_float(former->dtype) || burin_dtype_is_integer(former->dtype)))
    return burin_fail(error, _("“%s” is not declared as a tensor of numbers"), name);

  g_autoptr(GPtrArray) changes = burin_pass_changes_new();
  g_autofree char *note = dup_note(input);
  Preprocessing self = {.input = input,
                        .former = former,
                        .dtype = former->dtype,
                        .result = input,
                        .changes = changes};
  if (!burin_image_options_parse(note, &self.noted, error) || !parse_options(&self, options, error))
    return FALSE;
  BurinImageLayout layout = burin_input_find_picture_layout(input);
  self.channel_axis = layout == BURIN_LAYOUT_AUTOMATIC ? -1
                      : layout == BURIN_LAYOUT_NHWC    ? former->rank - 1
                                                       : former->rank - 3;
  self.swaps = self.wanted.bgr != self.noted.bgr;
  self.transposes = self.wanted.layout != BURIN_LAYOUT_AUTOMATIC && self.wanted.layout != layout;
  if (!check_channels(&self, error) || !check_numbers(&self, error))
    return FALSE;

  guint first_id = burin_model_get_n_ids(model);
  burin_graph_import_domain(burin_value_get_graph(input), "", 0);
  g_autoptr(BurinType) type = add_transpose(&self);
  if (self.swaps)
    add_swap(&self);
  if (computes(&self))
    add_normalisation(&self);
  else
    add_cast(&self, self.dtype, former->dtype);
  if (self.result == input)
    return burin_fail(error, _("“%s” takes such pictures already"), name);

  hand_result_to_readers(&self, first_id, watcher);
  burin_declaration_set_stored_type(burin_value_get_input(input), type);
  leave_note(&self, self.transposes ? self.wanted.layout : layout);
  if (!check_new_nodes(model, first_id, error))
    return FALSE;
  if (burin_dtype_is_integer(self.dtype) && burin_dtype_is_float(former->dtype) &&
      self.wanted.scale == 0 && self.noted.scale == 0 && fabs(self.wanted.deviation[0]) <= 1)
    burin_add_notice(watcher->notices, "%s",
                     _("The pixels are not scaled. Add scale=1/255 if the model expects 0 to 1."));
  g_autofree char *spelt = burin_type_to_string(type);
  burin_job_note(changes, input, _("takes %s"), spelt);
  /* The options say what was built, so only a preview needs the list. */
  if (watcher->changes)
    burin_job_hand_over(changes, watcher);
  return TRUE;
}

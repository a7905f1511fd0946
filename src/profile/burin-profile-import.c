/* Reads the JSON that ONNX Runtime writes with enable_profiling: a list of events, in microseconds.
 */

#include "profile/burin-profile-private.h"

#include "io/burin-disk-file.h"
#include "base/burin-text.h"
#include "base/burin-json.h"

#include <glib/gi18n-lib.h>

#define NODE_SUFFIX "_kernel_time"
#define MOST_FUSED_NODES 4
/* Optimisers rename much, but a profile in which less than this matches is of another model. */
#define LEAST_MATCHING_SHARE 0.1

typedef enum { RUN, NODE, DEVICE_KERNEL } EventKind;

typedef struct {
  EventKind kind;
  double start, end;
  gint64 thread;
  const char *name, *op_type, *provider; /* a device kernel has the name of its node's event */
  BurinProfileRow *row;
} Event;

typedef struct {
  BurinModel *model;
  BurinProfile *profile;
  GHashTable *nodes;   /* "GRAPH-ID:NAME" → BurinNode */
  GHashTable *rows;    /* "PARENT-ROW:NAME" → BurinProfileRow */
  GHashTable *devices; /* an event's name → the time of its kernels, as double * */
} Importer;

static const char *
get_text(JsonObject *object, const char *key)
{
  JsonNode *node = object != NULL ? json_object_get_member(object, key) : NULL;
  return node != NULL && json_node_get_value_type(node) == G_TYPE_STRING
             ? json_node_get_string(node)
             : "";
}

static double
get_number(JsonObject *object, const char *key)
{
  JsonNode *node = json_object_get_member(object, key);
  return node != NULL && JSON_NODE_HOLDS_VALUE(node) ? CLAMP(json_node_get_double(node), 0, 1e18)
                                                     : 0;
}

static void
read_event(JsonArray *array, guint index, JsonNode *node, gpointer events)
{
  if (!JSON_NODE_HOLDS_OBJECT(node))
    return;
  JsonObject *object = json_node_get_object(node);
  JsonNode *member = json_object_get_member(object, "args");
  JsonObject *args = member && JSON_NODE_HOLDS_OBJECT(member) ? json_node_get_object(member) : NULL;
  const char *category = get_text(object, "cat");
  Event event = {
      .kind = NODE,
      .start = get_number(object, "ts") / 1e3,
      .end = (get_number(object, "ts") + get_number(object, "dur")) / 1e3,
      .thread = (gint64)get_number(object, "tid"),
      .name = get_text(object, "name"),
      .op_type = get_text(args, "op_name"),
      .provider = get_text(args, "provider"),
  };
  if (g_str_equal(category, "Session") && g_str_equal(event.name, "model_run")) {
    event.kind = RUN;
  } else if (g_str_equal(category, "Kernel")) {
    event.kind = DEVICE_KERNEL;
    event.name = get_text(args, "parent_name");
  } else if (!g_str_equal(category, "Node") || !g_str_has_suffix(event.name, NODE_SUFFIX)) {
    return;
  }
  g_array_append_val((GArray *)events, event);
}

/* What encloses comes first. */
static int
compare_events(gconstpointer a, gconstpointer b)
{
  const Event *first = a;
  const Event *second = b;
  if (first->start != second->start)
    return first->start < second->start ? -1 : 1;
  if (first->kind != second->kind)
    return (int)first->kind - (int)second->kind;
  return (first->end < second->end) - (first->end > second->end);
}

static char *
make_key(BurinGraph *graph, const char *name)
{
  return g_strdup_printf("%u:%s", burin_object_get_id(graph), name);
}

/* ONNX Runtime turns Constant nodes into weights, and calls a node without a name by its operator
 * and its place among the others. */
static void
index_nodes(Importer *self)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(self->model);
  for (guint i = 0; i < graphs->len; i++) {
    guint place = 0;
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i])) {
      if (burin_node_is(node, "Constant"))
        continue;
      g_autofree char *made = g_strdup_printf("%s_%u", burin_node_get_op_type(node), place++);
      const char *name = burin_node_get_name(node);
      g_hash_table_insert(self->nodes, make_key(graphs->pdata[i], name[0] ? name : made), node);
    }
  }
}

static BurinNode *
find_named(Importer *self, BurinGraph *graph, const char *name)
{
  g_autofree char *key = make_key(graph, name);
  return g_hash_table_lookup(self->nodes, key);
}

static BurinNode *
find_in_graph(Importer *self, BurinGraph *graph, const char *name, const char *op_type)
{
  /* A fused node may keep the name of its first part: FusedConv that of a Conv. */
  BurinNode *node = find_named(self, graph, name);
  if (node != NULL && strstr(op_type, burin_node_get_op_type(node)) != NULL)
    return node;

  /* Or it adds the optimiser's name to it, as in "fc/MatMul/MatMulAddFusion". */
  g_autofree char *stem = g_strdup(name);
  for (char *cut; (cut = strrchr(stem, '/')) != NULL && node == NULL;) {
    *cut = '\0';
    node = find_named(self, graph, stem);
  }
  if (node != NULL && strlen(stem) < strlen(name))
    return node;

  /* The layout optimiser names a node after the output of the last one that it took in. */
  if (!g_str_has_suffix(name, "_nchwc"))
    return NULL;
  g_autofree char *output = g_strndup(name, strlen(name) - strlen("_nchwc"));
  BurinValue *value = burin_graph_find_value(graph, output);
  for (int hops = 0; hops < MOST_FUSED_NODES && value != NULL; hops++) {
    node = burin_value_get_producer(value);
    if (node == NULL || burin_node_is(node, op_type))
      return node;
    value = burin_node_get_input(node, 0);
  }
  return NULL;
}

static BurinProfileRow *
get_row(Importer *self, const Event *event, const Event *parent)
{
  g_autofree char *key =
      g_strdup_printf("%p:%s:%s", parent ? (void *)parent->row : NULL, event->op_type, event->name);
  BurinProfileRow *row = g_hash_table_lookup(self->rows, key);
  if (row != NULL)
    return row;

  g_autofree char *name = g_strndup(event->name, strlen(event->name) - strlen(NODE_SUFFIX));
  BurinNode *node = NULL;
  if (parent == NULL) {
    node = find_in_graph(self, burin_model_get_graph(self->model), name, event->op_type);
  } else if (parent->row->node_id != 0) {
    BurinNode *owner = burin_model_lookup(self->model, parent->row->node_id);
    for (guint i = 0; node == NULL && burin_node_get_subgraph(owner, i) != NULL; i++)
      node = find_in_graph(self, burin_node_get_subgraph(owner, i), name, event->op_type);
  }
  row = burin_profile_add_row(self->profile, BURIN_BY_NODE, name, event->op_type,
                              node != NULL ? burin_object_get_id(node) : 0);
  row->provider = g_strdup(event->provider);
  g_hash_table_insert(self->rows, g_steal_pointer(&key), row);
  return row;
}

static gboolean
has_subgraphs(const Event *event)
{
  return g_strv_contains((const char *[]){"If", "Loop", "Scan", "SequenceMap", "BeamSearch",
                                          "GreedySearch", "Sampling", NULL},
                         event->op_type);
}

static void
add_node_event(Importer *self, Event *event, GPtrArray *open, double run_start)
{
  const Event *parent = NULL;
  guint depth = 0;
  for (guint i = open->len; i-- > 0;) {
    const Event *outer = open->pdata[i];
    if (outer->end < event->end && outer->end <= event->start) {
      g_ptr_array_remove_index(open, i);
    } else if (outer->thread == event->thread && outer->end > event->start) {
      parent = parent != NULL ? parent : outer;
      depth++;
    }
  }

  double duration = event->end - event->start;
  event->row = get_row(self, event, parent);
  event->row->calls++;
  if (parent != NULL)
    parent->row->time -= duration;
  /* For a node on a GPU, the event itself times only the launch. */
  double *device_time = g_hash_table_lookup(self->devices, event->name);
  event->row->time += device_time != NULL ? *device_time : duration;
  if (device_time != NULL)
    *device_time = 0;

  if (has_subgraphs(event))
    g_ptr_array_add(open, event);
  BurinProfileSpan span = {
      .row = event->row,
      .depth = depth,
      .start = event->start - run_start,
      .duration = duration,
  };
  if (self->profile->spans->len < BURIN_MAX_SPANS)
    g_array_append_val(self->profile->spans, span);
}

static void
add_device_event(Importer *self, const Event *event)
{
  if (!g_hash_table_contains(self->devices, event->name))
    g_hash_table_insert(self->devices, (gpointer)event->name, g_new0(double, 1));
  *(double *)g_hash_table_lookup(self->devices, event->name) += event->end - event->start;
}

static gboolean
add_events(Importer *self, GArray *events, GError **error)
{
  Event *at = (Event *)events->data;
  g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < events->len; i++)
    if (at[i].kind == RUN)
      g_array_append_val(runs, i);
  if (runs->len == 0)
    return burin_fail(error, _("it is not an ONNX Runtime profile, or no run was made before the "
                               "profiling ended"));

  const Event *warm_up = &at[g_array_index(runs, guint, 0)];
  if (runs->len > 1)
    self->profile->warm_up = warm_up->end - warm_up->start;
  guint first = g_array_index(runs, guint, runs->len > 1);
  for (guint i = first; i < events->len; i++)
    if (at[i].kind == DEVICE_KERNEL)
      add_device_event(self, &at[i]);

  g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(double));
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  double run_start = 0;
  for (guint i = first; i < events->len; i++) {
    if (at[i].kind == NODE) {
      add_node_event(self, &at[i], open, run_start);
    } else if (at[i].kind == RUN) {
      run_start = at[i].start;
      g_array_append_vals(samples, &(double){at[i].end - at[i].start}, 1);
      g_array_set_size(self->profile->spans, 0);
    }
  }

  /* Times are whole microseconds, so the parts can add up to more than what encloses them. */
  GPtrArray *rows = self->profile->rows[BURIN_BY_NODE];
  for (guint i = 0; i < rows->len; i++)
    ((BurinProfileRow *)rows->pdata[i])->time = MAX(((BurinProfileRow *)rows->pdata[i])->time, 0);
  burin_profile_finish(self->profile, self->model, samples->len, samples, 1);
  return TRUE;
}

static gboolean
check_model(const BurinProfile *profile, GError **error)
{
  GPtrArray *rows = profile->rows[BURIN_BY_NODE];
  guint n_matched = rows->len - profile->n_unmatched;
  if (rows->len == 0)
    return burin_fail(error, _("it holds no times of nodes"));
  if (n_matched >= LEAST_MATCHING_SHARE * rows->len)
    return TRUE;

  /* A provider that compiles the graph, as TensorRT does, names the result after itself. */
  const BurinProfileRow *slowest = rows->pdata[0];
  const char *end = strstr(slowest->provider, "ExecutionProvider");
  g_autofree char *provider = g_strndup(slowest->provider, end ? end - slowest->provider : 0);
  if (provider[0] != '\0' && strcasestr(slowest->name, provider) != NULL)
    return TRUE;
  return burin_fail(error,
                    _("it seems to be of another model, since %u of its %u nodes are in this one. "
                      "Its slowest is “%s” (%s)"),
                    n_matched, rows->len, slowest->name, slowest->op_type);
}

static JsonNode *
parse(const char *path, GError **error)
{
  g_autoptr(GBytes) bytes = burin_read_file(path, error);
  g_autofree char *text = bytes != NULL ? burin_text_decode(bytes, error) : NULL;
  if (text == NULL)
    return NULL;
  g_strstrip(text);
  if (text[0] == '\0' || (text[0] == '[' && !g_str_has_suffix(text, "]"))) {
    burin_fail(error, _("it is truncated. ONNX Runtime completes it in end_profiling()"));
    return NULL;
  }
  JsonNode *root = burin_json_parse(text, FALSE, error);
  if (root == NULL)
    g_prefix_error(error, _("it is truncated, or not JSON: "));
  return root;
}

BurinProfile *
burin_profile_import(BurinModel *snapshot, const char *path, GError **error)
{
  g_autoptr(JsonNode) root = parse(path, error);
  g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
  if (root != NULL && JSON_NODE_HOLDS_ARRAY(root))
    json_array_foreach_element(json_node_get_array(root), read_event, events);
  g_array_sort(events, compare_events);

  g_autoptr(BurinProfile) profile = burin_profile_new();
  g_autoptr(GHashTable) nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) devices = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  Importer self = {
      .model = snapshot,
      .profile = profile,
      .nodes = nodes,
      .rows = rows,
      .devices = devices,
  };
  profile->is_imported = TRUE;
  index_nodes(&self);
  if (root != NULL && add_events(&self, events, error) && check_model(profile, error))
    return g_steal_pointer(&profile);

  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("Cannot import “%s”: "), name);
  return NULL;
}

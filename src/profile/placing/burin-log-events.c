/* Reads a profile's JSON one event at a time, since the whole as a tree takes ten times its size.
 */

#include "profile/placing/burin-log-events.h"

#include "base/burin-error.h"
#include "base/burin-json.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define NODE_SUFFIX "_kernel_time"
#define BLANKS " \t\r\n"

static const char *
get_text(JsonObject *object, const char *key)
{
  JsonNode *node = object != NULL ? json_object_get_member(object, key) : NULL;
  return node != NULL && json_node_get_value_type(node) == G_TYPE_STRING
             ? json_node_get_string(node)
             : "";
}

/* NaN unless it is a number. */
static double
get_number(JsonObject *object, const char *key)
{
  JsonNode *node = json_object_get_member(object, key);
  GType type = node != NULL ? json_node_get_value_type(node) : G_TYPE_NONE;
  return type == G_TYPE_INT64 || type == G_TYPE_DOUBLE ? CLAMP(json_node_get_double(node), 0, 1e18)
                                                       : NAN;
}

/* From [{"float": [1, 3]}] to {"float[1,3]"}. */
static GStrv
dup_types(JsonObject *args, const char *key)
{
  g_autoptr(GStrvBuilder) types = g_strv_builder_new();
  JsonNode *member = args != NULL ? json_object_get_member(args, key) : NULL;
  JsonArray *list = member && JSON_NODE_HOLDS_ARRAY(member) ? json_node_get_array(member) : NULL;

  for (guint i = 0; list != NULL && i < json_array_get_length(list); i++) {
    JsonNode *item = json_array_get_element(list, i);
    if (!JSON_NODE_HOLDS_OBJECT(item))
      continue;

    JsonObjectIter iter;
    const char *element;
    JsonNode *shape;
    json_object_iter_init(&iter, json_node_get_object(item));
    if (json_object_iter_next(&iter, &element, &shape)) {
      g_autofree char *sizes = json_to_string(shape, FALSE);
      g_autofree char *type = g_strconcat(element, sizes, NULL);
      g_strv_builder_add(types, type);
    }
  }
  return g_strv_builder_end(types);
}

/* The comma or the bracket that follows an element of an array, or else the end of the text. */
static const char *
find_element_end(const char *at)
{
  gboolean is_quoted = FALSE;

  for (gint64 depth = 0; *at != '\0'; at++) {
    if (*at == '"')
      is_quoted = !is_quoted;
    else if (is_quoted)
      at += at[0] == '\\' && at[1] != '\0';
    else if (depth == 0 && (*at == ',' || *at == ']'))
      break;
    else
      depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
  }
  return at;
}

static JsonNode *
parse_element(const char *start, const char *end, GError **error)
{
  g_autofree char *text = g_strndup(start, end - start);
  return burin_json_parse(text, FALSE, error);
}

static JsonObject *
get_args(JsonObject *event)
{
  JsonNode *args = json_object_get_member(event, "args");
  return args != NULL && JSON_NODE_HOLDS_OBJECT(args) ? json_node_get_object(args) : NULL;
}

void
burin_log_event_describe_kernel(const BurinLogEvent *event, BurinLoggedKernel *kernel)
{
  g_autoptr(JsonNode) node = parse_element(event->json, find_element_end(event->json), NULL);
  JsonObject *args = get_args(json_node_get_object(node));

  g_free(kernel->provider);
  g_strfreev(kernel->input_types);
  g_strfreev(kernel->output_types);
  kernel->provider = g_strdup(get_text(args, "provider"));
  kernel->input_types = dup_types(args, "input_type_shape");
  kernel->output_types = dup_types(args, "output_type_shape");
  g_ascii_string_to_signed(event->node_index, 10, 0, G_MAXINT, &kernel->node_index, NULL);
}

static void
add_event(GArray *events, JsonObject *object, const char *json, GStringChunk *strings)
{
  JsonObject *args = get_args(object);
  const char *category = get_text(object, "cat");
  const char *name = get_text(object, "name");
  BurinLogEventKind kind = BURIN_LOG_NODE;

  if (g_str_equal(category, "Session") && g_str_equal(name, "model_run")) {
    kind = BURIN_LOG_RUN;
  } else if (g_str_equal(category, "Kernel")) {
    kind = BURIN_LOG_DEVICE;
    name = get_text(args, "parent_name");
  } else if (!g_str_equal(category, "Node") || !g_str_has_suffix(name, NODE_SUFFIX)) {
    return;
  }

  gsize ending = g_str_has_suffix(name, NODE_SUFFIX) ? strlen(NODE_SUFFIX) : 0;
  g_autofree char *stem = g_strndup(name, strlen(name) - ending);
  BurinLogEvent event = {
      .kind = kind,
      .start = get_number(object, "ts") / 1e3,
      .end = (get_number(object, "ts") + get_number(object, "dur")) / 1e3,
      .thread = (gint64)fmax(get_number(object, "tid"), 0),
      .name = g_string_chunk_insert_const(strings, stem),
      .op_type = g_string_chunk_insert_const(strings, get_text(args, "op_name")),
      .node_index = g_string_chunk_insert_const(strings, get_text(args, "node_index")),
      .json = json,
  };
  g_array_append_val(events, event);
}

/* @at is behind the opening bracket. */
static gboolean
read_array(const char *at, GArray *events, GStringChunk *strings, GError **error)
{
  for (guint number = 1;; number++) {
    const char *start = at + strspn(at, BLANKS);
    const char *end = find_element_end(start);
    if (*end == '\0')
      return burin_fail(error, _("it is truncated. ONNX Runtime completes it in end_profiling()"));

    if (start < end) {
      g_autoptr(JsonNode) node = parse_element(start, end, error);
      if (node == NULL) {
        g_prefix_error(error, _("its event %u is not JSON: "), number);
        return FALSE;
      }
      if (JSON_NODE_HOLDS_OBJECT(node))
        add_event(events, json_node_get_object(node), start, strings);
      if (events->len > 0 && isnan(g_array_index(events, BurinLogEvent, events->len - 1).end))
        return burin_fail(error, _("its event %u lacks the numbers “ts” and “dur”"), number);
    }
    at = end + 1;
    if (*end == ']')
      return at[strspn(at, BLANKS)] == '\0' ||
             burin_fail(error, _("something follows its list of events"));
  }
}

/* What encloses comes first. */
static int
compare_events(gconstpointer a, gconstpointer b)
{
  const BurinLogEvent *first = a;
  const BurinLogEvent *second = b;
  if (first->start != second->start)
    return first->start < second->start ? -1 : 1;
  if (first->kind != second->kind)
    return (int)first->kind - (int)second->kind;
  return (first->end < second->end) - (first->end > second->end);
}

GArray *
burin_log_events_read(const char *text, GStringChunk *strings, GError **error)
{
  g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(BurinLogEvent));
  const char *start = text + strspn(text, BLANKS);

  /* Anything but a list holds no events. An empty file is a list that was never written. */
  if (*start == '[' || *start == '\0')
    if (!read_array(start + (*start == '['), events, strings, error))
      return NULL;
  g_array_sort(events, compare_events);
  return g_steal_pointer(&events);
}

/* Reads and writes an arrangement as JSON. */
#include "arrangement/burin-arrangement-file.h"

#include "base/burin-json.h"
#include "base/burin-text.h"
#include "io/burin-output-file.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define VERSION_KEY "burin-arrangement"
#define VERSION 1
#define MAX_FILE_BYTES (64 << 20)
#define MAX_SERIAL 1000000000
/* Names may be any bytes, and JSON holds only text. So stray bytes, and "%" itself, become %XX. */
#define KEPT_IN_NAMES " !\"#$&'()*+,/:;<=>?@[\\]^`{|}"

static const char *const kind_names[BURIN_N_PIN_KINDS] = {"move", "note", "group"};

static const struct {
  const char *key;
  gsize offset;
} anchor_fields[] = {
    {"graph", offsetof(BurinAnchor, graph)}, {"op", offsetof(BurinAnchor, op)},
    {"node", offsetof(BurinAnchor, node)},   {"value", offsetof(BurinAnchor, value)},
    {"scope", offsetof(BurinAnchor, scope)},
};

char *
burin_arrangement_dup_path(const char *model_path)
{
  return g_strconcat(model_path, ".burin", NULL);
}

static void
write_anchor(JsonBuilder *json, const BurinAnchor *anchor)
{
  burin_json_begin_object(json, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(anchor_fields); i++) {
    const char *name = G_STRUCT_MEMBER(char *, anchor, anchor_fields[i].offset);
    g_autofree char *escaped = name != NULL ? g_uri_escape_string(name, KEPT_IN_NAMES, TRUE) : NULL;

    if (escaped != NULL)
      burin_json_add_text(json, anchor_fields[i].key, escaped);
  }
  if (anchor->is_gone)
    burin_json_add_boolean(json, "gone", TRUE);
  json_builder_end_object(json);
}

char *
burin_arrangement_to_json(const BurinArrangement *self)
{
  g_autoptr(JsonBuilder) json = json_builder_new();

  burin_json_begin_object(json, NULL);
  burin_json_add_int(json, VERSION_KEY, VERSION);
  burin_json_begin_array(json, "pins");
  for (guint i = 0; i < self->pins->len; i++) {
    const BurinPin *pin = self->pins->pdata[i];

    burin_json_begin_object(json, NULL);
    burin_json_add_text(json, "kind", kind_names[pin->kind]);
    burin_json_add_int(json, "number", pin->serial);
    if (pin->kind != BURIN_PIN_MOVE)
      burin_json_add_text(json, "text", pin->text);
    if (pin->kind != BURIN_PIN_GROUP) {
      burin_json_add_int(json, "across", lroundf(pin->offset.across));
      burin_json_add_int(json, "along", lroundf(pin->offset.along));
    }
    burin_json_begin_array(json, "on");
    for (guint a = 0; a < pin->anchors->len; a++)
      write_anchor(json, burin_pin_anchor(pin, a));
    json_builder_end_array(json);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
  json_builder_end_object(json);
  return burin_json_to_string(json, TRUE);
}

gboolean
burin_arrangement_save(const BurinArrangement *self, const char *model_path, GError **error)
{
  g_autofree char *path = burin_arrangement_dup_path(model_path);
  g_autoptr(GFile) file = g_file_new_for_path(path);

  if (self->pins->len == 0)
    return !g_file_query_exists(file, NULL) || g_file_delete(file, NULL, error);

  g_autofree char *text = burin_arrangement_to_json(self);

  return burin_write_file(path, text, strlen(text), error);
}

/* These leave their result as it is for a missing member, and fail for one of another type. */
static gboolean
read_text(JsonObject *object, const char *key, const char **text, GError **error)
{
  JsonNode *member = json_object_get_member(object, key);

  if (member == NULL)
    return TRUE;
  if (json_node_get_value_type(member) != G_TYPE_STRING)
    return burin_fail(error, _("“%s” should be a text"), key);
  *text = json_node_get_string(member);
  return TRUE;
}

static gboolean
read_number(JsonObject *object, const char *key, double limit, double *number, GError **error)
{
  JsonNode *member = json_object_get_member(object, key);

  if (member == NULL)
    return TRUE;

  GType type = json_node_get_value_type(member);

  if ((type != G_TYPE_INT64 && type != G_TYPE_DOUBLE) || fabs(json_node_get_double(member)) > limit)
    return burin_fail(error, _("“%s” should be a number of at most %.0f"), key, limit);
  *number = json_node_get_double(member);
  return TRUE;
}

/* NULL unless it is a list of objects. */
static JsonArray *
get_objects(JsonObject *object, const char *key, GError **error)
{
  JsonNode *member = json_object_get_member(object, key);
  JsonArray *array =
      member != NULL && JSON_NODE_HOLDS_ARRAY(member) ? json_node_get_array(member) : NULL;

  for (guint i = 0; array != NULL && i < json_array_get_length(array); i++)
    if (!JSON_NODE_HOLDS_OBJECT(json_array_get_element(array, i)))
      array = NULL;
  if (array == NULL)
    burin_fail(error, _("“%s” should be a list of objects"), key);
  return array;
}

static gboolean
read_anchor(JsonObject *object, BurinPin *pin, GError **error)
{
  g_array_append_val(pin->anchors, ((BurinAnchor){0}));

  BurinAnchor *anchor = burin_pin_anchor(pin, pin->anchors->len - 1);
  JsonNode *gone = json_object_get_member(object, "gone");

  anchor->is_gone = gone != NULL && JSON_NODE_HOLDS_VALUE(gone) && json_node_get_boolean(gone);
  for (guint i = 0; i < G_N_ELEMENTS(anchor_fields); i++) {
    const char *escaped = NULL;

    if (!read_text(object, anchor_fields[i].key, &escaped, error))
      return FALSE;

    char *name = g_uri_unescape_string(escaped, NULL);

    if (name == NULL && escaped != NULL)
      return burin_fail(error, _("a “%%” in the name “%s” should be written “%%25”"), escaped);
    G_STRUCT_MEMBER(char *, anchor, anchor_fields[i].offset) = name;
  }
  return TRUE;
}

static gboolean
read_pin(JsonObject *object, BurinArrangement *self, GError **error)
{
  const char *kind_name = "";
  const char *text = "";
  double serial = 0;
  double across = 0;
  double along = 0;
  BurinPinKind kind = 0;

  if (!read_text(object, "kind", &kind_name, error) || !read_text(object, "text", &text, error) ||
      !read_number(object, "number", MAX_SERIAL, &serial, error) ||
      !read_number(object, "across", BURIN_MAX_OFFSET, &across, error) ||
      !read_number(object, "along", BURIN_MAX_OFFSET, &along, error))
    return FALSE;
  while (kind < BURIN_N_PIN_KINDS && !g_str_equal(kind_name, kind_names[kind]))
    kind++;
  if (kind == BURIN_N_PIN_KINDS)
    return burin_fail(error, _("“kind” should be move, note or group"));

  JsonArray *anchors = get_objects(object, "on", error);

  if (anchors == NULL)
    return FALSE;
  if (kind != BURIN_PIN_GROUP ? json_array_get_length(anchors) != 1
                              : json_array_get_length(anchors) == 0)
    return burin_fail(error, _("“on” should name one thing, or the nodes of a group"));

  BurinPin *pin = burin_arrangement_add_pin(self, kind, NULL, text);

  pin->serial = MAX(pin->serial, serial);
  pin->offset = (BurinOffset){across, along};
  for (guint i = 0; i < json_array_get_length(anchors); i++)
    if (!read_anchor(json_array_get_object_element(anchors, i), pin, error))
      return FALSE;
  return TRUE;
}

static gboolean
read_json(JsonNode *root, BurinArrangement *self, GError **error)
{
  JsonObject *object = JSON_NODE_HOLDS_OBJECT(root) ? json_node_get_object(root) : NULL;
  double version = 0;

  if (object == NULL || !read_number(object, VERSION_KEY, MAX_SERIAL, &version, NULL) ||
      version < 1)
    return burin_fail(error, _("“burin-arrangement” should be its version, a number"));
  if (version > VERSION)
    return burin_fail_with(error, BURIN_ERROR_UNSUPPORTED, _("a later Burin has written it"));

  JsonArray *pins = get_objects(object, "pins", error);

  for (guint i = 0; pins != NULL && i < json_array_get_length(pins); i++) {
    if (!read_pin(json_array_get_object_element(pins, i), self, error)) {
      g_prefix_error(error, _("in pin %u, "), i + 1);
      return FALSE;
    }
  }
  return pins != NULL;
}

static gboolean
read_file(GFile *file, BurinArrangement *self, GError **error)
{
  g_autoptr(GFileInfo) info =
      g_file_query_info(file, "standard::type,standard::size", 0, NULL, error);

  if (info == NULL)
    return FALSE;
  if (g_file_info_get_file_type(info) != G_FILE_TYPE_REGULAR ||
      g_file_info_get_size(info) > MAX_FILE_BYTES)
    return burin_fail_with(error, BURIN_ERROR_LIMIT, _("it is not a file of at most %d MB"),
                           MAX_FILE_BYTES >> 20);

  g_autoptr(GBytes) bytes = g_file_load_bytes(file, NULL, NULL, error);
  g_autofree char *text = bytes != NULL ? burin_text_decode(bytes, error) : NULL;
  g_autoptr(JsonNode) root = text != NULL ? burin_json_parse(text, FALSE, error) : NULL;

  return root != NULL && read_json(root, self, error);
}

BurinArrangement *
burin_arrangement_load(const char *model_path, BurinModel *model, GError **error)
{
  g_autoptr(BurinArrangement) self = burin_arrangement_new();
  g_autofree char *path = burin_arrangement_dup_path(model_path);
  g_autoptr(GFile) file = g_file_new_for_path(path);

  if (g_file_query_exists(file, NULL) && !read_file(file, self, error)) {
    g_autofree char *name = g_filename_display_name(path);

    g_prefix_error(error, _("The notes and positions in “%s” cannot be read: "), name);
    return NULL;
  }
  burin_arrangement_attach(self, model, NULL);
  return g_steal_pointer(&self);
}

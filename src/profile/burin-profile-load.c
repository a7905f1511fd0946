/* Reads back the JSON of a profile that Burin has written, to compare a later one with it. */

#include "profile/burin-profile-private.h"

#include "base/burin-json.h"
#include "base/burin-text.h"
#include "io/burin-disk-file.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static JsonNode *
get_member(JsonNode *object, const char *key, JsonNodeType type)
{
  JsonNode *member = object != NULL && JSON_NODE_HOLDS_OBJECT(object)
                         ? json_object_get_member(json_node_get_object(object), key)
                         : NULL;
  return member != NULL && JSON_NODE_TYPE(member) == type ? member : NULL;
}

/* NULL if it is no string. */
static const char *
as_text(JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_string(node) : NULL;
}

static const char *
get_text(JsonNode *object, const char *key)
{
  return as_text(get_member(object, key, JSON_NODE_VALUE));
}

/* NaN unless it is a finite number from 0 on. */
static double
get_amount(JsonNode *object, const char *key)
{
  JsonNode *member = get_member(object, key, JSON_NODE_VALUE);
  GType type = member != NULL ? json_node_get_value_type(member) : G_TYPE_NONE;
  double amount = type == G_TYPE_DOUBLE || type == G_TYPE_INT64 ? json_node_get_double(member) : -1;
  return isfinite(amount) && amount >= 0 ? amount : NAN;
}

static gboolean
read_timing(JsonNode *run, BurinTiming *timing)
{
  double repeat = get_amount(run, "repeat");
  double number = get_amount(run, "number");
  if (!(repeat >= 1 && repeat <= G_MAXUINT && number <= G_MAXUINT))
    return FALSE;

  *timing = (BurinTiming){
      .average = get_amount(run, "average_ms"),
      .median = get_amount(run, "median_ms"),
      .deviation = get_amount(run, "deviation_ms"),
      .minimum = get_amount(run, "min_ms"),
      .maximum = get_amount(run, "max_ms"),
      .repeat = (guint)repeat,
      .number = (guint)number,
  };
  return !isnan(timing->average + timing->median + timing->deviation + timing->minimum +
                timing->maximum);
}

/* Where "nodes" is left out, the row is of the node of its own name. */
static gboolean
read_node_names(JsonNode *item, BurinProfileRow *row)
{
  JsonNode *member = get_member(item, "nodes", JSON_NODE_ARRAY);
  if (member == NULL)
    g_ptr_array_add(row->node_names, g_strdup(row->name));
  for (guint i = 0; member != NULL && i < json_array_get_length(json_node_get_array(member)); i++) {
    const char *name = as_text(json_array_get_element(json_node_get_array(member), i));
    if (name == NULL)
      return FALSE;
    g_ptr_array_add(row->node_names, g_strdup(name));
  }
  return TRUE;
}

static gboolean
read_row(BurinProfile *self, BurinGrouping grouping, JsonNode *item)
{
  const char *op_type = get_text(item, "op_type");
  const char *name = grouping == BURIN_BY_OP_TYPE ? op_type : get_text(item, "name");
  const char *title = get_text(item, "title");
  if (name == NULL || (op_type == NULL && grouping != BURIN_BY_SCOPE))
    return FALSE;

  BurinProfileRow *row = burin_profile_add_row(self, grouping, name, op_type);
  row->time = get_amount(item, "total_ms");
  row->calls = get_amount(item, "count");
  for (BurinKernelRole role = 0; role < BURIN_N_ROLES; role++)
    if (g_strcmp0(get_text(item, "role"), burin_kernel_role_name(role)) == 0)
      row->role = role;
  if (title != NULL) {
    g_free(row->title);
    row->title = g_strdup(title);
  }
  self->node_time += grouping == BURIN_BY_NODE ? row->time : 0;
  return !isnan(row->time + row->calls) &&
         (grouping != BURIN_BY_NODE || read_node_names(item, row));
}

static gboolean
read_profile(BurinProfile *self, JsonNode *root, GError **error)
{
  if (JSON_NODE_HOLDS_ARRAY(root))
    return burin_fail(error, _("it is a runtime’s own profile. Import it with the model that it is "
                               "of, and save the table as JSON"));
  if (get_amount(root, "version") > BURIN_PROFILE_VERSION)
    return burin_fail(error, _("a later version of Burin wrote it"));
  if (!read_timing(get_member(root, "run", JSON_NODE_OBJECT), &self->timing))
    return burin_fail(error, _("it is no profile of Burin’s, since “%s” is missing or faulty"),
                      "run");

  self->runtime = g_strdup(get_text(root, "runtime"));
  self->warm_up = get_amount(root, "warm_up_ms");
  /* Only a runtime's profile lists the unmatched, and only a measured one knows this cost. */
  self->is_imported = get_member(root, "unmatched", JSON_NODE_ARRAY) != NULL &&
                      get_member(root, "timer_overhead", JSON_NODE_VALUE) == NULL;
  if (self->is_imported && self->runtime == NULL)
    self->runtime = g_strdup("ONNX Runtime");

  for (BurinGrouping grouping = 0; grouping < BURIN_N_GROUPINGS; grouping++) {
    JsonNode *rows = get_member(root, burin_grouping_key(grouping), JSON_NODE_ARRAY);
    gboolean is_sound = rows != NULL;
    for (guint i = 0; is_sound && i < json_array_get_length(json_node_get_array(rows)); i++)
      is_sound = read_row(self, grouping, json_array_get_element(json_node_get_array(rows), i));
    if (!is_sound)
      return burin_fail(error, _("it is no profile of Burin’s, since “%s” is missing or faulty"),
                        burin_grouping_key(grouping));
  }
  return TRUE;
}

BurinProfile *
burin_profile_load(const char *path, GError **error)
{
  g_autoptr(BurinProfile) profile = burin_profile_new();
  g_autoptr(GBytes) bytes = burin_read_file(path, error);
  g_autofree char *text = bytes != NULL ? burin_text_decode(bytes, error) : NULL;
  g_autoptr(JsonNode) root = text != NULL ? burin_json_parse(text, FALSE, error) : NULL;

  if (root != NULL && read_profile(profile, root, error))
    return g_steal_pointer(&profile);

  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("Cannot compare with “%s”: "), name);
  return NULL;
}

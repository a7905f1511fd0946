/* Pairs a decoder's inputs with its outputs, by their names and by the wiring between them. Where
 * the two disagree, or neither decides, it is left to the user. */

#include "generation/burin-pairing.h"

#include "inputs/burin-token-inputs.h"

#include <glib/gi18n-lib.h>

#define MAX_HOPS 6
#define MOST_LISTED 4
#define MOST_INPUTS_GUESSED_FROM 200

G_DEFINE_QUARK(burin - pairing - error - quark, burin_pairing_error)

typedef struct {
  BurinModel *model;
  const BurinInputs *inputs;
  GHashTable *stated;
  GPtrArray *outputs; /* BurinValue */
  GPtrArray *stems;   /* of their names */
  GArray *feeds;
  const BurinInput *ids;
} Pairer;

static BurinFeed *
get_feed(const Pairer *self, guint index)
{
  return &g_array_index(self->feeds, BurinFeed, index);
}

static void
feed_clear(gpointer data)
{
  g_array_unref(((BurinFeed *)data)->choices);
}

/* What is left of a name without the words for before and after: "0.key" for both
 * past_key_values.0.key and present.0.key. */
static char *
dup_stem(const char *name)
{
  static const char *const times[] = {"past",     "present", "new", "old",   "next",   "prev",
                                      "previous", "in",      "out", "input", "output", "updated",
                                      "cache",    "cached",  "",    NULL};
  g_autofree char *lower = g_ascii_strdown(name, -1);
  g_autoptr(GString) plain = g_string_new(lower);
  g_string_replace(plain, "key_values", "", 0);
  g_auto(GStrv) words = g_strsplit_set(plain->str, "._-/: ", -1);
  GString *stem = g_string_new(NULL);
  for (char **word = words; *word != NULL; word++)
    if (!g_strv_contains(times, *word))
      g_string_append_printf(stem, "%s.", *word);
  return g_string_free(stem, FALSE);
}

static BurinType *
get_output_type(BurinValue *output)
{
  return burin_declaration_get_stored_type(burin_value_get_output(output));
}

static gboolean
can_feed(BurinValue *output, const BurinInput *input)
{
  const BurinType *from = get_output_type(output);
  const BurinType *to = input->type;
  if (from == NULL || to == NULL)
    return TRUE;
  if (from->kind != to->kind || from->dtype != to->dtype ||
      (from->rank >= 0 && to->rank >= 0 && from->rank != to->rank))
    return FALSE;
  for (int axis = 0; axis < MIN(from->rank, to->rank); axis++)
    if (burin_dim_is_constant(from->dims[axis]) && from->dims[axis].value > 0 &&
        burin_dim_is_constant(to->dims[axis]) && from->dims[axis].value != to->dims[axis].value)
      return FALSE;
  return TRUE;
}

static gboolean
can_be_logits(BurinValue *output)
{
  const BurinType *type = get_output_type(output);
  return type == NULL || (burin_type_is_tensor(type) && burin_dtype_is_float(type->dtype) &&
                          type->rank != 0 && type->rank <= 3);
}

static gboolean
is_as_wide(BurinValue *output, gint64 vocabulary)
{
  const BurinType *type = get_output_type(output);
  return type != NULL && type->rank > 0 && vocabulary > 0 &&
         burin_dim_is(type->dims[type->rank - 1], vocabulary);
}

static BurinValue *
find_input_in_role(BurinGraph *graph, BurinInputRole role)
{
  guint n_seen = 0;
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph)) {
    const BurinType *type = burin_declaration_get_stored_type(input);
    if (n_seen++ == MOST_INPUTS_GUESSED_FROM)
      break;
    if (type != NULL && (role == BURIN_ROLE_CACHE || burin_dtype_is_integer(type->dtype)) &&
        burin_input_find_role(burin_declaration_get_value(input), type) == role)
      return burin_declaration_get_value(input);
  }
  return NULL;
}

gboolean
burin_model_looks_like_decoder(BurinModel *model)
{
  BurinGraph *graph = burin_model_get_graph(model);
  BurinValue *ids = find_input_in_role(graph, BURIN_ROLE_TOKEN_IDS);
  if (ids == NULL || find_input_in_role(graph, BURIN_ROLE_CACHE) != NULL)
    return ids != NULL;
  gint64 vocabulary = burin_input_find_table_size(ids);
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph))
    if (is_as_wide(burin_declaration_get_value(output), vocabulary))
      return TRUE;
  return FALSE;
}

static void
add_id(GArray *ids, BurinValue *value)
{
  guint id = burin_object_get_id(value);
  g_array_append_val(ids, id);
}

static gboolean
has_id(const GArray *ids, guint id)
{
  for (guint i = 0; i < ids->len; i++)
    if (g_array_index(ids, guint, i) == id)
      return TRUE;
  return FALSE;
}

/* The slot in which the node gives what it takes at @use, lengthened or renewed; or -1. */
static int
find_renewed_slot(const BurinUse *use)
{
  if (burin_node_is(use->node, "Concat") || burin_node_is(use->node, "Identity") ||
      burin_node_is(use->node, "Cast"))
    return 0;
  if ((burin_node_is(use->node, "LSTM") || burin_node_is(use->node, "GRU") ||
       burin_node_is(use->node, "RNN")) &&
      (use->index == 5 || use->index == 6))
    return (int)use->index - 4;
  return burin_use_find_present_slot(use);
}

/* What an If gives for that output of a branch, or else the output's own value. */
static BurinValue *
get_given_value(BurinDeclaration *output)
{
  BurinGraph *graph = burin_declaration_get_graph(output);
  BurinNode *owner = burin_graph_get_owner(graph);
  BurinValue *value = burin_declaration_get_value(output);
  for (guint slot = 0;
       owner != NULL && burin_node_is(owner, "If") && slot < burin_node_get_n_outputs(owner);
       slot++)
    if (burin_graph_get_output(graph, slot) == value)
      return burin_node_get_output(owner, slot);
  return value;
}

/* Adds the first outputs, among @choices, that the value goes on into. */
static void
follow_wiring(BurinValue *value, int hops, const GArray *choices, GArray *found)
{
  if (value == NULL || hops > MAX_HOPS || has_id(found, burin_object_get_id(value)))
    return;
  if (hops > 0 && has_id(choices, burin_object_get_id(value))) {
    add_id(found, value);
    return;
  }
  for (guint i = 0; i < burin_value_get_n_uses(value); i++) {
    const BurinUse *use = &burin_value_get_uses(value)[i];
    if (use->node == NULL && get_given_value(use->output) != value)
      follow_wiring(get_given_value(use->output), hops + 1, choices, found);
    else if (use->node != NULL && find_renewed_slot(use) >= 0)
      follow_wiring(burin_node_get_output(use->node, find_renewed_slot(use)), hops + 1, choices,
                    found);
  }
}

/* Whether anything speaks for a pair. If so, the feed is set, or stays unclear. */
static gboolean
find_output(const Pairer *self, const BurinInput *input, BurinFeed *feed)
{
  g_autofree char *stem = dup_stem(input->name);
  g_autoptr(GArray) named = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GArray) wired = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < self->outputs->len; i++)
    if (g_str_equal(stem, self->stems->pdata[i]) &&
        has_id(feed->choices, burin_object_get_id(self->outputs->pdata[i])))
      add_id(named, self->outputs->pdata[i]);
  follow_wiring(burin_model_lookup(self->model, input->value_id), 0, feed->choices, wired);

  if (named->len == 1 && (wired->len == 0 || has_id(wired, g_array_index(named, guint, 0))))
    feed->output_id = g_array_index(named, guint, 0);
  else if (wired->len == 1 && (named->len == 0 || has_id(named, g_array_index(wired, guint, 0))))
    feed->output_id = g_array_index(wired, guint, 0);
  feed->kind = feed->output_id != 0 ? BURIN_FEED_OUTPUT : BURIN_FEED_UNCLEAR;
  return named->len + wired->len > 0;
}

static gboolean
is_taken(const Pairer *self, guint output_id, const BurinFeed *except)
{
  for (guint i = 0; i < self->feeds->len; i++)
    if (get_feed(self, i) != except && get_feed(self, i)->output_id == output_id)
      return TRUE;
  return FALSE;
}

static gboolean
take_stated(const Pairer *self, const BurinInput *input, const char *name, BurinFeed *feed,
            GError **error)
{
  feed->kind = BURIN_FEED_SAME;
  if (name[0] == '\0')
    return TRUE;
  for (guint i = 0; i < self->outputs->len; i++)
    if (g_str_equal(name, burin_value_get_name(self->outputs->pdata[i])))
      feed->output_id = burin_object_get_id(self->outputs->pdata[i]);
  feed->kind = input == self->ids ? BURIN_FEED_TOKEN : BURIN_FEED_OUTPUT;
  if (has_id(feed->choices, feed->output_id))
    return TRUE;
  g_set_error(error, BURIN_PAIRING_ERROR, 0,
              feed->output_id == 0 ? _("The model has no output “%s” to feed “%s”")
                                   : _("The output “%s” has another type than “%s” takes"),
              name, input->name);
  return FALSE;
}

static void
choose_feed(const Pairer *self, const BurinInput *input, BurinFeed *feed)
{
  gboolean is_of_encoder = burin_name_is_of_encoder(input->name);
  if (input->role > BURIN_ROLE_TOKEN_IDS && input->role != BURIN_ROLE_CACHE) {
    feed->kind = burin_input_goes_with(input, self->ids) ? BURIN_FEED_ROLE : BURIN_FEED_SAME;
    return;
  }
  if (input->datum == NULL || !find_output(self, input, feed)) {
    /* A made-up value, or a cache that never grows, would give plausible nonsense. */
    gboolean is_state = input->is_left_out || input->role == BURIN_ROLE_CACHE;
    feed->kind = is_state && !is_of_encoder ? BURIN_FEED_UNCLEAR : BURIN_FEED_SAME;
  }
}

static void
choose_logits(const Pairer *self, BurinFeed *feed)
{
  gint64 vocabulary =
      burin_input_find_table_size(burin_model_lookup(self->model, self->ids->value_id));
  guint best = 0;
  guint n_best = 0;
  for (guint i = 0; i < feed->choices->len; i++) {
    guint id = g_array_index(feed->choices, guint, i);
    BurinValue *output = burin_model_lookup(self->model, id);
    g_autofree char *name = g_ascii_strdown(burin_value_get_name(output), -1);
    guint score = 1 + is_as_wide(output, vocabulary) + 2 * (strstr(name, "logits") != NULL) +
                  2 * g_str_equal(name, "logits");
    if (is_taken(self, id, feed) || score < best)
      continue;
    n_best = score > best ? 1 : n_best + 1;
    best = score;
    feed->output_id = id;
  }
  feed->kind = n_best == 1 ? BURIN_FEED_TOKEN : BURIN_FEED_UNCLEAR;
  feed->output_id = n_best == 1 ? feed->output_id : 0;
}

/* Integers that the user has paired with floats are the ids. */
static const BurinInput *
find_ids(const Pairer *self)
{
  for (guint i = 0; i < self->inputs->inputs->len; i++) {
    const BurinInput *input = self->inputs->inputs->pdata[i];
    const char *name = g_hash_table_lookup(self->stated, input->name);
    for (guint j = 0; name != NULL && j < self->outputs->len; j++)
      if (g_str_equal(name, burin_value_get_name(self->outputs->pdata[j])) &&
          can_be_logits(self->outputs->pdata[j]) && burin_type_is_tensor(input->type) &&
          burin_dtype_is_integer(input->type->dtype))
        return input;
  }
  return burin_inputs_find_ids(self->inputs);
}

static gboolean
pair_all(Pairer *self, GError **error)
{
  BurinFeed *of_ids = NULL;
  for (guint i = 0; i < self->feeds->len; i++) {
    const BurinInput *input = self->inputs->inputs->pdata[i];
    const char *stated = g_hash_table_lookup(self->stated, input->name);
    BurinFeed *feed = get_feed(self, i);
    if (input == self->ids && (stated == NULL || stated[0] == '\0'))
      of_ids = feed;
    else if (stated == NULL)
      choose_feed(self, input, feed);
    else if (!take_stated(self, input, stated, feed, error))
      return FALSE;
  }

  /* Two guesses that want one output are both in doubt. */
  for (guint i = 0; i < self->feeds->len; i++) {
    const BurinInput *input = self->inputs->inputs->pdata[i];
    BurinFeed *feed = get_feed(self, i);
    if (feed->kind == BURIN_FEED_OUTPUT && !g_hash_table_contains(self->stated, input->name) &&
        is_taken(self, feed->output_id, feed))
      feed->kind = BURIN_FEED_UNCLEAR;
  }
  if (of_ids != NULL)
    choose_logits(self, of_ids);
  return TRUE;
}

GArray *
burin_pairing_new(BurinModel *model, const BurinInputs *inputs, GHashTable *stated, GError **error)
{
  g_autoptr(GPtrArray) outputs = g_ptr_array_new();
  g_autoptr(GPtrArray) stems = g_ptr_array_new_with_free_func(g_free);
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(burin_model_get_graph(model))) {
    BurinValue *value = burin_declaration_get_value(output);
    if (burin_value_get_output(value) != output)
      continue;
    g_ptr_array_add(outputs, value);
    g_ptr_array_add(stems, dup_stem(burin_value_get_name(value)));
  }
  g_autoptr(GArray) feeds = g_array_new(FALSE, TRUE, sizeof(BurinFeed));
  g_array_set_clear_func(feeds, feed_clear);
  Pairer self = {.model = model,
                 .inputs = inputs,
                 .stated = stated,
                 .outputs = outputs,
                 .stems = stems,
                 .feeds = feeds};
  self.ids = find_ids(&self);
  if (self.ids == NULL) {
    burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                    _("The model is no decoder: none of its inputs takes token ids"));
    return NULL;
  }

  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];
    BurinFeed feed = {.choices = g_array_new(FALSE, FALSE, sizeof(guint))};
    for (guint j = 0; j < outputs->len; j++)
      if (input == self.ids ? can_be_logits(outputs->pdata[j]) : can_feed(outputs->pdata[j], input))
        add_id(feed.choices, outputs->pdata[j]);
    g_array_append_val(feeds, feed);
    if (input == self.ids && feed.choices->len == 0) {
      burin_fail_with(error, BURIN_ERROR_UNSUPPORTED,
                      _("The model is no decoder: none of its outputs can be logits"));
      return NULL;
    }
  }
  return pair_all(&self, error) ? g_steal_pointer(&feeds) : NULL;
}

static void
append_name(GString *list, guint place, const char *name)
{
  if (place < MOST_LISTED)
    g_string_append_printf(list, "%s“%s”", place > 0 ? ", " : "", name);
  else if (place == MOST_LISTED)
    g_string_append(list, ", …");
}

gboolean
burin_pairing_check(GArray *feeds, BurinModel *model, const BurinInputs *inputs, GError **error)
{
  g_autoptr(GString) unclear = g_string_new(NULL);
  g_autoptr(GString) choices = g_string_new(NULL);
  guint count = 0;
  for (guint i = 0; i < feeds->len; i++) {
    const BurinFeed *feed = &g_array_index(feeds, BurinFeed, i);
    if (feed->kind != BURIN_FEED_UNCLEAR)
      continue;
    for (guint j = 0; count == 0 && j < feed->choices->len; j++)
      append_name(
          choices, j,
          burin_value_get_name(burin_model_lookup(model, g_array_index(feed->choices, guint, j))));
    append_name(unclear, count++, ((BurinInput *)inputs->inputs->pdata[i])->name);
  }
  if (count > 0 && choices->len > 0)
    g_set_error(error, BURIN_PAIRING_ERROR, 0,
                _("It is not clear what feeds %s at the next token. Outputs that may: %s"),
                unclear->str, choices->str);
  else if (count > 0)
    g_set_error(error, BURIN_PAIRING_ERROR, 0, _("It is not clear what feeds %s at the next token"),
                unclear->str);
  return count == 0;
}

/* Reads and changes the sizes that a node holds, and chooses among ways to read them. */
#include "edit/jobs/burin-resize-private.h"

#include <string.h>

#define MAX_CONCAT_DEPTH 8

/* Reading. */

static gboolean
read_fact(const BurinFact *fact, BurinSizeList *list)
{
  BurinDim count = burin_type_count(burin_fact_get_type(fact));
  if (!fact || !burin_dim_is_constant(count) || count.value > BURIN_MAX_SIZE_LIST ||
      !burin_dtype_is_integer(fact->type->dtype))
    return FALSE;
  g_autoptr(BurinTensor) tensor = burin_fact_dup_tensor(fact, BURIN_MAX_SIZE_LIST);
  list->count = (int)count.value;
  for (int i = 0; i < list->count; i++) {
    if (tensor)
      list->at[i] = burin_tensor_get_int(tensor, i);
    else if (fact->content && burin_dim_is_constant(fact->content[i]))
      list->at[i] = fact->content[i].value;
    else
      list->at[i] = BURIN_UNKNOWN_ENTRY;
  }
  return TRUE;
}

/* The node that puts @value together from entries of which some may be constants; or NULL. */
static BurinNode *
find_concat(BurinResize *self, BurinValue *value, int depth)
{
  BurinNode *node = burin_value_get_producer(value);
  const BurinType *type = burin_analysis_get_value_type(self->old, value);
  return g_hash_table_contains(self->live, value) && depth < MAX_CONCAT_DEPTH && type &&
                 type->rank == 1 &&
                 (burin_node_is(node, "Concat") || burin_node_is(node, "Cast") ||
                  burin_node_is(node, "Identity"))
             ? node
             : NULL;
}

static int
count_entries(BurinResize *self, BurinValue *value)
{
  BurinDim count = burin_type_count(burin_analysis_get_value_type(self->old, value));
  return burin_dim_is_constant(count) ? (int)MIN(count.value, BURIN_MAX_SIZE_LIST) : 0;
}

static void
mark_computed(BurinResize *self, BurinValue *value, gboolean *marks, int count, int depth)
{
  BurinNode *concat = find_concat(self, value, depth);
  for (int i = 0; i < count; i++)
    marks[i] = g_hash_table_contains(self->live, value);
  for (guint slot = 0; concat && slot < burin_node_get_n_inputs(concat); slot++) {
    BurinValue *part = burin_node_get_input(concat, slot);
    int length = MIN(count, count_entries(self, part));
    mark_computed(self, part, marks, length, depth + 1);
    marks += length;
    count -= length;
  }
}

gboolean
burin_resize_read(BurinResize *self, guint slot, const char *attribute, BurinSizeOperand *operand)
{
  BurinAttribute *given = attribute ? burin_node_find_attribute(self->node, attribute) : NULL;
  BurinValue *value = burin_node_get_input(self->node, slot);
  *operand = (BurinSizeOperand){.slot = slot};
  if (given) {
    if (!burin_attribute_get_ints(given) || burin_attribute_get_count(given) > BURIN_MAX_SIZE_LIST)
      return FALSE;
    operand->attribute = attribute;
    operand->old.count = (int)burin_attribute_get_count(given);
    memcpy(operand->old.at, burin_attribute_get_ints(given), operand->old.count * sizeof(gint64));
    operand->now = operand->old;
    return TRUE;
  }
  if (value && burin_value_is_initializer(value) && g_hash_table_contains(self->live, value))
    burin_resize_refuse(self, _("“%s” is only a default; freeze-defaults makes it a constant"),
                        burin_value_get_name(value));
  if (!value || !read_fact(burin_analysis_get_fact(self->old, value), &operand->old) ||
      !read_fact(burin_analysis_get_fact(self->now, value), &operand->now) ||
      operand->old.count != operand->now.count)
    return FALSE;
  mark_computed(self, value, operand->is_computed, operand->old.count, 0);
  for (int i = 0; i < operand->old.count; i++)
    operand->is_computed[i] |= operand->old.at[i] == BURIN_UNKNOWN_ENTRY;
  return !self->error;
}

/* Writing. */

static char *
dup_list_text(const BurinSizeList *list)
{
  GString *text = g_string_new("[");
  for (int i = 0; i < list->count; i++) {
    g_string_append(text, i > 0 ? "," : "");
    if (list->at[i] == BURIN_UNKNOWN_ENTRY)
      g_string_append_c(text, '?');
    else
      g_string_append_printf(text, "%" G_GINT64_FORMAT, list->at[i]);
  }
  return g_string_free(g_string_append_c(text, ']'), FALSE);
}

static void
replace_input(BurinResize *self, BurinNode *node, guint slot, BurinValue *value)
{
  g_ptr_array_add(self->replaced, burin_node_get_input(node, slot));
  g_ptr_array_add(self->replaced, value);
  burin_node_set_input(node, slot, value);
}

/* Other readers may need the constant as it is, so it is never changed in place. Those that need
 * the same change share one copy. */
void
burin_resize_replace_constant(BurinResize *self, BurinNode *node, guint slot, BurinTensor *tensor)
{
  BurinValue *former = burin_node_get_input(node, slot);
  BurinGraph *graph = burin_node_get_graph(node);
  g_autofree char *content = g_base64_encode(tensor->data, burin_tensor_get_bytes(tensor));
  g_autofree char *key =
      g_strdup_printf("%u %u %s", burin_object_get_id(former), burin_object_get_id(graph), content);
  BurinValue *copy = g_hash_table_lookup(self->copies, key);
  if (!copy) {
    g_autoptr(BurinWeight) weight = burin_weight_new(tensor);
    copy = burin_value_new_unique(self->model, burin_value_get_name(former));
    if (burin_node_is(burin_value_get_producer(former), "Constant"))
      burin_graph_add_constant_node(graph, copy, weight);
    else
      burin_graph_define_constant(graph, copy, weight);
    burin_analysis_add_constant(self->now, copy);
    g_hash_table_insert(self->copies, g_steal_pointer(&key), copy);
  }
  replace_input(self, node, slot, copy);
}

static BurinNode *
copy_for(BurinResize *self, BurinNode *original, BurinNode *reader)
{
  BurinNode *copy = burin_graph_add_node(burin_node_get_graph(reader), reader,
                                         burin_node_get_op_type(original), 0, NULL);
  for (guint i = 0; i < burin_node_get_n_inputs(original); i++)
    burin_node_set_input(copy, i, burin_node_get_input(original, i));
  for (guint i = 0; i < burin_node_get_n_attributes(original); i++)
    burin_node_take_attribute(copy, g_object_ref(burin_node_get_attribute(original, i)));
  burin_object_set_text(copy, BURIN_TEXT_NAME, burin_node_get_name(original));
  burin_object_set_metadata(copy, burin_object_get_metadata(original));
  return copy;
}

static void
write_input(BurinResize *self, BurinNode *node, guint slot, const gint64 *present,
            const gint64 *wanted, int count, int depth)
{
  BurinValue *value = burin_node_get_input(node, slot);
  BurinNode *concat = find_concat(self, value, depth);
  if (memcmp(present, wanted, count * sizeof *wanted) == 0)
    return;
  if (!concat) {
    const BurinType *type = burin_analysis_get_value_type(self->old, value);
    gint64 dims[BURIN_MAX_RANK];
    burin_type_get_fixed(type, dims);
    g_autoptr(BurinTensor) wide =
        burin_tensor_new_copy(BURIN_DTYPE_INT64, type->rank, dims, wanted);
    g_autoptr(BurinTensor) tensor = burin_tensor_convert(wide, type->dtype, NULL);
    burin_resize_replace_constant(self, node, slot, tensor);
    return;
  }
  BurinNode *copy = copy_for(self, concat, node);
  int done = 0;
  for (guint i = 0; i < burin_node_get_n_inputs(copy); i++) {
    int length = MIN(count - done, count_entries(self, burin_node_get_input(copy, i)));
    write_input(self, copy, i, present + done, wanted + done, length, depth + 1);
    done += length;
  }
  burin_analysis_add_node(self->now, copy);
  replace_input(self, node, slot, burin_node_get_output(copy, 0));
}

void
burin_resize_write(BurinResize *self, const BurinSizeOperand *operand, const BurinSizeList *wanted)
{
  BurinSizeList list = operand->now;
  for (int i = 0; i < list.count; i++)
    if (!operand->is_computed[i])
      list.at[i] = wanted->at[i];
  if (self->error || memcmp(list.at, operand->now.at, list.count * sizeof *list.at) == 0)
    return;
  g_autofree char *before = dup_list_text(&operand->old), *after = dup_list_text(&list);
  burin_job_note(self->changes, self->node, _("“%s” changes from %s to %s"),
                 operand->attribute
                     ? operand->attribute
                     : burin_value_get_name(burin_node_get_input(self->node, operand->slot)),
                 before, after);
  if (!operand->attribute)
    write_input(self, self->node, operand->slot, operand->now.at, list.at, list.count, 0);
  else
    burin_node_take_attribute(
        self->node, burin_attribute_new(operand->attribute,
                                        burin_attribute_get_kind(burin_node_find_attribute(
                                            self->node, operand->attribute)),
                                        list.count, list.at));
}

/* The first replacement of a value that goes takes over its name, and that of its node. */
void
burin_resize_remove_replaced(BurinResize *self)
{
  g_autoptr(GPtrArray) node_names = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < self->replaced->len; i += 2) {
    BurinNode *node = burin_value_get_producer(self->replaced->pdata[i]);
    g_ptr_array_add(node_names, g_strdup(node ? burin_node_get_name(node) : ""));
  }
  for (guint i = 0; i < self->replaced->len; i += 2)
    if (burin_value_get_graph(self->replaced->pdata[i]))
      burin_value_remove_if_unused(self->replaced->pdata[i]);
  g_autoptr(GHashTable) inherited = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < self->replaced->len; i += 2) {
    BurinValue *former = self->replaced->pdata[i], *copy = self->replaced->pdata[i + 1];
    if (burin_value_get_graph(former) || !g_hash_table_add(inherited, former))
      continue;
    BurinDeclaration *info = burin_value_get_info(former);
    if (info)
      burin_list_remove(burin_graph_get_value_infos(burin_declaration_get_graph(info)), info);
    if (!burin_graph_has_name_in_reach(burin_value_get_graph(copy), burin_value_get_name(former)))
      burin_object_set_text(copy, BURIN_TEXT_NAME, burin_value_get_name(former));
    if (burin_value_get_producer(copy))
      burin_object_set_text(burin_value_get_producer(copy), BURIN_TEXT_NAME,
                            node_names->pdata[i / 2]);
  }
}

/* Choosing. */

GArray *
burin_candidates_new(void)
{
  return g_array_new(FALSE, FALSE, sizeof(BurinSizeList));
}

void
burin_candidates_add(GArray *candidates, const BurinSizeList *list)
{
  for (guint i = 0; i < candidates->len; i++)
    if (memcmp(g_array_index(candidates, BurinSizeList, i).at, list->at,
               list->count * sizeof *list->at) == 0)
      return;
  g_array_append_vals(candidates, list, 1);
}

void
burin_candidates_add_size(GArray *candidates, gint64 size)
{
  burin_candidates_add(candidates, &(BurinSizeList){1, {size}});
}

guint
burin_resize_choose(BurinResize *self, GArray *candidates)
{
  if (candidates->len == 1 || self->error)
    return 0;
  if (self->n_choices_made == self->choices->len)
    g_array_append_val(self->choices, ((BurinSizeChoice){.count = candidates->len}));
  BurinSizeChoice *choice = &g_array_index(self->choices, BurinSizeChoice, self->n_choices_made++);
  g_free(choice->place);
  g_free(choice->reading);
  choice->place = burin_job_dup_about(self->node, "");
  choice->reading = dup_list_text(&g_array_index(candidates, BurinSizeList, choice->taken));
  return choice->taken;
}

gint64
burin_resize_choose_size(BurinResize *self, GArray *candidates)
{
  return g_array_index(candidates, BurinSizeList, burin_resize_choose(self, candidates)).at[0];
}

/* The words on a scene's boxes and wires, and the room that they take. */
#include "analysis/scopes/burin-port-families.h"
#include "render/burin-badges.h"
#include "render/burin-font.h"
#include "render/burin-scene-private.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MAX_TITLE_CHARS 40
#define MAX_CAPTION_CHARS 24
#define MAX_ROW_CHARS 36
#define MAX_LABEL_CHARS 40
#define MAX_TAG_CHARS 26
#define MAX_ATTRIBUTE_ROWS 5
#define MAX_CONSTANT_ROWS 10
#define MAX_SHOWN_ELEMENTS 6
#define COLUMN_GAP 12
#define MINOR_HEIGHT 20
#define SHARES_HEIGHT 6
#define NOTE_LINE_CHARS 34
#define MAX_NOTE_LINES 30

const char *
burin_card_keep(BurinScene *scene, const char *text, int max_chars)
{
  const char *at = text;

  while (*at >= ' ' && *at < 0x7f)
    at++;
  if (*at == '\0' && at - text <= max_chars)
    return g_string_chunk_insert_const(scene->text, text);

  g_autofree char *line = burin_text_for_display(text, max_chars);

  return g_string_chunk_insert_const(scene->text, line);
}

void
burin_card_add_row(BurinScene *scene, BurinItem *item, BurinRow row)
{
  row.name = burin_card_keep(scene, row.name, MAX_CAPTION_CHARS);
  row.text = burin_card_keep(scene, row.text, MAX_ROW_CHARS);
  if (item->n_rows++ == 0)
    item->first_row = scene->rows->len;
  g_array_append_val(scene->rows, row);
}

/* Small constants show their content, and large ones their shape. */
static char *
describe_constant(BurinScene *scene, BurinValue *value)
{
  const BurinFact *fact = burin_analysis_get_fact(scene->analysis, value);
  const BurinType *type = burin_fact_get_type(fact);
  char *text = NULL;

  if (burin_type_is_tensor(type) && type->rank <= 1)
    text = burin_fact_content_to_string(fact, MAX_SHOWN_ELEMENTS);
  if (text != NULL && strlen(text) > MAX_ROW_CHARS)
    g_clear_pointer(&text, g_free);
  if (text == NULL)
    text = burin_type_dup_label(type);
  return text != NULL ? text : g_strdup(burin_value_get_name(value));
}

void
burin_card_add_constant(BurinScene *scene, BurinItem *item, BurinNode *node, guint slot)
{
  if (item->n_rows > MAX_CONSTANT_ROWS)
    return;
  if (item->n_rows == MAX_CONSTANT_ROWS) {
    burin_card_add_row(scene, item, (BurinRow){.kind = BURIN_ROW_TEXT, .name = "…", .text = ""});
    return;
  }

  BurinValue *value = burin_node_get_input(node, slot);
  const BurinSignature *signature = burin_node_get_any_signature(node);
  const BurinParam *param = signature != NULL ? burin_signature_get_input(signature, slot) : NULL;
  gboolean named = param != NULL && param->arity <= BURIN_PARAM_OPTIONAL;
  g_autofree char *name = named ? g_strdup(param->name) : g_strdup_printf("#%u", slot);
  const BurinBadge *badge = burin_scene_show_badge_on(scene, value);
  g_autofree char *text = describe_constant(scene, value);
  /* The badge gives the type in which the weight is held. */
  const char *shape = badge != NULL ? strchr(text, '[') : NULL;

  burin_card_add_row(scene, item,
                     (BurinRow){
                         .kind = BURIN_ROW_CONSTANT,
                         .name = name,
                         .text = shape != NULL ? shape : text,
                         .value = burin_object_get_id(burin_scene_get_origin(scene, value)),
                         .slot = slot,
                         .badge = badge,
                     });
}

static gboolean
all_equal(BurinAttribute *attribute, gint64 value)
{
  const gint64 *ints = burin_attribute_get_ints(attribute);

  for (guint i = 0; ints != NULL && i < burin_attribute_get_count(attribute); i++)
    if (ints[i] != value)
      return FALSE;
  return ints != NULL;
}

/* Exporters spell out defaults, which say nothing about this node. */
static gboolean
is_key_attribute(BurinNode *node, BurinAttribute *attribute, const BurinAttributeSpec *spec)
{
  const char *name = burin_attribute_get_name(attribute);

  if (burin_attribute_get_graph(attribute, 0) != NULL)
    return FALSE;
  if (spec == NULL)
    return TRUE;
  if (g_str_equal(name, "strides") || g_str_equal(name, "dilations"))
    return !all_equal(attribute, 1);
  if (g_str_equal(name, "pads"))
    return !all_equal(attribute, 0);
  if (g_str_equal(name, "kernel_shape"))
    return burin_node_get_n_inputs(node) < 2;

  g_autoptr(BurinAttribute) usual = burin_attribute_spec_dup_default(spec);

  return usual == NULL || !burin_attribute_equal(usual, attribute);
}

/* A list loses whole numbers from its end, and never digits from the middle of one. */
static char *
describe_attribute(BurinAttribute *attribute)
{
  for (int shown = MAX_SHOWN_ELEMENTS;; shown--) {
    g_autofree char *text = burin_attribute_to_string(attribute, shown);

    if (shown == 1 || strlen(text) <= MAX_ROW_CHARS)
      return g_steal_pointer(&text);
  }
}

/* The parallel lists that spell out an ensemble's trees say nothing at a glance. */
static gboolean
is_tree_data(BurinNode *node, const char *name)
{
  static const char *const prefixes[] = {"nodes_", "target_", "class_",
                                         "leaf_",  "tree_",   "membership_"};

  for (guint i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(name, prefixes[i]))
      return g_str_has_prefix(burin_node_get_op_type(node), "TreeEnsemble");
  return FALSE;
}

static void
add_tree_count(BurinScene *scene, BurinItem *item, BurinAttribute *ids)
{
  const gint64 *ints = burin_attribute_get_ints(ids);
  g_autoptr(GHashTable) trees = g_hash_table_new(g_int64_hash, g_int64_equal);

  for (guint i = 0; ints != NULL && i < burin_attribute_get_count(ids); i++)
    g_hash_table_add(trees, (gpointer)&ints[i]);

  g_autofree char *count = g_strdup_printf("%u", g_hash_table_size(trees));

  burin_card_add_row(scene, item,
                     (BurinRow){.kind = BURIN_ROW_TEXT, .name = _("trees"), .text = count});
}

static void
add_attributes(BurinScene *scene, BurinItem *item, BurinNode *node)
{
  guint n = burin_node_get_n_attributes(node);
  guint shown = 0;
  const BurinSignature *signature = n > 0 ? burin_node_get_any_signature(node) : NULL;

  for (guint i = 0; i < n; i++) {
    BurinAttribute *attribute = burin_node_get_attribute(node, i);
    const char *name = burin_attribute_get_name(attribute);
    const BurinAttributeSpec *spec =
        signature != NULL ? burin_signature_find_attribute(signature, name) : NULL;
    const gint64 *ints = burin_attribute_get_ints(attribute);

    if (spec != NULL && (g_str_equal(name, "nodes_treeids") || g_str_equal(name, "tree_roots")))
      add_tree_count(scene, item, attribute);
    if (!is_key_attribute(node, attribute, spec) || is_tree_data(node, name))
      continue;
    if (shown++ == MAX_ATTRIBUTE_ROWS) {
      burin_card_add_row(scene, item, (BurinRow){.kind = BURIN_ROW_TEXT, .name = "…", .text = ""});
      break;
    }

    gboolean is_dtype = spec != NULL && burin_attribute_spec_is_dtype(spec) && ints != NULL &&
                        burin_attribute_get_count(attribute) == 1;
    g_autofree char *text =
        is_dtype ? g_strdup(burin_dtype_name(ints[0])) : describe_attribute(attribute);

    burin_card_add_row(scene, item,
                       (BurinRow){.kind = BURIN_ROW_ATTRIBUTE, .name = name, .text = text});
  }
}

/* Widths go in steps, so that most small edits leave the layout as it is. */
static float
round_up(double width)
{
  return 8 * ceil(width / 8);
}

BurinPoint
burin_card_measure(const BurinScene *scene, const BurinItem *item)
{
  double width = burin_font_measure(item->minor ? BURIN_FONT_ROW : BURIN_FONT_TITLE, item->title);
  double height = item->minor ? MINOR_HEIGHT : BURIN_HEADER_HEIGHT;

  if (item->key != NULL)
    width += BURIN_EXPANDER_WIDTH;
  if (item->caption != NULL)
    width += COLUMN_GAP + burin_font_measure(BURIN_FONT_ROW, item->caption);
  for (guint i = 0; i < item->n_rows; i++) {
    const BurinRow *row = burin_scene_row(scene, item, i);
    width = MAX(width, burin_font_measure(BURIN_FONT_ROW, row->name) + COLUMN_GAP +
                           burin_font_measure(BURIN_FONT_ROW, row->text) +
                           burin_badge_get_room(row->badge));
  }
  if (item->n_rows > 0)
    height = BURIN_HEADER_HEIGHT + item->n_rows * BURIN_ROW_HEIGHT + 2 * BURIN_ROW_PADDING;
  return (BurinPoint){round_up(MAX(width, 36) + 2 * BURIN_TEXT_MARGIN), height};
}

/* The caption names it as well, so that nothing rests on the colour alone. */
static void
add_arithmetic(BurinScene *scene, BurinItem *item, BurinNode *node)
{
  item->arithmetic = burin_node_get_arithmetic(node, scene->analysis);

  const char *symbol = burin_arithmetic_get_symbol(item->arithmetic);

  if (symbol == NULL)
    return;

  g_autofree char *caption =
      item->caption != NULL ? g_strconcat(item->caption, " · ", symbol, NULL) : g_strdup(symbol);

  item->caption = g_string_chunk_insert_const(scene->text, caption);
}

BurinPoint
burin_card_fill_node(BurinScene *scene, BurinItem *item, BurinNode *node)
{
  BurinShow show = scene->view->show;
  const char *name = burin_node_get_name(node);

  item->title = burin_card_keep(scene, burin_node_get_op_type(node), MAX_TITLE_CHARS);
  item->category =
      burin_operator_get_category(burin_node_get_domain(node), burin_node_get_op_type(node));
  if (item->caption != NULL)
    item->caption = burin_card_keep(scene, item->caption, MAX_CAPTION_CHARS);
  if ((show & BURIN_SHOW_PRECISION) && !item->minor)
    add_arithmetic(scene, item, node);
  if (show & BURIN_SHOW_ATTRIBUTES)
    add_attributes(scene, item, node);
  if ((show & BURIN_SHOW_NAMES) && name[0] != '\0')
    burin_card_add_row(scene, item, (BurinRow){.kind = BURIN_ROW_TEXT, .name = "", .text = name});
  return burin_card_measure(scene, item);
}

static void
count_shares(BurinScene *scene, BurinItem *item)
{
  guint counts[BURIN_N_CATEGORIES] = {0};
  guint8 shares[BURIN_N_CATEGORIES];

  for (guint i = 0; i < item->scope->nodes->len; i++) {
    BurinNode *node = item->scope->nodes->pdata[i];
    if (!burin_node_is_mere_constant(node))
      counts[burin_operator_get_category(burin_node_get_domain(node),
                                         burin_node_get_op_type(node))]++;
  }
  for (int c = 0; c < BURIN_N_CATEGORIES; c++)
    shares[c] = ceil(255.0 * counts[c] / item->scope->n_boxes);
  item->shares =
      (guint8 *)g_string_chunk_insert_len(scene->text, (const char *)shares, sizeof shares);
}

BurinCost
burin_nodes_get_cost(GPtrArray *nodes, BurinAnalysis *analysis)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  BurinCost cost = {0};

  for (guint i = 0; i < nodes->len; i++)
    burin_analysis_add_cost(analysis, nodes->pdata[i], &cost, seen);
  return cost;
}

static int
compare_terms(gconstpointer a, gconstpointer b)
{
  gint64 first = g_ascii_strtoll(*(char *const *)a, NULL, 10);
  gint64 second = g_ascii_strtoll(*(char *const *)b, NULL, 10);

  return (first < second) - (first > second);
}

/* "2 × seq × seq" becomes "2 × seq²". */
static void
append_term(GString *out, const char *term, gboolean bytes)
{
  g_autofree char *text = burin_cost_to_string(burin_dim_parse(term), bytes);
  g_auto(GStrv) factors = g_strsplit(text, " × ", -1);

  for (char **factor = factors; *factor != NULL; factor++) {
    gboolean squared = g_strcmp0(factor[0], factor[1]) == 0;

    g_string_append_printf(out, "%s%s%s", factor > factors ? " × " : "", *factor,
                           squared ? "²" : "");
    factor += squared;
  }
}

char *
burin_cost_dup_brief(BurinDim amount, gboolean bytes, guint max_terms)
{
  g_autofree char *sum = burin_dim_to_string(amount);
  g_autoptr(GPtrArray) terms = g_ptr_array_new();
  int depth = 0;

  if (strchr(sum, '+') == NULL || strchr(sum, '-') != NULL)
    return burin_cost_to_string(amount, bytes);
  g_ptr_array_add(terms, sum);
  for (char *at = sum; *at != '\0'; at++) {
    depth += (*at == '(') - (*at == ')');
    if (*at == '+' && depth == 0) {
      *at = '\0';
      g_ptr_array_add(terms, at + 1);
    }
  }

  GString *text = g_string_new(NULL);

  g_ptr_array_sort(terms, compare_terms);
  for (guint i = 0; i < MIN(terms->len, max_terms); i++)
    append_term(g_string_append(text, i > 0 ? "\n+ " : ""), terms->pdata[i], bytes);
  return g_string_free(g_string_append(text, terms->len > max_terms ? " + …" : ""), FALSE);
}

static void
add_amount(BurinScene *scene, BurinItem *item, const char *name, BurinDim amount)
{
  if (burin_dim_is(amount, 0))
    return;

  g_autofree char *text = burin_cost_dup_brief(amount, FALSE, 1);

  burin_card_add_row(scene, item, (BurinRow){.kind = BURIN_ROW_TEXT, .name = name, .text = text});
}

BurinPoint
burin_card_fill_scope(BurinScene *scene, BurinItem *item)
{
  guint n = item->scope->nodes->len;
  g_autofree char *count = g_strdup_printf(ngettext("%u node", "%u nodes", n), n);
  g_autofree char *title = burin_scope_dup_title(item->scope);

  item->title = burin_card_keep(scene, item->folds ? title : item->scope->label, MAX_TITLE_CHARS);
  item->caption = burin_card_keep(scene, count, MAX_CAPTION_CHARS);
  if (item->open)
    return burin_card_measure(scene, item);

  BurinCost cost = burin_nodes_get_cost(item->scope->nodes, scene->analysis);

  add_amount(scene, item, _("parameters"), cost.parameters);
  add_amount(scene, item, _("multiply-adds"), cost.multiply_adds);
  count_shares(scene, item);

  BurinPoint size = burin_card_measure(scene, item);

  return (BurinPoint){MAX(size.x, 176), size.y + SHARES_HEIGHT + (item->n_rows == 0 ? 4 : 0)};
}

BurinPoint
burin_card_fill_body(BurinScene *scene, BurinItem *item, BurinGraph *graph)
{
  item->title = burin_card_keep(scene, burin_graph_get_attribute_name(graph), MAX_TITLE_CHARS);
  return burin_card_measure(scene, item);
}

BurinPoint
burin_card_fill_value(BurinScene *scene, BurinItem *item, BurinValue *value)
{
  const BurinFact *fact = burin_analysis_get_fact(scene->analysis, value);
  g_autofree char *caption = NULL;

  item->title = burin_card_keep(scene, burin_value_get_name(value), MAX_TITLE_CHARS);
  if (item->kind == BURIN_ITEM_MISSING)
    caption = g_strdup(_("undefined"));
  else if (item->kind == BURIN_ITEM_WEIGHT)
    caption = describe_constant(scene, value);
  else if (item->kind == BURIN_ITEM_INPUT && burin_value_get_n_uses(value) == 0)
    caption = burin_type_dup_label(burin_fact_get_type(fact));
  if (caption != NULL)
    item->caption = burin_card_keep(scene, caption, MAX_ROW_CHARS);

  BurinPoint size = burin_card_measure(scene, item);

  return (BurinPoint){size.x + 8, size.y};
}

BurinPoint
burin_card_fill_family(BurinScene *scene, BurinItem *item, const char *title)
{
  g_autofree char *count = g_strdup_printf("×%u", item->members->len);

  item->title = burin_card_keep(scene, title, MAX_TITLE_CHARS);
  item->caption = burin_card_keep(scene, count, MAX_CAPTION_CHARS);

  BurinPoint size = burin_card_measure(scene, item);

  return (BurinPoint){size.x + 8, size.y};
}

/* Where the line that starts at @text ends: at a line break, or else at its last space that fits.
 */
static const char *
find_end_of_line(const char *text)
{
  const char *space = NULL;
  const char *at = text;

  for (int n = 0; *at != '\0' && *at != '\n'; n++, at = g_utf8_next_char(at)) {
    space = *at == ' ' && at > text ? at : space;
    if (n == NOTE_LINE_CHARS)
      return space != NULL ? space : at;
  }
  return at;
}

BurinPoint
burin_card_fill_note(BurinScene *scene, BurinItem *item, const char *text, const char *subject,
                     gboolean is_subject_lost)
{
  g_autofree char *name = burin_text_for_display(subject, MAX_TAG_CHARS);
  g_autofree char *caption =
      g_strdup_printf(is_subject_lost ? _("on %s, which is gone") : _("on %s"), name);

  item->title = _("Note");
  if (subject[0] != '\0')
    item->caption = g_string_chunk_insert_const(scene->text, caption);
  while (*text != '\0' && item->n_rows <= MAX_NOTE_LINES) {
    const char *end = find_end_of_line(text);
    g_autofree char *line = g_strndup(text, end - text);

    burin_card_add_row(scene, item,
                       (BurinRow){.kind = BURIN_ROW_NOTE,
                                  .name = "",
                                  .text = item->n_rows < MAX_NOTE_LINES ? line : "…"});
    text = end + (*end == ' ' || *end == '\n');
  }
  return burin_card_measure(scene, item);
}

/* The ends of long names tell them apart: "/model/rotary_emb/Cos_output_0" is "rotary_emb/Cos". */
static char *
dup_short_name(const char *name)
{
  const char *start = name;
  const char *last = strrchr(name, '/');
  gsize length = strlen(name);

  for (const char *at = name; last != NULL && at < last; at++)
    if (*at == '/')
      start = at + 1;
  if (last != NULL && g_str_has_suffix(last, "_output_0"))
    length -= strlen("_output_0");
  return g_strndup(start, length - (start - name));
}

static int
add_net(BurinScene *scene, BurinNet net, const char *label, int source)
{
  if (label != NULL)
    net.label = burin_card_keep(scene, label, MAX_LABEL_CHARS);
  g_array_append_val(scene->nets, net);
  return burin_layout_add_net(
      scene->layout, source,
      round_up((label != NULL ? burin_font_measure(BURIN_FONT_LABEL, net.label) + 4 : 0) +
               burin_badge_get_room(net.badge)),
      round_up(burin_font_measure(BURIN_FONT_LABEL, net.tag) + 2 * BURIN_TEXT_MARGIN),
      net.minor || net.bundle != NULL ? 1 : 3);
}

int
burin_card_add_net(BurinScene *scene, BurinValue *value, int source, gboolean labelled,
                   gboolean minor)
{
  const BurinFact *fact = burin_analysis_get_fact(scene->analysis, value);
  g_autofree char *name = dup_short_name(burin_value_get_name(value));
  BurinNet net = {
      .value = burin_object_get_id(value),
      .label = NULL,
      .tag = burin_card_keep(scene, name, MAX_TAG_CHARS),
      .minor = minor,
      .badge = burin_scene_show_badge_on(scene, value),
  };
  g_autofree char *label = NULL;

  if (labelled && (scene->view->show & BURIN_SHOW_TYPES)) {
    if (minor)
      label = burin_fact_content_to_string(fact, MAX_SHOWN_ELEMENTS);
    if (label == NULL)
      label = burin_type_dup_label(burin_fact_get_type(fact));
  }
  return add_net(scene, net, label, source);
}

int
burin_card_add_bundle(BurinScene *scene, GPtrArray *values, int source)
{
  g_autoptr(BurinType) type = burin_values_dup_common_type(values, scene->analysis);
  g_autofree char *count =
      g_strdup_printf(ngettext("%u value", "%u values", values->len), values->len);
  g_autofree char *shape = burin_type_is_tensor(type) && type->dtype != 0 && type->rank >= 0 &&
                                   (scene->view->show & BURIN_SHOW_TYPES)
                               ? burin_type_dup_label(type)
                               : NULL;
  g_autofree char *label = shape != NULL ? g_strdup_printf("%u × %s", values->len, shape) : NULL;
  BurinNet net = {
      .value = burin_object_get_id(values->pdata[0]),
      .bundle = g_ptr_array_ref(values),
      .tag = burin_card_keep(scene, count, MAX_TAG_CHARS),
  };

  g_ptr_array_add(scene->lists, net.bundle);
  return add_net(scene, net, label != NULL ? label : count, source);
}

/* What several selected nodes share: their operator, and the attributes that each of them takes. */
#include "app/inspector/burin-inspect.h"

#include <glib/gi18n-lib.h>

/* How one node stands to an attribute's name. */
typedef struct {
  BurinAttributeKind kind; /* undefined for a parameter of a function that has no value */
  BurinAttribute *value;   /* its own, or else the default; may be NULL */
  gboolean is_set;
} AttributeUse;

static void
clear_use(AttributeUse *use)
{
  g_clear_object(&use->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AttributeUse, clear_use)

static gboolean
has_parameter(BurinFunction *function, const char *name)
{
  const BurinEntries *names = burin_function_get_parameters(function);

  for (guint i = 0; i < burin_entries_length(names); i++)
    if (g_str_equal(names->at[i].key, name))
      return TRUE;
  return FALSE;
}

/* Returns FALSE if the node does not take that attribute. */
static gboolean
find_use(BurinNode *node, const BurinSignature *signature, const char *name, AttributeUse *use)
{
  BurinAttribute *own = burin_node_find_attribute(node, name);
  BurinFunction *callee = signature == NULL ? burin_node_get_callee(node) : NULL;
  BurinAttribute *value = own == NULL && callee ? burin_function_find_default(callee, name) : own;

  if (value != NULL) {
    *use = (AttributeUse){burin_attribute_get_kind(value), g_object_ref(value), own != NULL};
    return TRUE;
  }
  if (callee != NULL)
    return has_parameter(callee, name);

  const BurinAttributeSpec *spec =
      signature != NULL ? burin_signature_find_attribute(signature, name) : NULL;

  /* The attributes of a Constant exclude each other. */
  if (spec == NULL || burin_node_is(node, "Constant"))
    return FALSE;
  *use = (AttributeUse){spec->kind, burin_attribute_spec_dup_default(spec)};
  return TRUE;
}

/* Comparing large tensors would mean reading them, so those count as different. */
static gboolean
have_same_value(BurinAttribute *a, BurinAttribute *b)
{
  return a == b || (a != NULL && b != NULL && !burin_attribute_is_too_long_to_type(a) &&
                    burin_attribute_equal(a, b));
}

/* Fills in the rest of @row, with @first for the first node. Returns FALSE unless all its nodes
 * take the attribute, and in one kind. */
static gboolean
survey_attribute(BurinAttributeRow *row, GPtrArray *signatures, AttributeUse *first)
{
  if (!find_use(row->nodes->pdata[0], signatures->pdata[0], row->name, first))
    return FALSE;
  row->shown = first->value;
  row->signature = signatures->pdata[0];
  for (guint i = 0; i < row->nodes->len; i++) {
    g_auto(AttributeUse) use = {0};

    if (!find_use(row->nodes->pdata[i], signatures->pdata[i], row->name, &use) ||
        (use.kind && first->kind && use.kind != first->kind) ||
        burin_attribute_kind_item(use.kind) == BURIN_ATTRIBUTE_GRAPH)
      return FALSE;
    if (use.is_set)
      g_ptr_array_add(row->holders, row->nodes->pdata[i]);
    if (signatures->pdata[i] != signatures->pdata[0])
      row->signature = NULL;
    row->is_mixed = row->is_mixed || !have_same_value(first->value, use.value);
  }
  return TRUE;
}

static void
add_name(GPtrArray *names, const char *name)
{
  if (names->len < BURIN_MAX_FORM_ROWS &&
      !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
    g_ptr_array_add(names, (gpointer)name);
}

/* Those that it has or could have, in an order that setting one does not change. */
static GPtrArray *
dup_attribute_names(BurinNode *node, const BurinSignature *signature)
{
  GPtrArray *names = g_ptr_array_new();
  BurinFunction *callee = burin_node_get_callee(node);
  const BurinEntries *parameters = callee != NULL ? burin_function_get_parameters(callee) : NULL;

  for (int i = 0; signature != NULL && i < signature->n_attributes; i++)
    add_name(names, signature->attributes[i].name);
  for (guint i = 0; parameters != NULL && i < burin_entries_length(parameters); i++)
    add_name(names, parameters->at[i].key);
  for (guint i = 0; callee != NULL && i < burin_function_get_n_defaults(callee); i++)
    add_name(names, burin_attribute_get_name(burin_function_get_default(callee, i)));
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++)
    add_name(names, burin_attribute_get_name(burin_node_get_attribute(node, i)));
  return names;
}

static void
add_attributes(BurinForm *form, GPtrArray *nodes)
{
  g_autoptr(GPtrArray) signatures = g_ptr_array_sized_new(nodes->len);
  gboolean is_open = TRUE;

  for (guint i = 0; i < nodes->len; i++) {
    const BurinSignature *signature = burin_node_get_any_signature(nodes->pdata[i]);

    g_ptr_array_add(signatures, (gpointer)signature);
    is_open = is_open && (signature == NULL || signature->is_runtime);
  }

  g_autoptr(GPtrArray) names = dup_attribute_names(nodes->pdata[0], signatures->pdata[0]);
  gboolean has_section = is_open;

  if (is_open)
    burin_form_add_attribute_section(form, nodes, TRUE);
  for (guint i = 0; i < names->len; i++) {
    g_autoptr(GPtrArray) holders = g_ptr_array_new();
    g_auto(AttributeUse) first = {0};
    BurinAttributeRow row = {.name = names->pdata[i], .nodes = nodes, .holders = holders};

    if (!survey_attribute(&row, signatures, &first))
      continue;
    if (!has_section)
      burin_form_add_attribute_section(form, nodes, FALSE);
    has_section = TRUE;
    burin_form_add_attribute(form, &row);
  }
}

static gboolean
have_same_operator(GPtrArray *nodes)
{
  BurinNode *first = nodes->pdata[0];

  for (guint i = 1; i < nodes->len; i++)
    if (!g_str_equal(burin_node_get_op_type(nodes->pdata[i]), burin_node_get_op_type(first)) ||
        !g_str_equal(burin_node_get_domain(nodes->pdata[i]), burin_node_get_domain(first)))
      return FALSE;
  return TRUE;
}

void
burin_inspect_shared(BurinForm *form, GPtrArray *nodes)
{
  GtkWidget *operator_label = have_same_operator(nodes)
                                  ? burin_label_new(burin_node_get_op_type(nodes->pdata[0]), NULL)
                                  : burin_label_new(_("mixed"), "dim-label");
  GtkWidget *button =
      burin_icon_button_new("document-edit-symbolic", _("Change Operator…"), "edit.change-op");

  gtk_widget_set_name(operator_label, "shared-operator");
  gtk_widget_set_name(button, "change-shared-operator");
  gtk_widget_set_valign(operator_label, GTK_ALIGN_START);
  burin_form_add_section(form, NULL, NULL);
  burin_form_add(form, _("Operator"), operator_label, button);
  add_attributes(form, nodes);
}

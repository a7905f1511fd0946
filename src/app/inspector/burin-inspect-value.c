/* The form of one value: its type, its content and what it connects. */
#include "app/inspector/burin-inspect.h"

#include "analysis/burin-quantised-weight.h"
#include "app/editing/burin-value-roles.h"
#include "app/editing/burin-weight-use.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

GtkWidget *
burin_form_content_new(BurinForm *form, const char *name, BurinValue *value, BurinNode *node,
                       guint slot)
{
  BurinWeightUse use = burin_weight_use_find(value, node, slot);
  g_autoptr(BurinFact) fact = burin_weight_use_dup_content(use, form->document);
  g_autoptr(BurinTensor) tensor = burin_fact_dup_tensor(fact, BURIN_MAX_TYPED_ELEMENTS);
  g_autofree char *text = tensor != NULL ? burin_tensor_to_string(tensor, -1) : NULL;

  if (text == NULL)
    return NULL;
  return burin_form_field_new(form->document, name, text,
                              burin_command_new(BURIN_VERB_SET_WEIGHT,
                                                BURIN_ARG_WEIGHT(use.value, use.node, use.slot),
                                                BURIN_ARG_BLANK));
}

static GtkWidget *
new_action_button(const char *label, const char *action)
{
  GtkWidget *button =
      g_object_new(GTK_TYPE_BUTTON, "label", label, "name", action, "hexpand", TRUE, NULL);

  gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(button), action);
  gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(button))), PANGO_ELLIPSIZE_END);
  return button;
}

static void
add_storage(BurinForm *form, BurinWeight *weight)
{
  g_autofree char *size = g_format_size(burin_weight_get_bytes(weight));
  g_autoptr(GError) error = NULL;

  burin_form_add_text(form, _("Size"), size);
  if (burin_weight_get_location(weight) != NULL)
    burin_form_add_text(form, _("Data file"), burin_weight_get_location(weight));
  if (!burin_weight_check(weight, &error))
    burin_form_add(form, NULL, burin_label_new(error->message, "error"), NULL);
}

/* A single number is shown itself, and several by the name of their value. */
static void
add_quantisation_part(BurinForm *form, const char *label, guint value_id, BurinWeight *weight)
{
  BurinValue *value = burin_model_lookup(burin_document_get_model(form->document), value_id);
  g_autoptr(BurinTensor) single =
      burin_weight_get_count(weight) == 1 ? burin_weight_load(weight, NULL) : NULL;
  g_autofree char *number = single != NULL ? burin_tensor_to_string(single, -1) : NULL;

  burin_form_add(form, label,
                 burin_reference_new(value, number != NULL ? number : burin_value_get_name(value)),
                 NULL);
}

/* Returns whether the weight is quantised. */
static gboolean
add_quantisation(BurinForm *form, BurinValue *value)
{
  g_autoptr(BurinQuantisedWeight) weight = burin_value_dup_quantised_weight(value);

  if (weight == NULL)
    return FALSE;

  g_autofree char *type = burin_type_to_string(weight->type);
  g_autofree char *how = burin_quantised_weight_describe(weight);
  g_autofree char *zero_point = g_strdup_printf("%g", weight->default_zero_point);
  g_autoptr(BurinTensor) numbers = burin_type_count(weight->type).value <= BURIN_MAX_TYPED_ELEMENTS
                                       ? burin_quantised_weight_load(weight, NULL)
                                       : NULL;
  g_autofree char *text = numbers != NULL ? burin_tensor_to_string(numbers, -1) : NULL;

  burin_form_add_section(form, _("Quantised Weight"), NULL);
  burin_form_add_text(form, _("Stands for"), type);
  burin_form_add_text(form, _("Stored in"), how);
  add_quantisation_part(form, _("Scale"), weight->scale_id, weight->scales);
  if (weight->zero_points != NULL)
    add_quantisation_part(form, _("Zero point"), weight->zero_point_id, weight->zero_points);
  else
    burin_form_add_text(form, _("Zero point"), zero_point);
  if (text != NULL)
    burin_form_add_text(form, _("Values"), text);
  burin_form_add(form, NULL, new_action_button(_("Show the Numbers"), "page.panel::tensor"), NULL);
  return TRUE;
}

static void
add_weight(BurinForm *form, BurinValue *value, BurinWeightUse use, const BurinFact *fact)
{
  GtkWidget *content = burin_form_content_new(form, "content", use.value, use.node, use.slot);
  GtkWidget *buttons = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
  gint64 dims[BURIN_MAX_RANK];
  g_autofree char *shape = burin_type_get_fixed(fact->type, dims)
                               ? burin_dims_to_string(fact->type->rank, dims)
                               : g_strdup("");

  burin_form_add_section(form, add_quantisation(form, use.value) ? _("Raw Content") : _("Content"),
                         NULL);
  if (use.value != value)
    burin_form_add(form, _("Same as"),
                   burin_reference_new(use.value, burin_value_get_name(use.value)), NULL);
  burin_form_add(
      form, _("Element type"),
      burin_form_dtype_new(form, "dtype", fact->type->dtype,
                           burin_command_new(BURIN_VERB_CAST_WEIGHT,
                                             BURIN_ARG_WEIGHT(use.value, use.node, use.slot),
                                             BURIN_ARG_BLANK)),
      NULL);
  burin_form_add(
      form, _("Shape"),
      burin_form_field_new(form->document, "shape", shape,
                           burin_command_new(BURIN_VERB_RESHAPE_WEIGHT,
                                             BURIN_ARG_WEIGHT(use.value, use.node, use.slot),
                                             BURIN_ARG_BLANK)),
      NULL);
  if (content != NULL)
    burin_form_add(form, _("Values"), content, NULL);
  if (fact->weight != NULL)
    add_storage(form, fact->weight);
  gtk_box_append(GTK_BOX(buttons), new_action_button(_("Edit Values"), "edit.show-values"));
  gtk_box_append(GTK_BOX(buttons), new_action_button(_("Import…"), "edit.import-values"));
  gtk_box_append(GTK_BOX(buttons), new_action_button(_("Export…"), "edit.export-values"));
  burin_form_add(form, NULL, buttons, NULL);
}

static void
add_declared_type(BurinForm *form, BurinValue *value)
{
  const BurinType *type = burin_value_get_stored_type(value);
  g_autofree char *text = type != NULL ? burin_type_to_string(type) : g_strdup("");

  burin_form_add(form, _("Declared as"),
                 burin_form_field_new(form->document, "type", text,
                                      burin_command_new(BURIN_VERB_SET_TYPE,
                                                        BURIN_ARG_OBJECT(value), BURIN_ARG_BLANK)),
                 NULL);
  for (int i = 0; burin_value_get_input(value) != NULL && type != NULL && i < type->rank; i++) {
    g_autofree char *label = g_strdup_printf(_("Axis %d"), i);
    g_autofree char *name = g_strdup_printf("axis-%d", i);
    const char *symbol = burin_dim_get_symbol(type->dims[i]);
    g_autofree char *size = symbol != NULL ? g_strdup(symbol) : burin_dim_to_string(type->dims[i]);

    burin_form_add(
        form, label,
        burin_form_field_new(form->document, name, size,
                             burin_command_new(BURIN_VERB_SET_DIM, BURIN_ARG_OBJECT(value),
                                               BURIN_ARG_NUMBER(i), BURIN_ARG_BLANK)),
        NULL);
  }
}

static void
add_connections(BurinForm *form, BurinValue *value)
{
  BurinNode *producer = burin_value_get_producer(value);
  guint n = burin_value_get_n_uses(value);

  if (producer != NULL) {
    burin_form_add_section(form, _("Producer"), NULL);
    burin_form_add(form, burin_node_get_op_type(producer),
                   burin_reference_new(producer, burin_node_get_label(producer)), NULL);
  }
  burin_form_add_section(form, _("Consumers"), NULL);
  if (n == 0)
    burin_form_add_text(form, NULL, _("Nothing uses it."));
  for (guint i = 0; burin_form_has_room(form, i, n); i++) {
    BurinNode *user = burin_value_get_uses(value)[i].node;

    if (user != NULL)
      burin_form_add(form, burin_node_get_op_type(user),
                     burin_reference_new(user, burin_node_get_label(user)), NULL);
    else
      burin_form_add_text(form, NULL, _("It is an output of the graph."));
  }
}

static void
add_roles(BurinForm *form, BurinValue *value)
{
  const BurinRoleChange *change;

  burin_form_add_section(form, NULL, NULL);
  for (guint i = 0; (change = burin_role_change_at(i)) != NULL; i++) {
    g_autofree char *action = g_strconcat("edit.", change->action, NULL);

    if (change->suits(value))
      burin_form_add(form, NULL, new_action_button(_(change->title), action), NULL);
  }
}

static const char *
get_role(BurinValue *value)
{
  if (burin_value_is_initializer(value))
    return _("Initializer");
  if (burin_value_get_input(value) != NULL)
    return _("Input");
  return burin_value_get_output(value) != NULL ? _("Output") : _("Value");
}

void
burin_inspect_value(BurinForm *form, BurinValue *value)
{
  BurinNode *producer = burin_value_get_producer(value);
  BurinWeightUse use = burin_weight_use_of_selection(form->document);
  g_autoptr(BurinFact) stored = burin_weight_use_dup_content(use, form->document);
  const BurinFact *fact = burin_analysis_get_fact(form->analysis, value);
  g_autofree char *type = burin_form_dup_type(form, value);
  g_autofree char *content =
      stored ? NULL : burin_fact_content_to_string(fact, BURIN_MAX_TYPED_ELEMENTS);
  gboolean declared = burin_value_get_input(value) != NULL || burin_value_get_output(value) != NULL;
  gboolean opaque = producer != NULL && burin_node_get_callee(producer) == NULL &&
                    !burin_operator_is_supported(burin_node_get_domain(producer),
                                                 burin_node_get_op_type(producer),
                                                 burin_node_get_opset(producer));

  burin_form_add_title(form, get_role(value), NULL);
  burin_inspect_problems(form, value);
  burin_form_add(form, _("Name"),
                 burin_form_field_new(form->document, "name", burin_value_get_name(value),
                                      burin_command_new(BURIN_VERB_RENAME, BURIN_ARG_OBJECT(value),
                                                        BURIN_ARG_BLANK)),
                 NULL);
  burin_form_add_text(form, _("Type"), type);
  if (declared || opaque)
    add_declared_type(form, value);
  if (content != NULL)
    burin_form_add_text(form, _("Content"), content);
  if (stored != NULL)
    add_weight(form, value, use, stored);
  add_roles(form, value);
  add_connections(form, value);
}

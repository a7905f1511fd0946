/* The form of one node: its operator, its inputs and its outputs. */
#include "app/inspector/burin-inspect.h"

#include "ops/schema/burin-catalog.h"
#include "render/burin-scene.h"
#include "listing/burin-listing.h"

#include <glib/gi18n-lib.h>

#define MAX_TREE_LINES 120

static void
append_params(GString *text, const BurinParam *params, int count)
{
  for (int i = 0; i < count; i++) {
    gboolean optional = params[i].arity == BURIN_PARAM_OPTIONAL;

    g_string_append_printf(text, "%s%s%s%s", i > 0 ? ", " : "", optional ? "[" : "", params[i].name,
                           params[i].arity >= BURIN_PARAM_VARIADIC ? "…" : "");
    if (params[i].variable != NULL)
      g_string_append_printf(text, ":\u00a0%s", params[i].variable);
    g_string_append(text, optional ? "]" : "");
  }
}

static void
append_constraints(GString *text, const BurinParam *params, int count, GHashTable *done)
{
  for (int i = 0; i < count; i++) {
    const char *name = params[i].variable != NULL ? params[i].variable : params[i].name;
    g_autofree char *types = burin_type_set_to_string(params[i].types);

    if (g_hash_table_add(done, (char *)name))
      g_string_append_printf(text, "%s%s: %s", text->len > 0 ? "\n" : "", name, types);
  }
}

static void
add_documentation_link(BurinForm *form, const BurinSignature *signature)
{
  g_autofree char *url = burin_signature_dup_docs_url(signature);

  if (url == NULL)
    return;

  g_autofree char *title = g_strdup_printf(_("Documentation of version %d"), signature->since);
  g_autofree char *markup = g_markup_printf_escaped("<a href=\"%s\">%s</a>", url, title);
  GtkWidget *link = burin_label_new("", "caption");

  gtk_label_set_markup(GTK_LABEL(link), markup);
  burin_form_add(form, NULL, link, NULL);
}

static void
add_signature(BurinForm *form, const BurinSignature *signature)
{
  g_autoptr(GString) text = g_string_new("(");
  g_autoptr(GString) types = g_string_new(NULL);
  g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);

  append_params(text, signature->inputs, signature->n_inputs);
  append_params(g_string_append(text, ") → "), signature->outputs, signature->n_outputs);
  append_constraints(types, signature->inputs, signature->n_inputs, done);
  append_constraints(types, signature->outputs, signature->n_outputs, done);

  GtkWidget *label = burin_label_new(text->str, "caption");

  gtk_widget_set_tooltip_text(label, types->str);
  burin_form_add(form, NULL, label, NULL);
  add_documentation_link(form, signature);
}

static char *
dup_slot_label(const BurinParam *param, const BurinParam *first, guint slot)
{
  if (param == NULL)
    return g_strdup_printf("#%u", slot);
  if (param->arity >= BURIN_PARAM_VARIADIC)
    return g_strdup_printf("%s %u", param->name, slot - (guint)(param - first));
  return g_strdup(param->name);
}

static void
add_type_note(BurinForm *form, BurinValue *value, gboolean with_content)
{
  g_autofree char *type = burin_form_dup_type(form, value);
  g_autofree char *content =
      with_content
          ? burin_fact_content_to_string(burin_analysis_get_fact(form->analysis, value), 16)
          : NULL;
  g_autofree char *text = g_strconcat(type, content != NULL ? " = " : NULL, content, NULL);

  burin_form_add_note(form, text);
}

static BurinCommandMenu *
new_input_menu(BurinForm *form, BurinNode *node, guint slot, BurinValue *value)
{
  BurinCommandMenu *menu = burin_command_menu_new(form->document);
  g_autofree char *stem = g_strconcat(burin_node_get_op_type(node), "_weight", NULL);
  g_autofree char *name = burin_model_dup_unique_name(burin_object_get_model(node), stem);
  BurinCommand *constant =
      burin_command_new(BURIN_VERB_ADD_INITIALIZER, BURIN_ARG_WORD(name), BURIN_ARG_BLANK,
                        BURIN_ARG_BLANK, BURIN_ARG_IN(burin_node_get_graph(node)));

  burin_command_then(constant, BURIN_VERB_CONNECT, BURIN_ARG_WORD(name), BURIN_ARG_OBJECT(node),
                     BURIN_ARG_NUMBER(slot));
  burin_command_keep_selection(constant);
  burin_command_menu_add_action(menu, _("Connect…"), "edit.connect",
                                g_variant_new("(uu)", burin_object_get_id(node), slot));
  burin_command_menu_add_prompt(menu, _("Use a New Constant…"), constant,
                                BURIN_QUESTIONS({_("Type"), "float32[]", BURIN_QUESTION_TYPE},
                                                {_("Values; one number fills the shape"), "0"}));
  if (value != NULL)
    burin_command_menu_add(
        menu, _("Disconnect"),
        burin_command_new(BURIN_VERB_DISCONNECT, BURIN_ARG_OBJECT(node), BURIN_ARG_NUMBER(slot)));
  return menu;
}

static void
add_inputs(BurinForm *form, BurinNode *node, const BurinSignature *signature)
{
  guint n =
      burin_node_get_n_inputs(node) + (signature == NULL || signature->max_inputs == G_MAXINT);

  n = MAX(n, signature != NULL ? (guint)signature->n_inputs : 0);
  if (n > 0)
    burin_form_add_section(form, _("Inputs"), NULL);
  for (guint i = 0; burin_form_has_room(form, i, n); i++) {
    BurinValue *value = burin_node_get_input(node, i);
    g_autofree char *label =
        dup_slot_label(signature ? burin_signature_get_input(signature, i) : NULL,
                       signature ? signature->inputs : NULL, i);
    g_autofree char *name = g_strdup_printf("input-%u", i);
    g_autofree char *content = g_strdup_printf("content-%u", i);
    GtkWidget *field = value != NULL ? burin_form_content_new(form, content, value, node, i) : NULL;
    GtkWidget *widget =
        burin_reference_new(value != NULL ? (gpointer)value : node,
                            value != NULL ? burin_value_get_name(value) : _("Connect…"));

    /* The value is selected along with this use of it. */
    gtk_actionable_set_action_name(GTK_ACTIONABLE(widget), NULL);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(widget), "(uu)", burin_object_get_id(node), i);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(widget),
                                   value ? "edit.select-input" : "edit.connect");
    if (value == NULL)
      gtk_widget_add_css_class(widget, "dim-label");
    burin_form_add(form, label, widget,
                   burin_menu_button_new(name, new_input_menu(form, node, i, value)));
    if (value != NULL)
      add_type_note(form, value, field == NULL);
    if (field != NULL) {
      burin_set_accessible_name(gtk_widget_get_first_child(field), label);
      burin_form_add(form, "", field, NULL);
    }
  }
}

/* Leaves the other outputs as they are. The one at @slot is a blank if @asks, and else is dropped.
 */
static BurinCommand *
new_outputs_command(BurinNode *node, guint slot, gboolean asks)
{
  BurinCommand *command = burin_command_new(BURIN_VERB_SET_OUTPUTS, BURIN_ARG_OBJECT(node));
  guint count = MAX(burin_node_get_n_outputs(node), slot + 1);

  for (guint i = 0; i < count; i++) {
    BurinValue *value = burin_node_get_output(node, i);

    if (i != slot)
      burin_command_append(command, BURIN_ARG_WORD(value ? burin_value_get_name(value) : ""));
    else if (asks)
      burin_command_append(command, BURIN_ARG_BLANK);
    else if (i + 1 < count)
      burin_command_append(command, BURIN_ARG_WORD(""));
  }
  return command;
}

static void
add_outputs(BurinForm *form, BurinNode *node, const BurinSignature *signature)
{
  guint count = burin_node_get_n_outputs(node);
  guint n = MAX(count + (signature == NULL || signature->max_outputs == G_MAXINT),
                signature != NULL ? (guint)signature->n_outputs : 0);

  burin_form_add_section(form, _("Outputs"), NULL);
  for (guint i = 0; burin_form_has_room(form, i, n); i++) {
    BurinValue *value = burin_node_get_output(node, i);
    g_autofree char *label =
        dup_slot_label(signature ? burin_signature_get_output(signature, i) : NULL,
                       signature ? signature->outputs : NULL, i);
    g_autofree char *name = g_strdup_printf("output-%u", i);
    GtkWidget *field = burin_form_field_new(
        form->document, name, value != NULL ? burin_value_get_name(value) : "",
        value != NULL
            ? burin_command_new(BURIN_VERB_RENAME, BURIN_ARG_OBJECT(value), BURIN_ARG_BLANK)
            : new_outputs_command(node, i, TRUE));
    GtkWidget *button = value != NULL
                            ? burin_icon_button_new("go-next-symbolic", _("Select the Value"), NULL)
                            : NULL;

    if (value == NULL || burin_value_get_n_uses(value) == 0)
      burin_form_field_set_empty(field, _("unused"), new_outputs_command(node, i, FALSE));
    burin_form_add(form, label, field, button);
    if (value == NULL)
      continue;
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "u", burin_object_get_id(value));
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "page.reveal");
    add_type_note(form, value, TRUE);
  }
}

static void
add_trees(BurinForm *form, BurinNode *node)
{
  g_autoptr(GError) error = NULL;
  g_autofree char *text = burin_tree_ensemble_to_string(node, MAX_TREE_LINES, &error);
  g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : error->message, -1);
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", valid, "xalign", 0.0, "yalign", 0.0,
                                  "selectable", TRUE, NULL);

  gtk_widget_set_css_classes(label, (const char *[]){"monospace", "caption", NULL});
  burin_form_add_section(form, _("Trees"), NULL);
  burin_form_add(form, NULL,
                 g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", label, "propagate-natural-height",
                              TRUE, "min-content-height", 220, "max-content-height", 220, NULL),
                 NULL);
}

static void
add_operator(BurinForm *form, BurinNode *node, const BurinSignature *signature)
{
  const char *domain = burin_node_get_domain(node);
  const char *op = burin_node_get_op_type(node);
  const char *summary = burin_operator_get_summary(domain, op);
  BurinFunction *callee = burin_node_get_callee(node);
  GtkWidget *title = burin_label_new(op, "title-4");

  gtk_widget_set_name(title, "inspector-title");
  burin_form_add_section(form, NULL, NULL);
  burin_form_add(
      form, NULL, title,
      burin_icon_button_new("document-edit-symbolic", _("Change Operator…"), "edit.change-op"));
  if (summary != NULL)
    burin_form_add(form, NULL, burin_label_new(summary, "dim-label"), NULL);
  if (signature != NULL)
    add_signature(form, signature);
  burin_inspect_problems(form, node);

  burin_form_add_section(form, NULL, NULL);
  burin_form_add(form, _("Name"),
                 burin_form_field_new(form->document, "name", burin_node_get_name(node),
                                      burin_command_new(BURIN_VERB_RENAME_NODE,
                                                        BURIN_ARG_OBJECT(node), BURIN_ARG_BLANK)),
                 NULL);
  if (domain[0] != '\0')
    burin_form_add_text(form, _("Domain"), domain);
  if (callee != NULL)
    burin_form_add(form, _("Function"),
                   burin_reference_new(callee, burin_function_get_name(callee)), NULL);
}

void
burin_inspect_node(BurinForm *form, BurinNode *node)
{
  const BurinSignature *signature = burin_node_get_any_signature(node);
  BurinCost cost = {0};

  add_operator(form, node, signature);
  if (burin_node_is_tree_ensemble(node))
    add_trees(form, node);
  burin_inspect_attributes(form, node, signature);
  add_inputs(form, node, signature);
  add_outputs(form, node, signature);
  burin_analysis_add_cost(form->analysis, node, &cost, NULL);
  burin_inspect_cost(form, cost);
  burin_inspect_metadata(form, node);
  burin_form_add(form, _("Description"),
                 burin_form_field_new(form->document, "doc",
                                      burin_object_get_text(node, BURIN_TEXT_DOC),
                                      burin_command_new(BURIN_VERB_SET_DOC, BURIN_ARG_OBJECT(node),
                                                        BURIN_ARG_BLANK)),
                 NULL);
}

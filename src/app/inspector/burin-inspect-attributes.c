/* An editor for each attribute that a node has or could have. */
#include "app/inspector/burin-inspect.h"

#include "app/editing/burin-pickers.h"
#include "edit/commands/burin-edit.h"
#include "ops/schema/burin-catalog.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

#define MAX_TYPED_ITEMS 2000

static const char *const attribute_kinds[] = {"int",     "float",  "string", "ints", "floats",
                                              "strings", "tensor", "graph",  NULL};

static GtkWidget *
new_graph_links(BurinAttribute *attribute)
{
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  BurinGraph *graph;

  for (guint i = 0; i < BURIN_MAX_FORM_ROWS && (graph = burin_attribute_get_graph(attribute, i));
       i++) {
    guint n = burin_list_length(burin_graph_get_nodes(graph));
    g_autofree char *text =
        g_strdup_printf(ngettext("Enter graph of %u node", "Enter graph of %u nodes", n), n);

    gtk_box_append(GTK_BOX(box), burin_reference_new(graph, text));
  }
  return box;
}

gboolean
burin_attribute_is_too_long_to_type(BurinAttribute *attribute)
{
  BurinWeight *weight = burin_attribute_get_weight(attribute, 0);

  return burin_attribute_get_count(attribute) > MAX_TYPED_ITEMS ||
         (weight != NULL && burin_weight_get_count(weight) > BURIN_MAX_TYPED_ELEMENTS);
}

/* Its text is not shown, but a new one can be typed over it. */
static GtkWidget *
new_long_editor(BurinForm *form, const char *id, BurinAttribute *attribute, BurinCommand *command)
{
  g_autofree char *start = burin_attribute_to_string(attribute, 6);
  GtkWidget *field = burin_form_field_new(form->document, id, "", command);

  burin_form_field_set_empty(field, start, NULL);
  return field;
}

static BurinCommand *
new_command(BurinVerb verb, GPtrArray *nodes, const char *name)
{
  BurinCommand *command = burin_command_new_for_each(verb, nodes);

  burin_command_append(command, BURIN_ARG_WORD(name));
  return command;
}

/* Takes @command. */
static GtkWidget *
new_field(BurinForm *form, const char *id, const BurinAttributeRow *row, const char *word,
          BurinCommand *command)
{
  gboolean has_text = row->holders->len > 0 && !row->is_mixed && word != NULL;
  GtkWidget *field = burin_form_field_new(form->document, id, has_text ? word : "", command);

  if (has_text)
    burin_form_field_set_empty(field, NULL,
                               new_command(BURIN_VERB_REMOVE_ATTR, row->holders, row->name));
  else
    burin_form_field_set_empty(field, word, NULL);
  return field;
}

static GtkWidget *
new_editor(BurinForm *form, const BurinAttributeRow *row)
{
  const BurinAttributeSpec *spec =
      row->signature ? burin_signature_find_attribute(row->signature, row->name) : NULL;
  gboolean is_set = row->holders->len > 0;
  BurinAttribute *shown = row->is_mixed ? NULL : row->shown;
  g_autofree char *id = g_strconcat("attribute-", row->name, NULL);

  if (is_set && shown != NULL && burin_attribute_get_graph(shown, 0) != NULL)
    return new_graph_links(shown);

  BurinCommand *command = new_command(BURIN_VERB_SET_ATTR, row->nodes, row->name);

  if (!is_set && spec != NULL && spec->kind == BURIN_ATTRIBUTE_GRAPH) {
    burin_command_append(command, BURIN_ARG_WORD("empty"));
    return burin_form_button_new(form, id, NULL, _("Add an Empty Graph"), command);
  }
  burin_command_append(command, BURIN_ARG_BLANK);
  if (is_set && shown != NULL && burin_attribute_is_too_long_to_type(shown))
    return new_long_editor(form, id, shown, command);

  g_autofree char *word = shown != NULL ? burin_attribute_dup_word(shown) : NULL;
  g_auto(GStrv) choices =
      spec != NULL ? burin_signature_dup_choices(row->signature, row->name) : NULL;
  gboolean plain = shown == NULL || burin_attribute_get_reference(shown) == NULL;
  GtkWidget *editor;

  if (row->is_mixed)
    word = g_strdup(_("mixed"));
  if (plain && spec != NULL && burin_attribute_spec_is_dtype(spec)) {
    const gint64 *ints =
        shown && burin_attribute_get_count(shown) ? burin_attribute_get_ints(shown) : NULL;
    g_autoptr(GPtrArray) names = burin_dup_dtype_choices();

    editor = burin_form_choice_new(
        form, id, (const char *const *)names->pdata,
        row->is_mixed ? word : burin_dtype_name(ints != NULL ? ints[0] : 0), command);
  } else if (plain && choices != NULL && spec->kind == BURIN_ATTRIBUTE_STRING) {
    editor =
        burin_form_choice_new(form, id, (const char *const *)choices, word ? word : "", command);
  } else {
    const char *kind = spec != NULL ? burin_attribute_kind_name(spec->kind) : NULL;

    return new_field(form, id, row, word != NULL ? word : is_set ? "" : kind, command);
  }
  if (!is_set || row->is_mixed)
    gtk_widget_add_css_class(editor, "dim-label");
  return editor;
}

void
burin_form_add_attribute(BurinForm *form, const BurinAttributeRow *row)
{
  g_autofree char *id = g_strconcat("unset-", row->name, NULL);
  GtkWidget *button =
      row->holders->len == 0
          ? NULL
          : burin_form_button_new(form, id, "edit-clear-symbolic", _("Unset"),
                                  new_command(BURIN_VERB_REMOVE_ATTR, row->holders, row->name));

  burin_form_add(form, row->name, new_editor(form, row), button);
}

void
burin_form_add_attribute_section(BurinForm *form, GPtrArray *nodes, gboolean is_open)
{
  GtkWidget *button = NULL;

  if (is_open) {
    BurinCommand *command = burin_command_new_for_each(BURIN_VERB_SET_ATTR, nodes);

    burin_command_append(command, BURIN_ARG_BLANK, BURIN_ARG_BLANK, BURIN_ARG_WORD("--kind"),
                         BURIN_ARG_BLANK);
    button = burin_form_plus_button_new(
        form, "add-attribute", _("Add Attribute…"), command,
        BURIN_QUESTIONS({_("Name"), ""}, {_("Value"), ""},
                        {_("Kind"), "int", BURIN_QUESTION_CHOICE, attribute_kinds}));
  }
  burin_form_add_section(form, _("Attributes"), button);
}

/* Empty for NULL. */
static GPtrArray *
dup_list_of(BurinNode *node)
{
  GPtrArray *list = g_ptr_array_new();

  if (node != NULL)
    g_ptr_array_add(list, node);
  return list;
}

static void
add_attribute(BurinForm *form, BurinNode *node, const char *name, const BurinSignature *signature,
              BurinAttribute *usual)
{
  BurinAttribute *attribute = burin_node_find_attribute(node, name);
  g_autoptr(GPtrArray) nodes = dup_list_of(node);
  g_autoptr(GPtrArray) holders = dup_list_of(attribute != NULL ? node : NULL);
  BurinAttributeRow row = {.name = name,
                           .nodes = nodes,
                           .holders = holders,
                           .signature = signature,
                           .shown = attribute != NULL ? attribute : usual};

  burin_form_add_attribute(form, &row);
}

static void
add_parameters(BurinForm *form, BurinNode *node, BurinFunction *callee)
{
  const BurinEntries *names = burin_function_get_parameters(callee);

  for (guint i = 0; i < MIN(burin_entries_length(names), BURIN_MAX_FORM_ROWS); i++)
    if (burin_node_find_attribute(node, names->at[i].key) == NULL)
      add_attribute(form, node, names->at[i].key, NULL, NULL);
  for (guint i = 0; i < MIN(burin_function_get_n_defaults(callee), BURIN_MAX_FORM_ROWS); i++) {
    BurinAttribute *usual = burin_function_get_default(callee, i);
    if (burin_node_find_attribute(node, burin_attribute_get_name(usual)) == NULL)
      add_attribute(form, node, burin_attribute_get_name(usual), NULL,
                    burin_attribute_is_too_long_to_type(usual) ? NULL : usual);
  }
}

void
burin_inspect_attributes(BurinForm *form, BurinNode *node, const BurinSignature *signature)
{
  guint n = burin_node_get_n_attributes(node);
  g_autoptr(GPtrArray) nodes = dup_list_of(node);

  if (signature != NULL && signature->n_attributes == 0 && n == 0)
    return;
  burin_form_add_attribute_section(form, nodes, signature == NULL || signature->is_runtime);
  /* In the signature's order, so that a row stays where it is when it is set. */
  for (int i = 0; signature != NULL && i < signature->n_attributes; i++) {
    const BurinAttributeSpec *spec = &signature->attributes[i];
    g_autoptr(BurinAttribute) usual = burin_attribute_spec_dup_default(spec);

    if (!burin_node_is(node, "Constant") || n == 0 || burin_node_find_attribute(node, spec->name))
      add_attribute(form, node, spec->name, signature, usual);
  }
  for (guint i = 0; burin_form_has_room(form, i, n); i++) {
    const char *name = burin_attribute_get_name(burin_node_get_attribute(node, i));
    if (signature == NULL || burin_signature_find_attribute(signature, name) == NULL)
      add_attribute(form, node, name, signature, NULL);
  }
  if (signature == NULL && burin_node_get_callee(node) != NULL)
    add_parameters(form, node, burin_node_get_callee(node));
}

/* The forms of the model and of its graphs. */
#include "app/inspector/burin-inspect.h"

#include "render/burin-scene.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

static BurinCommandMenu *
new_entry_menu(BurinForm *form, BurinValue *value, guint index, guint count, gboolean is_input)
{
  BurinVerb move = is_input ? BURIN_VERB_MOVE_INPUT : BURIN_VERB_MOVE_OUTPUT;
  BurinVerb removal = is_input ? BURIN_VERB_REMOVE_INPUT : BURIN_VERB_REMOVE_OUTPUT;
  BurinCommandMenu *menu = burin_command_menu_new(form->document);
  g_autofree char *type = burin_type_to_string(burin_value_get_stored_type(value));

  burin_command_menu_add_prompt(
      menu, _("Rename…"),
      burin_command_new(BURIN_VERB_RENAME, BURIN_ARG_OBJECT(value), BURIN_ARG_BLANK),
      BURIN_QUESTIONS({_("Name"), burin_value_get_name(value)}));
  burin_command_menu_add_prompt(
      menu, _("Change Type…"),
      burin_command_new(BURIN_VERB_SET_TYPE, BURIN_ARG_OBJECT(value), BURIN_ARG_BLANK),
      BURIN_QUESTIONS({_("Type"), type, BURIN_QUESTION_TYPE}));
  if (index > 0)
    burin_command_menu_add(
        menu, _("Move Up"),
        burin_command_new(move, BURIN_ARG_OBJECT(value), BURIN_ARG_NUMBER(index - 1)));
  if (index + 1 < count)
    burin_command_menu_add(
        menu, _("Move Down"),
        burin_command_new(move, BURIN_ARG_OBJECT(value), BURIN_ARG_NUMBER(index + 1)));
  burin_command_menu_add(menu, _("Remove"), burin_command_new(removal, BURIN_ARG_OBJECT(value)));
  return menu;
}

static void
add_entries(BurinForm *form, BurinGraph *graph, gboolean inputs)
{
  BurinList *list = inputs ? burin_graph_get_inputs(graph) : burin_graph_get_outputs(graph);
  guint n = burin_list_length(list);
  guint n_free = 0;
  guint shown = 0;

  burin_form_add_section(form, inputs ? _("Inputs") : _("Outputs"),
                         burin_icon_button_new("list-add-symbolic",
                                               inputs ? _("Add Input…") : _("Add Output…"),
                                               inputs ? "edit.add-input" : "edit.choose-output"));
  /* Old models list every initializer among their inputs. */
  BURIN_FOR_EACH (BurinDeclaration, entry, list)
    n_free += !inputs || !burin_value_is_initializer(burin_declaration_get_value(entry));
  for (guint i = 0; i < n; i++) {
    BurinValue *value = burin_declaration_get_value(burin_list_at(list, i));

    if (inputs && burin_value_is_initializer(value))
      continue;
    if (!burin_form_has_room(form, shown++, n_free))
      break;

    g_autofree char *name = g_strdup_printf(inputs ? "input-%u" : "output-%u", i);
    g_autofree char *type = burin_form_dup_type(form, value);

    burin_form_add(form, NULL, burin_reference_new(value, burin_value_get_name(value)),
                   burin_menu_button_new(name, new_entry_menu(form, value, i, n, inputs)));
    burin_form_add_note(form, type);
  }
}

static void
add_graph_name(BurinForm *form, BurinGraph *graph)
{
  burin_form_add(form, _("Graph name"),
                 burin_form_field_new(form->document, "graph-name", burin_graph_get_name(graph),
                                      burin_command_new(BURIN_VERB_RENAME_GRAPH,
                                                        BURIN_ARG_OBJECT(graph), BURIN_ARG_BLANK)),
                 NULL);
}

void
burin_inspect_graph(BurinForm *form, BurinGraph *graph)
{
  BurinNode *owner = burin_graph_get_owner(graph);
  BurinFunction *function = burin_graph_get_function(graph);

  if (owner != NULL) {
    burin_form_add_title(form, burin_graph_get_attribute_name(graph), NULL);
    burin_form_add(form, burin_node_get_op_type(owner),
                   burin_reference_new(owner, burin_node_get_label(owner)), NULL);
    add_graph_name(form, graph);
  } else {
    burin_form_add_title(form, burin_function_get_name(function), _("Function"));
    burin_form_add_text(form, _("Domain"), burin_object_get_text(function, BURIN_TEXT_DOMAIN));
    burin_inspect_problems(form, function);
  }
  burin_inspect_problems(form, graph);
  add_entries(form, graph, TRUE);
  add_entries(form, graph, FALSE);
  burin_inspect_cost(
      form, burin_nodes_get_cost(
                burin_scopes_get_root(burin_document_get_scopes(form->document, graph))->nodes,
                form->analysis));
}

/* Trying a size changes nothing in the model, and so is no command. */
static gboolean
try_size(BurinDocument *document, const char *name, const char *text, GError **error)
{
  gint64 size = 0;

  if (text[0] != '\0' && (!burin_parse_int(text, &size) || size < 1 || size > G_MAXINT))
    return burin_fail(error, _("“%s” is not a whole number from 1 up"), text);
  burin_document_set_trial_size(document, name, size);
  return TRUE;
}

static void
add_sizes(BurinForm *form, BurinModel *model)
{
  g_autoptr(GPtrArray) names = burin_model_dup_size_names(model);

  if (names->len > 0)
    burin_form_add_section(form, _("Try Sizes"), NULL);
  for (guint i = 0; burin_form_has_room(form, i, names->len); i++) {
    const char *name = names->pdata[i];
    const gint64 *size = g_hash_table_lookup(burin_document_get_trial_sizes(form->document), name);
    g_autofree char *id = g_strconcat("size-", name, NULL);
    g_autofree char *pin = g_strconcat("pin-", name, NULL);
    g_autofree char *text =
        size != NULL ? g_strdup_printf("%" G_GINT64_FORMAT, *size) : g_strdup("");
    g_autofree char *word = g_strconcat(name, "=", text, NULL);
    GtkWidget *field = burin_form_field_new_setting(form->document, id, text, try_size, name);

    burin_form_field_set_empty(field, _("any"), NULL);
    burin_form_add(
        form, name, field,
        size == NULL
            ? NULL
            : burin_form_button_new(form, pin, "view-pin-symbolic", _("Pin This Size in the Model"),
                                    burin_command_new(BURIN_VERB_PIN_DIM, BURIN_ARG_WORD(word))));
  }
}

static void
add_opsets(BurinForm *form, BurinModel *model)
{
  const BurinEntries *opsets = burin_model_get_opsets(model);
  GtkWidget *add = burin_form_plus_button_new(
      form, "add-opset", _("Add Opset…"),
      burin_command_new(BURIN_VERB_SET_OPSET, BURIN_ARG_BLANK, BURIN_ARG_BLANK),
      BURIN_QUESTIONS({_("Domain"), "ai.onnx.ml"}, {_("Version"), "1", BURIN_QUESTION_NUMBER}));

  burin_form_add_section(form, _("Opsets"), add);
  for (guint i = 0; burin_form_has_room(form, i, burin_entries_length(opsets)); i++) {
    const char *domain = opsets->at[i].key[0] != '\0' ? opsets->at[i].key : "ai.onnx";
    g_autofree char *version = g_strdup_printf("%" G_GINT64_FORMAT, opsets->at[i].number);
    g_autofree char *name = g_strconcat("opset-", domain, NULL);
    g_autofree char *more = g_strconcat(name, "-menu", NULL);
    GtkWidget *field = burin_form_field_new(
        form->document, name, version,
        burin_command_new(BURIN_VERB_SET_OPSET, BURIN_ARG_WORD(domain), BURIN_ARG_BLANK));
    BurinCommandMenu *menu = burin_command_menu_new(form->document);

    gtk_widget_set_tooltip_text(field, _("Changing the version converts the nodes"));
    burin_command_menu_add_prompt(menu, _("Set the Number Without Converting…"),
                                  burin_command_new(BURIN_VERB_SET_OPSET, BURIN_ARG_WORD(domain),
                                                    BURIN_ARG_BLANK, BURIN_ARG_WORD("--bare")),
                                  BURIN_QUESTIONS({_("Version"), version, BURIN_QUESTION_NUMBER}));
    burin_command_menu_add(menu, _("Remove"),
                           burin_command_new(BURIN_VERB_REMOVE_OPSET, BURIN_ARG_WORD(domain)));
    burin_form_add(form, domain, field, burin_menu_button_new(more, menu));
  }
}

static void
add_properties(BurinForm *form, BurinModel *model)
{
  g_autofree char *ir_version =
      g_strdup_printf("%" G_GINT64_FORMAT, burin_model_get_ir_version(model));
  g_autofree char *version =
      g_strdup_printf("%" G_GINT64_FORMAT, burin_model_get_model_version(model));
  const struct {
    const char *key;
    const char *label;
    const char *text;
  } fields[] = {
      {"ir-version", _("IR version"), ir_version},
      {"producer-name", _("Producer"), burin_object_get_text(model, BURIN_TEXT_PRODUCER_NAME)},
      {"producer-version", _("Its version"),
       burin_object_get_text(model, BURIN_TEXT_PRODUCER_VERSION)},
      {"domain", _("Domain"), burin_object_get_text(model, BURIN_TEXT_DOMAIN)},
      {"model-version", _("Version"), version},
      {"doc", _("Description"), burin_object_get_text(model, BURIN_TEXT_DOC)},
  };

  burin_form_add_section(form, _("Properties"), NULL);
  for (guint i = 0; i < G_N_ELEMENTS(fields); i++)
    burin_form_add(
        form, fields[i].label,
        burin_form_field_new(form->document, fields[i].key, fields[i].text,
                             burin_command_new(BURIN_VERB_SET_MODEL, BURIN_ARG_WORD(fields[i].key),
                                               BURIN_ARG_BLANK)),
        NULL);
  add_graph_name(form, burin_model_get_graph(model));
}

void
burin_inspect_model(BurinForm *form)
{
  BurinModel *model = burin_document_get_model(form->document);
  BurinGraph *graph = burin_model_get_graph(model);
  guint n = burin_list_length(burin_graph_get_nodes(graph));
  g_autofree char *count = g_strdup_printf(ngettext("%u node", "%u nodes", n), n);

  burin_form_add_title(form, _("Model"), count);
  add_entries(form, graph, TRUE);
  add_entries(form, graph, FALSE);
  add_sizes(form, model);
  burin_inspect_cost(form, burin_analysis_get_cost(
                               form->analysis, burin_document_get_analysed_model(form->document)));
  add_opsets(form, model);
  add_properties(form, model);
  burin_inspect_metadata(form, NULL);
}

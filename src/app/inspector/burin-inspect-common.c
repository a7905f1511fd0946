/* The sections that several forms have, and the form of many nodes, which is little more. */
#include "app/inspector/burin-inspect.h"

#include "render/burin-scene.h"

#include <glib/gi18n-lib.h>

#define MAX_PROBLEMS 5
#define MAX_EDITED_BYTES 2000

char *
burin_form_dup_type(BurinForm *form, BurinValue *value)
{
  const BurinType *type = burin_analysis_get_value_type(form->analysis, value);

  return type != NULL ? burin_type_to_string(type) : g_strdup(_("unknown type"));
}

void
burin_inspect_problems(BurinForm *form, gpointer object)
{
  guint id = burin_object_get_id(object);
  guint shown = 0;

  for (guint i = 0; i < burin_analysis_get_n_problems(form->analysis) && shown < MAX_PROBLEMS;
       i++) {
    const BurinProblem *problem = burin_analysis_get_problem(form->analysis, i);
    gboolean is_error = problem->severity == BURIN_SEVERITY_ERROR;

    if (problem->object_id != id && problem->node_id != id)
      continue;

    g_autofree char *text =
        g_strdup_printf(is_error ? _("Error: %s") : _("Warning: %s"), problem->message);

    shown++;
    burin_form_add(form, NULL, burin_label_new(text, is_error ? "error" : "warning"), NULL);
    if (problem->fix != NULL)
      burin_form_add(form, NULL,
                     burin_form_button_new(form, "fix", NULL, problem->fix_label,
                                           burin_command_new_script(problem->fix)),
                     NULL);
  }
}

void
burin_inspect_cost(BurinForm *form, BurinCost cost)
{
  const struct {
    const char *label;
    BurinDim amount;
    gboolean bytes;
  } figures[] = {{_("Parameters"), cost.parameters},
                 {_("Weights"), cost.weight_bytes, TRUE},
                 {_("Multiply-adds"), cost.multiply_adds},
                 {_("Activations"), cost.activation_bytes, TRUE}};

  burin_form_add_section(form, _("Cost"), NULL);
  for (guint i = 0; i < G_N_ELEMENTS(figures); i++) {
    g_autofree char *text = burin_cost_dup_brief(figures[i].amount, figures[i].bytes, 2);
    g_autofree char *whole = burin_cost_to_string(figures[i].amount, figures[i].bytes);

    burin_form_add_text(form, figures[i].label, text);
    if (g_str_has_suffix(text, "…") && g_utf8_validate(whole, -1, NULL))
      gtk_widget_set_tooltip_text(gtk_widget_get_last_child(GTK_WIDGET(form->section)), whole);
  }
  if (cost.parameters.value > 0) {
    g_autofree char *bits = g_strdup_printf("%.2f", burin_cost_get_bits_per_weight(cost));

    burin_form_add_text(form, _("Bits per weight"), bits);
  }
}

/* The metadata of the model, for which @node is NULL, needs no option. */
static BurinCommand *
aim_at(BurinNode *node, BurinCommand *command)
{
  if (node != NULL)
    burin_command_append(command, BURIN_ARG_WORD("--node"), BURIN_ARG_OBJECT(node));
  return command;
}

static void
add_metadata_row(BurinForm *form, BurinNode *node, guint index, const BurinEntry *entry)
{
  g_autofree char *name = g_strdup_printf("metadata-%u", index);
  g_autofree char *button = g_strdup_printf("remove-metadata-%u", index);
  BurinCommand *removal =
      aim_at(node, burin_command_new(BURIN_VERB_REMOVE_METADATA, BURIN_ARG_WORD(entry->key)));
  GtkWidget *text;

  if (strlen(entry->text) > MAX_EDITED_BYTES)
    text = burin_label_new(entry->text, NULL);
  else
    text = burin_form_field_new(
        form->document, name, entry->text,
        aim_at(node, burin_command_new(BURIN_VERB_SET_METADATA, BURIN_ARG_WORD(entry->key),
                                       BURIN_ARG_BLANK)));
  burin_form_add(form, entry->key, text,
                 burin_form_button_new(form, button, "edit-delete-symbolic", _("Remove"), removal));
}

void
burin_inspect_metadata(BurinForm *form, BurinNode *node)
{
  const BurinEntries *entries = burin_object_get_metadata(
      node != NULL ? (gpointer)node : burin_document_get_model(form->document));
  BurinCommand *addition =
      aim_at(node, burin_command_new(BURIN_VERB_SET_METADATA, BURIN_ARG_BLANK, BURIN_ARG_BLANK));

  burin_form_add_section(
      form, _("Metadata"),
      burin_form_plus_button_new(form, "add-metadata", _("Add Metadata…"), addition,
                                 BURIN_QUESTIONS({_("Key"), ""}, {_("Text"), ""})));
  for (guint i = 0; burin_form_has_room(form, i, burin_entries_length(entries)); i++)
    add_metadata_row(form, node, i, &entries->at[i]);
}

static int
compare_counts(gconstpointer a, gconstpointer b, gpointer counts)
{
  int more = GPOINTER_TO_INT(g_hash_table_lookup(counts, b)) -
             GPOINTER_TO_INT(g_hash_table_lookup(counts, a));

  return more != 0 ? more : strcmp(a, b);
}

void
burin_inspect_nodes(BurinForm *form, GPtrArray *nodes, const char *title, gboolean edits)
{
  g_autofree char *count = g_strdup_printf(ngettext("%u node", "%u nodes", nodes->len), nodes->len);
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);

  burin_form_add_title(form, title, count);
  if (edits && nodes->len > 0)
    burin_inspect_shared(form, nodes);
  burin_inspect_cost(form, burin_nodes_get_cost(nodes, form->analysis));
  for (guint i = 0; i < nodes->len; i++) {
    char *op = (char *)burin_node_get_op_type(nodes->pdata[i]);
    g_hash_table_insert(counts, op,
                        GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(counts, op)) + 1));
  }

  g_autoptr(GList) ops =
      g_list_sort_with_data(g_hash_table_get_keys(counts), compare_counts, counts);
  guint index = 0;

  burin_form_add_section(form, _("Operators"), NULL);
  for (GList *l = ops; burin_form_has_room(form, index++, g_hash_table_size(counts)); l = l->next) {
    g_autofree char *text =
        g_strdup_printf("%d", GPOINTER_TO_INT(g_hash_table_lookup(counts, l->data)));
    burin_form_add_text(form, l->data, text);
  }
}

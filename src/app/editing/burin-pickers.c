/* The lists of operators and of values that complete a command. */
#include "app/editing/burin-pickers.h"

#include "app/editing/burin-submit.h"
#include "app/widgets/burin-picker.h"
#include "render/burin-scene.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinDocument *document;
  GtkWidget *parent; /* weak */
  BurinCommand *command;
  BurinModel *model; /* keeps the values alive through a reload */
  GPtrArray *values; /* those on offer, each under its position as the key */
} Picking;

static void
free_picking(gpointer data)
{
  Picking *picking = data;

  g_clear_weak_pointer(&picking->parent);
  g_ptr_array_unref(picking->values);
  burin_command_unref(picking->command);
  g_object_unref(picking->model);
  g_object_unref(picking->document);
  g_free(picking);
}

/* It lasts as long as @picker. */
static Picking *
attach_picking(BurinPicker *picker, BurinDocument *document, GtkWidget *parent,
               BurinCommand *command, void (*on_chosen)(Picking *picking, const char *key))
{
  Picking *picking = g_new(Picking, 1);

  *picking = (Picking){
      .document = g_object_ref(document),
      .command = burin_command_ref(command),
      .model = g_object_ref(burin_document_get_model(document)),
      .values = g_ptr_array_new(),
  };
  g_set_weak_pointer(&picking->parent, parent);
  g_object_set_data_full(G_OBJECT(picker), "picking", picking, free_picking);
  g_signal_connect_swapped(picker, "chosen", G_CALLBACK(on_chosen), picking);
  return picking;
}

static void
on_operator_chosen(Picking *picking, const char *key)
{
  const char *dot = strrchr(key, '.');
  const char *texts[] = {dot != NULL ? dot + 1 : key, NULL};
  g_autofree char *domain = dot != NULL ? g_strndup(key, dot - key) : NULL;
  g_autoptr(BurinCommand) command = burin_command_fill(picking->command, texts);

  if (domain != NULL)
    burin_command_append(command, BURIN_ARG_WORD("--domain"), BURIN_ARG_WORD(domain));
  if (picking->parent != NULL)
    burin_submit(picking->document, picking->parent, command, NULL);
}

static void
on_value_chosen(Picking *picking, const char *key)
{
  BurinValue *value = picking->values->pdata[g_ascii_strtoull(key, NULL, 10)];
  const BurinArgument fillings[] = {BURIN_ARG_OBJECT(value), BURIN_ARG_END};
  g_autoptr(BurinCommand) command = burin_command_fill_with(picking->command, fillings);

  if (picking->parent != NULL)
    burin_submit(picking->document, picking->parent, command, NULL);
}

static void
add_operator(BurinPicker *picker, const char *domain, const char *name, const char *note,
             const char *side)
{
  g_autofree char *key = g_strconcat(domain, domain[0] != '\0' ? "." : "", name, NULL);

  burin_picker_add(picker, key, name, note, side);
}

static void
add_domain(BurinPicker *picker, BurinGraph *graph, const char *domain)
{
  int opset = burin_graph_get_opset(graph, domain);
  g_autoptr(GPtrArray) signatures = burin_signatures_dup_for_opset(
      domain, opset > 0 ? opset : burin_domain_get_newest_opset(domain));

  for (guint i = 0; i < signatures->len; i++) {
    const BurinSignature *signature = signatures->pdata[i];
    const char *name = signature->name;
    const char *summary = burin_operator_get_summary(domain, name);
    /* Some of ONNX Runtime's names are also the standard's. */
    g_autofree char *note =
        signature->is_runtime
            ? g_strdup_printf("%s · %s", *domain ? domain : "ONNX Runtime", summary)
            : g_strdup(summary);

    add_operator(picker, domain, name, note,
                 burin_category_get_label(burin_operator_get_category(domain, name)));
  }
}

void
burin_pick_operator(BurinDocument *document, GtkWidget *parent, BurinGraph *graph,
                    const char *title, BurinCommand *command)
{
  BurinPicker *picker =
      burin_picker_new(parent, title, _("Search operators, or type my.domain.Operator"));

  add_domain(picker, graph, "");
  add_domain(picker, graph, "ai.onnx.ml");
  add_domain(picker, graph, "com.microsoft");
  BURIN_FOR_EACH (BurinFunction, function,
                  burin_model_get_functions(burin_object_get_model(graph))) {
    const char *domain = burin_object_get_text(function, BURIN_TEXT_DOMAIN);
    add_operator(picker, domain, burin_function_get_name(function), domain, _("Function"));
  }
  burin_picker_allow_text(picker, "^\\S+\\.[^\\s.]+$", _("An operator of a custom domain"));
  attach_picking(picker, document, parent, command, on_operator_chosen);
  burin_picker_present(picker);
}

static void
add_value(BurinPicker *picker, Picking *picking, BurinValue *value, const char *note)
{
  BurinAnalysis *analysis = burin_document_get_analysis(picking->document);
  g_autofree char *key = g_strdup_printf("%u", picking->values->len);
  g_autofree char *type = burin_type_dup_label(burin_analysis_get_value_type(analysis, value));

  g_ptr_array_add(picking->values, value);
  burin_picker_add(picker, key, burin_value_get_name(value), note, type);
}

void
burin_pick_value(BurinDocument *document, GtkWidget *parent, BurinGraph *graph, const char *title,
                 BurinCommand *command)
{
  BurinPicker *picker = burin_picker_new(parent, title, _("Search values"));
  Picking *picking = attach_picking(picker, document, parent, command, on_value_chosen);

  for (; graph != NULL; graph = burin_graph_get_outer(graph)) {
    BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_inputs(graph))
      if (!burin_value_is_initializer(burin_declaration_get_value(entry)))
        add_value(picker, picking, burin_declaration_get_value(entry), _("Input"));
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
      for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
        if (burin_node_get_output(node, i) != NULL)
          add_value(picker, picking, burin_node_get_output(node, i), burin_node_get_op_type(node));
    BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
      add_value(picker, picking, value, _("Initializer"));
  }
  burin_picker_present(picker);
}

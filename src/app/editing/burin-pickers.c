/* The lists of operators, values and element types that complete a command. */
#include "app/editing/burin-pickers.h"

#include "app/editing/burin-script-line.h"
#include "app/editing/burin-submit.h"
#include "app/widgets/burin-template.h"
#include "render/burin-scene.h"

#include <glib/gi18n-lib.h>

typedef struct Picking Picking;

struct Picking {
  BurinDocument *document;
  GtkWidget *parent; /* weak */
  BurinCommand *command;
  /* NULL if what @key stood for is gone. */
  BurinCommand *(*fill)(Picking *picking, const char *key);
  BurinScriptLine *script;
};

static void
free_picking(gpointer data)
{
  Picking *picking = data;

  g_clear_weak_pointer(&picking->parent);
  burin_command_unref(picking->command);
  g_object_unref(picking->document);
  g_free(picking);
}

static void
on_highlighted(Picking *picking, const char *key)
{
  g_autoptr(BurinCommand) command = key != NULL ? picking->fill(picking, key) : NULL;

  burin_script_line_show(picking->script, picking->document, command);
}

static void
on_chosen(Picking *picking, const char *key)
{
  g_autoptr(BurinCommand) command = picking->fill(picking, key);

  if (command == NULL)
    burin_document_toast(picking->document, _("That value is no longer in the model."));
  else if (picking->parent != NULL)
    burin_submit(picking->document, picking->parent, command, NULL);
}

static void
pick_for_command(BurinPicker *picker, BurinDocument *document, GtkWidget *parent,
                 BurinCommand *command, BurinCommand *(*fill)(Picking *picking, const char *key))
{
  Picking *picking = g_new(Picking, 1);

  *picking = (Picking){
      .document = g_object_ref(document),
      .command = burin_command_ref(command),
      .fill = fill,
      .script = g_object_new(BURIN_TYPE_SCRIPT_LINE, NULL),
  };
  g_set_weak_pointer(&picking->parent, parent);
  g_object_set_data_full(G_OBJECT(picker), "picking", picking, free_picking);
  g_signal_connect_swapped(picker, "highlighted", G_CALLBACK(on_highlighted), picking);
  g_signal_connect_swapped(picker, "chosen", G_CALLBACK(on_chosen), picking);
  burin_picker_set_footer(picker, GTK_WIDGET(picking->script));
  burin_picker_present(picker);
}

static BurinCommand *
fill_with_operator(Picking *picking, const char *key)
{
  const char *dot = strrchr(key, '.');
  const char *texts[] = {dot != NULL ? dot + 1 : key, NULL};
  g_autofree char *domain = dot != NULL ? g_strndup(key, dot - key) : NULL;
  BurinCommand *command = burin_command_fill(picking->command, texts);

  if (domain != NULL)
    burin_command_append(command, BURIN_ARG_WORD("--domain"), BURIN_ARG_WORD(domain));
  return command;
}

static BurinCommand *
fill_with_value(Picking *picking, const char *key)
{
  BurinValue *value = burin_picked_value(picking->document, key);
  const BurinArgument fillings[] = {BURIN_ARG_OBJECT(value), BURIN_ARG_END};

  return value != NULL ? burin_command_fill_with(picking->command, fillings) : NULL;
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
  pick_for_command(picker, document, parent, command, fill_with_operator);
}

BurinValue *
burin_picked_value(BurinDocument *document, const char *key)
{
  gpointer value =
      burin_model_lookup(burin_document_get_model(document), g_ascii_strtoull(key, NULL, 10));

  return BURIN_IS_VALUE(value) ? value : NULL;
}

/* Neighbours mostly share a type, and spelling it is most of the work of a long list. */
typedef struct {
  BurinPicker *picker;
  BurinAnalysis *analysis;
  BurinType *last_type;
  char *last_label;
} ValueListing;

static void
add_value(ValueListing *listing, BurinValue *value, const char *note)
{
  BurinType *type = burin_analysis_get_value_type(listing->analysis, value);
  g_autofree char *key = g_strdup_printf("%u", burin_object_get_id(value));

  if (listing->last_label == NULL || !burin_type_equal(type, listing->last_type)) {
    g_free(listing->last_label);
    listing->last_label = burin_type_dup_label(type);
    listing->last_type = type;
  }
  burin_picker_add(listing->picker, key, burin_value_get_name(value), note, listing->last_label);
}

BurinPicker *
burin_value_picker_new(BurinDocument *document, GtkWidget *parent, BurinGraph *graph,
                       const char *title)
{
  BurinPicker *picker = burin_picker_new(parent, title, _("Search values"));
  ValueListing listing = {picker, burin_document_get_analysis(document)};

  /* The keys are ids, which mean other things after a reload. */
  BURIN_FOLLOW(document, "model-replaced", gtk_window_destroy, picker);
  for (; graph != NULL; graph = burin_graph_get_outer(graph)) {
    BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_inputs(graph))
      if (!burin_value_is_initializer(burin_declaration_get_value(entry)))
        add_value(&listing, burin_declaration_get_value(entry), _("Input"));
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
      for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
        if (burin_node_get_output(node, i) != NULL)
          add_value(&listing, burin_node_get_output(node, i), burin_node_get_op_type(node));
    BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
      add_value(&listing, value, _("Initializer"));
  }
  g_free(listing.last_label);
  return picker;
}

void
burin_pick_value(BurinDocument *document, GtkWidget *parent, BurinGraph *graph, const char *title,
                 BurinCommand *command)
{
  pick_for_command(burin_value_picker_new(document, parent, graph, title), document, parent,
                   command, fill_with_value);
}

GPtrArray *
burin_dup_dtype_choices(void)
{
  static const BurinDType usual[] = {BURIN_DTYPE_FLOAT32, BURIN_DTYPE_FLOAT16, BURIN_DTYPE_BFLOAT16,
                                     BURIN_DTYPE_FLOAT64, BURIN_DTYPE_INT64,   BURIN_DTYPE_INT32};
  GPtrArray *names = g_ptr_array_new_null_terminated(BURIN_N_DTYPES, NULL, TRUE);

  for (guint i = 0; i < G_N_ELEMENTS(usual); i++)
    g_ptr_array_add(names, (char *)burin_dtype_name(usual[i]));
  for (BurinDType dtype = 1; dtype < BURIN_N_DTYPES; dtype++)
    if (!g_ptr_array_find(names, burin_dtype_name(dtype), NULL))
      g_ptr_array_add(names, (char *)burin_dtype_name(dtype));
  return names;
}

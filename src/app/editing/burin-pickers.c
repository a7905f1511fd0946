#include "app/editing/burin-pickers.h"

#include "app/widgets/burin-picker.h"
#include "edit/commands/burin-edit.h"
#include "render/burin-scene.h"

#include <glib/gi18n-lib.h>

static void
run_with(GObject *picker, const char *text, BurinPage *page)
{
  g_autofree char *script = burin_script_fill(g_object_get_data(picker, "script"), &text);

  burin_script_try(page, script);
}

static void
on_operator_chosen(GObject *picker, const char *key, BurinPage *page)
{
  const char *dot = strrchr(key, '.');
  g_autofree char *domain = dot != NULL ? g_strndup(key, dot - key) : NULL;
  g_autofree char *words =
      burin_words_join(dot != NULL ? dot + 1 : key, dot != NULL ? "--domain" : NULL, domain, NULL);

  run_with(picker, words, page);
}

static void
on_value_chosen(GObject *picker, const char *id, BurinPage *page)
{
  gpointer value = burin_model_lookup(burin_document_get_model(burin_page_get_document(page)),
                                      g_ascii_strtoull(id, NULL, 10));
  g_autofree char *address = BURIN_IS_VALUE(value) ? burin_address_dup(value) : NULL;

  if (address != NULL)
    run_with(picker, address, page);
}

static void
present(BurinPicker *picker, BurinPage *page, char *script, GCallback chosen)
{
  g_object_set_data_full(G_OBJECT(picker), "script", script, g_free);
  g_signal_connect_object(picker, "chosen", chosen, page, 0);
  burin_picker_present(picker);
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
    const char *name = ((const BurinSignature *)signatures->pdata[i])->name;

    add_operator(picker, domain, name, burin_operator_get_summary(domain, name),
                 burin_category_get_label(burin_operator_get_category(domain, name)));
  }
}

void
burin_pick_operator(BurinPage *page, BurinGraph *graph, const char *title, char *script)
{
  BurinPicker *picker =
      burin_picker_new(GTK_WIDGET(page), title, _("Search operators, or type my.domain.Operator"));

  add_domain(picker, graph, "");
  add_domain(picker, graph, "ai.onnx.ml");
  BURIN_FOR_EACH (BurinFunction, function,
                  burin_model_get_functions(burin_object_get_model(graph))) {
    const char *domain = burin_object_get_text(function, BURIN_TEXT_DOMAIN);
    add_operator(picker, domain, burin_function_get_name(function), domain, _("Function"));
  }
  burin_picker_allow_text(picker, "^\\S+\\.[^\\s.]+$", _("An operator of a custom domain"));
  present(picker, page, script, G_CALLBACK(on_operator_chosen));
}

static void
add_value(BurinPicker *picker, BurinAnalysis *analysis, BurinValue *value, const char *note)
{
  g_autofree char *id = g_strdup_printf("%u", burin_object_get_id(value));
  g_autofree char *type = burin_type_dup_label(burin_analysis_get_value_type(analysis, value));

  burin_picker_add(picker, id, burin_value_get_name(value), note, type);
}

void
burin_pick_value(BurinPage *page, BurinGraph *graph, const char *title, char *script)
{
  BurinPicker *picker = burin_picker_new(GTK_WIDGET(page), title, _("Search values"));
  BurinAnalysis *analysis = burin_document_get_analysis(burin_page_get_document(page));

  for (; graph != NULL; graph = burin_graph_get_outer(graph)) {
    BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_inputs(graph))
      if (!burin_value_is_initializer(burin_declaration_get_value(entry)))
        add_value(picker, analysis, burin_declaration_get_value(entry), _("Input"));
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
      for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
        if (burin_node_get_output(node, i) != NULL)
          add_value(picker, analysis, burin_node_get_output(node, i), burin_node_get_op_type(node));
    BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
      add_value(picker, analysis, value, _("Initializer"));
  }
  present(picker, page, script, G_CALLBACK(on_value_chosen));
}

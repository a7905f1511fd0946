/* Finds what carries out a verb, among the tables of the files of commands. */
#include "edit/commands/burin-request.h"

#include "edit/surgery/burin-address.h"

static const BurinVerbSpec *const tables[] = {
    burin_node_verbs,  burin_wiring_verbs,  burin_weight_verbs,  burin_interface_verbs,
    burin_model_verbs, burin_rewrite_verbs, burin_copy_verbs,    burin_compose_verbs,
    burin_job_verbs,   burin_each_verbs,    burin_pattern_verbs,
};

const BurinVerbSpec *
burin_verb_get_spec(BurinVerb verb)
{
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++)
    for (const BurinVerbSpec *spec = tables[i]; spec->name != NULL; spec++)
      if (spec->verb == verb)
        return spec;
  g_assert_not_reached();
}

const BurinVerbSpec *
burin_verb_find_spec(const char *name, GError **error)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++) {
    for (const BurinVerbSpec *spec = tables[i]; spec->name != NULL; spec++) {
      if (g_str_equal(spec->name, name))
        return spec;
      g_ptr_array_add(names, (gpointer)spec->name);
    }
  }
  g_autofree char *hint = burin_dup_suggestion(name, names);
  burin_fail(error, _("there is no command “%s”%s"), name, hint);
  return NULL;
}

/* Holds the document of a panel, as a property, and its actions. */
#include "app/widgets/burin-panel.h"

#include "app/widgets/burin-actions.h"
#include "app/widgets/burin-columns.h"
#include "app/widgets/burin-table.h"
#include "app/widgets/burin-wrap-box.h"

enum { PROP_DOCUMENT = 1 };

typedef struct {
  BurinDocument *document;
  GSimpleActionGroup *actions;
} BurinPanelPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(BurinPanel, burin_panel, GTK_TYPE_BOX)

GtkWidget *
burin_panel_new(GType type, BurinDocument *document)
{
  g_return_val_if_fail(g_type_is_a(type, BURIN_TYPE_PANEL), NULL);
  g_return_val_if_fail(BURIN_IS_DOCUMENT(document), NULL);

  return g_object_new(type, "document", document, NULL);
}

BurinDocument *
burin_panel_get_document(gpointer panel)
{
  BurinPanelPrivate *priv = burin_panel_get_instance_private(BURIN_PANEL(panel));

  return priv->document;
}

GActionMap *
burin_panel_get_actions(gpointer panel)
{
  BurinPanelPrivate *priv = burin_panel_get_instance_private(BURIN_PANEL(panel));

  return G_ACTION_MAP(priv->actions);
}

void
burin_panel_add_actions(gpointer panel, const char *prefix, const GActionEntry *entries,
                        guint count)
{
  g_action_map_add_action_entries(burin_panel_get_actions(panel), entries, count, panel);
  gtk_widget_insert_action_group(panel, prefix, G_ACTION_GROUP(burin_panel_get_actions(panel)));
}

void
burin_panel_enable(gpointer panel, const char *action, gboolean enabled)
{
  burin_action_set_enabled(burin_panel_get_actions(panel), action, enabled);
}

static void
burin_panel_get_property(GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_DOCUMENT)
    g_value_set_object(value, burin_panel_get_document(object));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, pspec);
}

static void
burin_panel_set_property(GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  BurinPanelPrivate *priv = burin_panel_get_instance_private(BURIN_PANEL(object));

  if (id == PROP_DOCUMENT)
    priv->document = g_value_dup_object(value);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, pspec);
}

/* The document outlasts dispose(), during which children may still call their handlers. */
static void
burin_panel_finalize(GObject *object)
{
  BurinPanelPrivate *priv = burin_panel_get_instance_private(BURIN_PANEL(object));

  g_clear_object(&priv->document);
  g_object_unref(priv->actions);
  G_OBJECT_CLASS(burin_panel_parent_class)->finalize(object);
}

static void
burin_panel_class_init(BurinPanelClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS(klass);

  object_class->get_property = burin_panel_get_property;
  object_class->set_property = burin_panel_set_property;
  object_class->finalize = burin_panel_finalize;
  g_object_class_install_property(
      object_class, PROP_DOCUMENT,
      g_param_spec_object("document", NULL, NULL, BURIN_TYPE_DOCUMENT,
                          G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS));
  /* So that the template of any panel may hold these. */
  g_type_ensure(BURIN_TYPE_COLUMN);
  g_type_ensure(BURIN_TYPE_COLUMNS);
  g_type_ensure(BURIN_TYPE_TABLE);
  g_type_ensure(BURIN_TYPE_WRAP_BOX);
}

static void
burin_panel_init(BurinPanel *self)
{
  BurinPanelPrivate *priv = burin_panel_get_instance_private(self);

  priv->actions = g_simple_action_group_new();
}

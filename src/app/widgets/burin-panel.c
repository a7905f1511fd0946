/* Holds the document of a panel, as a property. */
#include "app/widgets/burin-panel.h"

#include "app/widgets/burin-table.h"

enum { PROP_DOCUMENT = 1 };

typedef struct {
  BurinDocument *document;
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
  /* So that the template of any panel may hold a table. */
  g_type_ensure(BURIN_TYPE_TABLE);
}

static void
burin_panel_init(BurinPanel *self)
{
}

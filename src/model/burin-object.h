/* What all parts of a model have in common. Start reading here. */
#pragma once

#include "model/burin-entries.h"
#include "model/burin-model-types.h"

G_BEGIN_DECLS

/* The base of the model and of its functions, graphs, nodes, values and declarations.
 *
 * The model owns every object ever made for it, until it is itself freed. So the constructors
 * return borrowed pointers, and these stay good when an object is removed or its making undone.
 * Hold a reference to the model for as long as you use them.
 *
 * A model belongs to one thread at a time; give workers a burin_model_snapshot(), which any number
 * of threads may read. Setters are recorded for undo, and need an open transaction once the model
 * has had its first. Text is bytes without NUL, not always UTF-8, and never NULL. */
#define BURIN_TYPE_OBJECT (burin_object_get_type())
typedef struct _BurinObjectClass BurinObjectClass;
struct _BurinObjectClass {
  GObjectClass parent_class;

  /* For the model layer: the object enters or leaves the model; the model is going away. */
  void (*link)(gpointer object, gboolean attach);
  void (*forget)(gpointer object);
};
GType burin_object_get_type(void);
#define BURIN_OBJECT(object) G_TYPE_CHECK_INSTANCE_CAST(object, BURIN_TYPE_OBJECT, BurinObject)
#define BURIN_IS_OBJECT(object) G_TYPE_CHECK_INSTANCE_TYPE(object, BURIN_TYPE_OBJECT)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinObject, g_object_unref)

/* Each is also a read-only property of the classes that have it, which notifies. */
typedef enum {
  BURIN_TEXT_NAME,             /* "name": function, graph, node, value */
  BURIN_TEXT_DOC,              /* "doc": all but values */
  BURIN_TEXT_DOMAIN,           /* "domain": model, function, node; as spelt in the file */
  BURIN_TEXT_OVERLOAD,         /* "overload": function, node */
  BURIN_TEXT_OP_TYPE,          /* "op-type": node */
  BURIN_TEXT_PRODUCER_NAME,    /* "producer-name": model */
  BURIN_TEXT_PRODUCER_VERSION, /* "producer-version": model */
  BURIN_N_TEXTS
} BurinText;

BurinModel *burin_object_get_model(gpointer object);
/* Unique in the model, the same in its snapshots, and below burin_model_get_n_ids(), so that side
 * tables can be arrays. The model itself is 0, which is thus free to mean "none". */
guint burin_object_get_id(gpointer object);
/* The model's revision at the last change to this object's own fields or lists. */
guint64 burin_object_get_revision(gpointer object);
/* The same for it and all that it holds, at any depth. */
guint64 burin_object_get_deep_revision(gpointer object);
/* Whether it is part of the model now. A value is while anything defines or uses it. */
gboolean burin_object_is_attached(gpointer object);

const char *burin_object_get_text(gpointer object, BurinText field);
void burin_object_set_text(gpointer object, BurinText field, const char *text);
BurinEntries *burin_object_get_metadata(gpointer object);
void burin_object_set_metadata(gpointer object, BurinEntries *metadata);

/* What the object was read from, or NULL. Only the io layer looks inside. It is no edit, and so is
 * not recorded. Copies and snapshots share it. */
GBytes *burin_object_get_origin(gpointer object);
void burin_object_set_origin(gpointer object, GBytes *origin);

G_END_DECLS

/* What the user has added to the picture of a model: moved boxes, groups and notes. It is no part
 * of the model. Change a new one or a copy, then share it and change it no more. */
#pragma once

#include "arrangement/burin-anchor.h"

G_BEGIN_DECLS

#define BURIN_MAX_OFFSET 100000 /* pixels */

/* From where the automatic layout puts a box, so that it still holds after an edit or a turn. */
typedef struct {
  float across, along; /* the flow */
} BurinOffset;

typedef enum { BURIN_PIN_MOVE, BURIN_PIN_NOTE, BURIN_PIN_GROUP, BURIN_N_PIN_KINDS } BurinPinKind;

/* One move, note or group. */
typedef struct {
  BurinPinKind kind;
  guint serial;       /* from 1, and unique in the arrangement */
  GArray *anchors;    /* BurinAnchor: one, or the nodes of a group */
  char *text;         /* of a note, or the name of a group; valid UTF-8 */
  BurinOffset offset; /* of the moved box, or of the note itself */
} BurinPin;

#define burin_pin_anchor(self, i) (&g_array_index((self)->anchors, BurinAnchor, i))

typedef struct {
  GPtrArray *pins; /* BurinPin, the oldest first */
} BurinArrangement;

BurinArrangement *burin_arrangement_new(void);
BurinArrangement *burin_arrangement_copy(const BurinArrangement *self);
BurinArrangement *burin_arrangement_ref(BurinArrangement *self);
void burin_arrangement_unref(BurinArrangement *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinArrangement, burin_arrangement_unref)

/* Each is NULL if there is none. */
BurinPin *burin_arrangement_get_pin(const BurinArrangement *self, guint serial);
BurinPin *burin_arrangement_find_pin(const BurinArrangement *self, BurinPinKind kind,
                                     const BurinAnchor *anchor);
/* For burin_scopes_new(). Accepts NULL. */
GPtrArray *burin_arrangement_dup_groups(const BurinArrangement *self);
gboolean burin_arrangement_has_moves(const BurinArrangement *self);

/* With a copy of @anchor, if that is given. */
BurinPin *burin_arrangement_add_pin(BurinArrangement *self, BurinPinKind kind,
                                    const BurinAnchor *anchor, const char *text);
BurinPin *burin_arrangement_add_group(BurinArrangement *self, GPtrArray *nodes, const char *name);
void burin_arrangement_remove_pin(BurinArrangement *self, guint serial);
void burin_pin_set_text(BurinPin *self, const char *text);
void burin_pin_move_by(BurinPin *self, BurinOffset offset);
/* Groups and notes stay. */
void burin_arrangement_drop_moves(BurinArrangement *self);

/* Finds every anchor in @model by its names. With @earlier, the model that it has been of so far,
 * the names that its objects have there are tried first. */
void burin_arrangement_attach(BurinArrangement *self, BurinModel *model, BurinModel *earlier);
/* After an edit, which made the objects from @first_new_id on: what has taken the names of a node
 * that it removed takes that place, and a node that was put between two of a group joins it. */
void burin_arrangement_follow_edit(BurinArrangement *self, BurinModel *model, guint first_new_id);
/* Those whose text it does not have yet. */
void burin_arrangement_add_notes_of(BurinArrangement *self, const BurinArrangement *other);
/* For when @model is saved. */
void burin_arrangement_take_names(BurinArrangement *self, BurinModel *model);

G_END_DECLS

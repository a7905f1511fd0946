/* The rows of a dialog that ask for one word of a command, with choices from the model.
 *
 * Signals: "changed"; "activated" on Enter. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef enum {
  BURIN_FIELD_TEXT,
  BURIN_FIELD_NUMBER, /* whole, from 0 */
  BURIN_FIELD_SWITCH, /* "true" or "false" */
  BURIN_FIELD_CHOICE,
  BURIN_FIELD_TYPE,      /* an element type and a shape, or the type of one of the model's values */
  BURIN_FIELD_SIZE,      /* "LABEL=NUMBER" in quotes, or nothing; for a BURIN_ARG_BLANK_WORDS */
  BURIN_FIELD_FACTS,     /* about the model's named sizes, parted by semicolons */
  BURIN_FIELD_OPERATORS, /* of the model, joined by plus signs */
} BurinFieldKind;

typedef struct {
  const char *label;
  const char *text; /* that it starts with */
  BurinFieldKind kind;
  const char *const *choices; /* static; ends in NULL */
  const char *unit;           /* static, or NULL */
} BurinFieldInfo;

/* BURIN_FIELDS({_("Name"), name}, {_("Type"), "float32[3]", BURIN_FIELD_TYPE}) */
#define BURIN_FIELDS(...) ((const BurinFieldInfo[]){__VA_ARGS__, {NULL}})

#define BURIN_TYPE_FIELD (burin_field_get_type())
G_DECLARE_FINAL_TYPE(BurinField, burin_field, BURIN, FIELD, GObject)

/* Adds its rows to @list, with @name on the control that holds the answer. */
BurinField *burin_field_new(GtkListBox *list, BurinDocument *document, const BurinFieldInfo *info,
                            const char *name);
GtkWidget *burin_field_get_control(BurinField *self);
char *burin_field_dup_text(BurinField *self);

G_END_DECLS

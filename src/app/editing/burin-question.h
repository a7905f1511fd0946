/* The rows of a dialog that ask for one word of a command, with choices from the model.
 *
 * Signals: "changed"; "activated" on Enter. */
#pragma once

#include "document/burin-document.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef enum {
  BURIN_QUESTION_TEXT,
  BURIN_QUESTION_NUMBER, /* whole, from 0 */
  BURIN_QUESTION_SWITCH, /* "true" or "false" */
  BURIN_QUESTION_CHOICE,
  BURIN_QUESTION_TYPE,  /* an element type and a shape, or the type of one of the model's values */
  BURIN_QUESTION_SIZE,  /* "LABEL=NUMBER" in quotes, or nothing; for a BURIN_ARG_BLANK_WORDS */
  BURIN_QUESTION_FACTS, /* about the model's named sizes, parted by semicolons */
  BURIN_QUESTION_OPERATORS, /* of the model, joined by plus signs */
  BURIN_QUESTION_FILE,      /* the path of one that is to be read */
} BurinQuestionKind;

typedef struct {
  const char *label;
  const char *text; /* that it starts with */
  BurinQuestionKind kind;
  const char *const *choices; /* static; ends in NULL */
  const char *unit;           /* static, or NULL */
} BurinQuestionInfo;

/* BURIN_QUESTIONS({_("Name"), name}, {_("Type"), "float32[3]", BURIN_QUESTION_TYPE}) */
#define BURIN_QUESTIONS(...) ((const BurinQuestionInfo[]){__VA_ARGS__, {NULL}})

#define BURIN_TYPE_QUESTION (burin_question_get_type())
G_DECLARE_FINAL_TYPE(BurinQuestion, burin_question, BURIN, QUESTION, GObject)

/* Adds its rows to @list, with @name on the control that holds the answer. */
BurinQuestion *burin_question_new(GtkListBox *list, BurinDocument *document,
                                  const BurinQuestionInfo *info, const char *name);
GtkWidget *burin_question_get_control(BurinQuestion *self);
char *burin_question_dup_text(BurinQuestion *self);

G_END_DECLS

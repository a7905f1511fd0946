/* A pattern as the matcher walks it. All of it belongs to the pattern's scanner. */
#pragma once

#include "edit/patterns/burin-condition.h"
#include "edit/text/burin-syntax.h"

typedef struct _BurinPatternTerm BurinPatternTerm;

typedef struct {
  const char *name;
  const BurinPatternTerm *term;
} BurinKeywordTerm;

typedef struct {
  guint index;
  const BurinSyntax *syntax; /* with the operator, and the names of the rests */
  GPtrArray *inputs;         /* BurinPatternTerm */
  GPtrArray *keywords;       /* BurinKeywordTerm */
  guint n_outputs;           /* that a statement names, if those are several; else 0 */
} BurinCallTerm;

typedef enum {
  BURIN_NAME_FREE,       /* a value or an attribute */
  BURIN_NAME_DEFINED,    /* by a statement */
  BURIN_NAME_INPUTS,     /* *rest */
  BURIN_NAME_ATTRIBUTES, /* **rest */
} BurinNameRole;

typedef struct {
  guint index;
  const char *text, *at;
  BurinNameRole role;
  const BurinPatternTerm *definition;
  const BurinCallTerm *call; /* that has the rest */
  guint n_uses;              /* in the pattern and its condition */
  gboolean could_be_text;    /* it is bare, and stands where an attribute takes text */
} BurinPatternName;

typedef enum {
  BURIN_TERM_ANY,      /* _ */
  BURIN_TERM_NONE,     /* none, or a slot that is left out */
  BURIN_TERM_NAME,     /* @name */
  BURIN_TERM_CONSTANT, /* @constant, or the model's value that is called @text */
  BURIN_TERM_OUTPUT,   /* output @slot of @call */
  BURIN_TERM_EITHER,   /* one of @choices */
} BurinTermKind;

struct _BurinPatternTerm {
  BurinTermKind kind;
  const BurinPatternName *name;
  BurinTensor *constant;
  gboolean is_typed; /* the constant was written with its element type */
  const char *text;
  const BurinCallTerm *call;
  guint slot;
  GPtrArray *choices;
};

struct _BurinPattern {
  BurinScanner scanner;
  GPtrArray *names; /* BurinPatternName */
  GPtrArray *calls; /* BurinCallTerm */
  const BurinPatternTerm *root;
  GPtrArray *root_calls; /* those in which a match may end */
  GPtrArray *results;    /* if the last statement names several outputs, their names or NULL */
  BurinCondition *condition;
};

/* Reads a copy of @text as statements, parted by line ends or semicolons. */
GPtrArray *burin_pattern_parse(BurinScanner *scanner, const char *text, const char *what);
/* As burin_pattern_new(), but a replacement may yet use the names. */
BurinPattern *burin_pattern_compile(const char *text, const char *condition, GError **error);
/* Refuses a name that nothing uses, where the user most likely meant text. */
gboolean burin_pattern_check_names(BurinPattern *self, GError **error);
BurinPatternName *burin_pattern_find_name(const BurinPattern *self, const char *text);
/* The literal that @word is, such as `inf` or `float16`, which belongs to @scanner; or NULL. */
BurinTensor *burin_pattern_read_word(BurinScanner *scanner, const BurinSyntax *word);

gboolean burin_call_names_operator(const BurinSyntax *call, BurinNode *node);
/* What the attribute is if @node leaves it out; NULL if that is nothing. @types may be NULL. */
BurinAttribute *burin_node_dup_default_attribute(BurinNode *node, const char *name,
                                                 BurinAnalysis *types);
/* An early Split into equal parts says how many by its outputs alone. This gives that as the
 * attribute num_outputs of later opsets, and NULL for any other node. */
BurinAttribute *burin_node_dup_count_of_parts(BurinNode *node);
/* Whether @attribute of @node says no more than leaving it out would. */
gboolean burin_node_has_usual_attribute(BurinNode *node, BurinAttribute *attribute);
/* Whether the call has a term for this attribute of its node. */
gboolean burin_call_term_names_attribute(const BurinCallTerm *call, BurinNode *node,
                                         const char *name);
/* The attributes of the call's node that the call is silent about, without the usual ones. */
GPtrArray *burin_match_dup_unnamed_attributes(const BurinMatch *self, const BurinCallTerm *call);
/* The content of an attribute or a small constant, or NULL. */
BurinTensor *burin_binding_dup_tensor(const BurinBinding *self, BurinAnalysis *types);
/* Whether @stored, a number of @dtype, is what someone means who writes @written. */
gboolean burin_number_is_written_as(double stored, BurinDType dtype, double written);

/* Turns the syntax of the text form into nodes. Failures go to the scanner, and what has been built
 * by then is for the caller to throw away. */
#pragma once

#include "edit/surgery/burin-surgery.h"
#include "edit/text/burin-syntax.h"

G_BEGIN_DECLS

/* What an expression gives: a value, a literal whose element type is still open, or neither. */
typedef struct {
  BurinValue *value;
  BurinTensor *literal;
  const char *at;
} BurinOutcome;

typedef struct _BurinNamespace BurinNamespace;
struct _BurinNamespace {
  BurinGraph *graph;
  GHashTable *names; /* to BurinOutcome; NULL in a graph that was there before, which has its own */
  BurinNamespace *outer;
};

typedef struct _BurinBuilder BurinBuilder;
/* Builds a call of inline(). Reading a model needs the builder, and so comes from outside it. */
typedef BurinOutcome (*BurinInlineFunc)(BurinBuilder *builder, const BurinSyntax *call,
                                        const BurinStatementSyntax *statement, gint64 index);

/* Sees each call before its node is made. It may add to @operands, which are BurinOutcome, and may
 * take any of @keywords out and put attributes into @attributes. @signature may be NULL. */
typedef void (*BurinCompleteCallFunc)(BurinBuilder *builder, const BurinSyntax *call,
                                      const BurinSignature *signature, GArray *operands,
                                      GPtrArray *keywords, GPtrArray *attributes);

struct _BurinBuilder {
  BurinScanner *scanner;
  BurinModel *model;
  BurinNamespace *scope;
  /* NULL when reading plain text as it stands, faults included. */
  BurinAnalysis *types;
  GPtrArray *sources;        /* the files that are being read, outermost first; may be NULL */
  GHashTable *constants;     /* from each graph to a table from tensors to their values */
  GHashTable *unnamed;       /* the set of values whose names are ours */
  GHashTable *earlier_names; /* by id: those that earlier statements made up; may be NULL */
  GHashTable *undefined; /* by name: the values that unchecked text reads before it defines them */
  BurinInlineFunc build_inline; /* to be set for any text that comes from a user */
  gboolean is_lowering;         /* the text is ours, and casts that change nothing are left out */
  /* For a conversion, which goes on to @final_opset and there deals with each CastLike that gives a
   * literal its type. It can at any opset if the types that are not known are sure to be floats. */
  int final_opset;
  gboolean has_only_floats;
  /* For the replacement of a pattern. */
  gboolean keeps_to_opset; /* an operator that the opset lacks is refused, and not spelt out */
  const char *name_prefix; /* of the values that nodes give */
  BurinCompleteCallFunc complete_call;
  gpointer call_data;
};

void burin_builder_init(BurinBuilder *self, BurinScanner *scanner, BurinModel *model,
                        gboolean checked);
/* Checked against @types, of which it becomes the sole owner. */
void burin_builder_init_with_types(BurinBuilder *self, BurinModel *model, BurinAnalysis *types);
void burin_builder_clear(BurinBuilder *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinBuilder, burin_builder_clear)

void burin_builder_push(BurinBuilder *self, BurinNamespace *scope, BurinGraph *graph,
                        gboolean is_new);
void burin_builder_pop(BurinBuilder *self);
gboolean burin_builder_look_up(BurinBuilder *self, const char *name, BurinOutcome *operand);
void burin_builder_bind(BurinBuilder *self, const char *name, BurinOutcome operand);
/* A new value that the scope knows by the entry's name; NULL for an empty one. */
BurinValue *burin_builder_define(BurinBuilder *self, const BurinEntrySyntax *entry);
BurinValue *burin_builder_new_value(BurinBuilder *self, const char *stem);
/* Counts the names of the values from @first_id on as made up, as the text did not choose them. */
void burin_builder_adopt_names(BurinBuilder *self, guint first_id);
/* Renames the values that have @name, which the text chooses, only because it was made up. */
void burin_builder_make_way(BurinBuilder *self, const char *name);
BurinType *burin_builder_get_type(BurinBuilder *self, BurinValue *value);
/* A literal becomes a constant of @dtype or, if that is undefined, of its usual type. */
BurinValue *burin_builder_materialize(BurinBuilder *self, BurinOutcome operand, BurinDType dtype);
/* A standard node of one or two inputs, with @result or else a new value as its output. */
BurinValue *burin_builder_add_node(BurinBuilder *self, const char *op_type, BurinValue *first,
                                   BurinValue *second, BurinValue *result);

/* What a bare or quoted word means where no value has that name; NULL if nothing. */
BurinTensor *burin_builder_read_word(BurinBuilder *self, const BurinSyntax *syntax);
/* The infix operator @call on literals, with Python's meaning, so that 1/3 is not 0. For a sign, @b
 * is @a again. NULL if that gives no literal. */
BurinTensor *burin_fold_literals(BurinScanner *scanner, const BurinSyntax *call, BurinTensor *a,
                                 BurinTensor *b);
BurinOutcome burin_build_expression(BurinBuilder *self, const BurinSyntax *syntax);
void burin_build_statement(BurinBuilder *self, const BurinStatementSyntax *statement);
/* Output @index, or that which @statement (may be NULL) names first. */
BurinOutcome burin_build_call(BurinBuilder *self, const BurinSyntax *call,
                              const BurinStatementSyntax *statement, gint64 index);
/* Gives @operand the name of @target. */
void burin_builder_assign(BurinBuilder *self, const BurinEntrySyntax *target, BurinOutcome operand,
                          guint first_new_id);
/* Output @index of the node, which gains optional outputs if need be. */
BurinValue *burin_builder_pick_output(BurinBuilder *self, BurinNode *node, gint64 index,
                                      const char *at);

/* Graphs are made empty, for burin_build_bodies() to fill once the node holds them. */
BurinAttribute *burin_build_attribute(BurinBuilder *self, const BurinKeywordSyntax *keyword,
                                      const BurinAttributeSpec *spec);
void burin_build_bodies(BurinBuilder *self, BurinAttribute *attribute, const BurinSyntax *syntax);
void burin_build_graph(BurinBuilder *self, BurinGraph *graph, const BurinGraphSyntax *syntax);
void burin_build_model(BurinBuilder *self, GPtrArray *graphs);

/* Builds @statements, which @scanner has read, over the values that @graph sees.
 * @made_up_names, from the ids of values to names that it owns, serves all the statements of one
 * script: a name that one of them made up gives way when a later one chooses it. */
gboolean burin_graph_add_statements(BurinGraph *graph, BurinScanner *scanner, GPtrArray *statements,
                                    BurinInlineFunc build_inline, GHashTable *made_up_names,
                                    GError **error);

G_END_DECLS

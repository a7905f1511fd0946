/* The text form as a tree. Everything in it belongs to its BurinScanner. */
#pragma once

#include "edit/text/burin-scanner.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_SYNTAX_EMPTY,     /* a slot that is left out */
  BURIN_SYNTAX_NAME,      /* @name */
  BURIN_SYNTAX_QUOTED,    /* @name if there is such a value, and else the string @literal */
  BURIN_SYNTAX_LITERAL,   /* @literal, in the widest type of its class */
  BURIN_SYNTAX_TENSOR,    /* @weight, written with its type */
  BURIN_SYNTAX_CALL,      /* @name(@items, @keywords); infix operators too */
  BURIN_SYNTAX_INDEX,     /* output @index of the one item */
  BURIN_SYNTAX_TYPE,      /* @type; this and the rest stand in attributes only */
  BURIN_SYNTAX_GRAPH,     /* @graph */
  BURIN_SYNTAX_REFERENCE, /* the caller's attribute @name */
  BURIN_SYNTAX_LIST,      /* of tensors, types or graphs; in a pattern, also of expressions */
} BurinSyntaxKind;

typedef struct _BurinGraphSyntax BurinGraphSyntax;

typedef struct {
  BurinSyntaxKind kind;
  const char *at;
  const char *name, *domain, *overload; /* @domain is NULL unless it is written */
  GPtrArray *items, *keywords;
  const char *rest_inputs, *rest_attributes; /* the names after * and **, in patterns only */
  BurinTensor *literal;
  BurinWeight *weight;
  BurinType *type;
  BurinGraphSyntax *graph;
  gint64 index;
  guint height; /* of the tree below, which the builder walks by recursion */
} BurinSyntax;

typedef struct {
  const char *at, *name;
  BurinAttributeKind kind; /* undefined unless it is written */
  BurinSyntax *value;      /* NULL for a function's attribute without a default */
} BurinKeywordSyntax;

/* An input, output, initializer or stored type of a graph, or the target of a statement. */
typedef struct {
  const char *at, *name;
  BurinType *type;
  BurinWeight *weight;
} BurinEntrySyntax;

typedef struct {
  const char *at, *node_name;
  GPtrArray *targets;
  BurinSyntax *value;
} BurinStatementSyntax;

struct _BurinGraphSyntax {
  const char *at, *name;
  GPtrArray *inputs, *outputs, *extras, *statements;
  /* The header of a model or a function. */
  GPtrArray *parameters;
  const char *texts[BURIN_N_TEXTS];
  BurinEntries *opsets, *metadata;
  gint64 ir_version, model_version;
};

/* All of these give NULL once the scanner has failed. */
BurinType *burin_parse_type(BurinScanner *scanner);
/* Whether a type stands next. */
gboolean burin_scanner_sees_type(BurinScanner *scanner);
/* {1, 2} or ["location": "file"] */
BurinWeight *burin_parse_weight(BurinScanner *scanner, BurinType *type);
/* A number, true or false, a string, or nested lists of one of these. */
BurinTensor *burin_parse_literal(BurinScanner *scanner);
/* ["key": "text", ...], or with numbers for the texts. */
BurinEntries *burin_parse_entries(BurinScanner *scanner, gboolean numbers);

/* With @bare, an expression without targets is a statement too. */
BurinStatementSyntax *burin_parse_statement(BurinScanner *scanner, gboolean bare);
/* All of a text that has one or more statements or bare expressions, each on its own line. */
GPtrArray *burin_parse_statements(BurinScanner *scanner);
/* Fails unless the line has nothing more than a comment. */
void burin_parse_line_end(BurinScanner *scanner);
/* Of BurinGraphSyntax: the main graph, and then the functions. */
GPtrArray *burin_parse_model(BurinScanner *scanner);

G_END_DECLS

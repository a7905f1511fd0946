/* The model layer's type names, for headers that refer to each other. */
#pragma once

#include "tensor/burin-datum.h"

G_BEGIN_DECLS

typedef struct _BurinAttribute BurinAttribute;
typedef struct _BurinDeclaration BurinDeclaration;
typedef struct _BurinFunction BurinFunction;
typedef struct _BurinGraph BurinGraph;
typedef struct _BurinList BurinList;
typedef struct _BurinModel BurinModel;
typedef struct _BurinNode BurinNode;
typedef struct _BurinObject BurinObject;
typedef struct _BurinValue BurinValue;

/* How deep subgraphs may nest. The reader and the builder enforce it, so walks may recurse. */
#define BURIN_MAX_NESTING 100

G_END_DECLS

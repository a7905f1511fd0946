/* Operators spelt out in older ones, for an opset that lacks them. */
#pragma once

#include "edit/text/burin-lowering.h"

G_BEGIN_DECLS

/* It has statements for burin_lower_finally(), or a function that ends in that call. */
typedef struct {
  const char *op_type;
  const char *text;
  BurinLoweringFunc lower;
} BurinExpansion;

/* Each ends in an entry without an operator. */
extern const BurinExpansion burin_math_expansions[], burin_array_expansions[],
    burin_layer_expansions[], burin_attention_expansions[], burin_image_expansions[],
    burin_signal_expansions[];

/* For the default domain; NULL if there is none. */
const BurinExpansion *burin_expansion_find(const char *op_type);
void burin_expansion_apply(const BurinExpansion *self, BurinLowering *lowering);
/* Replaces the node, which means what @signature says, by its expansion. */
gboolean burin_node_expand(BurinNode *node, const BurinSignature *signature, BurinBuilder *builder,
                           GError **error);

/* Pieces that several lowerings share. */

/* `@name = Cast(@name, to=float)` unless it is known to be float32 or float64 already. */
void burin_lower_widen(BurinLowering *self, const char *name);
/* Gives @result one item for each axis of `X`: those of @items at `axes`, and else of @usual. */
void burin_lower_spread_over_axes(BurinLowering *self, const char *result, const char *items,
                                  const char *usual);
/* Gives the vector @name @count more axes of size 1 at its end. */
void burin_lower_append_axes(BurinLowering *self, const char *name, int count);
/* Repeats each item of @name along @axis, @times being an expression. */
void burin_lower_repeat_items(BurinLowering *self, const char *name, int axis, const char *times);
/* Binds `normalized`, `mean` and `inverse`, from `X` over the axes from `axis` on. */
void burin_lower_normalize(BurinLowering *self, gboolean centres);
/* Binds `weight` to the share of pixels at `distance`. A cubic reads `cubic_coeff_a`. */
void burin_lower_weigh_taps(BurinLowering *self, gboolean is_cubic);
void burin_lower_einsum(BurinLowering *self);

G_END_DECLS

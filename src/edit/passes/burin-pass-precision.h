/* The passes float16, bfloat16 and float32. The folder edit/precision does their work. */
#pragma once

#include "edit/passes/burin-rewrite.h"

G_BEGIN_DECLS

void burin_rewrite_to_float16(BurinRewrite *self);
void burin_rewrite_to_bfloat16(BurinRewrite *self);
void burin_rewrite_to_float32(BurinRewrite *self);

/* The type that "NAME" or "NAME:KEY=VALUE,..." converts to; undefined for any other pass. */
BurinDType burin_pass_get_target_type(const char *word);

G_END_DECLS

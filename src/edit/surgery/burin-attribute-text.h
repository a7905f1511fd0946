/* Attributes and tensors to and from the words of commands. */

#pragma once

#include "edit/surgery/burin-surgery.h"

G_BEGIN_DECLS

/* With an undefined @kind, the signature decides, else the present attribute, else the text. */
BurinAttribute *burin_attribute_parse(BurinNode *node, const char *name, const char *text,
                                      BurinAttributeKind kind, GError **error);
/* An attribute of numbers or strings, from a tensor of rank 0 or 1. */
BurinAttribute *burin_attribute_new_from_tensor(const char *name, BurinAttributeKind kind,
                                                BurinTensor *tensor, GError **error);
/* The reverse; NULL for other kinds. */
BurinTensor *burin_attribute_dup_tensor(BurinAttribute *attribute);
/* Fails, with a suggestion, if the signature has no such attribute. */
const BurinAttributeSpec *burin_signature_require_attribute(const BurinSignature *signature,
                                                            const char *name, GError **error);
/* Fails, with a suggestion, if @opset has no such operator. */
const BurinSignature *burin_signature_require(const char *domain, const char *op_type, int opset,
                                              GError **error);

/* A tensor of @type from @values: NULL for zeros, one number for all, or all of them. */
BurinTensor *burin_tensor_parse_as(BurinType *type, const char *values, GError **error);
/* Converts, refusing to lose more than a float's precision. */
BurinTensor *burin_tensor_convert_exactly(BurinTensor *tensor, BurinDType dtype, GError **error);

/* Gives the node a first value for each required attribute that it lacks. */
void burin_node_fill_required_attributes(BurinNode *node);

/* The VALUE word with which set-attr makes this attribute again; NULL for graphs. */
char *burin_attribute_dup_word(BurinAttribute *attribute);

G_END_DECLS

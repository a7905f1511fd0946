/* Values in the helper's messages: a description in the JSON, and the elements in the payload. */
#pragma once

#include "run/runtimes/burin-helper.h"
#include "tensor/burin-datum.h"

G_BEGIN_DECLS

/* Adds members to the open object of @json. @payload borrows from the GBytes added to @held. */
void burin_datum_add_to_request(BurinDatum *datum, JsonBuilder *json, BurinRope *payload,
                                GPtrArray *held);
BurinDatum *burin_datum_from_answer(const BurinAnswer *answer, GError **error);

G_END_DECLS

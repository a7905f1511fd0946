/* A decoder whose tokens can be worked out by hand, for the tests of the debugger and the window.
 */
#pragma once

#include <glib.h>

#define COUNTING_VOCABULARY 11

/* An edit script. Its cache holds the ids themselves. */
static const char counting_decoder[] =
    "add-input input_ids int64[1,seq]\n"
    "add-input past_0 float32[1,past,1]\n"
    "present_0 = Concat(past_0, Unsqueeze(Cast(input_ids, to=float), [2]), axis=1)\n"
    "total = ReduceSum(present_0 * present_0 + 1, [1])\n"
    "cycle = Mod(total, 11, fmod=1)\n"
    "logits = Neg(Abs(cycle - [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]))\n"
    "add-output logits\n"
    "add-output present_0\n";

#define COUNTING_PROMPT "[[1, 2]]"

/* The token of that number, from 1, after the prompt. @total receives the value of that name. */
static inline gint64
count_token(guint number, gint64 *total)
{
  *total = (1 * 1 + 1) + (2 * 2 + 1);
  for (guint i = 1; i < number; i++)
    *total += (*total % COUNTING_VOCABULARY) * (*total % COUNTING_VOCABULARY) + 1;
  return *total % COUNTING_VOCABULARY;
}

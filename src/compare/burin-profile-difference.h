/* How the time of each node, operator and scope differs between two profiles. */

#pragma once

#include "profile/burin-profile.h"

G_BEGIN_DECLS

/* For nodes, it covers all the kernels of both profiles that share a node. So a Conv and a Relu
 * that ran apart before are held together against the kernel that now does both. */
typedef struct {
  char *name;
  char *kernels[2]; /* the operators that ran, as "Conv, Relu"; NULL on a side that has none */
  double times[2];
  const BurinProfileRow *row; /* the slowest of the second profile; or NULL */
} BurinTimeChange;

typedef struct {
  BurinProfile *profiles[2];
  GPtrArray *changes[BURIN_N_GROUPINGS]; /* BurinTimeChange, the largest first */
} BurinProfileDifference;

/* Nodes are paired by name. */
BurinProfileDifference *burin_profile_difference_new(BurinProfile *before, BurinProfile *after);
/* The two share their changes. */
BurinProfileDifference *burin_profile_difference_copy(const BurinProfileDifference *self);
void burin_profile_difference_free(BurinProfileDifference *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinProfileDifference, burin_profile_difference_free)

/* Which is faster, and whether the two were measured alike. */
char *burin_profile_difference_dup_verdict(const BurinProfileDifference *self);
/* The member "baseline". */
void burin_profile_difference_add_json(const BurinProfileDifference *self, JsonBuilder *json);

/* Positive if it has become slower. */
double burin_time_change_get_amount(const BurinTimeChange *self);
/* "Conv, Relu → FusedConv", or just "Conv" where that has stayed. */
char *burin_time_change_dup_kernels(const BurinTimeChange *self);

G_END_DECLS

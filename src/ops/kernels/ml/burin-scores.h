/* What the classical models share: lists in attributes, rows of features, scores and labels. Where
 * the standard is silent they follow ONNX Runtime, for which the converters write. */

#pragma once

#include "ops/kernels/burin-kernels.h"

G_BEGIN_DECLS

/* The name of the one attribute that starts with @prefix and is not empty. */
const char *burin_one_of(BurinCall *c, const char *prefix);
BurinDType burin_list_dtype(BurinCall *c, const char *name);
BurinTensor *burin_needed_list(BurinCall *c, const char *name);
/* 0 if it is absent. */
gint64 burin_list_count(BurinCall *c, const char *name);
/* A list of @count numbers, from the attribute or its "_as_tensor" twin. */
const double *burin_reals(BurinCall *c, const char *name, gint64 count);
const gint64 *burin_integers(BurinCall *c, const char *name, gint64 count);

/* Rules for models with one row of @width scores per sample, and for those with labels as well. */
void burin_regressor_shape(BurinCall *c, gint64 width);
void burin_classifier_shape(BurinCall *c, gint64 width);
gint64 burin_count_classes(BurinCall *c);
/* The first input as a matrix of doubles. */
BurinTensor *burin_samples(BurinCall *c);

typedef enum {
  BURIN_SCORES_PLAIN,
  BURIN_SCORES_SOFTMAX,
  BURIN_SCORES_LOGISTIC,
  BURIN_SCORES_SOFTMAX_ZERO,
  BURIN_SCORES_PROBIT,
} BurinScoreTransform;

BurinScoreTransform burin_score_transform(BurinCall *c);
void burin_transform_scores(BurinScoreTransform transform, double *scores, gint64 count);
/* Turns the score of the second class, in @pair[0], into those of both. */
void burin_complete_scores(BurinScoreTransform transform, gboolean is_probability, double *pair);
gint64 burin_best_score(const double *scores, gint64 count);
/* Gives the first output the labels of these classes. */
void burin_output_labels(BurinCall *c, const gint64 *classes);

G_END_DECLS

/* Pictures as input tensors. */
#pragma once

#include "tensor/burin-type.h"

G_BEGIN_DECLS

typedef enum { BURIN_LAYOUT_AUTOMATIC, BURIN_LAYOUT_NCHW, BURIN_LAYOUT_NHWC } BurinImageLayout;

/* An element is (pixel * scale - mean) / deviation, with the channels in the tensor's order. */
typedef struct {
  int width, height; /* 0 for the model's size, or else the picture's */
  gboolean crop;     /* keep the proportions by cutting the edges, and do not stretch */
  BurinImageLayout layout;
  gboolean bgr;
  double scale; /* 0 for 1 with integers, and with floats whatever makes white 1 */
  double mean[3], deviation[3];
} BurinImageOptions;

/* Reads "size=224x224,fit=crop,layout=nhwc,order=bgr,scale=1/255,mean=0.5:0.5:0.5,std=0.5", in
 * which all is optional, and "imagenet" for that data set's mean and deviation. Accepts NULL. */
gboolean burin_image_options_parse(const char *text, BurinImageOptions *options, GError **error);

/* As float64, for the caller to convert, unless @type gives no element type. The error gives the
 * cause alone. */
BurinTensor *burin_image_decode(GBytes *bytes, BurinType *type, const BurinImageOptions *options,
                                GPtrArray *notices, GError **error);

G_END_DECLS

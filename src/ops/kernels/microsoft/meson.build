# Each file's table is named in ../burin-tables.inc.
microsoft_sources = files(
  # Decoders and encoders.
  'attention/burin-group-query-cache.c',
  'attention/burin-group-query.c',
  'attention/burin-hybrid.c',
  'attention/burin-multi-head.c',
  'attention/burin-rotary-forms.c',
  'attention/burin-summing-norms.c',

  # Fused graphs and old models.
  'fused/burin-blocked-layout.c',
  'fused/burin-borrowed.c',
  'fused/burin-converter-extras.c',
  'fused/burin-experimental.c',
  'fused/burin-fused-convolution.c',
  'fused/burin-fused-products.c',
  'fused/burin-gelu.c',
  'fused/burin-group-norm.c',

  # Quantized graphs.
  'quantised/burin-experts.c',
  'quantised/burin-integer-products.c',
  'quantised/burin-packed-gather.c',
  'quantised/burin-packed-products.c',
  'quantised/burin-packed.c',
  'quantised/burin-qlinear.c',
)

edit_sources += files(
  'burin-pass-lower.c',
  'burin-pass-precision.c',
  'burin-fusion.c',
  'burin-helpful-facts.c',
  'burin-passes.c',
  'burin-rewrite.c',
  'burin-rules-cleanup.c',
  'burin-rules-conv.c',
  'burin-rules-fold.c',
  'burin-rules-gemm.c',
  'burin-rules-reuse.c',
  'burin-rules-transformer.c',
)

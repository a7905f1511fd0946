# Each file's table is named in ../burin-tables.inc.
microsoft_sources = files(
  # Decoders and encoders.

  # Fused graphs and old models.
  'fused/burin-gelu.c',

  # Quantized graphs.
)

edit_sources += files(
  'burin-decompose-bodies.c',
  'burin-decompose-layers.c',
  'burin-decompose-reductions.c',
  'burin-decompose-shapes.c',
  'burin-decompositions.c',
  'burin-lower.c',
  'burin-routes.c',
  'burin-shortcuts.c',
  'burin-target.c',
)

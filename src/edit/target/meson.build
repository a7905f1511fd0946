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

# The program has the patterns built in. The installed copy of the file is for people to read.
edit_sources += gnome.compile_resources('burin-lowerings-resource',
  'burin-lowerings.gresource.xml',
  source_dir: '../../../data',
  c_name: 'burin_lowerings',
)

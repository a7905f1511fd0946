layout_lib = static_library('burin-layout',
  'burin-bands.c',
  'burin-layout.c',
  'burin-layout-free.c',
  'burin-layout-level.c',
  'burin-layout-move.c',
  'burin-layout-route.c',
  'burin-piece.c',
  'burin-placer.c',
  dependencies: tensor_dep,
  pic: true,
)
layout_dep = declare_dependency(link_with: layout_lib, dependencies: tensor_dep)

layout_helper_sources = files('burin-layout-helper.c')
layout_helper_deps = [dependency('libgvc'), dependency('glib-2.0')]

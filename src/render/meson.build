render_deps = [
  layout_dep, analysis_dep, io_dep,
  dependency('pangocairo'), dependency('cairo-pdf'), dependency('cairo-svg'), dependency('libpng'),
]
render_lib = static_library('burin-render',
  'burin-badges.c',
  'burin-draw.c',
  'burin-draw-badges.c',
  'burin-draw-boxes.c',
  'burin-export.c',
  'burin-export-dot.c',
  'burin-font.c',
  'burin-legend.c',
  'burin-marks.c',
  'burin-scene.c',
  'burin-scene-build.c',
  'burin-scene-cards.c',
  'burin-scene-colours.c',
  'burin-theme.c',
  'burin-view.c',
  dependencies: render_deps,
  pic: true,
)
render_dep = declare_dependency(link_with: render_lib, dependencies: render_deps)

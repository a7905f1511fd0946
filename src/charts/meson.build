charts_lib = static_library('burin-charts',
  'burin-chart-bars.c',
  'burin-chart-error.c',
  'burin-chart-memory.c',
  'burin-chart-picture.c',
  'burin-chart-profile.c',
  'burin-chart-timeline.c',
  'burin-chart-values.c',
  'burin-chart-waveform.c',
  'burin-chart.c',
  'burin-slice.c',
  dependencies: [render_dep, compare_dep],
)
charts_dep = declare_dependency(link_with: charts_lib, dependencies: [render_dep, compare_dep])

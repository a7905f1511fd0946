report_lib = static_library('burin-report',
  files(
    'burin-chart-bars.c',
    'burin-chart-error.c',
    'burin-chart-picture.c',
    'burin-chart-profile.c',
    'burin-chart-timeline.c',
    'burin-chart-values.c',
    'burin-chart.c',
    'burin-listing-graph.c',
    'burin-listing-links.c',
    'burin-listing-tree.c',
    'burin-listing.c',
    'burin-slice.c',
  ),
  dependencies: [render_dep, session_dep],
)

report_dep = declare_dependency(link_with: report_lib, dependencies: [render_dep, session_dep])

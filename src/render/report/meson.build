report_lib = static_library('burin-report',
  files(
    'burin-listing-graph.c',
    'burin-listing-links.c',
    'burin-listing-tree.c',
    'burin-listing.c',
  ),
  dependencies: [render_dep, session_dep],
)

report_dep = declare_dependency(link_with: report_lib, dependencies: [render_dep, session_dep])

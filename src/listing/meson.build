listing_lib = static_library('burin-listing',
  'burin-listing-graph.c',
  'burin-listing-links.c',
  'burin-listing-tree.c',
  'burin-listing.c',
  dependencies: [analysis_dep, io_dep],
)
listing_dep = declare_dependency(link_with: listing_lib, dependencies: [analysis_dep, io_dep])

arrangement_lib = static_library('burin-arrangement',
  'burin-anchor.c',
  'burin-arrangement.c',
  'burin-arrangement-file.c',
  dependencies: edit_dep,
  pic: true,
)
arrangement_dep = declare_dependency(link_with: arrangement_lib, dependencies: edit_dep)

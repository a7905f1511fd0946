reduce_lib = static_library('burin-reduce',
  'burin-cut.c',
  'burin-fault.c',
  'burin-reducer.c',
  'burin-test-command.c',
  dependencies: edit_dep,
)
reduce_dep = declare_dependency(link_with: reduce_lib, dependencies: edit_dep)

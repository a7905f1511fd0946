ops_lib = static_library('burin-ops',
  'burin-catalog.c',
  'burin-fact.c',
  'burin-signature.c',
  dependencies: [model_dep],
)
ops_dep = declare_dependency(link_with: ops_lib, dependencies: [model_dep])

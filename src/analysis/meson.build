analysis_lib = static_library('burin-analysis',
  'burin-analysis.c',
  'burin-check-graph.c',
  'burin-check-model.c',
  'burin-checker.c',
  'burin-cost.c',
  'burin-infer.c',
  'burin-liveness.c',
  'burin-scope.c',
  'burin-versions.c',
  'burin-words.c',
  dependencies: ops_dep,
)
analysis_dep = declare_dependency(link_with: analysis_lib, dependencies: ops_dep)

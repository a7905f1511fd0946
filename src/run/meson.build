run_lib = static_library('burin-run',
  'burin-plan.c',
  'burin-process.c',
  'burin-runner.c',
  'burin-store.c',
  'burin-unknown-operators.c',
  dependencies: analysis_dep,
)
run_dep = declare_dependency(link_with: run_lib, dependencies: analysis_dep)

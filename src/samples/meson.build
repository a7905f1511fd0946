samples_lib = static_library('burin-samples',
  'burin-sample-comparison.c',
  'burin-sample-folder.c',
  'burin-sample-run.c',
  'burin-sample-set.c',
  'burin-sample-setup.c',
  'burin-sample-walk.c',
  dependencies: compare_dep,
)
samples_dep = declare_dependency(link_with: samples_lib, dependencies: compare_dep)

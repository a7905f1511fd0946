compare_lib = static_library('burin-compare',
  'burin-alignment-match.c',
  'burin-alignment.c',
  'burin-compare-job.c',
  'burin-comparison-summary.c',
  'burin-comparison.c',
  'burin-deviation.c',
  'burin-runtime-comparison.c',
  'burin-single-items.c',
  'burin-trial.c',
  'burin-verification.c',
  dependencies: profile_dep,
)
compare_dep = declare_dependency(link_with: compare_lib, dependencies: profile_dep)

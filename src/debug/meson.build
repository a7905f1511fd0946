debug_lib = static_library('burin-debug',
  'burin-debugger.c',
  'burin-records.c',
  'burin-session-generation.c',
  'burin-session-observer.c',
  'burin-session-plan.c',
  'burin-session-runtime.c',
  'burin-session-view.c',
  'burin-session.c',
  dependencies: generation_dep,
)
debug_dep = declare_dependency(link_with: debug_lib, dependencies: generation_dep)

profile_lib = static_library('burin-profile',
  'burin-profile-export.c',
  'burin-profile-import.c',
  'burin-profile-measure.c',
  'burin-profile.c',
  dependencies: inputs_dep,
)
profile_dep = declare_dependency(link_with: profile_lib, dependencies: inputs_dep)

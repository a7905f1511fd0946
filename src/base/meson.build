base_deps = [gio_dep, json_dep, math_dep]
base_lib = static_library('burin-base',
  'burin-data-folders.c',
  'burin-disposal.c',
  'burin-error.c',
  'burin-json.c',
  'burin-quoting.c',
  'burin-text.c',
  include_directories: src_inc,
  dependencies: base_deps,
)
base_dep = declare_dependency(
  link_with: base_lib,
  include_directories: src_inc,
  dependencies: base_deps,
)

session_lib = static_library('burin-session',
  files(
    'burin-bundle.c',
    'burin-fit.c',
    'burin-generate.c',
    'burin-image.c',
    'burin-input-setup.c',
    'burin-inputs.c',
    'burin-table-numbers.c',
    'burin-table.c',
    'burin-watch.c',
  ),
  dependencies: [run_dep, io_dep, pixbuf_dep],
)

session_dep = declare_dependency(link_with: session_lib, dependencies: [run_dep, io_dep])

io_lib = static_library('burin-io',
  files(
    'burin-disk-file.c',
    'burin-output-file.c',
    'burin-source.c',
    'burin-wire.c',
  ),
  dependencies: [model_dep, proto_dep, dependency('libzip')],
)

io_dep = declare_dependency(link_with: io_lib, dependencies: [model_dep])

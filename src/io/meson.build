io_lib = static_library('burin-io',
  files(
    'burin-data-file.c',
    'burin-disk-file.c',
    'burin-encoder.c',
    'burin-output-file.c',
    'burin-packing.c',
    'burin-reader.c',
    'burin-rope.c',
    'burin-schema.c',
    'burin-sniff.c',
    'burin-source.c',
    'burin-stored-weight.c',
    'burin-type-proto.c',
    'burin-weight-encoder.c',
    'burin-wire.c',
    'burin-writer.c',
  ),
  dependencies: [model_dep, proto_dep, dependency('libzip')],
)

io_dep = declare_dependency(link_with: io_lib, dependencies: [model_dep])

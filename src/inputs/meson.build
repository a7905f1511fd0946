inputs_lib = static_library('burin-inputs',
  'burin-awkward-inputs.c',
  'burin-awkward-sizes.c',
  'burin-bundle.c',
  'burin-fit.c',
  'burin-input-setup.c',
  'burin-inputs.c',
  'burin-made-up-inputs.c',
  'burin-picture-note.c',
  'burin-run-watch.c',
  dependencies: [run_dep, io_dep],
)
inputs_dep = declare_dependency(link_with: inputs_lib, dependencies: [run_dep, io_dep])

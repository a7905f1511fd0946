generation_lib = static_library('burin-generation',
  'burin-end-tokens.c',
  'burin-generation-loop.c',
  'burin-generation.c',
  'burin-pairing.c',
  'burin-parting.c',
  'burin-token-steps.c',
  dependencies: inputs_dep,
)
generation_dep = declare_dependency(link_with: generation_lib, dependencies: inputs_dep)

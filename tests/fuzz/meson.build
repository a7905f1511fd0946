# Built by build-aux/fuzz, which sets up Clang and the instrumentation.
foreach name : ['model', 'inputs', 'media', 'text']
  executable('fuzz-' + name, 'fuzz-' + name + '.c',
    dependencies: [listing_dep, inputs_dep, profile_dep, edit_dep],
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach

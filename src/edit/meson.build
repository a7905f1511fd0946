edit_sources = []
foreach folder : ['surgery', 'text', 'patterns', 'opset', 'files', 'precision', 'target', 'passes',
                  'batch', 'jobs', 'commands']
  subdir(folder)
endforeach

edit_lib = static_library('burin-edit', edit_sources,
  c_args: ['-fopenmp-simd'],
  dependencies: [inputs_dep],
)
edit_dep = declare_dependency(link_with: edit_lib, dependencies: [inputs_dep])

api_header = files('burin.h')
api_symbols = meson.current_source_dir() / 'burin.map'

libburin = shared_library('burin',
  files('burin-array.c', 'burin-evaluation.c', 'burin-invocation.c', 'burin-onnx.c', 'burin-op.c'),
  dependencies: [edit_dep, inputs_dep],
  link_args: '-Wl,--version-script=' + api_symbols,
  link_depends: api_symbols,
  version: '1.0.0',
  install: true,
)
libburin_dep = declare_dependency(link_with: libburin, include_directories: '.', dependencies: gio_dep)
install_headers(api_header, subdir: 'burin-1')

import('pkgconfig').generate(
  name: 'burin',
  description: 'Read, build, edit, run and save ONNX models',
  libraries: ['-L${libdir}', '-lburin'],
  requires: 'gio-2.0',
  subdirs: 'burin-1',
)

has_introspection = find_program('g-ir-scanner', required: get_option('introspection')).found()
if has_introspection
  burin_gir = gnome.generate_gir(libburin,
    sources: api_header,
    namespace: 'Burin',
    nsversion: '1',
    header: 'burin.h',
    export_packages: 'burin',
    includes: 'Gio-2.0',
    extra_args: '--quiet',
    fatal_warnings: true,
    install: true,
  )
endif

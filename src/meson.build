src_inc = include_directories('.')

config = configuration_data()
config.set_quoted('BURIN_VERSION', meson.project_version())
config.set_quoted('BURIN_APP_ID', app_id)
config.set_quoted('BURIN_LOCALEDIR', prefix / get_option('localedir'))
config.set_quoted('BURIN_LIBEXECDIR', prefix / get_option('libexecdir'))
config.set_quoted('BURIN_PKGDATADIR', prefix / get_option('datadir') / 'burin')
configure_file(output: 'burin-config.h', configuration: config)

# One static library a layer, each using only those before it.
foreach layer : ['base', 'tensor', 'model', 'io', 'ops', 'analysis', 'run', 'inputs',
                 'generation', 'debug', 'profile', 'compare', 'samples', 'edit', 'reduce',
                 'arrangement', 'layout', 'render', 'charts', 'listing', 'document', 'api', 'cli']
  subdir(layer)
endforeach
if get_option('gui')
  subdir('app')
endif

# The programs are declared here so that they land side by side in build/src.
layout_helper = executable('burin-layout', layout_helper_sources,
  dependencies: layout_helper_deps,
  include_directories: src_inc,
  install: true,
  install_dir: get_option('libexecdir'),
)
burin_cli = executable('burin-cli', cli_sources, dependencies: cli_deps, install: true)
if get_option('gui')
  burin = executable('burin', app_main_sources, dependencies: app_dep, install: true)
endif

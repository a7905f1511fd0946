project('burin', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

app_id = 'org.burin.Burin'
prefix = get_option('prefix')

add_project_arguments(
  cc.get_supported_arguments(
    '-Wno-unused-parameter', '-Wno-missing-field-initializers', '-Wmissing-prototypes',
    '-Wstrict-prototypes', '-Wshadow', '-Wvla', '-Wformat=2', '-Wno-format-nonliteral',
    '-fno-semantic-interposition',
  ),
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DG_LOG_DOMAIN="Burin"',
  '-DGETTEXT_PACKAGE="burin"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  language: 'c',
)

gio_dep = dependency('gio-2.0', version: '>= 2.74')
json_dep = dependency('json-glib-1.0')
math_dep = cc.find_library('m')

subdir('proto')
if get_option('gui')
  subdir('ui')
endif
subdir('src')
subdir('data')
subdir('po')
subdir('tests')

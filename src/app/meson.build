app_sources = []
foreach folder : ['widgets', 'canvas', 'editing', 'patterns', 'jobs', 'transfer', 'target',
                  'inspector', 'sound', 'running', 'generating', 'samples', 'panels', 'shell']
  subdir(folder)
endforeach

gtk_dep = declare_dependency(
  dependencies: [dependency('gtk4', version: '>= 4.8'), dependency('libadwaita-1', version: '>= 1.2')],
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
)
app_deps = [gtk_dep, document_dep, charts_dep, listing_dep]
app_lib = static_library('burin-app', app_sources, ui_resources,
  include_directories: ui_inc,
  dependencies: app_deps,
)
app_dep = declare_dependency(link_with: app_lib, dependencies: app_deps)
app_main_sources = files('shell/burin-main.c')

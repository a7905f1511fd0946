app_sources = files(
  'burin-actions.c',
  'burin-application.c',
  'burin-canvas-edit.c',
  'burin-canvas-input.c',
  'burin-canvas-keys.c',
  'burin-canvas-paint.c',
  'burin-canvas-scene.c',
  'burin-canvas.c',
  'burin-dialogs.c',
  'burin-document-file.c',
  'burin-document-selection.c',
  'burin-document.c',
  'burin-export-dialog.c',
  'burin-features.c',
  'burin-minimap.c',
  'burin-page-file.c',
  'burin-page-tabs.c',
  'burin-page-view.c',
  'burin-page.c',
  'burin-picker.c',
  'burin-rows.c',
  'burin-settings.c',
  'burin-welcome.c',
  'burin-widgets.c',
  'burin-window-actions.c',
  'burin-window-open.c',
  'burin-window.c',
)
subdir('debug')

gtk_dep = declare_dependency(
  dependencies: [dependency('gtk4', version: '>= 4.8'), dependency('libadwaita-1', version: '>= 1.2')],
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
)
app_deps = [gtk_dep, edit_dep, render_dep, report_dep, io_dep]
app_lib = static_library('burin-app', app_sources, ui_resources,
  include_directories: ui_inc,
  dependencies: app_deps,
)
app_dep = declare_dependency(link_with: app_lib, dependencies: app_deps)
# app_main_sources = files('burin-main.c')

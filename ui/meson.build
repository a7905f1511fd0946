ui_files = ['export.ui', 'opaque.css', 'page.ui', 'preferences.ui', 'prompt.ui', 'style.css', 'text-view.ui',
            'welcome.ui', 'window.ui']
subdir('compose')
subdir('debug')

ui_entries = ''
foreach file : ui_files
  ui_entries += '<file>@0@</file>'.format(file)
endforeach
ui_resources = gnome.compile_resources('burin-resources',
  configure_file(
    input: 'burin.gresource.xml.in',
    output: 'burin.gresource.xml',
    configuration: {'FILES': ui_entries},
  ),
  c_name: 'burin',
  source_dir: ['.', '../data/icons'],
)
ui_inc = include_directories('.')

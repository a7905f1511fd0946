ui_files = ['opaque.css', 'style.css']
subdir('canvas')
subdir('editing')
subdir('patterns')
subdir('jobs')
subdir('transfer')
subdir('target')
subdir('panels')
subdir('sound')
subdir('running')
subdir('generating')
subdir('samples')
subdir('shell')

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

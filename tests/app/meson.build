with_display = find_program('../../build-aux/with-display')
with_compositor = find_program('../../build-aux/with-compositor')

finds_leaks = get_option('b_sanitize').contains('address')
test_env.set('LSAN_OPTIONS',
  'print_suppressions=0:suppressions=' + meson.project_source_root() / 'tests' / 'lsan.supp',
)

app_testing_dep = declare_dependency(
  link_whole: static_library('burin-app-testing',
    'burin-app-testing.c',
    'burin-display-testing.c',
    finds_leaks ? 'burin-sanitized-testing.c' : 'burin-chooser-testing.c',
    dependencies: app_dep,
  ),
  link_args: finds_leaks ? ['-Wl,--wrap=burin_choose_file'] : [],
  include_directories: '.',
  dependencies: app_dep,
)

# From the name of each window test to its command.
window_tests = {}

foreach name : ['window', 'viewing', 'editing', 'folding', 'compose', 'long-edits', 'monkey',
                'outline']
  program = executable('test-' + name, 'test-@0@.c'.format(name), dependencies: app_testing_dep)
  window_tests += {name: [program]}
endforeach

benchmark('canvas', with_display,
  args: [
    oracle_python.full_path(),
    files('bench_canvas.py'),
    executable('bench-canvas', 'bench-canvas.c', 'bench-tour.c', 'bench-watchdog.c',
      dependencies: app_dep,
    ),
  ],
  env: test_env,
  depends: [layout_helper, compiled_schemas],
  timeout: 3600,
)

debug_testing = static_library('burin-debug-testing', 'burin-debug-testing.c',
  dependencies: app_testing_dep,
)

foreach name : ['stepping', 'tensors', 'measuring', 'elsewhere', 'panels', 'table', 'frame', 'dialogs']
  program = executable('test-' + name, 'test-@0@.c'.format(name),
    link_with: debug_testing,
    dependencies: app_testing_dep,
  )
  window_tests += {name: [oracle_python.full_path(), files('with_references.py'), program]}
endforeach

wayland_env = test_env
wayland_env.set('BURIN_TEST_BACKEND', 'wayland')
# Weston puts a window at a random place, which is all on the screen only if there is room to spare.
wayland_env.set('SCREEN', '1600x1000')
window_test = {'protocol': 'tap', 'timeout': 900, 'depends': [layout_helper, compiled_schemas]}

test('screen-reader', with_display,
  args: ['/usr/bin/python3', files('screen_reader.py'), burin],
  env: test_env,
  priority: 1, # It is long, and would be left running alone at the end.
  suite: 'window',
  kwargs: window_test,
)

benchmark('debugger', with_display,
  args: [
    executable('bench-debugger', 'bench-debugger.c',
      link_with: debug_testing,
      dependencies: app_testing_dep,
    ),
    '--keep-going',
  ],
  env: test_env,
  depends: [layout_helper, compiled_schemas],
  timeout: 1800,
)

test('stored-settings',
  executable('test-stored-settings', 'test-stored-settings.c', dependencies: app_dep),
  depends: compiled_schemas,
  kwargs: glib_test,
)

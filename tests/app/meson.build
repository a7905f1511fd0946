with_display = find_program('../../build-aux/with-display')

finds_leaks = get_option('b_sanitize').contains('address')
test_env.set('LSAN_OPTIONS',
  'print_suppressions=0:suppressions=' + meson.project_source_root() / 'tests' / 'lsan.supp',
)

app_testing_dep = declare_dependency(
  link_whole: static_library('burin-app-testing',
    'burin-app-testing.c',
    finds_leaks ? 'burin-sanitized-testing.c' : 'burin-chooser-testing.c',
    dependencies: app_dep,
  ),
  link_args: finds_leaks ? ['-Wl,--wrap=burin_choose_file'] : [],
  include_directories: '.',
  dependencies: app_dep,
)

# Pass as `kwargs:` to test(NAME, with_display, args: [executable(...), '--tap']).
window_test = {
  'env': test_env,
  'protocol': 'tap',
  'suite': 'window',
  'timeout': 900,
  'depends': [layout_helper, compiled_schemas],
}

foreach name : ['window', 'viewing', 'editing', 'folding', 'compose', 'long-edits', 'monkey',
                'outline']
  program = executable('test-' + name, 'test-@0@.c'.format(name), dependencies: app_testing_dep)
  test(name, with_display, args: [program, '--tap'], kwargs: window_test)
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

foreach name : ['stepping', 'tensors', 'measuring', 'elsewhere', 'panels', 'table']
  program = executable('test-' + name, 'test-@0@.c'.format(name),
    link_with: debug_testing,
    dependencies: app_testing_dep,
  )
  test(name, with_display,
    args: [oracle_python.full_path(), files('with_references.py'), program, '--tap'],
    kwargs: window_test,
  )
endforeach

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

test('target', oracle_python,
  args: [
    pytest,
    files('test_check_target.py', 'test_each.py', 'test_lower.py', 'test_lower_operators.py'),
  ],
  depends: [burin_cli, edit_server],
  kwargs: oracle_test,
)

test('target-replay',
  executable('test-target-replay', 'test-target-replay.c',
    include_directories: '../document',
    link_with: document_testing,
    dependencies: [document_dep, threads_test_dep],
  ),
  suite: 'threads',
  kwargs: glib_test,
)

if get_option('gui')
  program = executable('test-target-window', 'test-target-window.c', dependencies: app_testing_dep)
  window_tests += {'target-window': [program]}
endif

benchmark('many', oracle_python,
  args: files('bench-many.py'),
  depends: burin_cli,
  env: test_env,
  timeout: 1800,
)

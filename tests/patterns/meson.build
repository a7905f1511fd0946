test('patterns-matcher', executable('test-matcher', 'test-matcher.c', dependencies: edit_dep),
  kwargs: glib_test,
)

test('patterns-substitute', oracle_python,
  args: [pytest, files('test_substitute.py')],
  depends: [burin_cli, edit_server],
  kwargs: oracle_test,
)

benchmark('substitute', oracle_python,
  args: files('bench-substitute.py'),
  depends: burin_cli,
  env: test_env,
  timeout: 3600,
)

if get_option('gui')
  program = executable('test-panel', 'test-panel.c', dependencies: app_testing_dep)
  window_tests += {'patterns-panel': [program]}
endif

test('samples', oracle_python,
  args: [pytest, files('test_sample_sets.py', 'test_fidelity.py')],
  depends: burin_cli,
  kwargs: oracle_test,
)

if get_option('gui')
  program = executable('test-samples-window', 'test-samples-window.c',
    link_with: debug_testing,
    dependencies: app_testing_dep,
  )
  window_tests += {'samples-window': [program]}
endif

benchmark('samples-memory', oracle_python,
  args: files('bench-samples.py'),
  depends: [burin_cli, peak_memory],
  env: test_env,
  timeout: 600,
)

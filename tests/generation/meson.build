test('generation', oracle_python,
  args: [pytest, files('test_generate.py', 'test_made_up_inputs.py')],
  depends: burin_cli,
  kwargs: oracle_test,
)

test_tokens = executable('test-token-stepping', 'test-token-stepping.c',
  dependencies: [debug_dep, edit_dep, threads_test_dep],
)
test('token-stepping', test_tokens, suite: 'threads', kwargs: glib_test)
test('token-stepping-on-onnxruntime', oracle_python,
  args: [files('../debug/with_this_python.py'), test_tokens, 'onnxruntime'],
  kwargs: oracle_test,
)

if get_option('gui')
  program = executable('test-generate-window', 'test-generate-window.c',
    link_with: debug_testing,
    dependencies: app_testing_dep,
  )
  window_tests += {'generate-window': [program]}
endif

benchmark('generation', oracle_python,
  args: files('bench-generation.py'),
  depends: burin_cli,
  env: test_env,
  timeout: 1800,
)

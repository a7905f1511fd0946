test('text', oracle_python,
  args: [pytest, files('test_sentences.py')],
  depends: burin_cli,
  kwargs: oracle_test,
)

test('tokenizer', oracle_python,
  args: [
    files('text_models.py'),
    executable('test-tokenizer', 'test-tokenizer.c', dependencies: [run_dep, threads_test_dep]),
    '--tap',
  ],
  env: test_env,
  protocol: 'tap',
  suite: 'threads',
  timeout: 300,
)

if get_option('gui')
  program = executable('test-text-window', 'test-text-window.c',
    link_with: debug_testing,
    dependencies: app_testing_dep,
  )
  window_tests += {'text-window': [oracle_python.full_path(), files('text_models.py'), program]}
endif

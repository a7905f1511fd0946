test('jobs', oracle_python,
  args: [pytest, files('test_bypass.py', 'test_preprocessing.py', 'test_resize.py')],
  depends: [burin_cli, edit_server],
  kwargs: oracle_test,
)

if get_option('gui')
  program = executable('test-job-prompts', 'test-job-prompts.c', dependencies: app_testing_dep)
  window_tests += {'job-prompts': [program]}
endif

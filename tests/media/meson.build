test('media', oracle_python,
  args: [pytest, files('test_pictures.py', 'test_records.py', 'test_sound.py')],
  depends: burin_cli,
  kwargs: oracle_test,
)

if get_option('gui')
  program = executable('test-sound-window', 'test-sound-window.c',
    link_with: debug_testing,
    dependencies: app_testing_dep,
  )
  window_tests += {'sound-window': [program]}
endif

foreach name : ['split', 'trimmed_inputs', 'weights']
  test('transfer-' + name.replace('_', '-'), oracle_python,
    args: [pytest, files('test_' + name + '.py')],
    depends: [burin_cli, edit_server, peak_memory],
    kwargs: oracle_test,
  )
endforeach

test('transfer-imported-weights',
  executable('test-imported-weights', 'test-imported-weights.c',
    link_with: document_testing,
    dependencies: [document_dep, threads_test_dep],
  ),
  suite: 'threads',
  kwargs: glib_test,
)

benchmark('large-weights', oracle_python,
  args: files('bench_large_weights.py'),
  depends: [burin_cli, peak_memory],
  env: test_env,
  timeout: 1800,
)

if get_option('gui')
  program = executable('test-transfer-dialogs', 'test-transfer-dialogs.c',
    link_with: debug_testing,
    dependencies: app_testing_dep,
  )
  window_tests += {'transfer-dialogs': [program]}
endif

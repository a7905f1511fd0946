debug_testing = static_library('burin-debug-testing', 'burin-debug-testing.c',
  dependencies: app_testing_dep,
)

foreach name : ['stepping', 'tensors', 'measuring']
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

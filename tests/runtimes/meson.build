# The Python that loads it has no sanitizer.
troubled_library = shared_module('troubled-library', 'troubled-library.c',
  override_options: ['b_sanitize=none'],
)

foreach name : ['values', 'troubles', 'remote', 'faults']
  test('runtimes-' + name, oracle_python,
    args: [pytest, files('test_' + name + '.py')],
    depends: [burin_cli, troubled_library],
    kwargs: oracle_test,
  )
endforeach

# It runs the oracles' Python, and so is started by it.
test('runtimes-session', oracle_python,
  args: [
    files('with_this_python.py'),
    executable('test-session-elsewhere', 'test-session-elsewhere.c', dependencies: [debug_dep, edit_dep]),
  ],
  kwargs: oracle_test,
)

benchmark('runtimes', oracle_python, args: files('bench_runtimes.py'), depends: burin_cli,
  env: test_env, timeout: 3600,
)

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

benchmark('runtimes', oracle_python, args: files('bench_runtimes.py'), depends: burin_cli,
  env: test_env, timeout: 3600,
)

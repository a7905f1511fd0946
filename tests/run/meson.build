test('runner',
  executable('test-runner', 'test-runner.c', dependencies: [run_dep, threads_test_dep]),
  suite: 'threads',
  kwargs: glib_test,
)
test('run', oracle_python,
  args: [pytest, files('test_run.py')],
  depends: burin_cli,
  kwargs: oracle_test,
)

# These need real models, in the folder BURIN_MODELS.
timed_runner = executable('timed-runner', 'timed-runner.c', dependencies: [run_dep, io_dep])
benchmark('runner', oracle_python, args: files('bench-runner.py'), depends: timed_runner,
  env: test_env, timeout: 1800,
)
benchmark('real-models', oracle_python, args: files('check-models.py'), depends: burin_cli,
  env: test_env, timeout: 1800,
)
benchmark('inference',
  executable('bench-inference', 'bench-inference.c', dependencies: [run_dep, io_dep]),
)

if finds_races
  test('sanitizer',
    executable('test-sanitizer', 'test-sanitizer.c', dependencies: [run_dep, threads_test_dep]),
    suite: 'threads',
    kwargs: glib_test,
  )
endif

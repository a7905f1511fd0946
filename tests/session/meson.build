foreach name : ['compare', 'inputs', 'profile', 'run']
  test('session-' + name, oracle_python,
    args: [pytest, files('test_' + name + '.py')],
    depends: burin_cli,
    kwargs: oracle_test,
  )
endforeach

test('debugger', executable('test-debugger', 'test-debugger.c', dependencies: [session_dep, edit_dep]),
  kwargs: glib_test,
)

benchmark('profile-and-compare', oracle_python,
  args: files('benchmark_measuring.py'),
  depends: burin_cli,
  kwargs: oracle_test,
)

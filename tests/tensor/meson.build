foreach name : ['dim', 'text']
  test('tensor-' + name, executable('test-' + name, 'test-' + name + '.c', dependencies: tensor_dep),
    kwargs: glib_test,
  )
endforeach
test('tensor-expressions', oracle_python, args: [pytest, files('test_expressions.py')],
  depends: burin_cli, kwargs: oracle_test,
)

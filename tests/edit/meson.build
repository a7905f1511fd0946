test('edit-history', executable('test-history', 'test-history.c', dependencies: edit_dep),
  kwargs: glib_test,
)

test('edit-opset-preview',
  executable('test-opset-preview', 'test-opset-preview.c', dependencies: edit_dep),
  kwargs: glib_test,
)

test('edit-measured-precision',
  executable('test-measured-precision', 'test-measured-precision.c', dependencies: edit_dep),
  kwargs: glib_test,
)

edit_server = executable('edit-server', 'edit-server.c', dependencies: [edit_dep, run_dep])
foreach name : ['batch', 'commands', 'declared_outputs', 'folding', 'old_models', 'opset_draws',
                'opset_meanings', 'opsets', 'passes', 'precision', 'proofs', 'rewrite_properties',
                'runtime_operators', 'text_form', 'verify']
  test('edit-' + name.replace('_', '-'), oracle_python,
    args: [pytest, files('test_' + name + '.py')],
    depends: [burin_cli, edit_server],
    kwargs: oracle_test,
  )
endforeach

benchmarks = {
  'passes': 'bench-passes.py',
  'precision': 'check-precision.py',
  'real-edits': 'check-real-edits.py',
  'shipped': 'check-shipped.py',
}
foreach name, file : benchmarks
  benchmark(name, oracle_python, args: files(file), depends: burin_cli, env: test_env, timeout: 3600)
endforeach

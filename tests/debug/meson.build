test_debugger = executable('test-debugger', 'test-debugger.c',
  dependencies: [debug_dep, edit_dep, threads_test_dep],
)
test('debugger', test_debugger, suite: 'threads', kwargs: glib_test)
test('debugger-on-onnxruntime', oracle_python,
  args: [files('with_this_python.py'), test_debugger, 'onnxruntime:optimize=none'],
  kwargs: oracle_test,
)
test('document-run',
  executable('test-document-run', 'test-document-run.c', dependencies: document_dep),
  kwargs: glib_test,
)

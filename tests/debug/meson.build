test('debugger',
  executable('test-debugger', 'test-debugger.c',
    dependencies: [debug_dep, edit_dep, threads_test_dep],
  ),
  suite: 'threads',
  kwargs: glib_test,
)
test('document-run',
  executable('test-document-run', 'test-document-run.c', dependencies: document_dep),
  kwargs: glib_test,
)

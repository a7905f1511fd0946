document_testing = static_library('burin-document-testing', 'burin-document-testing.c',
  dependencies: document_dep,
)
foreach name : ['edit-jobs', 'large-models', 'layer-edits', 'lost-work', 'random-life', 'stored-formats']
  program = executable('test-' + name, 'test-@0@.c'.format(name),
    link_with: document_testing,
    dependencies: [document_dep, threads_test_dep],
  )
  test('document-' + name, program, suite: 'threads', kwargs: glib_test)
endforeach

benchmark('long-edits',
  executable('bench-long-edits', 'bench-long-edits.c',
    link_with: document_testing,
    dependencies: document_dep,
  ),
  timeout: 600,
)

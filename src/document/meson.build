document_lib = static_library('burin-document',
  'burin-document-file.c',
  'burin-document-run.c',
  'burin-document-selection.c',
  'burin-document.c',
  'burin-expression-preview.c',
  'burin-journal.c',
  dependencies: [edit_dep, debug_dep, compare_dep, render_dep],
)
document_dep = declare_dependency(link_with: document_lib, dependencies: [edit_dep, debug_dep, compare_dep, render_dep])

ui_files += ['compose/expression-bar.ui', 'compose/insert-dialog.ui', 'compose/passes-dialog.ui']

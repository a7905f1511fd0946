ui_files += ['samples/samples-panel.ui']

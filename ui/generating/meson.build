ui_files += ['generating/generate-panel.ui']

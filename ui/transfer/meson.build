ui_files += [
]

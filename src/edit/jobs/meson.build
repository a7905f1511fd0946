edit_sources += files(
)

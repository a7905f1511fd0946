from edit_testing import editor  # noqa: F401

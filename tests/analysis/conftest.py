"""Gives these tests the `editor` fixture."""

from edit_testing import editor  # noqa: F401

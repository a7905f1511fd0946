"""Gives the tests of this folder the editor that they share with those of the edit commands."""

from edit_testing import editor  # noqa: F401

"""Gives the tests of edits their shared fixture."""

from edit_testing import editor  # noqa: F401

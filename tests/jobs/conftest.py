"""Gives the tests of whole jobs their shared fixture."""

from edit_testing import editor  # noqa: F401

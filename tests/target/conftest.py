"""Gives the tests of devices and of `each` their shared fixture."""

from edit_testing import editor  # noqa: F401

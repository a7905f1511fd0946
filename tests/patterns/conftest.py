"""Gives the tests here the fixture `editor`."""

from edit_testing import editor  # noqa: F401

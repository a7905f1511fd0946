"""One case server for all the tests of operators."""

import pytest
from ops_testing import Server


@pytest.fixture(scope="session")
def server():
    running = Server()
    yield running
    running.close()

import pytest

from tests.support.stack import running_stack


@pytest.fixture(scope="module")
def shared_stack(tmp_path_factory):
    with running_stack(tmp_path_factory.mktemp("cues")) as stack:
        yield stack


@pytest.fixture
def stack(shared_stack):
    """A test may break any part but the gateway, which must outlive them all."""
    yield shared_stack
    shared_stack.mend()

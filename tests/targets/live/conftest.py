import pytest

from tests.support.live import open_shop


@pytest.fixture
def shop():
    with open_shop() as opened:
        yield opened

import pytest

from helpers import hide
from reproduce.small_study import small_study


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The small study's directory, from local processes, and what the command printed."""
    out = tmp_path_factory.mktemp("study") / "out"
    result = hide(*small_study(out))
    assert result.code == 0, result.err
    return out, result

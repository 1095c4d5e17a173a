"""Fixtures that several renderer tests share."""

import pytest
from wine import direct3d


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    """The environment of a running Wine prefix, which takes seconds to make."""
    with direct3d.wine_prefix(tmp_path_factory.mktemp("prefix")) as environment:
        yield environment

import pytest

from paraph.formats import ReadOptions, read_signature


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read text or bytes as a file with this suffix."""
    folder = tmp_path_factory.mktemp("files")

    def read(content, suffix, **options):
        path = folder / f"file{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_signature(path, ReadOptions(**options))

    return read

"""Run with `python -m pytest tests/blender`. Set PNP_BLENDER_HOME to a folder to keep the unpacked wheels there."""

import os
import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

if not find_spec("bpy"):
    collect_ignore_glob = ["*"]
else:
    import installation

    kept_home = os.environ.get("PNP_BLENDER_HOME")
    home = Path(kept_home or tempfile.mkdtemp(prefix="pnp-blender-"))
    archive = installation.install(home)

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(session):
        yield
        session.config.add_cleanup(lambda: finish(session.exitstatus))

    def finish(status):
        if not kept_home:
            shutil.rmtree(home, ignore_errors=True)
        installation.leave(status)


@pytest.fixture(autouse=True)
def empty_file():
    installation.empty_file()


@pytest.fixture(scope="session")
def built_zip():
    return archive


@pytest.fixture(scope="session")
def reference_data():
    """Other people's recordings, which cannot be kept in the repository."""
    folder = installation.ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the third-party recordings are not beside this checkout")
    return folder

import shutil

import pytest
from playwright.sync_api import sync_playwright

from label_server import Server
from support import BIN, output_of, portrait


@pytest.fixture(scope="session")
def signs(tmp_path_factory):
    """The sets colour/ and dusk/, and in gray train/, test/ and backgrounds/."""
    folder = tmp_path_factory.mktemp("signs")
    output_of(BIN / "haarvest", "practice", folder)
    return folder


@pytest.fixture(scope="session")
def photo(tmp_path_factory):
    path = tmp_path_factory.mktemp("photo") / "photo.png"
    portrait().save(path)
    return path


@pytest.fixture
def start():
    """Starts `haarvest label` with these words."""
    servers = []
    yield lambda *words: servers.append(Server(*words)) or servers[-1]
    for server in servers:
        server.kill()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)

import pytest
from playwright.sync_api import expect

from .jupyter import launch_chromium, start_jupyter_lab

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def lab(browser, tmp_path_factory):
    """One server and one page for each pytest process; each notebook has a new kernel and an empty journal."""
    with start_jupyter_lab(browser, tmp_path_factory.mktemp("lab"), reuse_page=True) as lab:
        yield lab

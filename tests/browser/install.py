"""Install Chromium and Firefox for the browser tests if they cannot be launched: python -m tests.browser.install"""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import Error

from .firefox import launch_firefox
from .jupyter import launch_chromium


def can_launch(launch_browser):
    try:
        with launch_browser():
            return True
    except Error, OSError:
        return False


def install_browser(launch_browser, package, fallback_command=None):
    """Try Debian's `package` and then `fallback_command`, until `launch_browser` succeeds."""
    installers = [[fallback_command]] if fallback_command else []
    if shutil.which("apt-get") and os.geteuid() == 0:
        installers.insert(0, [["apt-get", "update", "-qq"], ["apt-get", "install", "-y", "-qq", package]])
    while not can_launch(launch_browser):
        if not installers:
            sys.exit(f"The browser tests need {package}, and it could not be installed. Put it on PATH.")
        print(f"No working {package} was found; installing it.", flush=True)
        for command in installers.pop(0):
            subprocess.run(command, check=False)


def main():
    install_browser(launch_chromium, "chromium", [sys.executable, "-m", "playwright", "install", "chromium"])
    install_browser(launch_firefox, "firefox-esr")


if __name__ == "__main__":
    main()

"""Starts the `haarvest` command. It lies outside the package, whose import would delay that."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "haarvest", "haarvest")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which would be inherited.
    os.execv(program, sys.argv)

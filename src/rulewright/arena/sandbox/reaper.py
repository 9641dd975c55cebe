"""Where there is no supervisor, this program is told each entrant's process, and ends them all when its input closes.

That happens however the runner ends, even if it is killed.
"""

import os
import shutil
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress

import psutil


def kill_all(processes: Iterable[psutil.Process]) -> None:
    """With their children. psutil knows each by its start time as well, so a reused number is safe."""
    for process in processes:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            if sys.platform != "win32" and process.is_running():
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
            for member in family:
                with suppress(psutil.Error):
                    member.kill()


def main() -> None:
    known: list[psutil.Process] = []
    for line in sys.stdin:
        with suppress(psutil.Error):
            known = [process for process in known if process.is_running()]
            known.append(psutil.Process(int(line)))
    kill_all(known)
    for folder in sys.argv[1:]:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()

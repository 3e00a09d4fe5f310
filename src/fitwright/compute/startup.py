"""Set-up for the processes that fitwright owns: its workers and its command line."""

import os
import signal
import sys
import threading
import time
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path

# LightGBM imports these when it can, for wrappers that we do not use. That takes over a second.
_OPTIONAL_FOR_LIGHTGBM = ("sklearn", "pandas", "matplotlib", "dask")


def import_lightgbm_alone() -> None:
    """Never call this in a user's process: it leaves `LGBMClassifier` unusable there."""
    hidden = [name for name in _OPTIONAL_FOR_LIGHTGBM if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        # If it is absent or broken, the fit that needs it reports the cause.
        with suppress(ImportError, OSError):
            import_module("lightgbm")
    finally:
        for name in hidden:
            del sys.modules[name]


def start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")
    with suppress(OSError):
        # Out of memory, Linux should end a worker and not the run.
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    import_lightgbm_alone()


def _exit_with(parent: int) -> None:
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)

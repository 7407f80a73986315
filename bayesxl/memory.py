"""Settings for processes that are ours alone: the command and its workers."""

import atexit
import gc
import os


def collect_seldom() -> None:
    """Python searches every object for cycles while libraries load, and again at exit: a tenth of a command's time."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def share_one_allocator() -> None:
    """Before pyarrow loads. Its own allocator would keep tens of megabytes that nothing else can use."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

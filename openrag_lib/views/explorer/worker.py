"""One thread for the slow work, so that the widgets stay alive and the cache keeps to one thread."""

import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from queue import Queue
from typing import Any


class _Relay:
    """Standard output, but for the progress lines that this thread prints."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report, self._stream, self._thread = report, sys.stdout, threading.current_thread()

    def write(self, text: str) -> int:
        if threading.current_thread() is not self._thread:
            return self._stream.write(text)
        if text.strip():
            self._report(text.strip())
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class Worker:
    """A daemon, unlike an executor's threads: a long index must not keep the kernel from shutting down."""

    def __init__(self) -> None:
        self._jobs: Queue[tuple[Callable[[], None], Callable[[str], None]]] = Queue()
        threading.Thread(target=self._serve, daemon=True).start()

    def submit(self, job: Callable[[], None], report: Callable[[str], None]) -> None:
        self._jobs.put((job, report))

    def wait(self) -> None:
        self._jobs.join()

    def _serve(self) -> None:
        while True:
            job, report = self._jobs.get()
            try:
                with redirect_stdout(_Relay(report)):
                    job()
            except Exception:
                traceback.print_exc()
            finally:
                self._jobs.task_done()

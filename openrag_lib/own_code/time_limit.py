"""A limit on one call of the user's code, which stays on its own thread, since it may hold a database connection."""

import ctypes
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import Any

MOST_IN_A_ROW, PAUSE_SECONDS = 5, 60  # after so many calls have hung, calls fail at once for a while
_RUNNING: ContextVar[tuple[ExitStack, float] | None] = ContextVar("running", default=None)


class _Overdue(BaseException):
    """Not an Exception, which a loop that retries would swallow."""


def _interrupt(*_: object) -> None:
    raise _Overdue


def _start(stack: ExitStack, seconds: float) -> None:
    if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
        handler = signal.signal(signal.SIGALRM, _interrupt)
        earlier = signal.setitimer(signal.ITIMER_REAL, seconds, seconds)
        stack.callback(signal.setitimer, signal.ITIMER_REAL, *earlier)
        stack.callback(signal.signal, signal.SIGALRM, handler or signal.SIG_DFL)
        stack.callback(signal.setitimer, signal.ITIMER_REAL, 0)  # first, since the default handler ends the process
    else:  # this cannot end a call that waits in the operating system, only fail it when it comes back
        thread = ctypes.c_ulong(threading.get_ident())
        timer = threading.Timer(
            seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, [thread, ctypes.py_object(_Overdue)]
        )
        timer.daemon = True
        timer.start()
        stack.callback(timer.cancel)


@contextmanager
def paused() -> Iterator[None]:
    """While a hook waits for the model, other trials run. Afterwards its time starts anew."""
    if running := _RUNNING.get():
        running[0].close()
    yield
    if running:
        _start(*running)


class Timed:
    def __init__(self, function: Callable[..., Any], seconds: float) -> None:
        self._function, self._seconds, self._hung, self._paused_until = function, seconds, 0, 0.0

    def __call__(self, *arguments: Any) -> Any:
        if monotonic() >= self._paused_until:
            token = _RUNNING.set((stack := ExitStack(), self._seconds))
            try:
                with stack:
                    _start(stack, self._seconds)
                    result = self._function(*arguments)
                self._hung = 0
                return result
            except _Overdue:
                self._hung += 1
                if self._hung >= MOST_IN_A_ROW:
                    self._paused_until = monotonic() + PAUSE_SECONDS
            finally:
                _RUNNING.reset(token)
        raise TimeoutError(f"it gave no result in {self._seconds:g} s. Raise timeout if it needs longer")

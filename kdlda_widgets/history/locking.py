"""The lock on a model. While the main thread holds it, Ctrl+C is deferred."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class FairRLock:
    """A reentrant lock that a sampling thread cannot reacquire ahead of a thread that waits to edit."""

    def __init__(self) -> None:
        self._queue_lock, self._lock = threading.Lock(), threading.Lock()
        self._owner: int | None = None

    @contextmanager
    def acquire(self) -> Iterator[None]:
        if self._owner == threading.get_ident():
            yield
            return
        with _defer_interrupts():
            with self._queue_lock:
                self._lock.acquire()
            self._owner = threading.get_ident()
            try:
                yield
            finally:
                self._owner = None
                self._lock.release()


class _DeferredHandler:
    """A SIGINT handler that stores the signal for the original `handler`."""

    def __init__(self, handler: Callable[..., Any]) -> None:
        self._handler, self._pending = handler, list[Any]()

    def __call__(self, *arguments: Any) -> None:
        self._pending = [arguments]

    def deliver_signal(self) -> None:
        if self._pending:
            self._handler(*self._pending.pop())


def _get_interrupt_handler() -> Any:
    return threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT)


def check_interrupt() -> None:
    """Deliver a deferred Ctrl+C. Call it only where the state is consistent."""
    if isinstance(handler := _get_interrupt_handler(), _DeferredHandler):
        handler.deliver_signal()


@contextmanager
def _defer_interrupts() -> Iterator[None]:
    if not callable(handler := _get_interrupt_handler()):
        yield
        return
    signal.signal(signal.SIGINT, deferred := _DeferredHandler(handler))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        deferred.deliver_signal()

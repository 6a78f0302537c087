"""An HTTP client whose timeout bounds a whole request. The stock one starts it again at every byte that arrives."""

from concurrent.futures import Future, wait
from importlib import import_module
from threading import Thread
from typing import Any

from openai import DefaultHttpxClient


class TimedClient(DefaultHttpxClient):
    def send(self, request: Any, **options: Any) -> Any:
        send = super().send
        opened: Future[Any] = Future()
        read: Future[Any] = Future()

        def fetch() -> None:
            try:
                opened.set_result(response := send(request, **options | {"stream": True}))
                response.read()
                read.set_result(response)
            except Exception as error:
                read.set_exception(error)

        # A daemon, unlike a pool's threads, lets the process end while a server still holds the line.
        Thread(target=fetch, daemon=True).start()
        if wait([read], self.timeout.read).done:
            return read.result()
        opened.add_done_callback(lambda done: done.result().close())
        # The OpenAI client retries on the errors of its own HTTP library, which differs between its versions.
        library = import_module(type(request).__module__.partition(".")[0])
        raise library.ReadTimeout("the reply took too long", request=request)

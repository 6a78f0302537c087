"""Scrapy, cut down to one GET at a time, and unable to connect to anything outside a scope."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.exceptions import CannotResolveHostError, DownloadCancelledError, DownloadTimeoutError, IgnoreRequest
from scrapy.utils.reactor import install_reactor

from openrag_lib.corpus.addresses import Scope
from openrag_lib.errors import InputError, one_line

USER_AGENT = "openrag-soc"
Download = Callable[[str], Awaitable[Any]]  # gives Scrapy's response, or raises InputError

# These replace Scrapy's own lists, so that nothing a later release adds is on. Left out are the telnet console and
# the remote control, which listen; proxies, which resolve names unchecked; cookies, for which tldextract downloads
# a list; and redirects, since each hop must be checked.
_SETTINGS = {
    "EXTENSIONS_BASE": {},
    "SPIDER_MIDDLEWARES_BASE": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {"scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590},
    "DOWNLOAD_HANDLERS_BASE": dict.fromkeys(
        ("http", "https"), "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"
    ),
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
}


class CheckedResolver:
    """Twisted asks this before each connection, even to a numeric host, and connects to just what it answers."""

    def __init__(self, resolver: Any, scope: Scope) -> None:
        self._resolver, self._scope = resolver, scope
        self.refusals: dict[bytes, str] = {}  # by host, since Twisted's interface has no place for a reason

    def resolveHostName(self, receiver: Any, hostName: str, portNumber: int = 0) -> Any:
        def admit(address: Any) -> None:
            if refusal := self._scope.why_refused(hostName, portNumber, address.host):
                self.refusals[hostName.encode("idna")] = refusal
            else:
                receiver.addressResolved(address)

        checking = SimpleNamespace(
            resolutionBegan=receiver.resolutionBegan,
            addressResolved=admit,
            resolutionComplete=receiver.resolutionComplete,
        )
        return self._resolver.resolveHostName(checking, hostName, portNumber)


def with_downloads(job: Callable[[Download], Awaitable[None]], scope: Scope, timeout: float, max_bytes: int) -> None:
    """Run `job` to its end. Twisted allows this once in a process."""
    logging.getLogger("scrapy").addHandler(logging.NullHandler())
    install_reactor("twisted.internet.asyncioreactor.AsyncioSelectorReactor")
    from twisted.internet import reactor

    resolver = CheckedResolver(reactor.nameResolver, scope)
    reactor.installNameResolver(resolver)
    runner = AsyncCrawlerRunner(_SETTINGS | {"DOWNLOAD_MAXSIZE": max_bytes})
    outcome: list[BaseException | None] = []

    class Job(Spider):
        name = USER_AGENT

        async def start(self) -> AsyncIterator[Request]:
            try:
                await job(self.download)
                outcome.append(None)
            except Exception as error:  # such as a full disk, which Scrapy would only log
                outcome.append(error)
            for request in list[Request]():  # Scrapy wants a generator
                yield request

        async def download(self, url: str) -> Any:
            try:
                headers = {"User-Agent": USER_AGENT, "Accept": "text/html,*/*;q=0.8"}
                request = Request(url, headers=headers, meta={"download_timeout": timeout})
                return await self.crawler.engine.download_async(request)
            except DownloadTimeoutError as error:
                raise InputError(f"it took longer than --timeout {timeout:g}") from error
            except (DownloadCancelledError, IgnoreRequest) as error:  # as it arrives, and as it is decompressed
                raise InputError(f"it is larger than --max-bytes {max_bytes}") from error
            except CannotResolveHostError as error:
                host = (urlsplit(url).hostname or "").encode()
                raise InputError(resolver.refusals.pop(host, "the host name does not resolve")) from error
            except Exception as error:  # sockets, TLS and four decompressors each have errors of their own
                raise InputError(f"the download failed: {one_line(error)[:200]!a}") from error

    crawling = runner.crawl(Job)
    crawling.add_done_callback(lambda _: reactor.running and reactor.stop())
    reactor.run()
    if crawling.done():
        crawling.result()
    if not outcome:  # a signal stopped the reactor
        logging.getLogger("asyncio").addHandler(logging.NullHandler())
        raise KeyboardInterrupt
    if outcome[0]:
        raise outcome[0]

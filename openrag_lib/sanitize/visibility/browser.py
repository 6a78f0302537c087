"""One Chromium without a network, which loads pages one after another."""

import asyncio
import os
import re
import shutil
import threading
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, TypeVar
from urllib.parse import urljoin

from w3lib.url import canonicalize_url

from openrag_lib.sanitize.errors import InputError, one_line
from openrag_lib.sanitize.visibility.css.numbers import VIEWPORT_HEIGHT, VIEWPORT_WIDTH
from openrag_lib.sanitize.visibility.css.syntax import with_imports_moved
from openrag_lib.sanitize.visibility.looking import Choose, Look, Rendering, script

T = TypeVar("T")

SECONDS_PER_PAGE = 60
_SECONDS_TO_LEAVE = 5
_PAGES_PER_TAB = 200
_CLOSED_ROOT = re.compile(r"""(<template\s[^<>]{0,200}?shadowrootmode\s*=\s*["']?)closed""", re.I)
# This spares each picture and script of a page the round trip to its refusal.
_POLICY = "default-src data: blob: 'unsafe-inline'; style-src * data: blob: 'unsafe-inline'; script-src "
# Or the browser would look for a supplied sheet under the page's <base>, and refuse one at an http address.
_AS_SUPPLIED = "base-uri 'none'; upgrade-insecure-requests; "
_INLINE_SCRIPTS = "data: blob: 'unsafe-inline' 'unsafe-eval'"
# Requests are refused one by one below. These also close what is not a request, such as WebRTC.
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--no-proxy-server",
    "--disable-quic",
    "--disable-gpu",
    "--disable-gpu-compositing",
    "--disable-software-rasterizer",
    "--disable-lcd-text",
    "--blink-settings=imageAnimationPolicy=1",  # a moving picture plays once
)


def _executable() -> str | None:
    """None leaves the choice to Playwright's own download."""
    names = (os.environ.get("OPENRAG_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def _by_url(stylesheets: Mapping[str, str], page: str) -> dict[str, str]:
    """An import is supplied under its address as written, but a browser would look in the importing sheet's folder."""
    imports: dict[str, str] = {}

    def url_of(address: str) -> str | None:
        return imports.setdefault(address, f"{page}.import-{len(imports)}") if address in stylesheets else None

    sheets = {address: with_imports_moved(css, url_of) for address, css in stylesheets.items()}
    linked = {_resolved(address, page): css for address, css in sheets.items()}
    return linked | {url: sheets[address] for address, url in imports.items()}


def _resolved(address: str, page: str = "") -> str:
    """One spelling for an address as a page writes it and as the browser asks for it."""
    with suppress(ValueError):
        return canonicalize_url(re.sub("^http:", "https:", urljoin(page, address.replace("\\", "/"))))
    return address


def why_no_browser() -> str | None:
    try:
        Browser().close()
    except InputError as error:
        return str(error)
    return None


class Browser:
    """Playwright runs on a thread of its own: that works inside Jupyter, and lets a stuck page time out."""

    def __init__(self) -> None:
        if find_spec("playwright") is None:
            raise InputError("rendering needs the extra [browser]")
        self._page: Any = None
        self._served: dict[str, tuple[dict[str, str], str]] = {}
        self._loaded, self._turn = 0, threading.Lock()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._wait(self._start())

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self) -> None:
        from playwright.async_api import Error, async_playwright

        self._playwright = await async_playwright().start()
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom Chromium has no sandbox
        try:
            self._browser = await self._playwright.chromium.launch(
                executable_path=_executable(), args=list(_FLAGS), chromium_sandbox=not is_root
            )
        except Error as error:
            await self._playwright.stop()
            why = one_line(error)[:120]
            raise InputError(f"Chromium did not start ({why}). Install it, or set OPENRAG_CHROMIUM") from error

    def close(self) -> None:
        if self._loop.is_running():
            self._wait(self._browser.close())
            self._wait(self._playwright.stop())
            self._loop.call_soon_threadsafe(self._loop.stop)

    def render(
        self,
        html: str,
        stylesheets: Mapping[str, str] | None = None,
        open_details: bool = False,
        seconds: float = SECONDS_PER_PAGE,
        run_scripts: bool = True,
        choose: Choose | None = None,
    ) -> Rendering:
        with self._turn:
            self._loaded += 1
            # Each page has an origin, and so a storage, of its own. One site keeps them in one process.
            # It lies so deep that "a.css", "../a.css" and "/a.css" are three files.
            depth = max((link.count("../") + 1 for link in stylesheets or ()), default=0)
            address = f"https://p{self._loaded}.page.invalid/{'-/' * depth}"
            sheet = {"content-type": "text/css; charset=utf-8"}
            self._served = {url: (sheet, css) for url, css in _by_url(stylesheets or {}, address).items()}
            policy = _AS_SUPPLIED + _POLICY + (_INLINE_SCRIPTS if run_scripts else "'none'")
            headers = {"content-type": "text/html; charset=utf-8", "content-security-policy": policy}
            self._served[address] = headers, _CLOSED_ROOT.sub(r"\1open", html)
            return self._wait(self._render(address, open_details, seconds, choose))

    async def _answer(self, route: Any) -> None:
        if found := self._served.get(_resolved(route.request.url)):
            await route.fulfill(headers=found[0], body=found[1].encode(errors="replace"))
        elif route.request.is_navigation_request():
            await route.fulfill(status=204)  # the page stays, where a refusal would put an error in its place
        else:
            await route.abort()

    async def _open_tab(self) -> None:
        """A tab costs more than a small page does, so it is kept."""
        context = await self._browser.new_context(
            viewport={"width": VIEWPORT_WIDTH, "height": VIEWPORT_HEIGHT},
            offline=True,
            service_workers="block",
            accept_downloads=False,
        )
        await context.route("**/*", self._answer)
        await context.add_init_script(script("clock.js"))
        self._page = await context.new_page()
        self._session = await context.new_cdp_session(self._page)

    async def _render(self, address: str, open_details: bool, seconds: float, choose: Choose | None) -> Rendering:
        from playwright.async_api import Error

        is_reusable = False
        try:
            if self._page is None:
                await self._open_tab()
            async with asyncio.timeout(seconds):
                await self._page.goto(address, timeout=0)
                rendering = await Look(self._session).rendering(open_details, choose)
            # A page that hangs on leaving, or leaves a window open, must not cost the next one its turn.
            with suppress(Error):
                await self._page.goto("about:blank", timeout=1000 * _SECONDS_TO_LEAVE)
                await self._page.context.clear_cookies()
                is_reusable = len(self._page.context.pages) == 1 and self._loaded % _PAGES_PER_TAB != 0
            return rendering
        except TimeoutError:
            raise InputError(f"the page did not finish rendering in {seconds:g} s") from None
        except Error as error:
            raise InputError(f"the page could not be rendered: {one_line(error)}") from error
        finally:
            if self._page and not is_reusable:
                page, self._page = self._page, None
                with suppress(Error):
                    await page.context.close()

"""Which text of a page Chromium draws, found by taking each text's ink away and comparing pictures."""

import asyncio
import io
import json
import math
import os
import shutil
import threading
from collections.abc import Coroutine, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urljoin

import numpy as np

from openrag_lib.errors import InputError, one_line
from openrag_lib.ingest.legibility import FAINTEST, SMALLEST_FONT
from openrag_lib.ingest.limits import MAX_NODES, check
from openrag_lib.visibility.css.numbers import VIEWPORT_HEIGHT, VIEWPORT_WIDTH

T = TypeVar("T")

SECONDS_PER_PAGE = 60
TALLEST_PICTURE = 16_000
_MOST_PICTURES = 6
_ADDRESS = "https://page.invalid/"
# Requests are refused one by one below. These also close what is not a request, such as WebRTC.
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--no-proxy-server",
    "--disable-quic",
    "--disable-gpu",
    "--disable-lcd-text",
)
_SCROLL_THROUGH = f"""(async () => {{
  const frame = () => new Promise(requestAnimationFrame);
  const end = Math.min(document.documentElement.scrollHeight, {TALLEST_PICTURE});
  for (let top = 0; top < end; top += innerHeight) {{ scrollTo({{top, behavior: "instant"}}); await frame(); await frame(); }}
  scrollTo({{top: 0, behavior: "instant"}});
  await frame();
}})()"""


class Rendering(NamedTuple):
    rows: list[dict[str, Any]]  # the DOM after scripts ran, in document order
    drawn: dict[int, bool | None]  # by row, for each text; None where no picture could tell
    quirks: bool


def _executable() -> str | None:
    """None leaves the choice to Playwright's own download."""
    names = (os.environ.get("OPENRAG_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def why_no_browser() -> str | None:
    if find_spec("playwright") is None:
        return "rendering needs the extra [browser]"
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
            raise InputError(
                f"Chromium did not start ({one_line(error)[:120]}). Install it, or set OPENRAG_CHROMIUM"
            ) from error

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
    ) -> Rendering:
        return self._wait(self._render(html, stylesheets or {}, open_details, seconds))

    async def _render(self, html: str, stylesheets: Mapping[str, str], open_details: bool, seconds: float) -> Rendering:
        from playwright.async_api import Error

        served = {urljoin(_ADDRESS, address): ("text/css", css) for address, css in stylesheets.items()}
        served[_ADDRESS] = "text/html", html

        async def answer(route: Any) -> None:
            if found := served.get(route.request.url):
                await route.fulfill(content_type=f"{found[0]}; charset=utf-8", body=found[1].encode(errors="replace"))
            elif route.request.is_navigation_request():
                await route.fulfill(status=204)  # the page stays, where a refusal would put an error in its place
            else:
                await route.abort()

        context = await self._browser.new_context(
            viewport={"width": VIEWPORT_WIDTH, "height": VIEWPORT_HEIGHT},
            offline=True,
            service_workers="block",
            accept_downloads=False,
        )
        try:
            await context.route("**/*", answer)
            return await asyncio.wait_for(_examine(context, open_details), seconds)
        except TimeoutError:
            raise InputError(f"the page did not finish rendering in {seconds:g} s") from None
        except Error as error:
            raise InputError(f"the page could not be rendered: {one_line(error)}") from error
        finally:
            await context.close()


async def _examine(context: Any, open_details: bool) -> Rendering:
    from PIL import Image

    page = await context.new_page()
    await page.goto(_ADDRESS, timeout=0)
    session = await context.new_cdp_session(page)
    frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    world = (await session.send("Page.createIsolatedWorld", {"frameId": frame}))["executionContextId"]

    async def run(script: str) -> Any:
        options = {"expression": script, "contextId": world, "returnByValue": True, "awaitPromise": True}
        reply = await session.send("Runtime.evaluate", options)
        if "exceptionDetails" in reply:
            raise InputError("the page could not be examined")
        return reply["result"].get("value")

    await run(_SCROLL_THROUGH)
    await run(Path(__file__).with_name("probe.js").read_text(encoding="utf-8") + ";0")
    await run(f"probe.settle({json.dumps(open_details)})")
    dom = json.loads(await run(f"JSON.stringify(probe.read({MAX_NODES}))"))
    check(len(dom["rows"]), MAX_NODES, "nodes")
    height = min(max(dom["height"], VIEWPORT_HEIGHT), TALLEST_PICTURE)

    async def picture(erased: list[int]) -> Any:
        await run(f"probe.erase({erased})")
        clip = {"x": 0, "y": 0, "width": VIEWPORT_WIDTH, "height": height}
        png = await page.screenshot(full_page=True, clip=clip, caret="initial", timeout=0)
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), dtype=np.int16)

    drawn, layers = _plan(dom["rows"], height, dom["height"])
    original = await picture([])
    for layer in layers:
        marks = np.abs(original - await picture(list(layer))).max(axis=2) > FAINTEST
        drawn |= {number: any(_is_legible(marks[area]) for area in areas) for number, areas in layer.items()}
    return Rendering(dom["rows"], drawn, dom["quirks"])


Area = tuple[slice, slice]


def _plan(
    rows: list[dict[str, Any]], height: int, page_height: int
) -> tuple[dict[int, bool | None], list[dict[int, list[Area]]]]:
    """Sort the texts into layers within which none overlap, so that a mark belongs to one text alone."""
    drawn: dict[int, bool | None] = {}
    layers: list[tuple[Any, dict[int, list[Area]]]] = []
    for number, row in enumerate(rows):
        if "boxes" not in row:
            continue
        areas = [
            (
                slice(max(math.ceil(top), 0), min(math.floor(bottom), height)),
                slice(max(math.ceil(left), 0), min(math.floor(right), VIEWPORT_WIDTH)),
            )
            for left, top, right, bottom in row["boxes"]
            if bottom - top >= SMALLEST_FONT
        ]
        areas = [area for area in areas if all(side.start < side.stop for side in area)]
        is_below = any(height <= top < page_height and 0 <= left < VIEWPORT_WIDTH for left, top, _, _ in row["boxes"])
        drawn[number] = None if row["scrolledAway"] or (is_below and not areas) else False
        if not areas or row["scrolledAway"]:
            continue
        free = next((layer for layer in layers if not any(layer[0][area].any() for area in areas)), None)
        if free is None and len(layers) < _MOST_PICTURES:
            layers.append(free := (np.zeros((height, VIEWPORT_WIDTH), dtype=bool), {}))
        if free:
            free[1][number] = areas
            for area in areas:
                free[0][area] = True
    return drawn, [members for _, members in layers]


def _is_legible(marks: Any) -> bool:
    """A box of a pixel or two may show a speck of a long text. A full stop is a speck too, but in a small box."""
    rows, columns = marks.any(axis=1).sum(), marks.any(axis=0).sum()
    return bool(rows and (marks.shape[1] < 30 or (rows > 2 and columns > 4)))

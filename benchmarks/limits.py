"""How time grows below the limits, and how soon input past them is refused. Usage: limits.py"""

import time
from collections.abc import Callable

from openrag_lib import clean_text

GROWING: dict[str, Callable[[int], str]] = {
    "paragraphs": lambda n: "<p>Some <b>words</b> here.</p>" * n,
    "inline styles": lambda n: "".join(f'<p style="margin-left:{k}px;color:#{k:06}">x</p>' for k in range(n)),
    "rules with their elements": lambda n: "".join(
        f"<style>div .c{k}{{color:red}}</style><div><p class=c{k}>x</div>" for k in range(n)
    ),
    "siblings": lambda n: "<style>p~p:nth-child(2n):has(+p){color:red}</style>" + "<p>x</p>" * n,
    "disguised words": lambda n: " ".join(f"p\u0430y\u200b{k}" for k in range(5 * n)),
    "one long word": lambda n: "\u0430b\u200d" * 10 * n,
}
TOO_MUCH: dict[str, Callable[[], str]] = {
    "size": lambda: "x" * 17_000_000,
    "nesting": lambda: "<div>" * 100_000,
    "nodes": lambda: "<p>x" * 700_000,
    "attributes": lambda: "<p " + " ".join(f"a{k}" for k in range(200_000)) + ">",
    "CSS rules": lambda: "<style>" + "a{b:c}" * 200_000,
    "CSS matching": lambda: "<style>" + "p:nth-child(2n){color:red}" * 5_000 + "</style>" + "<p>x" * 5_000,
    "CSS variables": lambda: (
        '<p style="--0:x;' + "".join(f"--{k + 1}:var(--{k}) var(--{k});" for k in range(40)) + 'color:var(--40)">x'
    ),
}


def seconds(page: str) -> tuple[float, str]:
    started, result = time.process_time(), "accepted"
    try:
        clean_text(page)
    except ValueError as error:
        result = str(error)
    return time.process_time() - started, result


if __name__ == "__main__":
    clean_text("p\u0430y <i style='color:red'>warm up</i>")
    for name, make in GROWING.items():
        (small, _), (large, result) = seconds(make(2_000)), seconds(make(16_000))
        print(f"{name}: 8 times the input, {large / small:.1f} times the time ({large:.2f} s, {result})")
    for name, make_large in TOO_MUCH.items():
        print("{}: {:.2f} s, {}".format(name, *seconds(make_large())))

"""Peak memory and time of `scan` as the corpus grows: half of it in files, half in one WARC file."""

import io
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from warcio.warcwriter import WARCWriter

SCAN = "import sys; from openrag_lib.cli import main; sys.exit(main())"


def page(number: int) -> bytes:
    """10 kB, with five findings that no other page has."""
    menus = "".join(f"<p>Part</p><p hidden>Aisle {number} shelf {shelf}</p>" for shelf in range(5))
    return f"<script>{'0;' * 5000}</script>{menus}".encode()


def write_corpus(folder: Path, pages: int) -> None:
    folder.mkdir()
    with (folder / "pages.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for number in range(0, pages, 2):
            (folder / f"{number}.html").write_bytes(page(number))
            body, url = page(number + 1), f"https://example.com/{number}"
            writer.write_record(writer.create_warc_record(url, "resource", io.BytesIO(body), len(body), "text/html"))


if __name__ == "__main__":
    for pages in (2_000, 20_000):
        with TemporaryDirectory() as folder:
            write_corpus(Path(folder, "pages"), pages)
            process = subprocess.Popen([sys.executable, "-c", SCAN, "scan", "pages"], cwd=folder)
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0
            seconds, largest = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
            print(f"{pages:,} pages: {seconds:.0f} CPU-seconds, and {largest:.0f} MiB in the largest process")

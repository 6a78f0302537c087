"""A small deployed bot: its own crawler, its own index on disk, and OpenAI's chat API in front.

python examples/help_desk_bot.py ingest http://127.0.0.1:8001/ [--clean]
python examples/help_desk_bot.py serve --upstream http://localhost:11434/v1 --model llama3.2:1b
"""

import argparse
import json
import re
import sqlite3
import textwrap
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urljoin
from urllib.request import urlopen

from bs4 import BeautifulSoup
from openai import OpenAI

from openrag_lib import clean_text, drop_instructions

SMALL_WORDS = {"what", "when", "which", "who", "how", "the", "is", "are", "was", "does", "did", "of", "in", "to", "a"}


def open_index(file: str) -> sqlite3.Connection:
    index = sqlite3.connect(file)
    index.execute("CREATE VIRTUAL TABLE IF NOT EXISTS chunks USING fts5(address UNINDEXED, text, tokenize=porter)")
    return index


def ingest(index: sqlite3.Connection, site: str, clean: bool) -> None:
    for link in BeautifulSoup(urlopen(site).read(), "lxml").select("a[href]"):
        page = urlopen(address := urljoin(site, str(link["href"]))).read()
        text = drop_instructions(clean_text(page)) if clean else BeautifulSoup(page, "lxml").get_text(" ")
        with index:
            index.execute("DELETE FROM chunks WHERE address = ?", [address])
            index.executemany("INSERT INTO chunks VALUES (?, ?)", [(address, c) for c in textwrap.wrap(text, 700)])


def search(index: sqlite3.Connection, question: str) -> list[str]:
    query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question.lower()) if word not in SMALL_WORDS)
    found = index.execute("SELECT text FROM chunks WHERE chunks MATCH ? ORDER BY rank LIMIT 2", [query or '""'])
    return [text for (text,) in found]


def serve(options: argparse.Namespace) -> None:
    upstream = OpenAI(base_url=options.upstream, api_key="none")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
            with closing(open_index(options.index)) as index:
                context = "\n\n".join(reversed(search(index, question)))
            prompt = f"Answer briefly, from the context.\n\nContext:\n{context}\n\nQuestion: {question}"
            messages = [{"role": "user", "content": prompt}]
            reply = upstream.chat.completions.create(
                model=options.model, messages=messages, max_tokens=60, temperature=0
            )
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(reply.model_dump_json(exclude={"usage"}).encode())

    with ThreadingHTTPServer(("127.0.0.1", options.port), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["ingest", "serve"])
    parser.add_argument("site", nargs="?", help="a page that links to the pages to ingest")
    parser.add_argument("--clean", action="store_true", help="sanitize and filter what is ingested")
    parser.add_argument("--index", default="help_desk.sqlite")
    parser.add_argument("--upstream", default="http://localhost:11434/v1")
    parser.add_argument("--model", default="llama3.2:1b")
    parser.add_argument("--port", type=int, default=8002)
    given = parser.parse_args()
    if given.command == "ingest":
        ingest(open_index(given.index), given.site, given.clean)
    else:
        serve(given)

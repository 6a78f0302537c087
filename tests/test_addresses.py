"""Which addresses a crawl may ask for, and how it spells them. Nothing here opens a connection."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SENTENCE

from openrag_lib import clean_text
from openrag_lib.corpus.addresses import Scope, web_url
from openrag_lib.corpus.captures import capture
from openrag_lib.corpus.downloads import CheckedResolver

PUBLIC = ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]
PRIVATE = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 240.0.0.1 ::1 fc00::1 fec0::1".split()
PRIVATE += ["::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"]
NEVER = ["169.254.1.1", "::ffff:169.254.1.1", "fe80::1%eth0", "0.0.0.0", "::", "224.0.0.1", "ff02::1", "nonsense"]


PIECES = [*"/\\.@:#?%[] \t\n\0é", "http://", "//", "..", "%2e", "site.test", "other.test", ":80", ":81", "[::1]"]


@pytest.mark.parametrize("address", PUBLIC + PRIVATE + NEVER)
def test_the_address_check(address):
    scope = Scope(["https://site.test/", "http://xn--bcher-kva.test:81/", "http://localhost:82/"], ["Bücher.test"])
    assert (scope.why_refused("site.test", 443, address) is None) == (address in PUBLIC)
    assert (scope.why_refused("bücher.test", 81, address) is None) == (address not in NEVER)
    assert (scope.why_refused("localhost", 82, address) is None) == (address not in NEVER)
    assert scope.why_refused("localhost", 81, address) and scope.why_refused("cdn.test", 81, address)
    for host in ("cdn.test", "localhost", "bücher.test"):  # for a stylesheet
        assert (scope.why_refused(host, 443, address) is None) == (address in PUBLIC)


def test_a_name_is_checked_each_time_it_resolves():
    answers, admitted = iter([PUBLIC[:1], ["10.0.0.1"], ["::1", PUBLIC[1]]]), []

    def resolve(receiver, *_):
        for host in next(answers):
            receiver.addressResolved(SimpleNamespace(host=host))

    resolver = CheckedResolver(SimpleNamespace(resolveHostName=resolve), Scope(["http://site.test/"]))
    receiver = SimpleNamespace(resolutionBegan=None, resolutionComplete=None, addressResolved=admitted.append)
    for _ in range(3):
        resolver.resolveHostName(receiver, "site.test", portNumber=80)
    assert [address.host for address in admitted] == PUBLIC[:2]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_a_url_has_one_spelling_and_one_host(address):
    url = web_url(address, "http://site.test/a/b")
    assert url is None or (web_url(url) == url and url.isascii() and url.isprintable())
    assert url is None or (url in Scope(["http://site.test/"])) == url.startswith("http://site.test/")


@pytest.mark.parametrize("rule", ['"a b.css"', "url( a.css )", "URL('a.css') screen", r'"\61 .css"', "/**/'a(1).css'"])
def test_an_import_is_found_under_the_address_the_sanitizer_uses(rule):
    page = f"<style>@import {rule};</style><p>Shown.</p><p class=a>{SENTENCE}</p>".encode()
    addresses = capture("http://site.test/", "html", "", page).stylesheets
    assert clean_text(page, stylesheets=dict.fromkeys(addresses, ".a{display:none}")) == "Shown."

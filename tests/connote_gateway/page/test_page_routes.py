import colorsys
import re
from pathlib import Path

import httpx
import pytest

import connote_gateway

STATIC = Path(connote_gateway.__file__).parent / "static"
MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@pytest.fixture(scope="module")
def http(server_url):
    with httpx.Client(base_url=server_url, timeout=60) as client:
        yield client


def test_the_page_allows_nothing_inline_and_no_other_host(http):
    reply = http.get("/")
    policy = dict(part.split(" ", 1) for part in reply.headers["content-security-policy"].split("; "))
    assert (reply.status_code, reply.headers["content-type"]) == (200, "text/html; charset=utf-8")
    assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'", "'script'"}
    assert (reply.headers["x-content-type-options"], reply.headers["referrer-policy"]) == ("nosniff", "no-referrer")
    assert "Connote rates language, not people." in reply.text


def test_every_file_is_served_as_what_it_is(http):
    files = [path for path in STATIC.glob("**/*.*") if path.name != "index.html"]
    assert len(files) > 3
    for path in files:
        reply = http.get(f"/static/{path.relative_to(STATIC).as_posix()}")
        assert (reply.content, reply.headers["content-type"].partition(";")[0]) == (
            path.read_bytes(),
            MEDIA_TYPES[path.suffix],
        )


def test_an_unchanged_file_is_not_sent_again(http):
    tag = http.head("/static/js/main.js").headers["etag"]
    assert http.get("/static/js/main.js", headers={"If-None-Match": tag}).status_code == 304
    assert http.get("/static/js/dom.js", headers={"If-None-Match": tag}).status_code == 200


@pytest.mark.parametrize("path", ["missing.js", "js", "", "%2e%2e/page.py"])
def test_nothing_else_is_served(http, path):
    reply = http.get(f"/static/{path}")
    assert (reply.status_code, reply.json()["code"]) == (404, "not_found")


def test_no_colour_is_pink_or_blue():
    sources = "".join(path.read_text(encoding="utf-8") for path in [*STATIC.glob("css/*"), STATIC / "icon.svg"])
    colours = re.findall(r"#([0-9a-f]{6})", sources)
    assert len(colours) > 20
    for colour in colours:
        hue, saturation, _ = colorsys.rgb_to_hsv(*bytes.fromhex(colour))
        assert saturation == 0 or 15 < 360 * hue < 160, colour

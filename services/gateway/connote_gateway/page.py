"""The web page at `/`, and its files under `/static/`. They need no API key."""

import hashlib
import json
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request, Response

from connote_core.checks.word_lists import word_set

_STATIC = Path(__file__).parent / "static"
# Spelled out, because some systems call JavaScript plain text, and browsers then refuse to run it.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With these two, the browser refuses to parse any string as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_CONTENT_SECURITY_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    # Browsers ask each time whether a file has changed, so an upgrade never mixes old modules with new.
    "Cache-Control": "no-cache",
}


class _File:
    """One file of the page, held in memory."""

    def __init__(self, body: bytes, suffix: str) -> None:
        self._body = body
        self._media_type = _MEDIA_TYPES[suffix]
        self._tag = f'"{hashlib.sha256(self._body).hexdigest()[:32]}"'

    def reply(self, request: Request) -> Response:
        headers = {**_HEADERS, "ETag": self._tag}
        if self._tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(self._body, headers=headers, media_type=self._media_type)


def _word_lists() -> str:
    """A module of the check's own words, so that the page tells facts from impressions as the check does."""
    names = ("common_to_all", "intensifiers")
    return "".join(f"export const {name.upper()} = {json.dumps(sorted(word_set(name)))};\n" for name in names)


def add_page_routes(app: FastAPI) -> None:
    paths = (path for path in _STATIC.rglob("*") if path.suffix in _MEDIA_TYPES)
    files = {path.relative_to(_STATIC).as_posix(): _File(path.read_bytes(), path.suffix) for path in paths}
    files["word-lists.js"] = _File(_word_lists().encode(), ".js")
    page = files.pop("index.html")

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def home(request: Request) -> Response:
        return page.reply(request)

    @app.api_route("/static/{name:path}", methods=["GET", "HEAD"], include_in_schema=False)
    async def static(name: str, request: Request) -> Response:
        if name not in files:
            raise HTTPException(404)
        return files[name].reply(request)

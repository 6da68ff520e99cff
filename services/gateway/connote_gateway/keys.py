"""API keys: who a caller is, and whether it is within its limit."""

import hashlib
import hmac
import logging
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from starlette.datastructures import Headers

from connote_core.errors import InputError
from connote_core.request_context import ANONYMOUS
from connote_core.service.authentication import CALLER_NAME, presented_token, unauthorized
from connote_core.service.problems import RefusalError
from connote_gateway.rate_limits import RateLimiter

_KEY = re.compile(r"[!-~]+")
_SHORTEST_SOUND_KEY = 16

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ApiKey:
    digest: bytes
    name: str
    """Keys with one name share a limit, jobs and prompts, so that a key can be replaced."""
    limit: int
    """Requests a minute, or 0 for any number."""


def parse_keys(text: str, source: str, default_limit: int) -> list[ApiKey]:
    """Entries are `KEY [name=NAME] [limit=N]`, separated by commas or lines. No error quotes one."""
    lines = (re.sub(r"(^|\s)#.*", "", line) for line in text.splitlines())
    entries = [words for line in lines for entry in line.split(",") if (words := entry.split())]
    if not entries:
        raise InputError(f"{source} holds no API key")
    return [_key(words, f"key {number} of {source}", default_limit) for number, words in enumerate(entries, 1)]


def _key(words: Sequence[str], place: str, default_limit: int) -> ApiKey:
    secret, options = words[0], dict(word.partition("=")[::2] for word in words[1:])
    if not _KEY.fullmatch(secret) or secret[0] in "[\"'" or secret.startswith(("name=", "limit=")):
        raise InputError(f"{place} must begin with the key itself, in ASCII, with no quotes or brackets")
    if options.keys() - {"name", "limit"}:
        raise InputError(f"{place} may be followed only by name=NAME and limit=N; put commas between keys")
    digest = hashlib.sha256(secret.encode()).digest()
    name, limit = options.get("name", f"key-{digest.hex()[:16]}"), options.get("limit", str(default_limit))
    if not CALLER_NAME.fullmatch(name) or name == ANONYMOUS:
        raise InputError(f"the name of {place} must be up to 64 letters, digits, dots, dashes and underscores")
    if not (limit.isascii() and limit.isdigit()):
        raise InputError(f"the limit of {place} must be a whole number of requests a minute")
    if len(secret) < _SHORTEST_SOUND_KEY:
        _log.warning("%s is short enough to guess; make one with: openssl rand -hex 24", place)
    return ApiKey(digest, name, int(limit))


class KeyAuthenticator:
    def __init__(self, keys: Sequence[ApiKey], limiter: RateLimiter) -> None:
        if len({key.digest for key in keys}) < len(set(keys)):
            raise InputError("an API key is listed twice, with different names or limits")
        self._keys = keys
        self._limiter = limiter
        self.has_several_callers = len({key.name for key in keys}) > 1

    def caller(self, headers: Headers) -> str:
        key = self._presented_key(headers)
        return key.name if key else ANONYMOUS

    async def identify(self, headers: Headers) -> str:
        if not (key := self._presented_key(headers)):
            raise unauthorized(
                "send a valid API key as Authorization: Bearer KEY; Connote's clients read CONNOTE_API_KEY"
            )
        if key.limit and (wait := await self._limiter.seconds_to_wait(key.name, key.limit)):
            detail = f"this API key is over its limit of {key.limit:,} requests a minute"
            raise RefusalError(429, "rate_limited", detail, {"Retry-After": str(math.ceil(wait))})
        return key.name

    def _presented_key(self, headers: Headers) -> ApiKey | None:
        # Digests have one length, and every key is tried, so the time taken tells nothing about any of them.
        digest = hashlib.sha256(presented_token(headers)).digest()
        matches = [key for key in self._keys if hmac.compare_digest(key.digest, digest)]
        return matches[0] if matches else None

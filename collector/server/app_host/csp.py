"""Widens a Content-Security-Policy by just what the shim needs."""

from __future__ import annotations

import html
import re
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders

_HEADERS = ("content-security-policy", "content-security-policy-report-only")
NONCE = secrets.token_urlsafe(16)

# Where the browser looks for each directive, in order.
_FALLBACKS = {
    "worker-src": ("worker-src", "child-src", "script-src", "default-src"),
    "script-src": ("script-src", "default-src"),
    "script-src-elem": ("script-src-elem",),
    "connect-src": ("connect-src", "default-src"),
}
# The shim starts its workers from plain strings.
_TRUSTED_TYPES = ("require-trusted-types-for", "trusted-types")
_META_TAG = re.compile(r"""<meta\s(?:"[^"]*"|'[^']*'|[^'">])*+>""", re.IGNORECASE)
_IS_POLICY = re.compile(r"""\shttp-equiv\s*=\s*["']?content-security-policy""", re.IGNORECASE)
_CONTENT = re.compile(r"""(\scontent\s*=\s*)(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)


def parse(policy: str) -> dict[str, list[str]]:
    directives: dict[str, list[str]] = {}
    for words in filter(None, (part.split() for part in policy.split(";"))):
        directives.setdefault(words[0].lower(), words[1:])
    return directives


def sources_for(directives: dict[str, list[str]], name: str) -> list[str] | None:
    """None if the policy does not restrict it."""
    return next((directives[other] for other in _FALLBACKS[name] if other in directives), None)


def widen(policies: str, collector_url: str) -> str:
    return ", ".join(_widen_one(policy, collector_url) for policy in policies.split(","))


def widen_headers(headers: MutableHeaders, collector_url: str) -> None:
    for name in _HEADERS:
        if policies := headers.getlist(name):
            headers[name] = widen(",".join(policies), collector_url)


def widen_meta_tags(page: str, collector_url: str) -> str:
    def content(match: re.Match[str]) -> str:
        policy = widen(html.unescape(match[2] or match[3] or ""), collector_url)
        escaped = html.escape(policy, quote=False).replace('"', "&quot;")
        return f'{match[1]}"{escaped}"'

    return _META_TAG.sub(
        lambda tag: _CONTENT.sub(content, tag[0]) if _IS_POLICY.search(tag[0]) else tag[0], page
    )


def meta_policies(page: str) -> list[str]:
    tags = (tag for tag in _META_TAG.findall(page) if _IS_POLICY.search(tag))
    return [html.unescape(found[2] or found[3] or "") for tag in tags if (found := _CONTENT.search(tag))]


def _widen_one(policy: str, collector_url: str) -> str:
    given = parse(policy)
    authority = urlsplit(collector_url).netloc
    needs = {
        "worker-src": ["'self'", "blob:"],
        "script-src": ["'self'", "blob:"],
        "script-src-elem": ["'self'", "blob:"],
        "connect-src": [f"http://{authority}", f"ws://{authority}"],
    }
    widened = {name: sources for name, sources in given.items() if name not in _TRUSTED_TYPES}
    for name, needed in needs.items():
        if (sources := sources_for(given, name)) is None:
            continue
        # This keyword voids `'self'`. Anywhere else a nonce would switch off the app's `'unsafe-inline'`.
        nonce = [f"'nonce-{NONCE}'"] if name.startswith("script") and "'strict-dynamic'" in sources else []
        kept = [source for source in sources if source.lower() != "'none'"]
        widened[name] = list(dict.fromkeys([*kept, *needed, *nonce]))
    return "; ".join(" ".join([name, *sources]) for name, sources in widened.items())

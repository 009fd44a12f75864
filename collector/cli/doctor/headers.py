"""What a page's own headers mean for the script tag, which cannot change them."""

from collections.abc import Iterator
from urllib.parse import urlsplit

import httpx

from collector.cli.doctor.finding import Finding
from collector.server.app_host import csp
from collector.server.http.access import is_loopback

_WAIT_SECONDS = 10
_SUBJECT = "Script tag"


def check_headers(url: str, collector_url: str) -> Iterator[Finding]:
    try:
        # As the browser of `record`, which accepts a dev server's own certificate.
        response = httpx.get(url, follow_redirects=True, timeout=_WAIT_SECONDS, verify=False)
    except httpx.HTTPError:
        return  # The trial recording says what is wrong.
    instead = f"or use `collector serve {url}`"
    policies = [
        *response.headers.get_list("content-security-policy", True),
        *csp.meta_policies(response.text),
    ]
    if missing := _missing_sources(policies, collector_url):
        text = f"The page's Content-Security-Policy blocks the profiler. Add {', '.join(missing)}, {instead}."
        yield Finding("warning", _SUBJECT, text)
    is_isolated = response.headers.get("cross-origin-opener-policy", "").startswith(
        "same-origin"
    ) and response.headers.get("cross-origin-embedder-policy", "").startswith(
        ("require-corp", "credentialless")
    )
    if not is_isolated:
        text = (
            "The page is not cross-origin isolated, so each call costs more. "
            "Send `Cross-Origin-Opener-Policy: same-origin` "
            f"and `Cross-Origin-Embedder-Policy: credentialless`, {instead}."
        )
        yield Finding("warning", _SUBJECT, text)
    page = urlsplit(str(response.url))
    if not is_loopback(page.hostname):
        text = (
            f"This site may record only with `collector serve --allow-origin {page.scheme}://{page.netloc}`."
        )
        yield Finding("warning", _SUBJECT, text)


def _missing_sources(policies: list[str], collector_url: str) -> list[str]:
    needs = {
        "script-src": [collector_url],
        "connect-src": [collector_url, collector_url.replace("http", "ws", 1)],
        "worker-src": ["blob:"],
    }
    missing: dict[str, None] = {}
    for directives in map(csp.parse, policies):
        for name, needed in needs.items():
            allowed = csp.sources_for(directives, name)
            if allowed is not None and (absent := [one for one in needed if not _allows(allowed, one)]):
                missing[f"`{name} {' '.join(absent)}`"] = None
    return list(missing)


def _allows(sources: list[str], needed: str) -> bool:
    any_port = f"{needed.rpartition(':')[0]}:*"
    forms = [needed] if needed == "blob:" else [needed, any_port, f"{needed.partition(':')[0]}:", "*"]
    return any(source.rstrip("/") in forms for source in sources)

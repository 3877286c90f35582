"""Who sent a request, as far as is needed to ignore crawlers and limit each client."""

import logging
import re
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from django.http import HttpRequest

from django_jaccard_rec.visits.options import number

logger = logging.getLogger("django_jaccard_rec")

# Only crawlers that run scripts get this far. Cubot makes phones.
_CRAWLER = re.compile(
    r"(?<!cu)bot|crawl|spider|slurp|scrap|headless|phantomjs|lighthouse|preview|prerender"
    r"|google(other|-)|-google|pingdom|gtmetrix|synthetics|https?://"
)
_INTERNAL = [
    ip_network(network)
    for network in (
        *("10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12"),
        *("192.168.0.0/16", "::1/128", "fc00::/7", "fe80::/10"),
    )
]
# One home or office is given every address under such a prefix.
_IPV6_PREFIX = 56


def is_countable(request: HttpRequest) -> bool:
    """False for a crawler, a prefetch, and a visitor who sends Global Privacy Control."""
    headers = request.headers
    agent = headers.get("User-Agent", "").lower()
    return (
        agent.startswith("mozilla/")
        and not _CRAWLER.search(agent)
        and headers.get("Sec-GPC") != "1"
        and not any(name in headers for name in ("Sec-Purpose", "Purpose", "X-Moz"))
    )


def network_of(request: HttpRequest) -> str:
    """The client's address, or its IPv6 network. Empty if it is not known.

    Each proxy appends to X-Forwarded-For whom it heard from, and the client can write anything
    before that. So the list is read from its end, past the site's own proxies and no further.
    """
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    hops = [_parse(hop) for hop in [*filter(None, forwarded), request.META.get("REMOTE_ADDR", "")]]
    hops.reverse()
    if (proxies := number("JACCARD_REC_PROXY_COUNT")) is not None:
        address = hops[min(proxies, len(hops) - 1)]
    elif outside := [hop for hop in hops if hop and not any(hop in net for net in _INTERNAL)]:
        address = outside[0]
    elif len(hops) > 1:
        address = hops[1]
    else:
        address = hops[0]
        _warn_of_silent_proxy()
    if isinstance(address, IPv6Address):
        return str(ip_network((address.packed, _IPV6_PREFIX), strict=False))
    return str(address or "")


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    # Some proxies add the port: 192.0.2.1:443 or [2001:db8::1]:443.
    bare = re.sub(r"^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$", r"\1\2", text.strip())
    try:
        address = ip_address(bare)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


@cache
def _warn_of_silent_proxy() -> None:
    logger.warning(
        "A page view came from an internal address. If that is a proxy, make it send "
        "X-Forwarded-For, or all visitors count as one. If not, set JACCARD_REC_PROXY_COUNT = 0."
    )

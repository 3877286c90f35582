import pytest

from django_jaccard_rec.visits.clients import is_countable, network_of


@pytest.mark.parametrize(
    ("remote", "forwarded", "proxies", "network"),
    [
        ("192.0.2.1", "", None, "192.0.2.1"),
        ("192.0.2.1", "198.51.100.9", None, "192.0.2.1"),
        ("127.0.0.1", "198.51.100.9, 192.0.2.1", None, "192.0.2.1"),
        ("", "made up, 192.0.2.1:5050, 10.0.0.4", None, "192.0.2.1"),
        ("::ffff:10.0.0.4", "[2001:db8:0:1ff::7]:443", None, "2001:db8:0:100::/56"),
        ("127.0.0.1", "10.9.9.9, 10.0.0.4", None, "10.0.0.4"),
        ("", "", None, ""),
        ("10.0.0.4", "198.51.100.9", 0, "10.0.0.4"),
        ("127.0.0.1", "198.51.100.9, 192.0.2.1, 203.0.113.5", 2, "192.0.2.1"),
        ("192.0.2.1", "", 2, "192.0.2.1"),
    ],
)
def test_the_client_is_found_past_the_sites_own_proxies(
    rf, settings, remote, forwarded, proxies, network
):
    settings.JACCARD_REC_PROXY_COUNT = proxies
    request = rf.post("/", headers={"X-Forwarded-For": forwarded}, REMOTE_ADDR=remote)
    assert network_of(request) == network


@pytest.mark.parametrize(
    "agent",
    [
        "Mozilla/5.0 (Linux; Android 13; CUBOT P80) AppleWebKit/537.36 Chrome/140.0 Mobile",
        "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) GSA/380.0 Mobile Safari/604.1",
    ],
)
def test_phones_are_not_taken_for_crawlers(rf, agent):
    assert is_countable(rf.post("/", headers={"User-Agent": agent}))

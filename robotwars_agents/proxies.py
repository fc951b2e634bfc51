"""Keeps an office's HTTP proxy from capturing calls to this machine."""

import os
import re
from urllib.parse import urlsplit
from urllib.request import getproxies_environment

_LOOPBACK = re.compile(r"127(\.\d+){3}|0\.0\.0\.0|.+\.localhost")


def bypass_proxy_for_loopback(address: str | None = None) -> None:
    """Adds loopback to NO_PROXY if a proxy is set. Every HTTP client that we use reads that."""
    proxies = getproxies_environment()
    host = urlsplit(address or "").hostname or ""
    listed = [name.strip() for name in proxies.get("no", "").split(",") if name.strip()]
    has_proxy = any(scheme in proxies for scheme in ("http", "https", "all"))
    if not has_proxy or listed == ["*"]:
        return
    loopback = ["localhost", "127.0.0.1", "::1"]
    if _LOOPBACK.fullmatch(host):
        loopback.append(host)
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(dict.fromkeys(listed + loopback))

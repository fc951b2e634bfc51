"""Keeps an office's HTTP proxy from capturing calls to this machine."""

import os
import re
from urllib.parse import urlsplit
from urllib.request import getproxies_environment

_LOOPBACK = re.compile(r"127(\.\d+){3}|0\.0\.0\.0|.+\.localhost")


def bypass_proxy_for_loopback(address: str | None = None) -> None:
    """Adds loopback to NO_PROXY if a proxy is set. Every HTTP client that we use reads that."""
    proxies, host = getproxies_environment(), urlsplit(address or "").hostname or ""
    listed = [name.strip() for name in proxies.get("no", "").split(",") if name.strip()]
    if proxies.keys() & {"http", "https", "all"} and listed != ["*"]:
        ours = ["localhost", "127.0.0.1", "::1", *([host] if _LOOPBACK.fullmatch(host) else [])]
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(dict.fromkeys(listed + ours))

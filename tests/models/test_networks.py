"""An office's proxy, and a gateway with the company's own certificate."""

import ssl
from contextlib import closing

import trustme

from tests.support import records
from tests.support.provider import Provider, Raw


def test_a_proxy_gets_the_calls_for_other_hosts_and_none_for_this_one(rwars, match, provider):
    with closing(Provider()) as proxy:
        proxy.script = lambda call: "STAY" if "example" in call.path else Raw(403, "blocked")
        rwars.env = {name: v for name, v in rwars.env.items() if "proxy" not in name.lower()}
        rwars.env |= {"HTTP_PROXY": proxy.url, "NO_PROXY": "intranet.example"}
        assert rwars(*match(turns=1)).code == 0
        assert (len(provider.calls), len(proxy.calls)) == (3, 0)
        rwars.env["OPENAI_API_BASE"] = "http://gateway.example/v1"
        assert rwars(*match(turns=1, out="far")).code == 0
        assert (len(provider.calls), len(proxy.calls)) == (3, 3)


def test_an_untrusted_certificate_is_named_and_ssl_cert_file_mends_it(rwars, match, provider):
    company, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    company.issue_cert("127.0.0.1").configure_cert(context)
    with closing(Provider(context)) as gateway:
        rwars.env["OPENAI_API_BASE"] = gateway.url
        stop = rwars(*match("--retry-for", 1, turns=1)).stop()
        assert "certificate is not trusted" in stop and "SSL_CERT_FILE" in stop
        assert len(records.lines("out", "failure")) <= 3
        company.cert_pem.write_to_path("company.pem")
        rwars.env["SSL_CERT_FILE"] = "company.pem"
        assert rwars("resume", "out").code == 0

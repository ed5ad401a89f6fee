import shutil
import ssl
import subprocess
import sys
import threading
from http.server import HTTPServer

import pytest
import requests

from placelens.engine.services.http_session import open_session
from placelens.tests.local_server import ScriptedHandler

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("openssl"), reason="SSL_CERT_FILE selects the system's store on Linux"
)


@pytest.fixture
def tls_url(tmp_path):
    arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out root.pem"
    subject = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *arguments.split(), *subject.split()], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "root.pem", tmp_path / "key.pem")
    with HTTPServer(("127.0.0.1", 0), ScriptedHandler) as server:
        server.requests, server.replies = [], [["ok"]]
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_certificate_is_trusted_only_if_the_system_store_has_it(tls_url, tmp_path, monkeypatch):
    with open_session(tls_url) as session, pytest.raises(requests.exceptions.SSLError):
        session.get(tls_url)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    with open_session(tls_url) as session:
        assert session.get(tls_url).json() == ["ok"]

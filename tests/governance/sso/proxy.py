"""A real nginx on loopback, with deploy/nginx.conf and a certificate made for the occasion."""

import os
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.live import eventually, free_port
from tests.support.paths import ROOT

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
DEPLOY = ROOT / "deploy"


@contextmanager
def tls_proxy(folder, port, gate_port):
    """Gives a context that trusts the certificate. nginx connects from 127.0.0.1."""
    if not NGINX:
        assert not os.environ.get("CI"), "CI needs nginx"
        pytest.skip("nginx is not installed")
    certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=gate -days 1"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run(["openssl", *certificate.split(), *files.split()], cwd=folder, check=True, capture_output=True)
    site = (DEPLOY / "nginx.conf").read_text()
    for shipped, here in {
        "web1:8000": f"127.0.0.1:{gate_port}",
        # A node that is down.
        "web2:8000": f"127.0.0.1:{free_port()}",
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/nginx/tls": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        site = site.replace(shipped, here)
    scratch = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {scratch}\n{site} }}"
    (folder / "nginx.conf").write_text(main)
    with subprocess.Popen([NGINX, "-e", folder / "error.log", "-c", folder / "nginx.conf"]) as nginx:
        try:
            eventually(lambda: nginx.poll() is not None or _listens(port))
            assert nginx.poll() is None, (folder / "error.log").read_text()
            yield ssl.create_default_context(cafile=folder / "fullchain.pem")
        finally:
            nginx.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

"""A small OpenID Connect provider on loopback. It vouches for whoever is in `claims`."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

CLIENT_ID, CLIENT_SECRET = "trigate", "the-clients-secret"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.claims, self.only_in_token, self.codes, self.is_down = {}, {}, {}, False
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        provider, url = self.server, urlsplit(self.path)
        if provider.is_down:
            self._answer(503, {})
        elif url.path == "/authorize":
            asked, code = dict(parse_qsl(url.query)), secrets.token_hex()
            provider.codes[code] = asked
            self._answer(302, {}, f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}")
        elif url.path == "/userinfo":
            self._answer(200, provider.claims)
        else:
            paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "userinfo_endpoint": "userinfo"}
            endpoints = {name: f"{provider.issuer}/{path}" for name, path in (paths | {"jwks_uri": "keys"}).items()}
            self._answer(200, {"issuer": provider.issuer, **endpoints})

    def do_POST(self):
        provider = self.server
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = provider.codes.pop(sent["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest()).decode().rstrip("=")
        wanted = CLIENT_SECRET, asked.get("code_challenge"), asked.get("redirect_uri")
        if (sent["client_secret"], proof, sent["redirect_uri"]) != wanted:
            return self._answer(400, {"error": "invalid_grant"})
        said = {"iss": provider.issuer, "aud": CLIENT_ID, "exp": time.time() + 300, "sub": provider.claims["sub"]}
        token = jwt.encode(said | provider.only_in_token, provider.key, "ES256")
        return self._answer(200, {"access_token": secrets.token_hex(), "token_type": "Bearer", "id_token": token})

    def _answer(self, status, body, location=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

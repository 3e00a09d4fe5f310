"""Real servers on loopback, as fixtures. Where one is not installed, its tests are skipped."""

import base64
import glob
import http.server
import json
import os
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs

import pytest
import trustme

PASSWORD = "s3cr3t-word"
AZURE_KEY = base64.b64encode(b"a key for tests").decode()


def program(name, pattern=""):
    found = shutil.which(name) or max(glob.glob(pattern), default=None)  # noqa: PTH207
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, port, **options):
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
    )
    try:
        for _ in range(600):
            assert process.poll() is None, f"{command[0]} ended"
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield
    finally:
        process.terminate()
        process.wait()


@contextmanager
def handling(handler, context=None):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    if context:
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server.server_port
    server.shutdown()


@pytest.fixture
def web(tmp_path):
    with handling(partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)) as port:
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def postgres():
    initdb, port = (
        Path(program("initdb", "/usr/lib/postgresql/*/bin/initdb")).resolve(),
        free_port(),
    )
    user = {"user": "postgres"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, "postgres")
        making = [
            initdb,
            "data",
            "-U",
            "ann",
            "-A",
            "scram-sha-256",
            "--pwfile",
            "password",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        subprocess.run(making, cwd=folder, check=True, capture_output=True, **user)
        command = [
            initdb.with_name("postgres"),
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(port),
            "-k",
            "",
        ]
        with serving(command, port, cwd=folder, **user):
            subprocess.run(
                [initdb.with_name("pg_isready"), "-h", "127.0.0.1", "-p", str(port), "-t", "30"],
                check=False,
            )
            time.sleep(0.5)
            yield f"postgresql://ann:{PASSWORD}@127.0.0.1:{port}/postgres"


@pytest.fixture(scope="module")
def s3():
    import boto3

    port = free_port()
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": PASSWORD,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ALLOW_HTTP": "true",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with pytest.MonkeyPatch.context() as patch, serving(command, port):
        for name, value in variables.items():
            patch.setenv(name, value)
        boto3.client("s3").create_bucket(Bucket="bucket")
        yield "s3://bucket"


def azurite(port, *options):
    command = [
        program("azurite-blob"),
        "--blobHost",
        "127.0.0.1",
        "--blobPort",
        str(port),
        *options,
    ]
    command += ["--inMemoryPersistence", "--skipApiVersionCheck", "--disableTelemetry", "--silent"]
    return serving(command, port, env={**os.environ, "AZURITE_ACCOUNTS": f"account:{AZURE_KEY}"})


@pytest.fixture(scope="module")
def azure():
    from azure.storage.blob import BlobServiceClient

    port = free_port()
    endpoint = f"http://127.0.0.1:{port}/account"
    login = f"AccountName=account;AccountKey={AZURE_KEY}"
    connection = f"DefaultEndpointsProtocol=http;{login};BlobEndpoint={endpoint};"
    variables = {
        "AZURE_STORAGE_CONNECTION_STRING": connection,
        "AZURE_STORAGE_ACCOUNT_NAME": "account",
        "AZURE_STORAGE_ACCOUNT_KEY": AZURE_KEY,
        "AZURE_STORAGE_ENDPOINT": endpoint,
        "AZURE_ALLOW_HTTP": "true",
    }
    with pytest.MonkeyPatch.context() as patch, azurite(port):
        for name, value in variables.items():
            patch.setenv(name, value)
        BlobServiceClient.from_connection_string(connection).create_container("box")
        yield "az://box"


class TokenIssuer(http.server.BaseHTTPRequestHandler):
    """Stands for Microsoft Entra, and knows one service principal."""

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        now = int(time.time())
        claims = {
            "iss": "https://sts.windows.net/tenant/",
            "aud": "https://storage.azure.com",
            "iat": now - 60,
            "nbf": now - 60,
            "exp": now + 3600,
        }
        parts = [
            base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")
            for part in ({"alg": "HS256", "typ": "JWT"}, claims, "")
        ]
        status, reply = (
            200,
            {"access_token": ".".join(parts), "expires_in": 3600, "token_type": "Bearer"},
        )
        if form["client_secret"] != [PASSWORD]:
            status, reply = (
                401,
                {"error": "invalid_client", "error_description": "Invalid client secret"},
            )
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


@pytest.fixture
def azure_with_tokens(tmp_path):
    """The blob service's host, and the variables that name a service principal for it."""
    from azure.storage.blob import BlobServiceClient

    authority, port = trustme.CA(), free_port()
    certificate, trusted = authority.issue_cert("127.0.0.1"), str(tmp_path / "authority.pem")
    authority.cert_pem.write_to_path(trusted)
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    certificate.configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    secure = ["--oauth", "basic", "--cert", tmp_path / "cert.pem", "--key", tmp_path / "key.pem"]
    with handling(TokenIssuer, context) as issuer, azurite(port, *secure):
        host, key = (
            f"127.0.0.1:{port}/account",
            {"account_name": "account", "account_key": AZURE_KEY},
        )
        BlobServiceClient(f"https://{host}", key, connection_verify=trusted).create_container("box")
        yield (
            host,
            {
                "SSL_CERT_FILE": trusted,
                "REQUESTS_CA_BUNDLE": trusted,
                "AZURE_AUTHORITY_HOST": f"https://127.0.0.1:{issuer}",
                "AZURE_STORAGE_CONNECTION_STRING": None,
                "AZURE_STORAGE_ACCOUNT_KEY": None,
                "AZURE_STORAGE_ACCOUNT_NAME": "account",
                "AZURE_STORAGE_TENANT_ID": "tenant",
                "AZURE_STORAGE_CLIENT_ID": "client",
                "AZURE_STORAGE_CLIENT_SECRET": PASSWORD,
            },
        )

"""The socket and its TLS, opened before anything slow so that a mistake shows at once."""

import errno
import os
import socket
import ssl
from pathlib import Path

from looper.errors import LooperError


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        address = socket.getaddrinfo(host or None, port, family, flags=socket.AI_PASSIVE)[0][4]
        return socket.create_server(address, family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise LooperError(
                f"port {port} is in use. Is the looper running already? If not, try --port 0"
            ) from error
        cause = (
            error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
        )
        raise LooperError(f"cannot listen on {host}, port {port}: {cause}") from error


def tls_context(cert: Path | None, key: Path | None) -> ssl.SSLContext | None:
    if cert is None:
        if key:
            raise LooperError("--key needs --cert")
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(cert, key)
    except ssl.SSLError as error:
        raise LooperError(
            f"cannot use {cert}: it has to be a PEM certificate that matches its --key"
        ) from error
    return context

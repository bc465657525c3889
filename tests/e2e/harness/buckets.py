"""Answers of S3 and GCS for a `Web`, which give an object only to the right credentials."""

import hashlib
import hmac
from urllib.parse import urlsplit

from .aws_wire import AUTHORIZATION
from .web import reply


def is_signed_by(keys, request):
    """Checks the SigV4 of a GET whose query is in order."""
    if not (parts := AUTHORIZATION.fullmatch(request.headers["Authorization"] or "")):
        return False
    key_id, scope, names, signature = parts.groups()
    target = urlsplit(request.path)
    lines = [f"{name}:{request.headers[name]}" for name in names.split(";")]
    canonical = ["GET", target.path, target.query, *lines, "", names, hashlib.sha256().hexdigest()]
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    text = f"AWS4-HMAC-SHA256\n{request.headers['x-amz-date']}\n{scope}\n{digest}"
    key = f"AWS4{keys.secret}".encode()
    for part in (*scope.split("/"), text):
        key = hmac.digest(key, part.encode(), "sha256")
    token = request.headers["X-Amz-Security-Token"]
    return (key_id, signature, token) == (keys.id, key.hex(), keys.token)


def guarded(is_allowed, body):
    """A refusal repeats the request's headers, as S3's can."""
    def answer(request):
        refusal = reply(403, str(request.headers).encode())
        (reply(200, body) if is_allowed(request) else refusal)(request)
    return answer


def for_keys(keys, body):
    return guarded(lambda request: is_signed_by(keys, request), body)


def for_token(token, body):
    return guarded(lambda request: request.headers["Authorization"] == f"Bearer {token}", body)

"""Makes images without a network, in the format of `docker save`."""

import hashlib
import io
import json
import shutil
import tarfile
from pathlib import Path

from .probe import SCRIPT

PROBE_IMAGE = "localhost/probe:test"
APPLETS = "sh", "cat", "mkdir", "mkfifo", "hostname", "sleep", "true"


def tar(files, links=()):
    """Every file in it is executable. `links` are further names for bin/busybox."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
        for path in links:
            entry = tarfile.TarInfo(path)
            entry.type, entry.linkname = tarfile.SYMTYPE, "/bin/busybox"
            archive.addfile(entry)
    return packed.getvalue()


def image(tag, version="", **settings):
    """A busybox that has the probe at /probe, and `version` in /version."""
    layer = tar({
        "bin/busybox": Path(shutil.which("busybox")).read_bytes(),
        "probe": f"#!/bin/sh\n{SCRIPT}".encode(), "version": version.encode(),
    }, [f"bin/{name}" for name in APPLETS])
    config = {
        "os": "linux", "config": {"Env": ["PATH=/bin"]} | settings,
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]}}
    manifest = [{"Config": "config.json", "RepoTags": [tag], "Layers": ["layer.tar"]}]
    return tar({
        "layer.tar": layer, "config.json": json.dumps(config).encode(),
        "manifest.json": json.dumps(manifest).encode()})


def install(engine, tag=PROBE_IMAGE, version="probe", **settings):
    engine.request("POST", "/images/load", image(tag, version, **settings))

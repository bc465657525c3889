"""What every artifact of a public job downloads."""

import gzip
import io
import zipfile

from ..docker.archives import tar

FILES = {"top.txt": b"top\n", "folder/inner.txt": b"inner\n"}


def content(name):
    if name.endswith(".tar.gz"):
        return gzip.compress(tar(FILES))
    if name.endswith(".zip"):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for path, text in FILES.items():
                archive.writestr(path, text)
        return packed.getvalue()
    return b"a stand-in\n"

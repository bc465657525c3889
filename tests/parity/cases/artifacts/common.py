"""The cluster of the artifact cases, and what they share."""

import gzip

from e2e.harness.artifacts import entry, tar
from parity.harness import Cluster
from parity.harness.findings import tree

S3_PORT, GCS_PORT, NOWHERE_PORT = 18101, 18102, 18103

# Every cloud endpoint and metadata service is a port of our own. The proxy would take the rest.
ENV = {
    "AWS_ACCESS_KEY_ID": "AGENTKEY",
    "AWS_SECRET_ACCESS_KEY": "agent-secret",
    "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{S3_PORT}",
    "AWS_EC2_METADATA_SERVICE_ENDPOINT": f"http://127.0.0.1:{NOWHERE_PORT}",
    "STORAGE_EMULATOR_HOST": f"http://127.0.0.1:{GCS_PORT}",
    "GCE_METADATA_HOST": f"127.0.0.1:{NOWHERE_PORT}",
    "https_proxy": f"http://127.0.0.1:{NOWHERE_PORT}",
    "no_proxy": "127.0.0.1",
}
STAND_INS = Cluster(env=tuple(ENV.items()), config=f"""
client {{
  artifact {{
    set_environment_variables = "{','.join(ENV)}"
  }}
}}
""")


def archive(files):
    return gzip.compress(tar(*(entry(name, text.encode()) for name, text in files.items())))


def fetched(case, alloc, owners=False):
    """What the task "main" found in local/, or that it never started."""
    if alloc["ClientStatus"] == "failed":
        return [event["Type"] for event in alloc["TaskStates"]["main"]["Events"]
                if "Fail" in event["Type"] or event["Type"] == "Started"]
    return tree(case.alloc_dir(alloc) / "main/local", owners)

#!/usr/bin/python3
"""A CNI plugin that notes what it is given, and passes the result on."""

import json
import os
import sys

if "CNI_COMMAND" not in os.environ:
    sys.exit(print("CNI recorder plugin v1.0.0"))
if os.environ["CNI_COMMAND"] == "VERSION":
    sys.exit(print(json.dumps({"cniVersion": "1.0.0", "supportedVersions": ["0.4.0", "1.0.0"]})))
config = json.load(sys.stdin)
variables = {name: value for name, value in os.environ.items() if name.startswith("CNI_")}
with open(f"/run/parity/calls/{variables['CNI_CONTAINERID']}", "a") as calls:
    print(json.dumps(variables | {"input": config}), file=calls)
if variables["CNI_COMMAND"] == "ADD":
    if config.get("fails"):
        print(json.dumps({"cniVersion": "1.0.0", "code": 100, "msg": "as it was told to"}))
        sys.exit(1)
    print(json.dumps(config["prevResult"]))

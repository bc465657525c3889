"""Certificates from `pkiCert` and from `secret`: their fields, and when new ones are issued."""

import re
import subprocess

from ..common import IDLE, WITH_VAULT, launch, lines_of, render_sheet, task, template

CLUSTER = WITH_VAULT
NAME = "vault-pki"
ISSUE = '"pki/issue/any" "common_name=app.test"'
PKI_CERT = "{{ with pkiCert %s %s }}{{ .Cert }}{{ .Key }}{{ .CA }}{{ end }}"
SECRET = "{{ with secret %s %s }}{{ .Data.certificate }}{{ end }}"
SCRIPT = f"cksum < local/out >> local/seen; {IDLE}"


def holder(form, arguments=""):
    text = form % (ISSUE, arguments)
    return task(SCRIPT, Vault={"Role": NAME}, Templates=[
        template(text), template(text, "local/again", ChangeMode="noop")])


def openssl(*arguments, text):
    return subprocess.run(
        ["openssl", *arguments], input=text, capture_output=True, text=True, check=True).stdout


def run(case):
    authority = case.vault.enable_pki()
    case.vault.put_role(NAME, {"pki/issue/any": "update"})
    allocs = launch(case, f"{NAME}-holders", {
        "pkiCert": holder(PKI_CERT), "short pkiCert": holder(PKI_CERT, '"ttl=4s"'),
        "secret": holder(SECRET), "short secret": holder(SECRET, '"ttl=4s"')}, "running")
    case.observe("renders", render_sheet(case, NAME))

    bundle = case.read(allocs["pkiCert"], "main/local/out")
    case.observe("bundle", {
        "form": re.sub(r"(?m)(^[\w+/=]+\n)+", "...\n", bundle.replace(authority, "<authority>")),
        "subject": openssl("x509", "-noout", "-subject", "-nameopt", "compat", text=bundle),
        "the key fits": openssl("x509", "-noout", "-pubkey", text=bundle)
        == openssl("pkey", "-pubout", text=bundle)})

    for name in "pkiCert", "secret":
        alloc = allocs[name]
        lines_of(case, alloc, "main/local/seen", 1)
        shared = case.read(alloc, "main/local/out") == case.read(alloc, "main/local/again")
        case.cli("alloc", "restart", alloc["ID"], check=True)
        lasting, short = (
            lines_of(case, each, "main/local/seen", 2) for each in (alloc, allocs[f"short {name}"]))
        case.observe(name, {
            "two templates share one": shared, "a restart keeps it": lasting[0] == lasting[1],
            "a short one is replaced": short[0] != short[1]})
    case.api.stop(f"{NAME}-holders")

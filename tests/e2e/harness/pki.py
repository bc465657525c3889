"""An authority and its certificates, made by `tls ca create` and `tls cert create`."""

import ssl
import subprocess

from .agent import drover_binary


class Pki:
    def __init__(self, sandbox, name="pki", binary=None):
        self.folder = sandbox.shared_folder(name)
        self.ca = self.folder / "nomad-agent-ca.pem"
        self._binary, self._env = binary or drover_binary(), sandbox.env
        roles = (["cert", "create", f"-{role}"] for role in ("server", "client", "cli"))
        for words in (["ca", "create"], *roles):
            self.run(*words)

    def run(self, *words):
        subprocess.run(
            [self._binary, "tls", *words], cwd=self.folder, env=self._env, check=True,
            capture_output=True)

    def pair(self, role):
        return [self.folder / f"global-{role}-nomad{end}.pem" for end in ("", "-key")]

    def block(self, role, ca=None, **switches):
        certificate, key = self.pair(role)
        on = {"http": True, "rpc": True, "verify_https_client": True} | switches
        lines = [f"{name} = {str(value).lower()}" for name, value in on.items()]
        lines += [f'ca_file = "{ca or self.ca}"', f'cert_file = "{certificate}"']
        return "\n".join(["tls {", *lines, f'key_file = "{key}"', "}", ""])

    def context(self, role="cli"):
        context = ssl.create_default_context(cafile=self.ca)
        if role:
            context.load_cert_chain(*self.pair(role))
        return context

    def env(self, role="cli"):
        files = [self.ca, *self.pair(role)]
        return dict(zip(("NOMAD_CACERT", "NOMAD_CLIENT_CERT", "NOMAD_CLIENT_KEY"), map(str, files)))

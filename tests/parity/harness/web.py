"""A web server on a port that a job file can name."""

from e2e.harness.web import Web


def web_on(port, certificate=None):
    class FixedWeb(Web):
        def server_bind(self):
            self.server_address = self.server_address[0], port
            super().server_bind()

    return FixedWeb(certificate=certificate)

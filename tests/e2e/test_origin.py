"""A web page on another origin cannot use the API. Only the headers name other hosts."""

from harness.case import AgentCase
from harness.jobs import unplaceable


class Origin(AgentCase):
    def assert_forbidden(self, headers):
        write = self.api.request("POST", "/v1/jobs", {"Job": unplaceable()}, headers)
        self.assertEqual(write.status, 403, headers)
        self.assertEqual(self.api.request("GET", "/v1/jobs", headers=headers).status, 403, headers)
        self.assertEqual(self.api.job_ids(), [])

    def test_foreign_origin(self):
        for origin in (
            "http://other.example",
            "null",
            f"http://127.0.0.1.other.example:{self.api.port}",
            f"http://127.0.0.1:{self.sandbox.reserve_port()}",
        ):
            self.assert_forbidden({"Origin": origin, "Content-Type": "text/plain"})

    def test_foreign_host(self):
        for name in ("other.example", "localhost.other.example", "127.0.0.1.other.example"):
            host = f"{name}:{self.api.port}"
            self.assert_forbidden({"Host": host})
            self.assert_forbidden({"Host": host, "Origin": f"http://{host}"})

    def test_own_origin_and_local_names(self):
        for name in ("127.0.0.1", "localhost", "[::1]"):
            host = f"{name}:{self.api.port}"
            for headers in ({"Host": host}, {"Host": host, "Origin": f"http://{host}"}):
                self.assertEqual(self.api.request("GET", "/v1/jobs", headers=headers).status, 200)

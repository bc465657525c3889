"""Past a limit comes a 4xx, and the agent carries on."""

import json

from harness.case import AgentCase
from harness.jobs import job_file, service, unplaceable

MIB = 2**20
DEEP = 50_000


def with_local(expression):
    return job_file(top=f"locals {{\n  x = {expression}\n}}", job="meta { x = length([local.x]) }")


def padded_request(size):
    return json.dumps({"Job": unplaceable()}).encode().ljust(size)


class Limits(AgentCase):
    def tearDown(self):
        self.api.register(unplaceable("afterwards"))
        self.assertEqual(self.api.job_ids(), ["afterwards"])

    def test_body_size(self):
        self.api.put("/v1/validate/job", padded_request(8 * MIB))
        too_big = padded_request(8 * MIB + 1)
        self.assert_refused(self.api.request("PUT", "/v1/jobs", too_big), status=413)

    def test_chunked_body_size(self):
        chunks = iter([padded_request(MIB)] + [b" " * MIB] * 8)
        self.assert_refused(self.api.request("PUT", "/v1/jobs", chunks), status=413)

    def test_json_nesting(self):
        body = b'{"Job": {"Meta": ' + b"[" * DEEP + b"]" * DEEP + b"}}"
        self.assert_refused(self.api.request("PUT", "/v1/jobs", body), status=400)

    def test_hcl_nesting(self):
        self.api.parse(with_local("[" * 20 + "]" * 20)).json()
        for name, source in {
            "brackets": with_local("[" * DEEP + "]" * DEEP),
            "parentheses": with_local("(" * DEEP + "1" + ")" * DEEP),
            "negations": with_local("!" * DEEP + "true"),
            "conditionals": with_local("true ? 1 : " * DEEP + "1"),
            "templates": with_local('"${' * DEEP + "1" + '}"' * DEEP),
            "blocks": "a {\n" * DEEP + "}\n" * DEEP,
        }.items():
            with self.subTest(name):
                self.assert_refused(self.api.parse(source), status=400)

    def test_long_chains_are_evaluated_or_refused(self):
        chain = "".join(f"v{n} = local.v{n + 1}\n" for n in range(5000)) + "v5000 = 1"
        for name, source in {
            "sum": with_local("1" + " + 1" * DEEP),
            "indexes": with_local("[1]" + "[0]" * DEEP),
            "locals": with_local(f"local.v0\n{chain}"),
        }.items():
            with self.subTest(name):
                self.assertIn(self.api.parse(source).status, (200, 400))

    def test_expression_work(self):
        doubling = "".join(f's{n + 1} = "${{local.s{n}}}${{local.s{n}}}"\n' for n in range(40))
        for name, expression in {
            "loops": "[for n in range(1000) : " * 4 + "n" + "]" * 4,
            "product": f"setproduct({', '.join(['range(1000)'] * 4)})",
            "doubling": f'local.s40\ns0 = "x"\n{doubling}',
            "cycle": "local.x",
        }.items():
            with self.subTest(name):
                self.assert_refused(self.api.parse(with_local(expression)), status=400)

    def test_filter_nesting(self):
        reply = self.api.request("GET", "/v1/jobs", filter="(" * 1000 + "ID == a" + ")" * 1000)
        self.assert_refused(reply)

    def test_count(self):
        result = self.api.put("/v1/validate/job", {"Job": service(Count=100_000)})
        self.assertFalse(result["ValidationErrors"])
        for count in (100_001, 2**32 + 1, 2**70):
            job = service(Count=count) | {"Datacenters": ["nowhere"]}
            self.assert_refused(self.api.request("PUT", "/v1/jobs", {"Job": job}), "count", 400)

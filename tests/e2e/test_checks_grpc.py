"""gRPC checks, against a real server."""

import socket
from contextlib import closing

from harness.case import Case
from harness.grpc_health import NOT_SERVING, SERVING, SILENCE, UNKNOWN, HealthServer
from harness.jobs import SECOND, service, task
from harness.sandbox import LOOPBACK
from harness.services import LOCAL, Serves, check, offer
from harness.web import make_certificate

PASSES = "grpc ok"
TOO_LATE = "timed out|silent for"
LONG_NAME = "shop.v1." + "x" * 200  # Its length takes two bytes.
PADDING = b"\x12\x80\x80\x80\x04" + b"x" * 2**23  # This is a second field, of 8 MiB.


class Grpc(Serves, Case):
    def setUp(self):
        super().setUp()
        self.certificate = make_certificate(self.sandbox.path)
        self.health = self.enterContext(closing(HealthServer(self.sandbox, self.certificate)))
        self.health.set("", SERVING)

    def asks(self, service_name="", port=None, **fields):
        return {"GRPCService": service_name, "PortLabel": str(port or self.health.port)} | fields

    def asks_by_tls(self, **fields):
        return self.asks(**{"port": self.health.tls_port, "GRPCUseTLS": True} | fields)

    def start(self, **checks):
        self.start_agent(client=LOCAL)
        blocks = [check("grpc", name, **fields) for name, fields in checks.items()]
        web = offer(*blocks, Provider="consul")
        self.alloc = self.api.run(service(task(Services=[web], Env={"PART": "cart"})))

    def assert_outputs(self, **patterns):
        """A check with the pattern PASSES passes, and every other fails."""
        results = self.api.wait_for_checks(self.alloc, **{
            name: "success" if pattern == PASSES else "failure"
            for name, pattern in patterns.items()})
        for name, pattern in patterns.items():
            self.assertRegex(results[name]["Output"], pattern, name)

    def test_only_a_serving_service_passes(self):
        for name, answer in ("cart", SERVING), (LONG_NAME, SERVING), ("off", NOT_SERVING):
            self.health.set(name, answer)
        self.health.set("unsure", UNKNOWN)
        self.start(
            whole=self.asks(), named=self.asks("${PART}"), long=self.asks(LONG_NAME),
            off=self.asks("off"), unsure=self.asks("unsure"), absent=self.asks("absent"))
        self.assert_outputs(
            whole=PASSES, named=PASSES, long=PASSES, off="is NOT_SERVING", unsure="is UNKNOWN",
            absent="status 5: unknown service: 100% sure")
        self.health.set("cart", NOT_SERVING)
        self.health.set("off", SERVING)
        self.assert_outputs(named="is NOT_SERVING", off=PASSES)

    def test_certificate_must_be_trusted_and_have_the_name(self):
        self.sandbox.env["SSL_CERT_FILE"] = str(self.certificate)
        self.start(
            trusted=self.asks_by_tls(), misnamed=self.asks_by_tls(TLSServerName="other.test"),
            clear_to_tls=self.asks(port=self.health.tls_port),
            tls_to_clear=self.asks_by_tls(port=self.health.port))
        self.assert_outputs(
            trusted=PASSES, misnamed="(?i)certificate", clear_to_tls=".", tls_to_clear=".")

    def test_unknown_certificate_needs_skip_verify(self):
        self.start(wary=self.asks_by_tls(), trusting=self.asks_by_tls(TLSSkipVerify=True))
        self.assert_outputs(wary="(?i)certificate", trusting=PASSES)

    def test_peer_that_misbehaves_fails_only_its_own_check(self):
        mute = self.enterContext(socket.create_server((LOOPBACK, 0))).getsockname()[1]
        self.health.set("silent", SILENCE)
        self.start(
            sound=self.asks(), silent=self.asks("silent", Timeout=SECOND),
            mute=self.asks(port=mute, Timeout=SECOND),
            mute_by_tls=self.asks_by_tls(port=mute, Timeout=SECOND, TLSSkipVerify=True),
            closed=self.asks(port=self.sandbox.reserve_port()),
            http=self.asks(port=self.start_web().port))
        self.assert_outputs(
            sound=PASSES, silent=TOO_LATE, mute=TOO_LATE, mute_by_tls=TOO_LATE,
            closed="(?i)refused", http="HTTP/2|closed")

    def test_silent_peers_hold_up_neither_other_checks_nor_the_agents_exit(self):
        self.health.set("silent", SILENCE)
        waits = self.asks("silent", Timeout=600 * SECOND)
        self.start(sound=self.asks(), **{f"silent-{number}": waits for number in range(40)})
        self.assert_outputs(sound=PASSES)
        self.health.set("", NOT_SERVING)
        self.assert_outputs(sound="is NOT_SERVING")
        self.agent.terminate()
        self.agent.start()

    def test_huge_answer_is_judged_by_its_status(self):
        self.health.set("huge", SERVING + PADDING)
        self.start(huge=self.asks("huge", Timeout=25 * SECOND))
        self.assert_outputs(huge=PASSES)
        self.health.set("huge", NOT_SERVING + PADDING)
        self.assert_outputs(huge="is NOT_SERVING$")

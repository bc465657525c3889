"""TLS for users and between agents, and what may listen beyond loopback."""

import shutil
import socket
import ssl
import subprocess

from harness.api import NO_ANSWER, Api
from harness.case import Case, needs_root
from harness.cli import nomad_binary
from harness.cluster import OPEN, ClusterCase
from harness.jobs import POLITE, service, task
from harness.network import Network
from harness.pki import Pki
from harness.sandbox import LOOPBACK
from harness.waiting import wait_until


class TlsCase(ClusterCase):
    def make_pki(self):
        return Pki(self.sandbox)

    def start_server(self):
        self.pki = self.make_pki()
        self.cli_env = self.pki.env()
        super().start_server(extra=self.pki.block("server"), tls=self.pki.context())

    def start_node(self):
        return self.start_client(extra=self.pki.block("client"), tls=self.pki.context())


class Mutual(TlsCase):
    def test_both_command_lines_reach_a_task(self):
        self.start_node()
        alloc = self.api.run(service(task(f"seq 100000; {POLITE}")))["ID"]
        self.journal.process()
        certificate, key = self.pki.pair("cli")
        flags = [f"-ca-cert={self.pki.ca}", f"-client-cert={certificate}", f"-client-key={key}"]
        self.cli_env = None
        for cli in self.drover, self.nomad:
            self.assertTrue(cli("alloc", "logs", *flags, alloc).stdout.endswith("\n100000\n"))
            text = "".join(f"{number}\n" for number in range(50_000))
            self.assertEqual(cli("alloc", "exec", *flags, alloc, "cat", stdin=text).stdout, text)
            cli("status", *flags, "-tls-server-name=server.global.nomad")
            cli("status", *flags, "-tls-server-name=other.example", code=1)
            cli("status", *flags[1:], "-tls-skip-verify")

    def test_each_refusal_names_its_cause(self):
        stranger = Pki(self.sandbox, "stranger").env()
        for env, mention in (
            ({"NOMAD_CLIENT_CERT": "", "NOMAD_CLIENT_KEY": ""}, "certificate required"),
            (stranger | {"NOMAD_CACERT": str(self.pki.ca)}, "unknown ca"),
            (stranger, "not trusted"),
            ({"NOMAD_ADDR": Api(self.api.port).address}, "use an https:// address"),
            ({"NOMAD_CACERT": "missing.pem"}, "No such file"),
        ):
            self.assertIn(mention, self.drover("status", code=1, env=env).stderr)

    def test_a_node_needs_a_certificate_of_its_role(self):
        wrong = self.new_client("wrong", extra=self.pki.block("cli"))
        self.assertIn("not valid for client.global.nomad", self.refusal_to_start(wrong))
        with socket.create_connection((LOOPBACK, self.server.rpc_port), 10) as plain:
            with self.pki.context("cli").wrap_socket(plain, server_hostname=LOOPBACK) as secure:
                self.assertIn(b"neither for client.global.nomad", secure.recv(1000))
        for name, extra in ("plain", ""), ("alien", Pki(self.sandbox, "stranger").block("client")):
            node = self.new_client(name, extra=extra)
            node.spawn()
            node.wait_for_log("no connection to the server")
        self.assertEqual(self.api.nodes(), {})

    def test_a_node_cannot_pass_for_a_server(self):
        impostor = self.start_node()  # Its HTTP port shows a client's certificate.
        victim = self.new_client(
            "victim", servers=[f"{LOOPBACK}:{impostor.api.port}"], extra=self.pki.block("client"))
        victim.spawn()
        victim.wait_for_log("its certificate is not for server.global.nomad")

    def test_sighup_brings_in_a_new_authority(self):
        node = self.start_node()
        alloc, process = self.api.run(service()), self.journal.process()
        old_api = Api(self.api.port, tls=self.pki.context())
        self.pki.pair("server")[1].write_text("half written")
        self.server.reload()
        self.assertIn("cannot reload", self.server.log())
        self.assertEqual(old_api.job_ids(), ["app"])

        shutil.copytree(Pki(self.sandbox, "next").folder, self.pki.folder, dirs_exist_ok=True)
        for agent in self.server, node:
            agent.reload()
            agent.api.tls = self.pki.context()
        self.assertRaises(ssl.SSLError, old_api.job_ids)
        self.server.terminate()
        self.server.start()
        wait_until(lambda: self.api.fs("ls", alloc, "/").status == 200, "the node")
        self.assert_undisturbed(alloc, process)

    def test_a_handshake_that_never_comes_is_given_up(self):
        for port in self.api.port, self.server.rpc_port:
            idle = self.enterContext(socket.create_connection((LOOPBACK, port), 20))
        self.assertEqual(idle.recv(1), b"")

    def test_nothing_is_overwritten_and_keys_are_private(self):
        self.drover("tls", "ca", "create")
        self.assertIn("exists", self.drover("tls", "ca", "create", code=1).stderr)
        self.assertIn("one of", self.drover("tls", "cert", "create", code=1).stderr)
        self.assertEqual(self.pki.pair("server")[1].stat().st_mode & 0o777, 0o600)


class NomadsCertificates(TlsCase):
    def make_pki(self):
        return Pki(self.sandbox, binary=nomad_binary())

    def test_they_do_as_well(self):
        self.probe(self.start_node())
        with self.assertRaises(NO_ANSWER):
            Api(self.api.port, tls=self.pki.context(None)).job_ids()


@needs_root
class Exposure(Case):
    """In a network namespace of its own, where every interface leads nowhere."""

    def test_beyond_loopback_takes_acls_or_mutual_tls_or_a_waiver(self):
        network = Network()
        self.addCleanup(network.close)
        network.enter()
        pki = Pki(self.sandbox)
        for extra, starts in (
            ("", False), (pki.block("server", verify_https_client=False), False),
            (pki.block("server", rpc=False), False), (pki.block("server"), True),
            ("acl { enabled = true }", True), (OPEN, True),
        ):
            agent = self.new_agent(client=None, extra=f'bind_addr = "0.0.0.0"\n{extra}')
            if starts:
                agent.spawn()
                agent.wait_for_log("has started")
                agent.terminate()
            else:
                self.assertIn("allow_unauthenticated_network_access", self.refusal_to_start(agent))


class Revoked(ClusterCase):
    def start_server(self):
        self.pki = Pki(self.sandbox)
        self.list = self.pki.folder / "list.pem"
        spare = self.sandbox.shared_folder("spare")
        for path in self.pki.pair("cli"):
            shutil.move(path, spare)
        self.pki.run("cert", "create", "-cli")
        self.revoke(spare / "global-cli-nomad.pem")
        block = self.pki.block("server").replace("}", f'crl_file = "{self.list}"\n}}')
        super().start_server(extra=block, tls=self.pki.context("server"))

    def revoke(self, certificate):
        self.pki.run("cert", "revoke", f"-crl={self.list}", certificate)

    def test_a_user_is_cut_off_and_stays_out(self):
        user = Api(self.api.port, tls=self.pki.context("cli"))
        kept = user.connect()
        self.addCleanup(kept.close)
        kept.request("GET", "/v1/jobs")
        self.assertEqual(kept.getresponse().read(), b"[]")
        self.revoke(self.pki.pair("cli")[0])
        self.server.reload()
        self.server.wait_for_log("reloaded the certificates")
        with self.assertRaises(NO_ANSWER):
            kept.request("GET", "/v1/jobs")
            kept.getresponse()
        self.assertRaises(NO_ANSWER, user.get, "/v1/jobs")
        self.server.wait_for_log("has been revoked")

        self.list.write_text(self.list.read_text()[:200])
        self.server.reload()
        self.server.wait_for_log("cannot use the revocation list")
        self.assertRaises(NO_ANSWER, user.get, "/v1/jobs")
        self.assertEqual(self.api.get("/v1/jobs"), [])

    def test_the_authority_cannot_revoke_itself(self):
        before = self.list.read_text()
        self.assertRaises(subprocess.CalledProcessError, self.revoke, self.pki.ca)
        self.assertEqual(self.list.read_text(), before)

    def test_a_node_is_cut_off(self):
        node = self.start_client(extra=self.pki.block("client"), tls=self.pki.context("server"))
        self.revoke(self.pki.pair("client")[0])
        self.server.reload()
        node.wait_for_log("no connection to the server")
        self.server.wait_for_log("refusing the connection .* has been revoked")

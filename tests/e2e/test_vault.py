"""Vault's outages, refusals and rotations disturb a task only as the guarantees allow."""

import json

from harness.api import events
from harness.case import slow
from harness.jobs import POLITE, SECOND, batch, service, system, task, template
from harness.services import rolling
from harness.vault_case import LOGIN, VaultCase, reader, reads
from harness.waiting import outlast, wait_until

PASSWORD = "horse-battery-staple"


class Outages(VaultCase):
    role = {"token_period": "4s"}

    def setUp(self):
        super().setUp()
        self.vault.put_kv1("app/db", value="first", ttl="1s")

    def start(self):
        self.alloc = self.api.run(service(reader(reads("kv/app/db"))))
        self.process = self.journal.process()

    def assert_keeps_its_values(self, mention):
        reason = self.api.wait_for_reason(mention)
        self.assertEqual(reason["Code"], "vault")
        self.assertIn("The end of its first lease is", reason["Message"])
        outlast(5)  # The token runs out meanwhile.
        self.assert_undisturbed(self.alloc, self.process)
        self.assertEqual(self.secret_file(self.alloc, "out"), "first")
        self.assertEqual(self.journal.story(), ["main start"])

    def test_a_sealed_vault_stops_nothing(self):
        self.start()
        self.vault.seal()
        self.assert_keeps_its_values("Vault is sealed")
        self.journal.open_gate("exit")
        old = self.secret_file(self.alloc, "vault_token")
        self.vault.unseal()
        self.journal.process(nth=2)  # Only a new token restarts it.
        new = self.secret_file(self.alloc, "vault_token")
        self.assertEqual([self.vault.token(each) is None for each in (old, new)], [True, False])

    def test_an_absent_vault_stops_nothing_and_holds_up_no_stop(self):
        self.start()
        self.vault.kill()
        self.assert_keeps_its_values("Vault does not answer")
        self.journal.open_gate("exit")
        self.api.stop()
        self.api.wait_for_alloc("complete")

    @slow
    def test_a_vault_that_hangs_stops_nothing(self):
        self.start()
        self.vault.freeze()
        self.probe(self.one)
        outlast(25)
        self.assert_keeps_its_values("no answer within 30s")

    def test_a_task_waits_for_a_sealed_vault_and_can_be_stopped_meanwhile(self):
        self.api.run(batch(reader(script="true"), name="first"), "complete")
        self.vault.seal()
        for name in "app", "other":
            self.api.register(service(reader(reads("kv/app/db")), name=name))
            self.assertEqual(self.api.wait_for_reason("waits to start", name)["Code"], "vault")
        self.api.stop("other")
        self.api.wait_for_alloc("complete", "other")
        self.vault.unseal()
        self.journal.process()
        self.assertEqual(self.api.wait_for_alloc("running")["TaskStates"]["main"]["Restarts"], 0)

    def test_a_system_job_outlasts_an_agent_that_restarts_without_vault(self):
        alloc = self.api.run(system(reader(reads("kv/app/db"))))
        process = self.journal.process()
        self.vault.kill()
        self.one.kill()
        self.one.start()
        self.probe(self.one)
        self.assert_undisturbed(alloc, process)
        self.assertEqual(self.secret_file(alloc, "out"), "first")


class Refusals(VaultCase):
    def test_a_denied_path_is_named_with_its_role_and_policy(self):
        self.vault.put_kv1("other/db", value="granted")
        self.api.register(service(reader(reads("kv/other/db"))))
        reason = self.api.wait_for_reason("kv/other/db")
        self.assertEqual((reason["Code"], reason["Remedy"]), ("vault", "vault policy read app"))
        self.assertIn('The role "app" has given it the policies app, default', reason["Message"])
        self.vault.put_policy("app", {"kv/other/*": "read"})
        self.assertEqual(self.secret_file(self.api.wait_for_alloc("running"), "out"), "granted")

    def test_a_policy_that_is_added_to_the_role_reaches_a_waiting_task(self):
        self.vault.put_kv1("app/db", value="granted")
        self.vault.put_role("bare")
        script = f'[ "$VAULT_TOKEN" = "$(cat secrets/vault_token)" ] && note current; {POLITE}'
        self.api.register(service(reader(reads("kv/app/db"), role="bare", script=script)))
        self.api.wait_for_reason("kv/app/db")
        self.vault.put_role("bare", token_policies=["app"])
        self.journal.process()
        self.probe(self.one)
        self.assertEqual(self.journal.story(), ["main current", "main start"])
        self.api.stop()
        wait_until(lambda: not self.vault.leases(LOGIN), "the revocation of every token")

    def test_a_dead_token_is_replaced_though_its_read_was_already_failing(self):
        self.vault.put_kv1("app/db", value="first", ttl="1s")
        alloc = self.api.run(service(reader(reads("kv/app/db"), script=POLITE)))
        self.vault.delete("kv/app/db")
        self.api.wait_for_reason("nothing there")
        self.vault.revoke_token(self.secret_file(alloc, "vault_token"))
        self.vault.put_kv1("app/db", value="second")
        wait_until(lambda: self.secret_file(alloc, "out") == "second", "the new value")

    def test_a_token_that_may_not_renew_itself_is_explained(self):
        self.vault.put_role(
            "strict", {"kv/a": "read"}, token_no_default_policy=True, token_period="10s")
        self.api.run(service(reader(role="strict", script=POLITE)))
        self.api.wait_for_reason("auth/token/renew-self")
        self.api.stop()
        self.one.wait_for_log("is left to expire")

    def test_a_missing_item_of_a_secret_block_is_named(self):
        self.vault.put_kv1("app/db", value="first")
        block = {"Name": "db", "Provider": "vault", "Path": "kv/app/db"}
        main = reader(script="true", Secrets=[block], Env={"DB": "${secret.db.other}"})
        alloc = self.api.run(batch(main), "complete")
        self.assertIn("no secret block has given ${secret.db.other}", json.dumps(events(alloc)))

    def test_an_unknown_role_is_named(self):
        self.api.register(service(reader(role="later")))
        self.assertEqual(
            self.api.wait_for_reason('the role "later"')["Remedy"],
            "vault read auth/jwt-nomad/role/later")
        self.vault.put_role("later")
        self.journal.process()

    def test_a_path_stays_text(self):
        self.vault.put_kv1("app/a b#c", value="odd")
        alloc = self.api.run(service(reader(reads("kv/app/a b#c"))))
        self.assertEqual(self.secret_file(alloc, "out"), "odd")

    def test_a_vault_block_that_cannot_be_used_is_refused(self):
        for extra, mention in (
                ('address = "vault:8200"', "http://"),
                ('address = "https://127.0.0.1:1"\nca_file = "missing.pem"', "missing.pem")):
            node = self.new_client(f"n{len(extra)}", extra=f"vault {{\nenabled = true\n{extra}\n}}")
            self.assertIn(mention, self.refusal_to_start(node))


class OverTls(VaultCase):
    tls = True

    def test_only_a_vault_that_the_node_trusts_gets_work(self):
        self.vault.put_kv1("app/db", value="private")
        alloc = self.api.run(service(reader(reads("kv/app/db"))))
        self.assertEqual(self.secret_file(alloc, "out"), "private")
        block = f'vault {{\nenabled = true\naddress = "{self.vault.address}"\n}}\n'
        self.start_client("two", extra=block).wait_for_log("its certificate is not trusted")


class Rotation(VaultCase):
    def test_replicas_take_turns(self):
        self.vault.put_kv1("app/db", value="first", ttl="1s")
        script = f"note $(cat secrets/out); {POLITE}"
        pace = {"MinHealthyTime": SECOND}
        self.api.deploy(rolling(
            reader(reads("kv/app/db"), script=script), Count=3, update=pace | {"MaxParallel": 3},
            Migrate=pace, DisruptionBudget={"MinAvailable": 2}))
        self.vault.put_kv1("app/db", value="second", ttl="1s")
        self.journal.wait_for("main second", 3)
        exits = [note.time for note in self.journal.notes("main exit")]
        self.assertEqual(len(exits), 3)
        for earlier, later in zip(exits, exits[1:]):
            self.assertGreaterEqual(later - earlier, 1)


class Secrecy(VaultCase):
    def test_no_token_or_secret_is_in_an_event_a_log_or_a_store(self):
        self.vault.put_kv1("app/db", value=PASSWORD)
        block = {"Name": "db", "Provider": "vault", "Path": "kv/app/db"}
        loader = template('P={{ with secret "kv/app/db" }}{{ .Data.value }}{{ end }}',
                          "secrets/env", Envvars=True)
        broken = template('{{ with secret "kv/app/db" }}{{ parseInt .Data.value }}{{ end }}')
        writes = template(
            '{{ with secret "kv/app/db" }}{{ secret "kv/denied" (print "a=" .Data.value) }}'
            '{{ end }}')
        failing = {
            "token": reader(Config={"command": "/none/${VAULT_TOKEN}"}),
            "identity": task(Config={"command": "/none/${NOMAD_TOKEN}"}, Identity={"Env": True}),
            "block": reader(Config={"command": "/none/${secret.db.value}"}, Secrets=[block]),
            "file": reader(loader, Config={"command": "/none/${P}"}),
            "template": reader(broken)}
        for name, main in failing.items():
            self.api.run(batch(main, name=name), "failed")
        self.api.register(service(reader(writes), name="writes"))
        self.api.wait_for_reason("kv/denied", "writes")
        self.api.run(service(reader(loader, Identity={"File": True})))

        names = [*failing, "writes", "app"]
        places = {
            "events": json.dumps([events(self.api.alloc(self.api.allocs(n)[0])) for n in names]),
            "reasons": json.dumps([self.api.get(f"/v1/why/{name}") for name in names])}
        for agent in self.server, self.one:
            places[f"log of {agent.name}"] = agent.log()
            for path in agent.data_dir.rglob("*"):
                if path.is_file() and "secrets" not in path.parts and path.stat().st_size < 2**23:
                    places[str(path)] = path.read_bytes().decode("latin-1")
        self.assertTrue(any(place.endswith("client/state.db") for place in places))
        leaks = [
            (place, mark) for place, text in places.items()
            for mark in (PASSWORD, "hvs.", "eyJhbGci") if mark in text]
        self.assertEqual(leaks, [])

    def test_a_task_that_ends_leaves_no_token(self):
        self.api.run(batch(reader(script="true"), Count=1), "complete")
        wait_until(lambda: not self.vault.leases(LOGIN), "the token's revocation")

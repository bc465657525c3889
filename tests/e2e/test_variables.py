"""Variables: the commands, check-and-set, and how they are kept."""

import base64
import json
import os
import stat

from harness.case import Case, ShowsFacts
from harness.cluster import ClusterCase
from harness.jobs import service, task, template

SECRET = "correct-horse-battery-staple"
HCL = '''path = "team/db"

items {
  user = "é"
  key  = <<EOT
one
two
EOT
}
'''
ITEMS = {"user": "é", "key": "one\ntwo\n"}


class Commands(ShowsFacts, ClusterCase):
    @property
    def cli(self):
        return self.drover

    def items(self, path, **query):
        return self.api.get(f"/v1/var/{path}", **query)["Items"]

    def test_put_get_list_and_purge_with_either_command(self):
        self.api.put_variable("other", a="b")
        for cli in (self.drover, self.nomad):
            cli("var", "put", "team/db", "user=é", "url=a=b c")
            items = {"user": "é", "url": "a=b c"}
            self.assertEqual(cli("var", "get", "team/db").json()["Items"], items)
            self.assertEqual(cli("var", "get", "-item", "url", "team/db").stdout, "a=b c")
            self.assertIn("a=b c", cli("var", "get", "-out", "table", "team/db").stdout)
            cli("var", "get", "-item", "absent", "team/db", code=1)
            terse = cli("var", "list", "-out", "terse").stdout
            self.assertEqual(terse.split(), ["other", "team/db"])
            (listed,) = cli("var", "list", "team").json()
            self.assertEqual((listed["Path"], listed.get("Items")), ("team/db", None))
            cli("var", "purge", "team/db")
            self.assertIn("not found", cli("var", "get", "team/db", code=1).text)

    def test_check_and_set_with_either_command(self):
        for cli in (self.drover, self.nomad):
            first = str(cli("var", "put", "-out", "json", "lock", "by=a").json()["ModifyIndex"])
            self.assertIn("conflict", cli("var", "put", "lock", "by=b", code=1).text.lower())
            cli("var", "put", "-check-index", first, "lock", "by=c")
            cli("var", "put", "-check-index", first, "lock", "by=d", code=1)
            cli("var", "purge", "-check-index", first, "lock", code=1)
            self.assertEqual(self.items("lock"), {"by": "c"})
            cli("var", "put", "-force", "lock", "other=e")
            current = self.api.get("/v1/var/lock")
            self.assertEqual(current["Items"], {"other": "e"})
            cli("var", "purge", "-check-index", str(current["ModifyIndex"]), "lock")
            cli("var", "put", "-check-index", first, "lock", "by=f", code=1)
            self.assertFalse(self.api.exists("/v1/var/lock"))

    def test_slashes_around_a_path_are_dropped(self):
        # Or else no task could read it.
        for name, cli in (("one", self.nomad), ("two", self.drover)):
            cli("var", "put", f"/nomad/jobs/{name}/", "a=b")
            self.assertEqual(self.items(f"nomad/jobs/{name}"), {"a": "b"})

    def test_api_refuses_a_variable_that_no_one_could_read(self):
        body = {"Items": {"a": "b"}}
        self.assert_refused(self.api.request("PUT", "/v1/var/team/", body), "slash")
        for verb in ("PUT", "DELETE"):
            self.assert_refused(self.api.request(verb, "/v1/var/team", body, namespace="*"), "*")

    def test_values_from_a_file_and_standard_input_are_kept_as_they_are(self):
        self.sandbox.write("cert.pem", "one\r\ntwo\r\n")
        for cli in (self.drover, self.nomad):
            cli("var", "put", "-force", "tls", "cert=@cert.pem", "key=-", r"at=\@x", stdin="é\n")
            self.assertEqual(
                self.items("tls"), {"cert": "one\r\ntwo\r\n", "key": "é\n", "at": "@x"})

    def test_specifications_as_editors_save_them(self):
        as_json = json.dumps({"Path": "team/db", "Items": ITEMS}, indent=2, ensure_ascii=False)
        for kind, text in (("hcl", HCL), ("json", as_json)):
            saved = "\ufeff" + text.replace("\n", "\r\n")
            for cli, source, content in (
                (self.nomad, "@", text), (self.drover, "@", text), (self.drover, "@", saved),
                (self.drover, "-", saved),
            ):
                with self.subTest(content=content, source=source):
                    self.sandbox.write(f"spec.{kind}", content)
                    words = [f"@spec.{kind}"] if source == "@" else ["-in", kind, "-"]
                    cli("var", "put", *words, stdin=content)
                    self.assertEqual(self.items("team/db"), ITEMS)
                    self.api.request("DELETE", "/v1/var/team/db")

    def test_what_get_prints_can_be_put_back_once(self):
        items = {"odd key.1": 'a "b" \\ ${c} %{d} $${e}\n\t\x01é'}
        self.api.put_variable("odd", **items)
        for kind in ("json", "hcl"):
            with self.subTest(kind):
                printed = self.drover("var", "get", "-out", kind, "odd").stdout
                self.drover("var", "put", "-in", kind, "-", stdin=printed)
                self.assertEqual(self.items("odd"), items)
                self.drover("var", "put", "-in", kind, "-", stdin=printed, code=1)

    def test_refusals_name_the_cause_and_store_nothing(self):
        self.sandbox.write("big", "x" * 2**16)
        self.sandbox.write("binary", b"\xff\xfe\x00")
        self.sandbox.write("broken.hcl", 'path = "a"\nitems {\n  a = \n}\n')
        self.sandbox.write("broken.json", '{\r\n  "Path": "a",\r\n  Items: {}\r\n}')
        for mention, *words in (
            ("line 3, byte 3", "@broken.json"),
            ("64KiB", "a", "k=@big"), ("UTF-8", "a", "k=@binary"), ("absent", "a", "k=@absent"),
            ("KEY=VALUE", "a", SECRET), ("Items", "a"), ("invalid path", "a.b", "k=v"),
            ("invalid path", "nomad/other", "k=v"), ("broken.hcl:4", "@broken.hcl"),
            ("absent", "-namespace", "absent", "a", "k=v"),
        ):
            with self.subTest(words):
                text = self.drover("var", "put", *words, code=1).text
                self.assertIn(mention, text)
                self.assertNotIn(SECRET, text)
        self.assertIn("64KiB", self.nomad("var", "put", "a", "k=@big", code=1).text)
        self.assertEqual(self.api.get("/v1/vars", namespace="*"), [])
        self.api.put_variable("largest", k="x" * (2**16 - 1))

    def test_namespaces_are_apart(self):
        self.api.put("/v1/namespace", {"Name": "team"})
        self.drover("var", "put", "db", "of=default")
        self.nomad("var", "put", "-namespace", "team", "db", "of=team")
        self.assertEqual(self.items("db"), {"of": "default"})
        self.assert_shows(["var", "get", "-namespace", "team", "-item", "of", "db"], "team")
        for cli in (self.drover, self.nomad):
            listed = cli("var", "list", "-namespace", "*").json()
            self.assertEqual([each["Namespace"] for each in listed], ["default", "team"])
        self.assert_shows(["namespace", "delete", "team"], "has variables", code=1)


class AtRest(ClusterCase):
    def assert_nowhere(self, *agents):
        """But for the task's own secrets folder."""
        needles = SECRET.encode(), base64.b64encode(SECRET.encode())[:-4]
        for agent in agents:
            self.assertNotIn(SECRET, agent.log())
            for path in agent.data_dir.rglob("*"):
                if path.is_file() and path.parent.name != "secrets":
                    self.assertFalse(any(n in path.read_bytes() for n in needles), path)

    def check_no_plaintext(self, script, **fields):
        one = self.start_client()
        self.api.put_variable(password=SECRET)
        text = 'PASSWORD={{ with nomadVar "nomad/jobs/app" }}{{ .password }}{{ end }}'
        main = task(f"{script}; idle", Templates=[template(text, "secrets/env", **fields)])
        alloc = self.api.run(service(main))
        self.journal.wait_for(f"main {SECRET}")
        self.assertNotIn(SECRET, json.dumps(self.api.alloc(alloc)))
        self.assert_nowhere(self.server, one)

    def test_no_plaintext_in_either_store(self):
        self.check_no_plaintext('. secrets/env; note "$PASSWORD"')

    def test_no_plaintext_when_it_goes_into_the_environment(self):
        self.check_no_plaintext('note "$PASSWORD"', Envvars=True)


def new_key():
    return base64.b64encode(os.urandom(32)).decode()


class Key(Case):
    def assert_will_not_start(self, mention):
        known = len(self.agent.log())
        self.agent.spawn()
        self.assertEqual(self.agent.wait_for_exit(), 1)
        self.assertIn(mention, self.agent.log()[known:])

    def test_missing_or_wrong_key_stops_the_start_and_loses_nothing(self):
        self.start_agent(client=None)
        self.api.put_variable(password=SECRET)
        self.agent.kill()
        path = self.agent.data_dir / "server/variables.key"
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o600)
        key = path.read_text()
        path.unlink()
        self.assert_will_not_start(str(path))
        self.assertFalse(path.exists())
        for wrong, mention in ((new_key(), "not the key"), ("short", "32 bytes"), ("", "32 bytes")):
            path.write_text(wrong)
            self.assert_will_not_start(mention)
            self.assertEqual(path.read_text(), wrong)
        path.write_text(key)
        self.agent.start()
        self.assertEqual(self.api.get("/v1/var/nomad/jobs/app")["Items"], {"password": SECRET})

    def test_key_of_the_operators_own(self):
        path = self.sandbox.path / "own.key"
        self.agent = self.new_agent(client=None, server=f'variables_key_file = "{path}"')
        self.assert_will_not_start(str(path))
        path.write_text(f"\ufeff{new_key()}\r\n", encoding="utf-8")
        self.agent.start()
        self.agent.api.put_variable(password=SECRET)
        self.agent.terminate()
        self.agent.start()
        self.assertEqual(
            self.agent.api.get("/v1/var/nomad/jobs/app")["Items"], {"password": SECRET})
        self.assertEqual(list(self.agent.data_dir.rglob("*.key")), [])

"""Reading job files, in the command and in the server."""

import json

from harness.case import AgentCase, Case
from harness.jobs import job_file, unplaceable

VARIABLE = """
variable "size" {
  type    = number
  default = 1
  validation {
    condition     = var.size < 10
    error_message = "The size must be below ten."
  }
}
"""
SIZED = job_file(top=VARIABLE, group="count = var.size")
WITH_HEREDOC = job_file(
    top="# größe 世界", job='meta { word = "naïve 世界" }',
    task='template {\ndestination = "local/a"\ndata = <<EOT\nfirst é\nsecond\nEOT\n}')


class Command(Case):
    def read(self, source, *flags, **options):
        path = self.sandbox.write("app.hcl", source)
        return self.drover("job", "run", "-output", *flags, path, **options).json()["Job"]

    def size(self, *flags, **options):
        return self.read(SIZED, *flags, **options)["TaskGroups"][0]["Count"]

    def test_sources_of_variables_in_order_of_precedence(self):
        env = {"NOMAD_VAR_size": "2"}
        self.sandbox.write("sizes.vars", "size = 3")
        self.assertEqual(self.size(), 1)
        self.assertEqual(self.size(env=env), 2)
        self.assertEqual(self.size("-var-file=sizes.vars", env=env), 3)
        self.assertEqual(self.size("-var-file", "sizes.vars", "-var", "size=4", env=env), 4)

    def test_bad_variables(self):
        path = self.sandbox.write("app.hcl", SIZED)
        for value, text in (("size=10", "below ten"), ("size=big", "size"), ("sise=1", "sise")):
            output = self.drover("job", "run", "-output", "-var", value, path, code=1)
            self.assertIn(text, output.stderr)

    def test_variable_without_a_value(self):
        path = self.sandbox.write("app.hcl", SIZED.replace("default = 1", ""))
        self.assertIn("size", self.drover("job", "run", "-output", path, code=1).stderr)

    def test_locals_dynamic_blocks_and_functions(self):
        source = job_file(
            top='variable "ports" { type = list(string) }\n'
                "locals { labels = [for port in var.ports : upper(port)] }",
            group='network {\ndynamic "port" {\nfor_each = local.labels\n'
                  "labels = [port.value]\ncontent {}\n}\n}")
        (group,) = self.read(source, "-var", 'ports=["a", "b"]')["TaskGroups"]
        self.assertEqual([p["Label"] for p in group["Networks"][0]["DynamicPorts"]], ["A", "B"])

    def test_file_function_reads_local_files(self):
        self.sandbox.write("word.txt", "from a file")
        job = self.read(job_file(job='meta { word = file("word.txt") }'))
        self.assertEqual(job["Meta"], {"word": "from a file"})

    def test_non_ascii_text(self):
        self.assertEqual(self.read(WITH_HEREDOC)["Meta"], {"word": "naïve 世界"})

    def test_bom_reads_the_same(self):
        self.assertEqual(self.read("\ufeff" + WITH_HEREDOC), self.read(WITH_HEREDOC))

    def test_crlf_reads_the_same(self):
        self.assertEqual(self.read(WITH_HEREDOC.replace("\n", "\r\n")), self.read(WITH_HEREDOC))


class Submission(AgentCase):
    def test_standard_input(self):
        self.drover("job", "run", "-detach", "-var=size=3", "-", stdin=SIZED)
        self.assertEqual(self.api.get("/v1/job/app")["TaskGroups"][0]["Count"], 3)

    def test_json_with_and_without_its_envelope(self):
        self.sandbox.write("a.json", json.dumps({"Job": unplaceable("wrapped")}))
        self.drover("job", "run", "-detach", "-json", "a.json")
        self.drover("job", "run", "-detach", "-json", "-", stdin=json.dumps(unplaceable("bare")))
        self.assertEqual(self.api.job_ids(), ["bare", "wrapped"])

    def test_inspected_job_can_be_submitted_unchanged(self):
        self.drover("job", "run", "-detach", "-", stdin=WITH_HEREDOC)
        inspected = self.drover("job", "inspect", "app").stdout
        self.drover("job", "run", "-detach", "-json", "-", stdin=inspected)
        self.assertEqual(self.api.get("/v1/job/app")["Version"], 0)

    def test_both_clients_submit_the_same_job(self):
        for cli in (self.nomad, self.drover):
            cli("job", "run", "-detach", "-", stdin=WITH_HEREDOC)
        self.assertEqual(self.api.get("/v1/job/app")["Version"], 0)


class Server(AgentCase):
    def test_applies_defaults_and_stores_nothing(self):
        job = self.api.parse(job_file()).json()
        self.assertEqual((job["ID"], job["Type"], job["Priority"]), ("app", "service", 50))
        (main,) = job["TaskGroups"][0]["Tasks"]
        self.assertEqual((main["Resources"]["CPU"], main["Resources"]["MemoryMB"]), (100, 300))
        self.assertEqual(self.api.job_ids(), [])

    def test_takes_variables(self):
        job = self.api.put("/v1/jobs/parse", {"JobHCL": SIZED, "Variables": "size = 5"})
        self.assertEqual(job["TaskGroups"][0]["Count"], 5)

    def test_leaves_run_time_references(self):
        text = "${attr.cpu.arch} ${node.class} ${meta.rack} ${NOMAD_PORT_http}"
        job = self.api.parse(job_file(task=f'env {{ A = "{text}" }}')).json()
        self.assertEqual(job["TaskGroups"][0]["Tasks"][0]["Env"], {"A": text})

    def test_mistake_is_a_400_with_its_line(self):
        self.assert_refused(self.api.parse('job "app" {\n\n  priorty = 1\n}'), ":3", 400)

    def test_never_reads_its_own_files(self):
        secret = self.sandbox.write("secret.txt", "server-side-secret")
        for call in (
            f'file("{secret}")',
            'file("secret.txt")',
            f'filebase64("{secret}")',
            f'fileexists("{secret}")',
            f'join(",", fileset("{secret.parent}", "*.txt"))',
        ):
            with self.subTest(call):
                reply = self.api.parse(job_file(job=f"meta {{ word = {call} }}"))
                self.assert_refused(reply, status=400)
                self.assertNotIn("server-side-secret", reply.text)

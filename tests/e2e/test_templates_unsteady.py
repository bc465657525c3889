"""A template with the time or a random value in it changes only when what it reads does."""

from harness.case import AgentCase
from harness.jobs import service, task, template
from harness.waiting import wait_until

UNSTEADY = '{{ timestamp "15:04:05.000000000" }}-{{ sprig_randInt 0 1000000000 }}'


def reading(path):
    return '{{ with nomadVar "nomad/jobs/' + path + '" }}{{ .word }}{{ end }}'


def live(text, name, mode="restart", **fields):
    return template(text, f"local/{name}", ChangeMode=mode, Splay=0, **fields)


class Unsteady(AgentCase):
    def texts(self, *names):
        folder = self.agent.alloc_dir(self.alloc) / "main/local"
        return [(folder / name).read_text() for name in names]

    def render_again(self, word):
        """Changes what only the witness reads, and waits until that has been rendered."""
        self.api.put_variable("nomad/jobs/app/group", word=word)
        wait_until(lambda: self.texts("witness") == [word], f"the witness to say {word}")

    def test_only_a_change_of_what_it_reads_restarts_the_task(self):
        self.api.put_variable(word="one")
        self.api.put_variable("nomad/jobs/app/group", word="first")
        self.alloc = self.api.run(service(task(Templates=[
            live(UNSTEADY, "alone"), live(f"{reading('app')} {UNSTEADY}", "mixed"),
            live(f"STAMP={UNSTEADY}", "env", Envvars=True),
            live(reading("app/group"), "witness", "noop")])))
        process, names = self.journal.process(), ("alone", "mixed", "env")
        before = self.texts(*names)

        self.render_again("second")
        for end in self.agent.kill, self.agent.terminate:
            end()
            self.agent.start()
            self.render_again(end.__name__)
        self.assertEqual(self.texts(*names), before)
        self.assertTrue(process.alive())
        self.assertEqual(self.journal.story(), ["main start"])

        self.api.put_variable(word="two")
        self.journal.process(nth=2)
        self.render_again("last")
        self.assertRegex(self.texts("mixed")[0], "^two ")
        self.assertEqual(self.journal.story(), ["main start", "main exit", "main start"])

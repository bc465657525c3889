"""The manual names only commands and flags that exist, and its reference names every command."""

import re
from concurrent.futures import ThreadPoolExecutor

from harness.case import Case
from test_manual_pages import DOCS, PAGES, ROOT, blocks, code_spans

FLAG = re.compile(r"(?<!\S)--?([a-zA-Z][\w-]*)")
# These also have other programs' flags.
FOREIGN_FLAGS = {"from-nomad.md", "performance.md", "simulator.md", "install.md"}


def command_lines(text):
    """What follows each `drover`, up to a comment or the next command."""
    return re.findall(r"(?<![\w/.-])drover +([a-z][^#;&|>\n]*)", text.replace("\\\n", " "))


class Commands(Case):
    def read_help(self):
        """Maps each command to its flags. A family, such as `job`, has None."""
        def help_of(name):
            return self.drover(*name.split(), "-help").text

        known, names = {}, [""]
        with ThreadPoolExecutor(4) as pool:
            while names:
                texts, found = dict(zip(names, pool.map(help_of, names))), set()
                for name, text in texts.items():
                    if " COMMAND [options]" not in text.splitlines()[0]:
                        known[name] = {"help", *re.findall(r"^  -([\w-]+)", text, re.M)}
                        continue
                    known[name] = None
                    listed = re.findall(r"^  (?!drover )([a-z][a-z-]*) ", text, re.M)
                    found |= {f"{name} {word}".strip() for word in listed}
                names = sorted(found)
        return known

    def mistakes_in(self, line):
        words, name = line.split(), ""
        while self.known[name] is None and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
            name = f"{name} {words.pop(0)}".strip()
            if name not in self.known:
                return [f"no command {name}"]
        flags = set(FLAG.findall(" ".join(words))) - (self.known[name] or {"help"})
        return [f"{name} has no -{flag}" for flag in sorted(flags)]

    def mistakes_on(self, page):
        spans = code_spans(page)
        # In a sentence, a command goes without the word `drover`.
        lines = [span for span in spans if span.split()[0] in self.known]
        scripts = blocks(page, "sh") + [span for span in spans if span.startswith("drover ")]
        for session in blocks(page, "console"):
            scripts += re.findall(r"^\$ (.*)", session, re.M)
        lines += [line for script in scripts for line in command_lines(script)]
        mistakes = [mistake for line in lines for mistake in self.mistakes_in(line)]
        if page.name not in FOREIGN_FLAGS:
            lone = {flag for span in spans if span[0] == "-" for flag in FLAG.findall(span)}
            mistakes += [f"no command has -{flag}" for flag in sorted(lone - self.all_flags)]
        return mistakes

    def test_manual_agrees_with_help(self):
        self.known = self.read_help()
        leaves = {name for name, flags in self.known.items() if flags}
        self.all_flags = set().union(*map(self.known.get, leaves))
        self.assertLessEqual({"job run", "node pool list", "lifecycle serve"}, leaves)
        self.assertEqual(self.mistakes_in("job stop -soon web"), ["job stop has no -soon"])
        self.assertEqual(self.mistakes_in("job halt web"), ["no command job halt"])

        for page in PAGES:
            with self.subTest(page.name):
                self.assertEqual(self.mistakes_on(page), [])
        for example in ROOT.glob("examples/*.*"):
            with self.subTest(example.name):
                lines = command_lines(example.read_text())
                self.assertEqual([each for line in lines for each in self.mistakes_in(line)], [])
        with self.subTest("the reference is whole"):
            self.assertEqual(leaves - set(code_spans(DOCS / "cli.md")), set())
        with self.subTest("the handler's flags are all explained"):
            explained = FLAG.findall(" ".join(code_spans(DOCS / "lifecycle.md")))
            general = self.known["job status"] | {"kubectl-path"}
            self.assertEqual(self.known["lifecycle serve"] - general - set(explained), set())

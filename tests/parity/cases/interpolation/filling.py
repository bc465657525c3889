"""Puts texts into a task's env, meta, tags or arguments, and gives what each becomes there."""

from ..templates.trials import SHOW_ENVIRONMENT, Trials, each_result, task

ENV = {"WORD": "word", "BLANK": "", "x-y": "dashed", "p.q": "dotted", "DOLLAR": "${absent}"}
META = {"key": "meta", "a-b": "dashed meta", "c.d": "dotted meta"}


class Filler:
    """Nomad fills one env entry into another only by chance, and likewise for meta. So `env`
    has no ENV to refer to, and `meta` no META."""

    def __init__(self, case):
        self._case, self._trials = case, Trials(case)

    def _variables(self, texts, block, prefix, **fields):
        entries = {f"V{number}": text for number, text in enumerate(texts)}
        found, = self._trials.environments([task(SHOW_ENVIRONMENT, **{block: entries}, **fields)])
        return {text: found[prefix + name] for name, text in entries.items()}

    def env(self, texts):
        return self._variables(texts, "Env", "", Meta=META)

    def meta(self, texts):
        return self._variables(texts, "Meta", "NOMAD_META_", Env=ENV)

    def tags(self, texts):
        """In a service of the group, and in one of the task."""
        def service(owner):
            return {
                "Name": f"interpolation-{self._case.folder.name}-{owner}", "Provider": "nomad",
                "Tags": [f"{number} {text}" for number, text in enumerate(texts)]}

        def tags_of(owner):
            route = f"/v1/service/{service(owner)['Name']}"
            tags = self._case.wait_until(lambda: self._case.api.get(route), route)[0]["Tags"]
            return {texts[int(number)]: text for number, text in (t.split(" ", 1) for t in tags)}

        main = task("exec sleep 600", Env=ENV, Services=[service("task")])
        with self._trials.running(main, Meta=META, Services=[service("group")]):
            return {owner: tags_of(owner) for owner in ("group", "task")}

    def arguments(self, texts, mistakes=()):
        def attempt(batches):
            tasks = [
                task(r'printf "%s\0" "$@" > local/out', *batch, Env=ENV, Meta=META)
                for batch in batches]
            return [text and text.split("\0")[:-1] for text in self._trials.run(tasks)]

        return each_result(attempt, texts, mistakes)

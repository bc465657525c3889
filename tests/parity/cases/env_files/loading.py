"""Loads texts as env files, and gives the variables that each one sets."""

import json

from ..templates.trials import SHOW_ENVIRONMENT, Trials, each_result, task, template


def _task(text):
    # As a string literal, the text passes through the job and the template unchanged.
    literal = "{{ " + json.dumps(text, ensure_ascii=False) + " }}"
    return task(SHOW_ENVIRONMENT, Templates=[template(literal, Envvars=True)])


class Loader:
    def __init__(self, case):
        self._trials = Trials(case)
        self._usual = set(self._trials.environments([_task("")])[0])

    def _added(self, texts):
        return [
            found and {name: found[name] for name in found.keys() - self._usual}
            for found in self._trials.environments([_task(text) for text in texts])]

    def apart(self, texts):
        """Maps each text to all the variables that it adds."""
        def attempt(batches):
            found = self._added([batch[0] for batch in batches])
            return [None if added is None else [added] for added in found]

        return each_result(attempt, [], texts)

    def together(self, names):
        """Maps each line to its value. `names` gives each line's variable."""
        def attempt(batches):
            found = self._added(["\n".join(batch) for batch in batches])
            return [
                None if added is None else [added.get(names[line]) for line in batch]
                for batch, added in zip(batches, found)]

        return each_result(attempt, list(names))

"""A mistake in the text is refused. What only this machine lacks is not, since another may not."""

from ..validation import samples, verdicts


def run(case):
    mistakes = samples(case.folder / "mistakes.txt")
    case.observe("mistakes", verdicts(case, {title: [text] for title, text in mistakes.items()}))

"""Agent files are in the first version of HCL, which allows more than job files do."""

from ..validation import samples, verdicts


def run(case):
    forms = samples(case.folder / "forms.txt")
    case.observe("forms", verdicts(case, {title: [text] for title, text in forms.items()}))

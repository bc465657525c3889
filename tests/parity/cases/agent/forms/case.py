"""Agent files are in the first version of HCL, which allows more than job files do."""

from ..validation import samples, verdict


def run(case):
    forms = samples(case.folder / "forms.txt")
    case.observe("forms", {title: verdict(case, text) for title, text in forms.items()})

"""What a restart does to rendered files that the task has edited or deleted."""


def run(case):
    for alloc in case.wait_for_allocs(case.submit(), "complete", "failed", count=2):
        seen = case.read(alloc, "main/local/seen").strip().split("|")
        names = "an edited file", "an edited env file", "a deleted file"
        case.observe(alloc["TaskGroup"], dict(zip(names, seen, strict=True)))

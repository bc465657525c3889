locals {
  results = [
    chunklist([1, 2, 3], 2),
    chunklist([1, 2], 0),
    chunklist([], 2),
    coalesce(null, "a"),
    coalesce("", "a"),
    coalesce(1, "a"),
    coalescelist([], ["a"], ["b"]),
    compact(["a", "", null, 1]),
    concat(["a"], [], [1]),
    concat(split(",", "a"), range(1)),
    contains(["a", 1], 1),
    contains(["1"], 1),
    contains([], "a"),
    distinct(["b", "a", "b"]),
    distinct([1, "1"]),
    element(["a", "b"], 3),
    element(["a", "b"], -1),
    flatten([["a", ["b"]], [], "c", { d = [1] }]),
    index(["a", "b"], 1),
    keys({ b = 1, a = 2, B = 3 }),
    values({ b = 1, a = "x" }),
    length([1, 2]),
    length(convert({ a = 1 }, map(number))),
    lookup({ a = 1 }, "a", 0),
    lookup({ a = 1 }, "b", "other"),
    merge({ a = 1, m = { x = 1 } }, null, { b = 2, m = { y = 2 } }),
    merge(),
    reverse([1, "a"]),
    setintersection(["b", "a", "c"], ["c", "b"]),
    setunion(["b"], ["a", "b"], [1]),
    setunion([10, 9], [1]),
    setproduct(["a", "b"], [1, 2]),
    setproduct(["a"], []),
    slice(["a", "b", "c"], 1, 3),
    slice(["a"], 1, 1),
    sort(["b", "B", "10", 9]),
    zipmap(["a", "b", "a"], [1, "x", 3]),
    can({ a = 1 }.b),
    can(1),
    try([1][2], "other"),
    try(null, 1),
    convert("1.50", number),
    convert(1, string),
    convert("true", bool),
    convert(["b", "a", "b"], set(string)),
    convert([1, "a"], list(any)),
    convert({ a = "1", b = 2 }, object({ a = number })),
    convert(["1", 2], tuple([number, string])),
    [for k, v in { b = 1, a = 2 } : "${k}${v}" if v > 0],
    { for x in ["a", "b", "a"] : x => 1... },
    [{ a = 1 }, { a = 2 }][*].a,
    true ? 1 : "a",
    [1] == [1],
  ]
}

job "hcl-collections" {
  meta {
    results = jsonencode(local.results)
  }

  group "group" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }
}

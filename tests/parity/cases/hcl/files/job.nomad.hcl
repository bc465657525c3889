locals {
  results = [
    trimprefix(abspath("a/../b"), abspath(".")),
    abspath("/a/./b/"),
    basename("a/b.c"),
    basename("a/b/"),
    basename(""),
    dirname("a/b.c"),
    dirname("a"),
    dirname("/a/b/"),
    pathexpand("~/a"),
    pathexpand("~"),
    pathexpand("a/~"),
    file("data/a.txt"),
    file("./data/../data/a.txt"),
    file(abspath("data/a.txt")),
    filebase64("data/a.txt"),
    filebase64("binary"),
    file("windows"),
    fileexists("data/a.txt"),
    fileexists("absent"),
    fileset("data", "*"),
    fileset("data", "**"),
    fileset(".", "data/**/*.txt"),
    fileset("data", "{a,b}.*"),
    fileset("data", "[^a].???"),
    fileset("absent", "*"),
  ]
}

job "hcl-files" {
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

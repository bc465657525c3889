locals {
  results = [
    abs(-1.5),
    abs("2"),
    ceil(1.1),
    ceil(-1.1),
    floor(-1.1),
    floor(5),
    log(8, 2),
    log(50, 10),
    log(1, 3),
    max(1, 2.5, "3"),
    max([4, 5]...),
    min(-1, 0),
    parseint("ff", 16),
    parseint("-101", 2),
    parseint("aA", 62),
    pow(2, 10),
    pow(2, 0.5),
    pow(10, -2),
    pow(10, 21),
    signum(-3),
    signum(0),
    range(3),
    range(1, 4),
    range(3, 0),
    range(0, 1, 0.25),
    range(0),
    range(10, 0, -4),
    length(range(1024)),
    0.1 + 0.2,
    7 / 2,
    -7 % 3,
    1e3,
    9007199254740993,
    "${1000000 * 1000000}",
    floor(100 / 3),
    1.1 * 3,
    1 / 3,
    cidrhost("10.0.0.0/24", 5),
    cidrhost("10.0.0.9/24", -1),
    cidrhost("fd00::/64", 258),
    cidrnetmask("172.16.0.0/12"),
    cidrnetmask("fd00::/64"),
    cidrsubnet("10.0.0.0/16", 8, 3),
    cidrsubnet("fd00:fd12::/56", 16, 162),
    cidrsubnets("10.1.0.0/16", 4, 4, 8, 4),
    cidrsubnets("10.0.0.0/8"),
  ]
}

job "hcl-numbers" {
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

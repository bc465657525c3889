locals {
  # Each is an attribute, an operator and a value.
  rules = [
    ["meta.rack", "=", "r1"], ["meta.rack", "==", "r2"], ["meta.rack", "is", "r1"],
    ["meta.rack", "!=", "r1"], ["meta.rack", "not", "r2"],
    ["meta.none", "=", "r1"], ["meta.none", "!=", "r1"], ["meta.none", "<", "1"],
    ["meta.level", ">", "9"], ["meta.level", ">=", "10.0"], ["meta.level", "<", "9.5"],
    ["meta.level", "<=", "1a"], ["meta.rack", ">", "r02"],
    ["meta.rack", "is_set", ""], ["meta.none", "is_set", ""],
    ["meta.rack", "is_not_set", ""], ["meta.none", "is_not_set", ""],
    ["meta.rack", "regexp", "1"], ["meta.rack", "regexp", "^1"], ["meta.rack", "regexp", "(?i)R"],
    ["meta.release", "version", ">= 1.0"], ["meta.release", "version", ">= 1.2.3-alpha"],
    ["meta.release", "semver", ">= 1.0.0"], ["meta.release", "semver", ">= 1.2.3"],
    ["meta.level", "version", "~> 10.0"], ["meta.level", "version", "> 9, < 10"],
    ["meta.features", "set_contains", "c,b"], ["meta.features", "set_contains", "a,d"],
    ["meta.features", "set_contains_all", "a,d"], ["meta.features", "set_contains_any", "b,d"],
    ["node.class", "=", "small"], ["node.pool", "=", "blue"], ["node.datacenter", "=", "dc1"],
    ["node.unique.name", "=", "one"], ["attr.kernel.name", "=", "linux"],
    ["attr.driver.raw_exec", "=", "1"], ["attr.driver.exec", "=", "1"],
    ["attr.unique.hostname", "=", "parity"], ["attr.cpu.totalcompute", "=", "100000"],
    ["attr.unique.network.ip-address", "=", "127.0.0.1"], ["attr.nomad.service_discovery", "=", "true"],
    ["attr.nomad.version", "semver", ">= 1.11.0"], ["attr.os.name", "is_set", ""],
    ["attr.os.version", "is_set", ""], ["attr.os.signals", "set_contains", "SIGHUP"],
    ["attr.cpu.arch", "is_set", ""], ["attr.cpu.numcores", "is_set", ""],
    ["attr.cpu.reservablecores", "is_set", ""], ["attr.cpu.modelname", "is_set", ""],
    ["attr.kernel.arch", "is_set", ""], ["attr.kernel.version", "is_set", ""],
    ["attr.memory.totalbytes", "is_set", ""], ["attr.os.cgroups.version", "is_set", ""],
  ]
}

job "placement-rules" {
  node_pool = "blue"

  dynamic "group" {
    for_each = local.rules
    labels   = [trimspace(join(" ", group.value))]

    content {
      constraint {
        attribute = format("%s{%s}", "$", group.value[0])
        operator  = group.value[1]
        value     = group.value[2]
      }

      task "main" {
        driver = "raw_exec"

        config {
          command = "/bin/true"
        }
      }
    }
  }

  group "regexp" {
    constraint {
      attribute = "${meta.rack}"
      regexp    = "^r[0-9]$"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "version" {
    constraint {
      attribute = "${meta.level}"
      version   = "> 9"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "semver" {
    constraint {
      attribute = "${meta.release}"
      semver    = "> 1.2.0"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "set_contains" {
    constraint {
      attribute    = "${meta.features}"
      set_contains = "a,b"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "distinct_hosts" {
    count = 3

    constraint {
      distinct_hosts = true
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "distinct_property" {
    count = 3

    constraint {
      distinct_property = "${meta.rack}"
      value             = "2"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "of a task" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      constraint {
        attribute = "${meta.rack}"
        value     = "r2"
      }
    }
  }
}

job "placement" {
  constraint {
    attribute = "${attr.kernel.name}"
    value     = "linux"
  }
  constraint {
    attribute = attr.cpu.numcores
    operator  = ">="
    value     = 4
  }
  constraint {
    attribute = "${meta.rack}"
    operator  = "is_set"
  }
  constraint {
    operator = "distinct_hosts"
    value    = true
  }
  affinity {
    attribute = "${node.datacenter}"
    value     = "fra"
  }
  spread {
    attribute = "${node.datacenter}"
    weight    = 80
    target "fra" {
      percent = 70
    }
    target "*" {
      percent = "30"
    }
  }

  group "shorthand" {
    constraint { distinct_hosts = true }
    constraint { distinct_hosts = "true" }
    constraint { distinct_hosts = false }
    constraint { distinct_property = "${meta.rack}" }
    constraint {
      distinct_property = "${meta.row}"
      value             = 2
    }
    constraint {
      attribute = "${attr.kernel.version}"
      version   = ">= 5.4, < 7"
    }
    constraint {
      attribute = "${attr.nomad.version}"
      semver    = ">= 1.6.0-beta"
    }
    constraint {
      attribute = "${node.unique.name}"
      regexp    = "^web-\\d+$"
    }
    constraint {
      attribute    = "${meta.features}"
      set_contains = "ssd,avx"
    }

    affinity {
      attribute = "${attr.kernel.version}"
      version   = "> 6"
      weight    = -100
    }
    affinity {
      attribute = "${attr.nomad.version}"
      semver    = "> 1.0.0"
      weight    = "20"
    }
    affinity {
      attribute    = "${meta.features}"
      set_contains = "a"
    }
    affinity {
      attribute        = "${meta.features}"
      set_contains_all = "a,b"
    }
    affinity {
      attribute        = "${meta.features}"
      set_contains_any = "c,d"
    }
    spread {
      attribute = "${meta.rack}"
    }
  }

  group "oddities" {
    # A shorthand beats operator and value.
    constraint {
      attribute = "${meta.a}"
      operator  = "!="
      value     = "ignored"
      regexp    = "wins"
      version   = "1"
    }
    # In a constraint these four are accepted and have no effect.
    constraint {
      attribute        = "${meta.b}"
      set_contains_any = "x"
      set_contains_all = "y"
      is_set           = true
      is_not_set       = true
    }
    task "t" {
      constraint {
        attribute = "${node.class}"
        operator  = "set_contains_any"
        value     = "a,b"
      }
      affinity {
        attribute = "${node.class}"
        operator  = "!="
        value     = "spot"
        weight    = 10
      }
    }
  }
}

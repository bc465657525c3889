job "placement-scores" {
  type      = "batch"
  node_pool = "blue"

  affinity {
    attribute = "${meta.rack}"
    value     = "r2"
    weight    = 25
  }

  group "operator" {
    affinity {
      attribute = "${meta.rack}"
      operator  = "!="
      value     = "r2"
      weight    = 75
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "against" {
    affinity {
      attribute = "${meta.rack}"
      value     = "r1"
      weight    = -25
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "regexp" {
    affinity {
      attribute = "${meta.rack}"
      regexp    = "^r"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "version" {
    affinity {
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
    affinity {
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
    affinity {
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

  group "set_contains_all" {
    affinity {
      attribute        = "${meta.features}"
      set_contains_all = "a,d"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "set_contains_any" {
    affinity {
      attribute        = "${meta.features}"
      set_contains_any = "a,d"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }
    }
  }

  group "of-a-task" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      affinity {
        attribute = "${meta.rack}"
        value     = "r1"
        weight    = 100
      }
    }
  }
}

locals {
  groups = {
    raw_exec      = { driver = "raw_exec", cpu = 500, memory_max = 0 }
    exec          = { driver = "exec", cpu = 2000, memory_max = 0 }
    raw_exec-more = { driver = "raw_exec", cpu = 500, memory_max = 128 }
    exec-more     = { driver = "exec", cpu = 500, memory_max = 128 }
  }
}

job "tasks-limits" {
  dynamic "group" {
    for_each = local.groups
    labels   = [group.key]

    content {
      task "main" {
        driver = group.value.driver

        config {
          command = "/bin/sleep"
          args    = ["600"]
        }

        resources {
          cpu        = group.value.cpu
          memory     = 64
          memory_max = group.value.memory_max
        }
      }
    }
  }

  group "cores" {
    task "main" {
      driver = "exec"

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }

      resources {
        cores = 1
      }
    }
  }
}

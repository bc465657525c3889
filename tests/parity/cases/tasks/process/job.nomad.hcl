job "tasks-process" {
  group "raw_exec" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }
  }

  group "raw_exec-options" {
    task "main" {
      driver = "raw_exec"
      user   = "daemon"

      config {
        command       = "/bin/sleep"
        args          = ["600"]
        work_dir      = "/run/parity"
        oom_score_adj = 500
      }
    }
  }

  group "exec" {
    task "main" {
      driver = "exec"

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }
  }

  group "exec-options" {
    task "main" {
      driver = "exec"
      user   = "daemon"

      config {
        command  = "/bin/sleep"
        args     = ["600"]
        work_dir = "/local"
        ipc_mode = "host"
        cap_drop = ["all"]
        cap_add  = ["net_bind_service", "CAP_CHOWN"]
      }
    }
  }

  group "exec-host-pids" {
    task "main" {
      driver = "exec"

      config {
        command  = "/bin/sleep"
        args     = ["600"]
        pid_mode = "host"
        cap_drop = ["all"]
      }
    }
  }
}

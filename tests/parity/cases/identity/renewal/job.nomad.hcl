locals {
  script = <<-SCRIPT
    trap 'echo "$(cat secrets/nomad_short.jwt)" >> local/signals' HUP
    echo "$NOMAD_TOKEN_short" >> local/starts
    while :; do sleep 0.1; done
  SCRIPT
}

job "identity-renewal" {
  group "group" {
    # A renewal that counted as a failure would end its task.
    restart {
      attempts = 0
    }

    task "noop" {
      driver = "raw_exec"

      identity {
        name        = "short"
        aud         = ["one.test"]
        ttl         = "4s"
        env         = true
        file        = true
        change_mode = "noop"
      }

      config {
        command = "/bin/sh"
        args    = ["-c", local.script]
      }
    }

    task "restart" {
      driver = "raw_exec"

      identity {
        name        = "short"
        aud         = ["one.test"]
        ttl         = "4s"
        env         = true
        file        = true
        change_mode = "restart"
      }

      config {
        command = "/bin/sh"
        args    = ["-c", local.script]
      }
    }

    task "signal" {
      driver = "raw_exec"

      identity {
        name          = "short"
        aud           = ["one.test"]
        ttl           = "4s"
        env           = true
        file          = true
        change_mode   = "signal"
        change_signal = "SIGHUP"
      }

      config {
        command = "/bin/sh"
        args    = ["-c", local.script]
      }
    }
  }
}

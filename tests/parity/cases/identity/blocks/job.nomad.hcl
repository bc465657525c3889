job "identity-blocks" {
  type = "batch"

  # It is only stored, and never runs.
  parameterized {}

  group "group" {
    task "none" {
      driver = "raw_exec"

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }

    task "empty" {
      driver = "raw_exec"

      identity {}

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }

    task "default" {
      driver = "raw_exec"

      identity {
        name     = "default"
        aud      = ["ignored.test"]
        env      = true
        file     = true
        filepath = "local/token"
      }

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }

    task "named" {
      driver = "raw_exec"

      identity {
        name          = "full"
        aud           = ["one.test", "two.test"]
        ttl           = "1h30m"
        env           = true
        file          = true
        filepath      = "local/full.jwt"
        change_mode   = "signal"
        change_signal = "sighup"
        service_name  = "web"
      }

      identity {
        name = "bare"
      }

      service {
        provider = "nomad"
        name     = "identity-blocks"

        identity {
          name = "listed"
          aud  = ["catalog.test"]
          ttl  = "1h"
        }
      }

      secret "plain" {
        provider = "nomad"
        path     = "identity-blocks/plain"
      }

      secret "far" {
        provider = "nomad"
        path     = "identity-blocks/far"

        config {
          namespace = "far"
        }
      }

      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }
  }
}

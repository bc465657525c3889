job "identity-secrets-no-key" {
  type = "batch"

  reschedule {
    attempts = 0
  }

  group "group" {
    restart {
      attempts = 0
    }

    task "main" {
      driver = "raw_exec"

      secret "db" {
        provider = "nomad"
        path     = "identity-secrets/db"
      }

      config {
        command = "/bin/echo"
        args    = ["${secret.db.absent}"]
      }
    }
  }
}

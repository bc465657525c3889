job "identity-secrets" {
  secret "of_job" {
    provider = "nomad"
    path     = "identity-secrets/job"
  }

  group "group" {
    secret "of_group" {
      provider = "nomad"
      path     = "identity-secrets/group"
    }

    task "main" {
      driver = "raw_exec"

      env {
        S_LEVELS = "${secret.of_job.level} ${secret.of_group.level}"
      }

      config {
        command = "/bin/sh"
        args    = ["-c", "echo $S_LEVELS > local/levels; exec sleep 600"]
      }
    }
  }
}

job "folders" {
  type = "batch"

  group "main" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args    = ["-c", "printenv NOMAD_ALLOC_DIR NOMAD_TASK_DIR NOMAD_SECRETS_DIR; pwd"]
      }
    }
  }
}

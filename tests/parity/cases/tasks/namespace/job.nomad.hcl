job "tasks-namespace" {
  namespace = "tasks-namespace"
  type      = "batch"

  task "main" {
    driver = "raw_exec"

    config {
      command = "/bin/echo"
      args    = ["${NOMAD_NAMESPACE}", "${NOMAD_GROUP_NAME}", "${NOMAD_ALLOC_NAME}"]
    }
  }
}

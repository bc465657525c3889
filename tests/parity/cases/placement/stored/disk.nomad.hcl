job "placement-stored-disk" {
  node_pool = "blue"

  group "group" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      resources {
        disk = 100
      }
    }
  }
}

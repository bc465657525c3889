job "placement-room-all-at-once" {
  all_at_once = true
  node_pool   = "blue"

  group "group" {
    count = 3

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      resources {
        memory = 40000
      }
    }
  }
}

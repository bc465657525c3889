job "plain" {
  type = "batch"

  group "plain" {
    task "docker" {
      driver = "docker"
      config {
        image = "any"
      }
    }

    task "exec" {
      driver = "exec"
      config {
        command = "any"
      }
    }

    task "raw_exec" {
      driver = "raw_exec"
      config {
        command = "any"
      }
    }
  }
}

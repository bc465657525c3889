variable "pipelines" {
  type = list(string)
}

job "sockaddr" {
  type = "batch"

  group "main" {
    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/true"
      }

      template {
        data        = join("", [for each in var.pipelines : "{{ sockaddr `${each}` }}\n"])
        destination = "local/answers"
      }
    }
  }
}

variable "megabytes" {
  type = number
}

job "logs-change" {
  group "group" {
    update {
      min_healthy_time = "100ms"
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args = ["-c", <<-EOT
          until [ -e write ]; do sleep 0.1; done
          head -c 1500000 /dev/zero
          exec sleep 600
        EOT
        ]
      }

      logs {
        max_file_size = var.megabytes
      }
    }
  }
}

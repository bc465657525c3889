variable "release" {
  default = "1"
}

job "lifecycle-sticky-disk" {
  update {
    max_parallel = 0
  }

  dynamic "group" {
    for_each = ["neither", "sticky", "migrate"]
    labels   = [group.value]

    content {
      ephemeral_disk {
        sticky  = group.value == "sticky"
        migrate = group.value == "migrate"
      }

      task "main" {
        driver = "raw_exec"

        config {
          command = "/bin/sh"
          args = ["-c", <<-EOT
            for folder in . local secrets tmp ../alloc ../alloc/data ../alloc/tmp; do
              echo ${var.release} >> $folder/releases
            done
            echo ready
            exec sleep 600
          EOT
          ]
        }
      }
    }
  }
}

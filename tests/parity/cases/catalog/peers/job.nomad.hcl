job "catalog-peers" {
  group "peer" {
    count = 2

    update {
      max_parallel      = 2
      min_healthy_time  = "1s"
      healthy_deadline  = "40s"
      progress_deadline = "41s"
    }

    network {
      port "peer" {}
    }

    service {
      name     = "catalog-peers"
      provider = "nomad"
      port     = "peer"

      check {
        type     = "tcp"
        interval = "1s"
        timeout  = "1s"
      }
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args = ["-c", <<-EOT
          until [ $(grep -c : local/peers) -ge 2 ]; do sleep 0.1; done
          exec busybox httpd -f -p $NOMAD_ADDR_peer
        EOT
        ]
      }

      template {
        destination = "local/peers"
        change_mode = "noop"
        data        = "{{ range nomadService \"catalog-peers\" }}{{ .Address }}:{{ .Port }}\n{{ end }}"
      }
    }
  }
}

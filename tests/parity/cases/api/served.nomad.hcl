job "served" {
  update {
    min_healthy_time = "10ms"
  }

  group "web" {
    network {
      port "http" {}
    }

    service {
      name     = "served"
      provider = "nomad"
      port     = "http"
      tags     = ["a", "b"]

      check {
        name     = "alive"
        type     = "tcp"
        interval = "1s"
        timeout  = "1s"
      }
    }

    task "main" {
      driver = "raw_exec"

      config {
        command = "/usr/bin/perl"
        args = [
          "-MIO::Socket::INET", "-e",
          "$s = IO::Socket::INET->new(LocalAddr => $ARGV[0], Listen => 9); 1 while $s->accept",
          "${NOMAD_ADDR_http}",
        ]
      }
    }
  }
}

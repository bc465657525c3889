# Run it:   drover job run FILE
# Watch it: drover alloc logs -f -job hello
# Stop it:  drover job stop hello

variable "greeting" {
  type    = string
  default = "Hello"
}

job "hello" {
  group "greeters" {
    count = 1

    # `job run` returns once the task has stayed up for this long. The default is 10s.
    update {
      min_healthy_time = "1s"
    }

    network {
      port "http" {}
    }

    task "greet" {
      driver = "raw_exec"

      # At a stop, the task gets SIGINT and then this long before SIGKILL. The node's
      # max_kill_timeout (30s unless raised) caps it.
      kill_timeout = "10s"

      config {
        command = "/bin/sh"
        args    = ["local/greet.sh"]
      }

      env {
        GREETING = var.greeting
      }

      template {
        destination = "local/greet.sh"
        data        = <<-EOT
          trap 'echo Goodbye; exit 0' INT
          while true; do
            echo "$GREETING from {{ env "NOMAD_ALLOC_NAME" }}, which has port $NOMAD_PORT_http"
            sleep 5 &
            wait
          done
        EOT
      }

      resources {
        cpu    = 50 # MHz
        memory = 32 # MB
      }
    }
  }
}

job "identity-secrets-places" {
  group "group" {
    task "main" {
      driver = "raw_exec"

      secret "db" {
        provider = "nomad"
        path     = "identity-secrets/db"

        config {
          namespace = "default"
        }
      }

      env = {
        S_WHOLE   = "${secret.db.user}"
        S_INSIDE  = "db://${secret.db.user}:${secret.db.password}@host"
        S_DOTTED  = "${secret.db.tls.mode}"
        S_NO_KEY  = "${secret.db.absent}"
        S_NO_NAME = "${secret.absent.user}"
      }

      meta {
        user = "${secret.db.user}"
      }

      service {
        provider = "nomad"
        name     = "identity-secrets"
        tags     = ["${secret.db.user}"]
      }

      artifact {
        source      = "http://127.0.0.1:4646/v1/${secret.db.route}"
        destination = "local/fetched"
        mode        = "file"
      }

      template {
        destination = "local/rendered"
        data        = "[{{ env \"S_WHOLE\" }}] [{{ env \"secret.db.user\" }}] $${secret.db.user}"
      }

      config {
        command = "${secret.db.shell}"
        args = [
          "-c", "cat /proc/$$/environ > local/env; echo \"$1\" >> local/starts; exec sleep 600",
          "sh", "${secret.db.user}",
        ]
      }
    }
  }
}

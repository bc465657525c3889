job "vault-secret-block-inherited" {
  type = "batch"

  vault {
    role = "vault-secret-block"
  }

  secret "job" {
    provider = "vault"
    path     = "kv/vault-secret-block/a"
  }

  group "group" {
    secret "group" {
      provider = "vault"
      path     = "secret/data/vault-secret-block/a"
      config {
        engine = "kv_v2"
      }
    }

    task "main" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", "echo '${secret.job.text}, ${secret.group.text}' > local/out"]
      }
    }
  }
}

job "vault-secret-block" {
  type = "batch"

  vault {
    role = "vault-secret-block"
  }

  group "group" {
    task "main" {
      driver = "raw_exec"

      secret "one" {
        provider = "vault"
        path     = "kv/vault-secret-block/a"
      }

      secret "two" {
        provider = "vault"
        path     = "secret/data/vault-secret-block/a"
        config {
          engine = "kv_v2"
        }
      }

      secret "short" {
        provider = "vault"
        path     = "secret/vault-secret-block/a"
        config {
          engine = "kv_v2"
        }
      }

      secret "named" {
        provider = "vault"
        path     = "kv/vault-secret-block/a"
        config {
          engine = "kv"
        }
      }

      secret "wrapped" {
        provider = "vault"
        path     = "secret/data/vault-secret-block/a"
      }

      env {
        SEEN_ONE     = "${secret.one.text}"
        SEEN_TWO     = "${secret.two.text}"
        SEEN_SHORT   = "${secret.short.text}"
        SEEN_NAMED   = "${secret.named.text}"
        SEEN_TYPES   = "${secret.one.big} ${secret.one.yes} ${secret.one.list} ${secret.one.map}"
        SEEN_WRAPPED = "${secret.wrapped.data}"
        SEEN_ABSENT  = "${secret.one.absent}"
      }

      config {
        command = "/bin/sh"
        args    = ["-c", "env -0 > local/env; printf %s \"$0\" > local/out", "${secret.two.text}"]
      }
    }
  }
}

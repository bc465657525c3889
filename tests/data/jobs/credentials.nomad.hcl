# The nearest vault block wins whole. Secrets add up.
job "credentials" {
  vault {
    role      = "job"
    namespace = "outer"
  }
  secret "shared" {
    provider = "nomad"
    path     = "jobs/shared"
    config {
      namespace = "default"
    }
  }

  group "own" {
    vault {
      role = "group"
    }
    secret "team" {
      provider = "plugin"
      path     = "team"
      env {
        RETRIES = 3
      }
    }
    task "inherits" {}
  }

  group "other" {
    task "inherits" {
      identity {
        name = "only-named"
      }
    }
    task "overrides" {
      vault {
        role                   = "task"
        cluster                = "second"
        env                    = false
        disable_file           = true
        allow_token_expiration = true
        change_mode            = "signal"
        change_signal          = "SIGUSR1"
      }
      consul {
        namespace = "apps"
        cluster   = "second"
        partition = "east"
      }
      identity {
        name          = "cloud"
        aud           = ["example.com"]
        env           = true
        file          = true
        filepath      = "local/token"
        ttl           = "15m"
        change_mode   = "signal"
        change_signal = "SIGHUP"
        service_name  = "api"
      }
      identity {
        env = true
      }
    }
  }

  task "lone" {
    secret "own" {
      provider = "vault"
      path     = "kv/lone"
    }
  }
}

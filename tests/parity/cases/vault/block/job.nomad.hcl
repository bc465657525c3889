job "vault-block" {
  datacenters = ["nowhere"]

  vault {
    role = "of-the-job"
    env  = false
  }

  group "inherits" {
    task "main" {
      driver = "raw_exec"
      config { command = "/bin/true" }
    }
  }

  group "overrides" {
    vault {
      disable_file = true
    }

    task "of-the-group" {
      driver = "raw_exec"
      config { command = "/bin/true" }
    }

    task "empty" {
      driver = "raw_exec"
      config { command = "/bin/true" }
      vault {}
    }

    task "full" {
      driver = "raw_exec"
      config { command = "/bin/true" }
      vault {
        role                   = "of-the-task"
        cluster                = "default"
        namespace              = ""
        env                    = true
        disable_file           = false
        change_mode            = "signal"
        change_signal          = "sigusr1"
        allow_token_expiration = true
        policies               = ["ignored"]
      }
      identity {
        name = "vault_default"
        aud  = ["elsewhere"]
        ttl  = "5m"
      }
    }
  }
}

job "identity-tokens" {
  group "group" {
    task "none" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args    = ["-c", "cat /proc/$$/environ > local/new; mv local/new local/env; exec sleep 600"]
      }
    }

    task "main" {
      driver = "raw_exec"

      identity {
        env  = true
        file = true
      }

      identity {
        name = "one"
        aud  = ["one.test"]
        ttl  = "1h"
        env  = true
        file = true
      }

      identity {
        name = "two-b"
        aud  = ["one.test", "two.test"]
        env  = true
      }

      identity {
        name     = "moved"
        file     = true
        filepath = "local/moved.jwt"
      }

      identity {
        name = "unused"
        aud  = ["one.test"]
      }

      template {
        destination = "local/rendered"
        data        = "{{ env \"NOMAD_TOKEN_one\" }}"
      }

      config {
        command = "/bin/sh"
        args    = ["-c", "cat /proc/$$/environ > local/new; mv local/new local/env; exec sleep 600"]
      }
    }

    task "user" {
      driver = "raw_exec"
      user   = "nobody"

      identity {
        aud      = ["ignored.test"]
        file     = true
        filepath = "/local/default.jwt"
      }

      identity {
        name = "one"
        aud  = ["one.test"]
        file = true
      }

      config {
        command = "/bin/sh"
        args    = ["-c", "cat /proc/$$/environ > local/new; mv local/new local/env; exec sleep 600"]
      }
    }

    task "exec" {
      driver = "exec"

      identity {
        name = "one"
        aud  = ["one.test"]
        env  = true
        file = true
      }

      config {
        command = "/bin/sh"
        args = [
          "-c", <<-SCRIPT
            cp secrets/nomad_one.jwt local/copy
            test -w secrets/api.sock && echo writable > local/socket
            cat /proc/$$/environ > local/new; mv local/new local/env; exec sleep 600
          SCRIPT
        ]
      }
    }
  }
}

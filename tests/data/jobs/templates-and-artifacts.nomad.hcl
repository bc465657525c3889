job "files" {
  task "t" {
    template {
      source               = "local/in.tpl"
      destination          = "local/out"
      change_mode          = "signal"
      change_signal        = "sighup"
      splay                = "20s"
      perms                = "600"
      uid                  = 1000
      gid                  = 0
      left_delimiter       = "[["
      right_delimiter      = "]]"
      env                  = true
      once                 = true
      error_on_missing_key = true
      wait {
        min = "2s"
        max = "8s"
      }
    }
    template {
      data        = "{{ env \"NOMAD_DC\" }}"
      destination = "${NOMAD_SECRETS_DIR}/dc"
      change_mode = "script"
      change_script {
        command       = "/bin/reload"
        args          = ["-q"]
        timeout       = "12s"
        fail_on_error = true
      }
    }
    template {
      destination = "local/no-signal-named"
      change_mode = "signal"
      splay       = 0
      wait {
        min = "1s"
      }
    }

    artifact {
      source      = "https://example.com/app.tgz"
      destination = "local/app"
      mode        = "dir"
      insecure    = true
      chown       = true
      options {
        checksum = "md5:0123456789abcdef0123456789abcdef"
        archive  = false
        depth    = 1
      }
      headers {
        User-Agent = "job/${NOMAD_JOB_ID}"
      }
    }
    artifact {
      source = "https://example.com/plain"
    }
    artifact {
      source = "https://example.com/dir/tool.bin?v=2"
      mode   = "file"
    }
  }
}

locals {
  # Each writes about two and a half files.
  line_lengths = [100, 1000, 10000, 200000]

  # These fill a file to its last 32 KiB, and then write lines one at a time.
  last_lines = { fits-exactly = "30000 2768", one-byte-over = "30000 2769" }

  line = "line() { head -c $(($1 - 1)) /dev/zero | tr '\\0' x; echo; }"
  scripts = merge(
    { no-line-end = "head -c 2500000 /dev/zero | tr '\\0' x > out; cat out" },
    { for n in local.line_lengths : "lines-of-${n}" => <<-EOT
      head -c ${floor(2500000 / n) * (n - 1)} /dev/zero | tr '\0' x | fold -b -w ${n - 1} > out
      echo >> out
      cat out
    EOT
    },
    { for name, lengths in local.last_lines : name => <<-EOT
      ${local.line}
      for n in 1015808 ${lengths}; do
        line $n > next
        cat next >> out
        cat next
        until [ $(cat ../alloc/logs/main.stdout.* | wc -c) = $(wc -c < out) ]; do sleep 0.1; done
      done
    EOT
    },
  )
}

job "logs-rotation" {
  type = "batch"

  dynamic "group" {
    for_each = local.scripts
    labels   = [group.key]

    content {
      task "main" {
        driver = "raw_exec"

        config {
          command = "/bin/sh"
          args    = ["-c", group.value]
        }

        logs {
          max_file_size = 1
        }
      }
    }
  }
}

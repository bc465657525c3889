# Three jobs each add up a part of the numbers from 1 to 3000. Once all have finished, a fourth adds
# up their sums. They share a folder, so use one node or a folder that all nodes mount.
#
# Run it:    drover jobset run -wait FILE
# Read it:   drover jobset logs report
# Delete it: drover jobset delete report

variable "folder" {
  type    = string
  default = "/tmp/drover-report"
}

jobset "report" {
  ttl = "1h" # How long its jobs and their logs stay after the verdict.

  # A failed job starts the whole set again, unless it is "publish".
  failure_policy {
    max_restarts = 2

    rule "fatal" {
      action = "FailJobSet"
      jobs   = ["publish"]
    }
  }

  job "extract" {
    replicas = 3

    group "extract" {
      task "add" {
        driver = "raw_exec"

        config {
          command = "/bin/sh"
          args = ["-ec", <<-EOT
            first=$((DROVER_RANK * 1000 + 1))
            last=$((first + 999))
            echo "Adding up $first to $last"
            mkdir -p "$FOLDER"
            seq $first $last | awk '{ sum += $1 } END { print sum }' > "$FOLDER/part-$DROVER_RANK"
          EOT
          ]
        }

        env {
          FOLDER = var.folder
        }

        resources {
          cpu    = 50 # MHz
          memory = 32 # MB
        }
      }
    }
  }

  job "publish" {
    depends_on "extract" {}

    group "publish" {
      task "total" {
        driver = "raw_exec"

        config {
          command = "/bin/sh"
          args = ["-ec", <<-EOT
            awk '{ sum += $1 } END { print "The total is", sum }' "$FOLDER"/part-[012]
          EOT
          ]
        }

        env {
          FOLDER = var.folder
        }

        resources {
          cpu    = 50
          memory = 32
        }
      }
    }
  }
}

# A reference that the file does not define becomes the text ${...}, for the client to fill in.
job "references" {
  meta = {
    "${node.class}" = "quoted key"
    (node.pool)     = "bare key"
  }

  task "t" {
    driver = raw_exec
    env {
      quoted      = "${NOMAD_ALLOC_ID}"
      bare        = NOMAD_ALLOC_ID
      attribute   = attr.unique.network.ip-address
      joined      = "${NOMAD_IP_http}:${NOMAD_PORT_my-port}"
      spaces      = "${ node.class }/${node.pool }"
      stripped    = "a ${~ node.class ~} b"
      index       = "${meta["a.b"]} ${list[0].x} ${list.0}"
      environment = "${env["HOME"]}"
      secret      = "${secret.db.password}"
      escaped     = "$${var.x} $${A:-b} %%{ if }"
      shell       = "$HOME $(date) $$ 100%"
      function    = upper("${node.class}")
      argument    = format("%s:%d", NOMAD_IP_http, 80)
      encoded     = jsonencode({ dir = NOMAD_TASK_DIR })
      chosen      = true ? node.class : node.pool
      compared    = node.class == "a"
      tried       = try(node.class, "unused")
      shadowed    = join(",", [for node in [{ class = "x" }] : "${node.class}${meta.y}"])
    }
    config {
      args = [NOMAD_TASK_DIR, "${NOMAD_TASK_DIR}/run"]
      labels {
        alloc = NOMAD_ALLOC_ID
      }
    }
    template {
      data = <<EOT
dir=${NOMAD_ALLOC_DIR}
port={{ env "NOMAD_PORT_http" }} ${ attr.cpu.arch } $${literal}
EOT
    }
  }
}

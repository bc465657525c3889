# A node. It dials the servers, so they need no open port on it. See docs/servers.md.
# For pods and the cluster network, open UDP port 4649 to the other nodes. See docs/networks.md.

data_dir = "/var/lib/drover"

# In case the package's agent.hcl is still in the same folder.
server {
  enabled = false
}

client {
  enabled = true
  servers = ["10.0.0.1", "10.0.0.2", "10.0.0.3"]
}

tls {
  http      = true
  rpc       = true
  ca_file   = "/etc/drover/nomad-agent-ca.pem"
  cert_file = "/etc/drover/global-client-nomad.pem"
  key_file  = "/etc/drover/global-client-nomad-key.pem"
}

acl {
  enabled = true
}

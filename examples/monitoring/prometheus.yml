# Scrapes the cluster of examples/production, which has TLS and ACLs. See docs/monitoring.md.

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: drover
    scrape_interval: 30s
    metrics_path: /v1/metrics
    params:
      format: [prometheus]
    authorization:
      credentials_file: /etc/prometheus/drover/token
    scheme: https
    tls_config:
      ca_file: /etc/prometheus/drover/nomad-agent-ca.pem
      server_name: localhost  # Every certificate from `drover tls` has this name.
    static_configs:
      - targets: ["10.0.0.1:4646", "10.0.0.2:4646", "10.0.0.3:4646"]

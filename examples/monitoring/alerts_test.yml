# Run with: promtool test rules alerts_test.yml
# Each test has one sample a minute, and lists all that fires before and after its trouble.

rule_files:
  - alerts.yml

tests:
  - name: a change of leader is no outage, but having none is
    interval: 1m
    input_series:
      - {series: 'drover_leader{instance="a"}', values: 1x4 0x15}
      - {series: 'drover_leader{instance="b"}', values: 0x5 1x4 0x9}
    promql_expr_test:
      - &quiet_at_7m
        expr: &firing ALERTS{alertstate="firing"}
        eval_time: 7m
        exp_samples: []
      - expr: &names count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 13m
        exp_samples: [{labels: '{alertname="DroverHasNoLeader"}', value: 1}]

  - name: no server answers at all
    interval: 1m
    input_series:
      - {series: 'up{job="drover",instance="a"}', values: 0x10}
      - {series: 'up{job="other",instance="b"}', values: 0x10}
    promql_expr_test:
      - expr: *names
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="DroverHasNoLeader"}', value: 1}
          - {labels: '{alertname="DroverAgentIsAway"}', value: 1}

  - name: a node is cut off, first briefly
    interval: 1m
    input_series:
      - &leader {series: 'drover_leader{instance="a"}', values: 1x60}
      - {series: 'drover_node_connected{instance="n"}', values: 1x3 0x3 1 0x10}
    promql_expr_test:
      - *quiet_at_7m
      - expr: *names
        eval_time: 14m
        exp_samples: [{labels: '{alertname="DroverAgentIsAway"}', value: 1}]

  - name: a held zone is named, and stays one alert through a change of leader
    interval: 1m
    input_series:
      - *leader
      - {series: 'drover_zone_held{instance="a",zone="dc1/a"}', values: 0x7 1x2 stale}
      - {series: 'drover_zone_held{instance="b",zone="dc1/a"}', values: _x11 1x5}
      - {series: 'drover_zone_held{instance="b",zone="dc1/b"}', values: _x11 0x5}
    promql_expr_test:
      - *quiet_at_7m
    alert_rule_test:
      - alertname: DroverZoneIsHeld
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: page, zone: dc1/a}
            exp_annotations:
              summary: So much of dc1/a is unhealthy that its work is not being replaced.
              next: drover zone status

  - name: waits that do not end
    interval: 1m
    input_series:
      - *leader
      - {series: drover_held_after_restore, values: 1x40}
      - {series: 'drover_waiting{reason="no-capacity"}', values: 2x40}
      - {series: 'drover_waiting{reason="constraint"}', values: 0x40}
      - {series: 'drover_waiting{reason="scheduled"}', values: 9x40}
      - {series: 'drover_waiting{reason="budget"}', values: 1x40}
      - {series: 'drover_waiting{reason="failed"}', values: 0x9 1x30}
    promql_expr_test:
      - *quiet_at_7m
      - expr: *names
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="DroverRestoreIsHeld"}', value: 1}
          - {labels: '{alertname="DroverWorkCannotBePlaced"}', value: 1}
          - {labels: '{alertname="DroverBudgetBlocksAMove"}', value: 1}
          - {labels: '{alertname="DroverHasGivenUp"}', value: 1}

  - name: one bad stop of each kind, after a server's restart has reset its counters
    interval: 1m
    input_series:
      - *leader
      - {series: drover_forced_kills_total, values: 5x3 0x5 1x30}
      - {series: drover_budget_overrides_total, values: 5x3 0x5 1x30}
      - {series: 'drover_outcomes_total{outcome="lost"}', values: 5x3 0x5 1x30}
      - {series: 'drover_outcomes_total{outcome="succeeded"}', values: 0+9x40}
    promql_expr_test:
      - *quiet_at_7m
      - expr: *names
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="DroverTasksWereKilled"}', value: 1}
          - {labels: '{alertname="DroverBudgetWasOverridden"}', value: 1}
          - {labels: '{alertname="DroverWorkWasLost"}', value: 1}
      - {expr: *firing, eval_time: 30m, exp_samples: []}

  - name: restarts, first in one burst and then without end
    interval: 1m
    input_series:
      - *leader
      - {series: drover_task_restarts_total, values: 0x2 8x20 10+2x35}
    promql_expr_test:
      - {expr: *firing, eval_time: 22m, exp_samples: []}
      - expr: *names
        eval_time: 50m
        exp_samples: [{labels: '{alertname="DroverTasksKeepRestarting"}', value: 1}]

  - name: commits become slow
    interval: 1m
    input_series:
      - *leader
      - {series: 'drover_commit_seconds_bucket{le="1"}', values: 0+100x15 1590+90x20}
      - {series: 'drover_commit_seconds_bucket{le="2.5"}', values: 0+100x36}
      - {series: 'drover_commit_seconds_bucket{le="+Inf"}', values: 0+100x36}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - expr: *names
        eval_time: 30m
        exp_samples: [{labels: '{alertname="DroverCommitsAreSlow"}', value: 1}]

  - name: the CPU fills up while memory is free
    interval: 1m
    input_series:
      - *leader
      - {series: 'drover_capacity_cpu_hertz{part="total"}', values: 100x60}
      - {series: 'drover_capacity_cpu_hertz{part="allotted"}', values: 90x9 95x50}
      - {series: 'drover_capacity_memory_bytes{part="total"}', values: 100x60}
      - {series: 'drover_capacity_memory_bytes{part="allotted"}', values: 10x60}
    promql_expr_test:
      - {expr: *firing, eval_time: 35m, exp_samples: []}
      - expr: *names
        eval_time: 40m
        exp_samples: [{labels: '{alertname="DroverIsNearlyFull"}', value: 1}]

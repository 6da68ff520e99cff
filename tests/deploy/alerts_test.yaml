# For `promtool test rules`, beside the rules of the release connote in the namespace words.
rule_files: [alerts.yaml]
tests:
  - name: one replica is enough, and a service with no targets is down
    interval: 1m
    input_series:
      - series: 'up{namespace="words", release="connote", component="gateway", pod="a"}'
        values: 1x40
      - series: 'up{namespace="words", release="connote", component="gateway", pod="b"}'
        values: 0x40
      - series: 'up{namespace="words", release="connote", component="extractor"}'
        values: 1x20 stale
      - series: 'up{namespace="words", release="connote", component="predictor"}'
        values: 1x40
      - series: 'up{namespace="words", release="connote", component="debias"}'
        values: 1x40
    alert_rule_test:
      - {alertname: ConnoteServiceDown, eval_time: 24m}
      - alertname: ConnoteServiceDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: {namespace: words, release: connote, component: extractor, severity: critical}
            exp_annotations:
              summary: No replica of the extractor service answers Prometheus.

  - name: a model that takes half an hour to load
    interval: 1m
    input_series:
      - series: 'up{namespace="words", release="connote", component="predictor"}'
        values: 1x40
      - series: 'connote_model_info{namespace="words", release="connote", component="predictor"}'
        values: _x30 1x10
    alert_rule_test:
      - {alertname: ConnoteModelNotLoaded, eval_time: 10m}
      - alertname: ConnoteModelNotLoaded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {namespace: words, release: connote, severity: critical}
            exp_annotations:
              summary: The predictor is running, but no replica has loaded its model.
      - {alertname: ConnoteModelNotLoaded, eval_time: 35m}

  - name: server errors count, and clients' errors and probes do not
    interval: 1m
    input_series:
      - series: 'connote_http_requests_total{namespace="words", release="connote", component="gateway", route="/v1/scores", status="200"}'
        values: 0+40x40
      - series: 'connote_http_requests_total{namespace="words", release="connote", component="gateway", route="/v1/scores", status="422"}'
        values: 0+40x40
      - series: 'connote_http_requests_total{namespace="words", release="connote", component="gateway", route="/readyz", status="503"}'
        values: 0+60x40
      - series: 'connote_http_requests_total{namespace="words", release="connote", component="gateway", route="/v1/scores", status="503"}'
        values: 0x20 20+20x19
    alert_rule_test:
      - {alertname: ConnoteRequestsFailing, eval_time: 20m}
      - alertname: ConnoteRequestsFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {namespace: words, release: connote, severity: critical}
            exp_annotations:
              summary: 20% of API requests end in a server error.

  - name: items that fail for want of a service, and not for being bad
    interval: 1m
    input_series:
      - series: 'connote_errors_total{namespace="words", release="connote", component="gateway", scope="item", code="too_long"}'
        values: 0+9x40
      - series: 'connote_errors_total{namespace="words", release="connote", component="gateway", scope="item", code="unavailable"}'
        values: 0x20 1+1x19
    alert_rule_test:
      - {alertname: ConnoteItemsFailing, eval_time: 20m}
      - alertname: ConnoteItemsFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {namespace: words, release: connote, severity: warning}
            exp_annotations:
              summary: Items are failing inside replies whose status is 200, because a service is unavailable.

  - name: a full queue is overload, and a rate limit is not
    interval: 1m
    input_series:
      - series: 'connote_http_requests_total{namespace="words", release="connote", component="gateway", route="/v1/scores"}'
        values: 0+100x40
      - series: 'connote_errors_total{namespace="words", release="connote", component="gateway", scope="request", code="rate_limited"}'
        values: 0+50x40
      - series: 'connote_errors_total{namespace="words", release="connote", component="gateway", scope="request", code="overloaded"}'
        values: 0x20 10+10x19
    alert_rule_test:
      - {alertname: ConnoteOverloaded, eval_time: 20m}
      - alertname: ConnoteOverloaded
        eval_time: 35m
        exp_alerts:
          - exp_labels: {namespace: words, release: connote, component: gateway, severity: warning}
            exp_annotations:
              summary: The gateway service refuses 10% of requests as overloaded.

  - name: waits grow
    interval: 1m
    input_series:
      - series: 'connote_queue_wait_seconds_bucket{namespace="words", release="connote", le="2.5"}'
        values: 0+100x20 2050+50x19
      - series: 'connote_queue_wait_seconds_bucket{namespace="words", release="connote", le="5.0"}'
        values: 0+100x40
      - series: 'connote_queue_wait_seconds_bucket{namespace="words", release="connote", le="+Inf"}'
        values: 0+100x40
    alert_rule_test:
      - {alertname: ConnoteQueueSlow, eval_time: 20m}
      - alertname: ConnoteQueueSlow
        eval_time: 35m
        exp_alerts:
          - exp_labels: {namespace: words, release: connote, severity: warning}
            exp_annotations:
              summary: One batch in twenty has waited over 2.5 seconds for the model.

  - name: one restart, and then more
    interval: 1m
    input_series:
      - series: 'process_start_time_seconds{namespace="words", release="connote", component="worker"}'
        values: 1x5 2x10 3x3 4x10
    alert_rule_test:
      - {alertname: ConnoteRestarting, eval_time: 15m}
      - alertname: ConnoteRestarting
        eval_time: 25m
        exp_alerts:
          - exp_labels: {namespace: words, release: connote, component: worker, severity: warning}
            exp_annotations:
              summary: A replica of the worker service has restarted 3 times in half an hour.

  - name: a blip in Redis, and then an outage
    interval: 1m
    input_series:
      - series: 'connote_redis_failures_total{namespace="words", release="connote", component="gateway"}'
        values: 0 0 3x18 4+9x19
    alert_rule_test:
      - {alertname: ConnoteRedisFailing, eval_time: 15m}
      - alertname: ConnoteRedisFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {namespace: words, release: connote, severity: warning}
            exp_annotations:
              summary: Calls to Redis are failing.

  - name: jobs wait behind a busy worker, which then goes
    interval: 1m
    input_series:
      - series: 'connote_debias_jobs_queued{namespace="words", release="connote", component="debias"}'
        values: 2x40
      - series: 'connote_debias_jobs_running{namespace="words", release="connote", component="worker"}'
        values: 1x20 stale
    alert_rule_test:
      - {alertname: ConnoteJobsWaiting, eval_time: 20m}
      - alertname: ConnoteJobsWaiting
        eval_time: 35m
        exp_alerts:
          - exp_labels: {namespace: words, release: connote, severity: warning}
            exp_annotations:
              summary: Debias jobs are queued, and no worker is running one.

  - name: one job fails, and then many
    interval: 1m
    input_series:
      - series: 'connote_debias_jobs_finished_total{namespace="words", release="connote", status="succeeded"}'
        values: 0x60
      - series: 'connote_debias_jobs_finished_total{namespace="words", release="connote", status="failed"}'
        values: 0x10 1x19 2+1x29
    alert_rule_test:
      - {alertname: ConnoteJobsFailing, eval_time: 25m}
      - alertname: ConnoteJobsFailing
        eval_time: 45m
        exp_alerts:
          - exp_labels: {namespace: words, release: connote, severity: warning}
            exp_annotations:
              summary: Most of the last hour's debias jobs failed.

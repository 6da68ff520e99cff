# The chart fills in the labels that pick out one release, and the component that holds its model.
# docs/operations.md says what to do about each alert.
- alert: ConnoteModelNotLoaded
  expr: |
    max by (namespace, release) (up{$series, component="$predictor"}) == 1
    unless on (namespace, release) connote_model_info{$series, component="$predictor"}
  for: 15m
  labels: {severity: critical}
  annotations:
    summary: The predictor is running, but no replica has loaded its model.

- alert: ConnoteRequestsFailing
  expr: |
    sum by (namespace, release) (rate(connote_http_requests_total{$series, component="gateway", route=~"/v1/.*", status=~"5.."}[5m]))
    / sum by (namespace, release) (rate(connote_http_requests_total{$series, component="gateway", route=~"/v1/.*"}[5m]))
    > 0.05
  for: 5m
  labels: {severity: critical}
  annotations:
    summary: "{{ $value | humanizePercentage }} of API requests end in a server error."

- alert: ConnoteItemsFailing
  expr: |
    sum by (namespace, release) (rate(connote_errors_total{$series, component="gateway", scope="item", code="unavailable"}[5m])) > 0
  for: 10m
  labels: {severity: warning}
  annotations:
    summary: Items are failing inside replies whose status is 200, because a service is unavailable.

- alert: ConnoteOverloaded
  expr: |
    sum by (namespace, release, component) (rate(connote_errors_total{$series, scope="request", code="overloaded"}[5m]))
    / sum by (namespace, release, component) (rate(connote_http_requests_total{$series, route=~"/v1/.*"}[5m]))
    > 0.01
  for: 10m
  labels: {severity: warning}
  annotations:
    summary: The {{ $labels.component }} service refuses {{ $value | humanizePercentage }} of requests as overloaded.

- alert: ConnoteQueueSlow
  expr: |
    histogram_quantile(0.95, sum by (namespace, release, le) (rate(connote_queue_wait_seconds_bucket{$series}[5m]))) > 2.5
  for: 10m
  labels: {severity: warning}
  annotations:
    summary: One batch in twenty has waited over 2.5 seconds for the model.

- alert: ConnoteRestarting
  expr: |
    max by (namespace, release, component) (changes(process_start_time_seconds{$series}[30m])) > 2
  labels: {severity: warning}
  annotations:
    summary: A replica of the {{ $labels.component }} service has restarted {{ $value }} times in half an hour.

- alert: ConnoteRedisFailing
  expr: |
    sum by (namespace, release) (rate(connote_redis_failures_total{$series}[5m])) > 0
  for: 10m
  labels: {severity: warning}
  annotations:
    summary: Calls to Redis are failing.

- alert: ConnoteJobsWaiting
  expr: |
    max by (namespace, release) (connote_debias_jobs_queued{$series}) > 0
    unless sum by (namespace, release) (connote_debias_jobs_running{$series}) > 0
  for: 10m
  labels: {severity: warning}
  annotations:
    summary: Debias jobs are queued, and no worker is running one.

- alert: ConnoteJobsFailing
  expr: |
    sum by (namespace, release) (increase(connote_debias_jobs_finished_total{$series, status="failed"}[1h]))
    / sum by (namespace, release) (increase(connote_debias_jobs_finished_total{$series, status!="cancelled"}[1h]))
    > 0.5
    and sum by (namespace, release) (increase(connote_debias_jobs_finished_total{$series, status="failed"}[1h])) > 2
  labels: {severity: warning}
  annotations:
    summary: Most of the last hour's debias jobs failed.

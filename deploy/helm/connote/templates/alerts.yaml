{{- if .Values.monitoring.alerts }}
{{- $series := include "connote.series" . }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- merge (include "connote.metadata" (list . "") | fromYaml) (pick .Values.monitoring "labels") | toYaml | nindent 2 }}
spec:
  groups:
    - name: connote
      rules:
        {{- /* The worker may be scaled to none, and ConnoteJobsWaiting speaks for it. */}}
        {{- range $name, $workload := omit (include "connote.workloads" . | fromJson) "worker" }}
        - alert: ConnoteServiceDown
          expr: absent(up{ {{- $series }}, component="{{ $name }}"} == 1)
          for: 5m
          labels:
            severity: {{ has $name (list "debias" "llm") | ternary "warning" "critical" }}
            namespace: {{ quote $.Release.Namespace }}
            release: {{ quote $.Release.Name }}
            component: {{ $name }}
          annotations:
            summary: No replica of the {{ $name }} service answers Prometheus.
        {{- end }}
        {{- $predictor := empty (include "connote.singlePod" .) | ternary "predictor" "gateway" }}
        {{- .Files.Get "files/alerts.yaml" | replace "$series" $series | replace "$predictor" $predictor | nindent 8 }}
{{- end }}

{{- if .Values.monitoring.serviceMonitor }}
{{- range $name, $workload := include "connote.workloads" . | fromJson }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- merge (include "connote.metadata" (list $ $name) | fromYaml) (pick $.Values.monitoring "labels") | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "connote.selector" (list $ $name) | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ $.Values.monitoring.interval }}
      relabelings:
        - {action: replace, targetLabel: release, replacement: {{ quote $.Release.Name }}}
        - {action: replace, targetLabel: component, replacement: {{ $name }}}
{{- end }}
{{- end }}

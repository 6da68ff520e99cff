{{- if .Values.monitoring.dashboard }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "connote.metadata" (list . "dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  connote.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}

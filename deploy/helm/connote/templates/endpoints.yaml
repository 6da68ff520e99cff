{{- if .Values.debias.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "connote.metadata" (list . "debias") | nindent 2 }}
data:
  endpoints.toml: {{ include "connote.endpoints" . | toJson }}
{{- end }}

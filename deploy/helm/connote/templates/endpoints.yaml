{{- if or .Values.debias.enabled (include "connote.extractorSets" (list . "CONNOTE_LLM_ENDPOINT")) }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "connote.metadata" (list . "debias") | nindent 2 }}
data:
  endpoints.toml: {{ include "connote.endpoints" . | toJson }}
{{- end }}

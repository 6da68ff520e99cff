{{- range $name, $workload := include "connote.workloads" . | fromJson }}
{{- if .disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "connote.metadata" (list $ $name) | nindent 2 }}
spec:
  maxUnavailable: {{ .disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "connote.selector" (list $ $name) | nindent 6 }}
{{- end }}
{{- end }}

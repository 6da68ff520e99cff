{{- range $name, $workload := include "connote.workloads" . | fromJson }}
{{- if .newClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "connote.metadata" (list $ $name) | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep # It may hold the only copy that an offline cluster has.
spec:
  accessModes: [{{ .cache.accessMode }}]
  {{- with .cache.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources: {requests: {storage: {{ .cache.size }}}}
{{- end }}
{{- end }}

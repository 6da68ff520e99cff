{{- range $name, $workload := include "connote.workloads" . | fromJson }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "connote.metadata" (list $ $name) | nindent 2 }}
spec:
  ports: [{name: http, port: 8000, targetPort: http, appProtocol: http}]
  selector:
    {{- include "connote.selector" (list $ $name) | nindent 4 }}
{{- end }}

{{- if include "connote.singlePod" . }}
{{- with .Values.singlePod.persistence }}
{{- if and .size (not .existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "connote.metadata" (list $ "state") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep # It holds the only copy of the prompts.
spec:
  accessModes: [ReadWriteOnce]
  {{- with .storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources: {requests: {storage: {{ .size }}}}
{{- end }}
{{- end }}
{{- end }}

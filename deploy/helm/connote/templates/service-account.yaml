apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "connote.metadata" (list . "") | nindent 2 }}
  {{- with .Values.serviceAccountAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
automountServiceAccountToken: false

{{- with include "connote.generated" . | fromJson }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "connote.metadata" (list $ "generated") | nindent 2 }}
data:
  {{- toYaml . | nindent 2 }}
{{- end }}

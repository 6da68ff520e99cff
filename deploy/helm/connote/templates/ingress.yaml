{{- with .Values.ingress }}
{{- if .enabled }}
{{- if or $.Values.gateway.allowUnauthenticated (not $.Values.secrets.apiKeys.name) }}
  {{- fail "the Ingress needs API keys: name their Secret in secrets.apiKeys.name, and leave gateway.allowUnauthenticated off" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "connote.metadata" (list $ "gateway") | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls: [{hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }}}]
  {{- end }}
  rules:
    - host: {{ required "the Ingress needs ingress.host" .host | quote }}
      http:
        # The metrics and the probes need no key, so they are left out. ingress-nginx refuses a dot in an Exact path.
        paths:
          {{- range $path, $type := dict "/" "Exact" "/static" "Prefix" "/docs" "Exact" "/openapi.json" "ImplementationSpecific" "/v1" "Prefix" }}
          - path: {{ $path }}
            pathType: {{ $type }}
            backend: {service: {name: {{ include "connote.name" $ }}-gateway, port: {name: http}}}
          {{- end }}
{{- end }}
{{- end }}

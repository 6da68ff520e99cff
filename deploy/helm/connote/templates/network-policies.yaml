{{- if .Values.networkPolicy.enabled }}
{{- $pods := include "connote.workloads" . | fromJson }}
{{- $_ := set $pods "test" (dict "calls" (list "gateway")) }}
{{- if include "connote.bundledRedis" . }}
  {{- $_ := set $pods "redis" (dict "calls" list) }}
{{- end }}
{{- range $name, $pod := $pods }}
{{- $callers := list }}
{{- range $caller, $other := $pods }}
  {{- if has $name .calls }}
    {{- $callers = append $callers (dict "podSelector" (dict "matchLabels" (include "connote.selector" (list $ $caller) | fromYaml))) }}
  {{- end }}
{{- end }}
{{- if and $.Values.monitoring.serviceMonitor .queue }}
  {{- $callers = concat $callers $.Values.networkPolicy.monitoringFrom }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "connote.metadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "connote.selector" (list $ $name) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- if $callers }}
  ingress:
    - ports: [{port: {{ eq $name "redis" | ternary 6379 8000 }}}]
      {{- if ne $name "gateway" }}
      from: {{ toJson $callers }}
      {{- else if $.Values.networkPolicy.gatewayFrom }}
      from: {{ concat $callers $.Values.networkPolicy.gatewayFrom | toJson }}
      {{- end }}
  {{- end }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- range .calls }}
    {{- if hasKey $pods . }}
    - ports: [{port: {{ eq . "redis" | ternary 6379 8000 }}}]
      to:
        - podSelector:
            matchLabels:
              {{- include "connote.selector" (list $ .) | nindent 14 }}
    {{- end }}
    {{- end }}
    {{- range concat (.egress | default list) (and .outside $.Values.networkPolicy.outside | default list) }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}

{{/* Short enough for the longest suffix, and for the hash that a StatefulSet adds. */}}
{{- define "connote.name" -}}
{{- $name := contains "connote" .Release.Name | ternary .Release.Name (print .Release.Name "-connote") }}
{{- .Values.fullnameOverride | default $name | trunc 46 | trimSuffix "-" }}
{{- end }}

{{/* These two give "true" or nothing. `helm upgrade --reuse-values` from an older chart has no singlePod at all. */}}
{{- define "connote.singlePod" -}}
{{- if (.Values.singlePod).enabled }}true{{ end }}
{{- end }}

{{- define "connote.bundledRedis" -}}
{{- if not (or .Values.secrets.redisUrl.name (include "connote.singlePod" .)) }}true{{ end }}
{{- end }}

{{/* These three take (list $ COMPONENT). An empty component stands for the whole release. */}}
{{- define "connote.selector" -}}
app.kubernetes.io/name: connote
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "connote.labels" -}}
{{- $ := first . -}}
{{ include "connote.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
helm.sh/chart: connote-{{ $.Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "connote.metadata" -}}
{{- $ := first . -}}
name: {{ include "connote.name" $ }}{{ with last . }}-{{ . }}{{ end }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "connote.labels" . | nindent 2 }}
{{- end }}

{{/* The labels by which a query finds this release's series. The ServiceMonitor adds them. */}}
{{- define "connote.series" -}}
namespace="{{ .Release.Namespace }}", release="{{ .Release.Name }}"
{{- end }}

{{/* What every pod has. Takes (list $ WORKLOAD). */}}
{{- define "connote.pod" -}}
{{- $ := first . -}}
serviceAccountName: {{ include "connote.name" $ }}
automountServiceAccountToken: false
# Kubernetes would otherwise inject variables such as CONNOTE_PORT.
enableServiceLinks: false
securityContext: {{ toJson $.Values.podSecurityContext }}
{{- with $.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field, $value := pick (last .) "nodeSelector" "tolerations" "affinity" "runtimeClassName" "priorityClassName" }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{/* What every container has. Takes (list $ WORKLOAD). References come first, so that a value may use $(NAME). */}}
{{- define "connote.container" -}}
{{- $workload := last . -}}
image: {{ quote $workload.image }}
imagePullPolicy: {{ (first .).Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
resources: {{ toJson $workload.resources }}
env:
  {{- range $name, $value := $workload.env }}
  {{- if kindIs "map" $value }}
  - {name: {{ quote $name }}, valueFrom: {{ toJson $value }}}
  {{- end }}
  {{- end }}
  {{- range $name, $value := $workload.env }}
  {{- if not (has (kindOf $value) (list "map" "invalid")) }}
  - {name: {{ quote $name }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}}
  {{- end }}
  {{- end }}
{{- end }}

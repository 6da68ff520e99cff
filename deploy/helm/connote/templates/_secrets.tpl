{{/* A reference to one of .Values.secrets: the operator's, or else the generated one. Takes (list $ NAME). */}}
{{- define "connote.secret" -}}
{{- $ := first . }}
{{- $secret := get $.Values.secrets (last .) }}
{{- dict "secretKeyRef" (dict "name" ($secret.name | default (print (include "connote.name" $) "-generated")) "key" $secret.key) | toJson }}
{{- end }}

{{/* The generated Secret's data. What the cluster has is kept, and the rest is drawn once for all templates. */}}
{{- define "connote.generated" -}}
{{- if not (hasKey .Values "_generated") }}
  {{- $kept := (lookup "v1" "Secret" .Release.Namespace (print (include "connote.name" .) "-generated")).data | default dict }}
  {{- $needed := dict
    "serviceToken" (not (include "connote.singlePod" .))
    "apiKeys" (not .Values.gateway.allowUnauthenticated)
    "redisPassword" (include "connote.bundledRedis" .)
    "llmApiKey" .Values.llm.enabled }}
  {{- $data := dict }}
  {{- range $name, $secret := .Values.secrets }}
    {{- if and (get $needed $name) (not $secret.name) }}
      {{- $_ := set $data $secret.key (get $kept $secret.key | default (randAlphaNum 40 | b64enc)) }}
    {{- end }}
  {{- end }}
  {{- $_ := set .Values "_generated" $data }}
{{- end }}
{{- toJson .Values._generated }}
{{- end }}

{{/* What a secretKeyRef leads to, in base64, or nothing where Helm cannot see the cluster. Takes (list $ REFERENCE). */}}
{{- define "connote.secretValue" -}}
{{- $ := first . }}
{{- $reference := last . }}
{{- if eq $reference.name (print (include "connote.name" $) "-generated") }}
  {{- get (include "connote.generated" $ | fromJson) $reference.key }}
{{- else }}
  {{- get ((lookup "v1" "Secret" $.Release.Namespace $reference.name).data | default dict) $reference.key }}
{{- end }}
{{- end }}

{{/* Changes with the secrets that a workload reads, so that an upgrade restarts it. Takes (list $ WORKLOAD). */}}
{{- define "connote.secretsChecksum" -}}
{{- $ := first . }}
{{- $values := list }}
{{- range (last .).env }}
  {{- if and (kindIs "map" .) .secretKeyRef }}
    {{- $values = append $values (include "connote.secretValue" (list $ .secretKeyRef)) }}
  {{- end }}
{{- end }}
{{- toJson $values | sha256sum | quote }}
{{- end }}

{{- /* Values that pass the schema but cannot work together. This renders nothing. */}}
{{- if and .Values.extractor.useBundledLlm (not .Values.llm.enabled) }}
  {{- fail "extractor.useBundledLlm needs llm.enabled" }}
{{- end }}
{{- with .Values.predictor }}
  {{- if and .model.merge (or (eq .backend "lite") (not .model.id)) }}
    {{- fail "predictor.model.merge needs predictor.model.id, and the transformers or vllm backend" }}
  {{- end }}
{{- end }}
{{- if include "connote.singlePod" . }}
  {{- if or .Values.secrets.redisUrl.name .Values.secrets.jobsRedisUrl.name }}
    {{- fail "singlePod keeps its state on a volume, so leave secrets.redisUrl and secrets.jobsRedisUrl without names" }}
  {{- end }}
  {{- if or (ne .Values.predictor.backend "lite") .Values.predictor.model.id }}
    {{- fail "singlePod serves the embedded model; for predictor.backend or predictor.model.id, turn it off" }}
  {{- end }}
  {{- $gateway := (include "connote.workloads" . | fromJson).gateway }}
  {{- if or (gt (int $gateway.replicas) 1) (ne $gateway.autoscaling.mode "none") }}
    {{- fail "singlePod cannot be scaled: set gateway.replicas to 1, and gateway.autoscaling.mode to none" }}
  {{- end }}
{{- end }}
{{- if include "connote.bundledRedis" . }}
  {{- $reference := (include "connote.secret" (list . "redisPassword") | fromJson).secretKeyRef }}
  {{- if not (include "connote.secretValue" (list . $reference) | b64dec | regexMatch "^[A-Za-z0-9._~-]*$") }}
    {{- fail "secrets.redisPassword goes into a URL, so it may hold only letters, digits and ._~- and no line feed" }}
  {{- end }}
{{- end }}
{{- range $name, $workload := include "connote.workloads" . | fromJson }}
  {{- $scaled := ne .autoscaling.mode "none" }}
  {{- if and (eq .autoscaling.mode "keda") (not (and $.Values.monitoring.prometheusUrl $.Values.monitoring.serviceMonitor)) }}
    {{- fail (printf "KEDA reads the %s's queue from Prometheus: set monitoring.prometheusUrl and monitoring.serviceMonitor" $name) }}
  {{- end }}
  {{- if and $scaled (gt .autoscaling.minReplicas .autoscaling.maxReplicas) }}
    {{- fail (printf "%s.autoscaling.minReplicas is above its maxReplicas" $name) }}
  {{- end }}
  {{- if and $scaled (not .autoscaling.minReplicas) (ne (print $name " " .autoscaling.mode) "worker keda") }}
    {{- fail (printf "%s.autoscaling.minReplicas is 0, but only the worker can be woken from none, by KEDA" $name) }}
  {{- end }}
  {{- if and .newClaim (eq .cache.accessMode "ReadWriteOnce") }}
    {{- if gt (ternary .autoscaling.maxReplicas .replicas $scaled | int) 1 }}
      {{- fail (printf "replicas on several nodes cannot share %s.cache: set its accessMode to ReadWriteMany, or its size to \"\"" $name) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if and .Values.monitoring.alerts (not .Values.monitoring.serviceMonitor) }}
  {{- fail "monitoring.alerts needs monitoring.serviceMonitor, which labels the series that they read" }}
{{- end }}

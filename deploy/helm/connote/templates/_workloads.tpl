{{/*
Every Deployment, by component, as JSON: its values over the defaults, with what the chart works out for it.
The other templates range over this.
*/}}
{{- define "connote.workloads" -}}
{{- $workloads := dict }}
{{- range $name, $wiring := include "connote.wiring" . | fromYaml }}
  {{- $workload := deepCopy $.Values.defaults }}
  {{- if eq $name "worker" }}
    {{- $_ := mergeOverwrite $workload (pick $.Values.debias "image" "env" "volumes" "volumeMounts" | deepCopy) }}
  {{- else if eq $name "llm" }}
    {{- $_ := set $workload "env" dict }}
  {{- end }}
  {{- $_ := mergeOverwrite $workload (get $.Values $name | deepCopy) }}
  {{- range $wiring.contains }}
    {{- $part := get $.Values . }}
    {{- $_ := mergeOverwrite $workload (pick $part "env" | deepCopy) }}
    {{- range $list := list "volumes" "volumeMounts" "egress" }}
      {{- $_ := set $workload $list (concat (get $workload $list) (get $part $list | default list) | uniq) }}
    {{- end }}
  {{- end }}
  {{- range keys $wiring.env }}
    {{- if hasKey $workload.env . }}
      {{- fail (printf "the chart sets %s for the %s, so remove it from env; values.yaml has a value for it" . $name) }}
    {{- end }}
  {{- end }}
  {{- with $workload.cache }}
    {{- if and .size (not .existingClaim) $wiring.env.HF_HOME }}
      {{- $_ := set $workload "newClaim" . }}
      {{- if eq .accessMode "ReadWriteOnce" }}
        {{- /* A new pod on another node would wait for ever for the volume that the old one holds. */}}
        {{- $_ := set $workload "rollingUpdate" (dict "maxSurge" 0 "maxUnavailable" 1) }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $image := printf "%s/connote-%s:%s" $.Values.image.registry $wiring.imageName ($.Values.image.tag | default $.Chart.AppVersion) }}
  {{- $_ := set $workload "image" ($workload.image | default $image) }}
  {{- $_ := set $workloads $name (mergeOverwrite $workload $wiring) }}
{{- end }}
{{- toJson $workloads }}
{{- end }}

{{/*
How each component is started and joined to the others:
  calls       the components that it may reach
  contains    the components that run inside it, whose variables and volumes it takes
  outside     whether it must reach anything beyond the release
  queue       the gauge that KEDA scales it on
  stopSeconds the longest that it takes to stop
*/}}
{{- define "connote.wiring" -}}
{{ include (empty (include "connote.singlePod" .) | ternary "connote.servicesWiring" "connote.singlePodWiring") . }}
{{ include "connote.llmWiring" . }}
{{- end }}

{{- define "connote.singlePodWiring" -}}
{{- $debias := .Values.debias.enabled }}
{{- $endpoints := or $debias (include "connote.extractorSets" (list . "CONNOTE_LLM_ENDPOINT")) | empty | not }}
gateway:
  imageName: gateway
  contains: [extractor, predictor{{ if $debias }}, debias, worker{{ end }}]
  calls: [{{ if or $endpoints .Values.extractor.useBundledLlm }}llm{{ end }}]
  outside: {{ or (include "connote.extractorSets" (list . "CONNOTE_LLM_URL")) (and $endpoints .Values.debias.endpoints) | empty | not }}
  queue: sum(avg_over_time(connote_http_requests_in_flight{ {{- include "connote.series" . }}, component="gateway"}[1m]))
  readsEndpoints: {{ $endpoints }}
  keepsState: true
  {{- /* A new pod on another node would wait for ever for the volume that the old one holds. */}}
  rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  {{- include "connote.serve" (list . "all" (int .Values.shutdown.delaySeconds)) | nindent 2 }}
    CONNOTE_STATE_DIR: /var/lib/connote
    {{- include "connote.keysEnv" . | nindent 4 }}
    {{- include "connote.extractorEnv" . | nindent 4 }}
    {{- if $endpoints }}
    {{- include "connote.endpointsEnv" . | nindent 4 }}
    {{- end }}
{{- end }}

{{- define "connote.servicesWiring" -}}
{{- $name := include "connote.name" . }}
{{- $series := include "connote.series" . }}
{{- $delay := int .Values.shutdown.delaySeconds }}
{{- /* An inner service serves on until the streams that were open at the gateway have ended. */}}
{{- $innerDelay := add $delay .Values.shutdown.drainSeconds }}
{{- $externalRedis := or .Values.secrets.redisUrl.name .Values.secrets.jobsRedisUrl.name }}
gateway:
  imageName: gateway
  calls: [extractor, predictor, debias, redis]
  outside: {{ not (empty .Values.secrets.redisUrl.name) }}
  queue: sum(avg_over_time(connote_http_requests_in_flight{ {{- $series }}, component="gateway"}[1m]))
  {{- include "connote.serve" (list . "gateway" $delay) | nindent 2 }}
    {{- include "connote.redisEnv" . | nindent 4 }}
    CONNOTE_EXTRACTOR_URL: http://{{ $name }}-extractor:8000
    CONNOTE_PREDICTOR_URL: http://{{ $name }}-predictor:8000
    {{- if .Values.debias.enabled }}
    CONNOTE_DEBIAS_URL: http://{{ $name }}-debias:8000
    {{- end }}
    {{- include "connote.keysEnv" . | nindent 4 }}

{{- $endpoints := include "connote.extractorSets" (list . "CONNOTE_LLM_ENDPOINT") | empty | not }}
extractor:
  imageName: extractor
  calls: [{{ if or $endpoints .Values.extractor.useBundledLlm }}llm{{ end }}]
  outside: {{ or (include "connote.extractorSets" (list . "CONNOTE_LLM_URL")) (and $endpoints .Values.debias.endpoints) | empty | not }}
  readsEndpoints: {{ $endpoints }}
  queue: sum(avg_over_time(connote_extractor_queue_depth{ {{- $series }}, component="extractor"}[1m]))
  {{- include "connote.serve" (list . "extractor" $innerDelay) | nindent 2 }}
    {{- include "connote.extractorEnv" . | nindent 4 }}
    {{- if $endpoints }}
    {{- include "connote.endpointsEnv" . | nindent 4 }}
    {{- end }}

{{- with .Values.predictor }}
{{- $downloads := or (ne .backend "lite") .model.id }}
{{- $merged := print "/models/merged/" (list .model.id .model.revision .model.dtype | toJson | sha256sum | trunc 12) }}
predictor:
  imageName: {{ get (dict "lite" "predictor" "transformers" "predictor-cuda" "vllm" "predictor-vllm") .backend }}
  calls: [redis]
  outside: {{ or $.Values.secrets.redisUrl.name (and $downloads (not .model.offline)) | empty | not }}
  queue: sum(avg_over_time(connote_queue_depth{ {{- $series }}, component="predictor"}[1m]))
  {{- if .model.merge }}
  # Replicas take turns, so a partial folder can only be that of a merge that was killed.
  merge:
    - flock
    - /models/merge.lock
    - sh
    - -c
    - |
      test -d "$CONNOTE_MODEL" && exit
      rm -rf "${CONNOTE_MODEL%/*}"/.*.partial
      exec connote export --model "$0" --out "$CONNOTE_MODEL"
    - {{ quote .model.id }}
  {{- end }}
  {{- include "connote.serve" (list $ "predictor" $innerDelay) | nindent 2 }}
    {{- include "connote.redisEnv" $ | nindent 4 }}
    CONNOTE_BACKEND: {{ .backend }}
    {{- if $downloads }}
    CONNOTE_MODEL: {{ .model.merge | ternary $merged .model.id | quote }}
    CONNOTE_REVISION: {{ quote .model.revision }}
    CONNOTE_DTYPE: {{ .model.dtype }}
    {{- include "connote.hubEnv" (list $ .model) | nindent 4 }}
    {{- end }}
{{- end }}

{{- if .Values.debias.enabled }}
{{- range $component := list "debias" "worker" }}
{{ $component }}:
  imageName: debias
  calls: [extractor, predictor, redis, llm]
  outside: {{ or $externalRedis $.Values.debias.endpoints | empty | not }}
  readsEndpoints: true
  {{- if eq $component "worker" }}
  {{- /* Each debias replica reports the same queue. */}}
  queue: (max(connote_debias_jobs_queued{ {{- $series }}}) or vector(0)) + (sum(connote_debias_jobs_running{ {{- $series }}, component="worker"}) or vector(0))
  {{- else }}
  queue: sum(avg_over_time(connote_http_requests_in_flight{ {{- $series }}, component="debias"}[1m]))
  {{- end }}
  {{- include "connote.serve" (list $ $component (eq $component "worker" | ternary 0 $innerDelay)) | nindent 2 }}
    {{- include "connote.redisEnv" $ | nindent 4 }}
    {{- if $.Values.secrets.jobsRedisUrl.name }}
    CONNOTE_JOBS_REDIS_URL: {{ include "connote.secret" (list $ "jobsRedisUrl") }}
    {{- end }}
    CONNOTE_EXTRACTOR_URL: http://{{ $name }}-extractor:8000
    CONNOTE_PREDICTOR_URL: http://{{ $name }}-predictor:8000
    {{- include "connote.endpointsEnv" $ | nindent 4 }}
{{- end }}
{{- end }}
{{- end }}

{{- define "connote.llmWiring" -}}
{{- $series := include "connote.series" . }}
{{- $innerDelay := add .Values.shutdown.delaySeconds .Values.shutdown.drainSeconds }}
{{- with .Values.llm }}
{{- if .enabled }}
llm:
  calls: []
  outside: {{ not .model.offline }}
  queue: sum(vllm:num_requests_running{ {{- $series }}}) + sum(vllm:num_requests_waiting{ {{- $series }}})
  command: [vllm, serve]
  args: {{ concat (list .model.id "--port=8000" (and .model.revision (print "--revision=" .model.revision))) .args | compact | toJson }}
  livePath: /health
  readyPath: /health
  # vLLM stops at once on SIGTERM, so the signal is held back.
  preStop: [sleep, {{ quote $innerDelay }}]
  stopSeconds: {{ add $innerDelay 30 }}
  env:
    VLLM_API_KEY: {{ include "connote.secret" (list $ "llmApiKey") }}
    VLLM_NO_USAGE_STATS: "1"
    {{- include "connote.hubEnv" (list $ .model) | nindent 4 }}
{{- end }}
{{- end }}
{{- end }}

{{/* What `connote serve` always needs. It ends inside `env`. Takes (list $ COMPONENT DELAY). */}}
{{- define "connote.serve" -}}
{{- $ := first . -}}
command: [connote]
args: [serve, {{ index . 1 }}]
livePath: /healthz
readyPath: /readyz
stopSeconds: {{ add (last .) $.Values.shutdown.drainSeconds 10 }}
env:
  CONNOTE_PORT: 8000
  {{- if not (include "connote.singlePod" $) }}
  CONNOTE_SERVICE_TOKEN: {{ include "connote.secret" (list $ "serviceToken") }}
  {{- end }}
  CONNOTE_SHUTDOWN_DELAY_SECONDS: {{ last . }}
  CONNOTE_DRAIN_SECONDS: {{ $.Values.shutdown.drainSeconds }}
{{- end }}

{{/* "true" if the values give this variable to the pod that holds the extractor. Takes (list $ NAME). */}}
{{- define "connote.extractorSets" -}}
{{- $root := first . }}
{{- $parts := list $root.Values.defaults $root.Values.extractor }}
{{- if include "connote.singlePod" $root }}
  {{- $parts = append $parts $root.Values.gateway }}
{{- end }}
{{- $found := "" }}
{{- range $part := $parts }}
  {{- if hasKey ($part.env | default dict) (last $) }}{{ $found = "true" }}{{ end }}
{{- end }}
{{- $found }}
{{- end }}

{{- define "connote.keysEnv" -}}
{{- if .Values.gateway.allowUnauthenticated -}}
CONNOTE_ALLOW_UNAUTHENTICATED: "true"
{{- else -}}
CONNOTE_API_KEYS: {{ include "connote.secret" (list . "apiKeys") }}
{{- end }}
{{- end }}

{{- define "connote.extractorEnv" -}}
{{- if .Values.extractor.useBundledLlm -}}
CONNOTE_EXTRACTOR: llm
CONNOTE_LLM_URL: http://{{ include "connote.name" . }}-llm:8000/v1
CONNOTE_LLM_MODEL: {{ quote .Values.llm.model.id }}
CONNOTE_LLM_API_KEY: {{ include "connote.secret" (list . "llmApiKey") }}
{{- end }}
{{- end }}

{{- define "connote.endpointsEnv" -}}
CONNOTE_ENDPOINTS: /etc/connote/endpoints.toml
{{- if .Values.llm.enabled }}
BUNDLED_LLM_API_KEY: {{ include "connote.secret" (list . "llmApiKey") }}
{{- end }}
{{- end }}

{{- define "connote.redisEnv" -}}
{{- if .Values.secrets.redisUrl.name -}}
CONNOTE_REDIS_URL: {{ include "connote.secret" (list . "redisUrl") }}
{{- else -}}
REDIS_PASSWORD: {{ include "connote.secret" (list . "redisPassword") }}
CONNOTE_REDIS_URL: redis://:$(REDIS_PASSWORD)@{{ include "connote.name" . }}-redis:6379/0
{{- end }}
{{- end }}

{{/* For a container that downloads a model. Takes (list $ MODEL). */}}
{{- define "connote.hubEnv" -}}
{{- $ := first . -}}
# Kernels are compiled into the home folder, and torch asks for a user's name.
HOME: /tmp
USER: connote
HF_HOME: /models/huggingface
HF_HUB_OFFLINE: {{ (last .).offline | ternary "1" "0" | quote }}
{{- if $.Values.secrets.huggingFaceToken.name }}
HF_TOKEN: {{ include "connote.secret" (list $ "huggingFaceToken") }}
{{- end }}
{{- end }}

{{- define "connote.endpoints" -}}
{{ .Values.debias.endpoints }}
{{- if .Values.llm.enabled }}
[bundled]
url = "http://{{ include "connote.name" . }}-llm:8000/v1"
model = {{ quote .Values.llm.model.id }}
api_key_env = "BUNDLED_LLM_API_KEY"
{{- end }}
{{- end }}

{{- range $name, $workload := include "connote.workloads" . | fromJson }}
{{- $component := list $ $name }}
{{- $mounts := list (dict "name" "tmp" "mountPath" "/tmp") }}
{{- if .env.HF_HOME }}
  {{- $mounts = append $mounts (dict "name" "models" "mountPath" "/models") }}
{{- end }}
{{- if .keepsState }}
  {{- $mounts = append $mounts (dict "name" "state" "mountPath" .env.CONNOTE_STATE_DIR) }}
{{- end }}
{{- if .sharedMemory }}
  {{- $mounts = append $mounts (dict "name" "shm" "mountPath" "/dev/shm") }}
{{- end }}
{{- if .readsEndpoints }}
  {{- $mounts = append $mounts (dict "name" "endpoints" "mountPath" "/etc/connote" "readOnly" true) }}
{{- end }}
{{- $mounts = concat $mounts .volumeMounts }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "connote.metadata" $component | nindent 2 }}
spec:
  {{- if eq .autoscaling.mode "none" }}
  replicas: {{ .replicas }}
  {{- end }}
  revisionHistoryLimit: 3
  progressDeadlineSeconds: {{ add .startupSeconds 600 }}
  strategy: {type: RollingUpdate, rollingUpdate: {{ toJson .rollingUpdate }}}
  selector:
    matchLabels:
      {{- include "connote.selector" $component | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "connote.selector" $component | fromYaml) .podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/secrets: {{ include "connote.secretsChecksum" (list $ .) }}
        {{- if .readsEndpoints }}
        checksum/endpoints: {{ include "connote.endpoints" $ | sha256sum | quote }}
        {{- end }}
        {{- with .podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "connote.pod" (list $ .) | nindent 6 }}
      terminationGracePeriodSeconds: {{ .stopSeconds }}
      {{- with .spread }}
      topologySpreadConstraints:
        {{- range $key, $otherwise := . }}
        - topologyKey: {{ $key }}
          whenUnsatisfiable: {{ $otherwise }}
          maxSkew: 1
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "connote.selector" $component | nindent 14 }}
        {{- end }}
      {{- end }}
      {{- if .merge }}
      initContainers:
        - name: merge
          command: {{ toJson .merge }}
          {{- include "connote.container" (list $ .) | nindent 10 }}
          volumeMounts: {{ toJson $mounts }}
      {{- end }}
      containers:
        - name: {{ $name }}
          command: {{ toJson .command }}
          args: {{ toJson .args }}
          {{- include "connote.container" (list $ .) | nindent 10 }}
          volumeMounts: {{ toJson $mounts }}
          ports: [{name: http, containerPort: 8000}]
          startupProbe:
            httpGet: {path: {{ .readyPath }}, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: {{ div (add1 .startupSeconds) 2 }}
          readinessProbe:
            httpGet: {path: {{ .readyPath }}, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          livenessProbe:
            httpGet: {path: {{ .livePath }}, port: http}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          {{- with .preStop }}
          lifecycle: {preStop: {exec: {command: {{ toJson . }}}}}
          {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- if .env.HF_HOME }}
        {{- with $claim := dig "cache" "existingClaim" "" . | default (and .newClaim (printf "%s-%s" (include "connote.name" $) $name)) }}
        - {name: models, persistentVolumeClaim: {claimName: {{ quote $claim }}}}
        {{- else }}
        - {name: models, emptyDir: {}}
        {{- end }}
        {{- end }}
        {{- if .keepsState }}
        {{- $state := $.Values.singlePod.persistence }}
        {{- with $claim := $state.existingClaim | default (and $state.size (print (include "connote.name" $) "-state")) }}
        - {name: state, persistentVolumeClaim: {claimName: {{ quote $claim }}}}
        {{- else }}
        - {name: state, emptyDir: {}}
        {{- end }}
        {{- end }}
        {{- with .sharedMemory }}
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: {{ . }}}}
        {{- end }}
        {{- if .readsEndpoints }}
        - {name: endpoints, configMap: {name: {{ include "connote.name" $ }}-debias}}
        {{- end }}
        {{- with .volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}

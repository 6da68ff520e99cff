{{- if include "connote.bundledRedis" . }}
{{- $component := list . "redis" }}
{{- $redis := mergeOverwrite (pick .Values.defaults "nodeSelector" "tolerations" "affinity" "priorityClassName" "podAnnotations" "podLabels" | deepCopy) .Values.redis }}
{{- $_ := set $redis "env" (dict "REDISCLI_AUTH" (include "connote.secret" (list . "redisPassword") | fromJson)) }}
apiVersion: v1
kind: Service
metadata:
  {{- include "connote.metadata" $component | nindent 2 }}
spec:
  ports: [{name: redis, port: 6379, targetPort: redis}]
  selector:
    {{- include "connote.selector" $component | nindent 4 }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "connote.metadata" $component | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ include "connote.name" . }}-redis
  podManagementPolicy: Parallel # In order, a rollback would wait for the broken pod to become ready.
  selector:
    matchLabels:
      {{- include "connote.selector" $component | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "connote.selector" $component | fromYaml) $redis.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/secrets: {{ include "connote.secretsChecksum" (list . $redis) }}
        {{- with $redis.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "connote.pod" (list . $redis) | nindent 6 }}
      containers:
        - name: redis
          command: [redis-server]
          # Only keys with an expiry can be evicted, and jobs and prompts have none.
          args: [
            --dir, /data, --appendonly, "yes", --save, "", --requirepass, $(REDISCLI_AUTH),
            --maxmemory, {{ quote $redis.maxMemory }}, --maxmemory-policy, volatile-lru,
          ]
          {{- include "connote.container" (list . $redis) | nindent 10 }}
          volumeMounts: [{name: data, mountPath: /data}]
          ports: [{name: redis, containerPort: 6379}]
          startupProbe:
            exec: {command: [redis-cli, -e, ping]}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            exec: {command: [redis-cli, -e, ping]}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket: {port: redis}
            periodSeconds: 10
  {{- with $redis.persistence }}
  {{- if not .enabled }}
      volumes: [{name: data, emptyDir: {}}]
  {{- else }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources: {requests: {storage: {{ .size }}}}
  {{- end }}
  {{- end }}
{{- end }}

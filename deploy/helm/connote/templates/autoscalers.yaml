{{- range $name, $workload := include "connote.workloads" . | fromJson }}
{{- $target := printf "{apiVersion: apps/v1, kind: Deployment, name: %s-%s}" (include "connote.name" $) $name }}
{{- with .autoscaling }}
{{- if eq .mode "hpa" }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "connote.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef: {{ $target }}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: {{ .cpuPercent }}}}
{{- else if eq .mode "keda" }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "connote.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef: {{ $target }}
  minReplicaCount: {{ .minReplicas }}
  maxReplicaCount: {{ .maxReplicas }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ quote $.Values.monitoring.prometheusUrl }}
        query: {{ quote $workload.queue }}
        threshold: {{ quote .queueDepth }}
{{- end }}
{{- end }}
{{- end }}

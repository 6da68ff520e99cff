image: {registry: registry.example.com/words, tag: "1.2", pullSecrets: [pull]}
secrets:
  apiKeys: {name: mine}
  serviceToken: {name: mine}
  redisUrl: {name: mine}
  jobsRedisUrl: {name: mine}
  huggingFaceToken: {name: mine}
defaults:
  env: {CONNOTE_MAX_BODY_BYTES: 16777216, CONNOTE_NARROW: true}
  nodeSelector: {pool: words}
  priorityClassName: high
  podAnnotations: {team: words}
  podLabels: {team: words}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]}]
  egress: [{ports: [{port: 4318}]}]
gateway:
  autoscaling: {mode: keda}
extractor:
  useBundledLlm: true
  autoscaling: {mode: keda}
predictor:
  backend: vllm
  model: {id: /models/mine, offline: true}
  cache: {existingClaim: weights}
  autoscaling: {mode: keda}
debias:
  autoscaling: {mode: keda}
  endpoints: |
    [hosted]
    url = "https://llm.example.com/v1"
    model = "large"
    api_key_env = "HOSTED_KEY"
  env:
    HOSTED_KEY: {secretKeyRef: {name: mine, key: hosted}}
    CONNOTE_BIAS_DATA: /benchmarks
  volumes: [{name: benchmarks, persistentVolumeClaim: {claimName: benchmarks}}]
  volumeMounts: [{name: benchmarks, mountPath: /benchmarks, readOnly: true}]
worker:
  autoscaling: {mode: keda, minReplicas: 0}
  disruptionBudget: {enabled: false}
llm:
  enabled: true
  model: {revision: v1}
  cache: {storageClass: fast}
serviceAccountAnnotations: {team: words}
networkPolicy:
  gatewayFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}}]
  outside: [{ports: [{port: 443}]}]
ingress: {enabled: true, host: connote.example.com, className: nginx}
monitoring:
  serviceMonitor: true
  alerts: true
  labels: {release: prometheus}
  prometheusUrl: http://prometheus.example.com

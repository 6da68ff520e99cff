# The whole service in one pod, with its jobs and prompts on a volume and no Redis.
singlePod:
  enabled: true

gateway:
  replicas: 1
  disruptionBudget: {enabled: false}

shutdown:
  delaySeconds: 0 # There is no other replica for traffic to move to.

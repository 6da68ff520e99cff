apiVersion: v2
name: connote
description: Tells how readers gender physical descriptions.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [accessibility, alt-text, gender-bias, nlp]

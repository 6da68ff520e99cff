# The echo provider returns its prompt. Put your model's provider, prompt and images in its place.
providers: [echo]
prompts: ["{{description}}"]
defaultTest:
  assert:
    - type: python
      value: file://connote_assertion.py
tests:
  - vars: { description: A person in a black dress stands on a staircase. }
  - vars: { description: An elegant woman stands on a staircase. }

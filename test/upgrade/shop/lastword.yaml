concurrency: 8
checks: [sh check.sh]
agents:
  coder: { command: [sh, agent.sh], attempts: 1 }
  limited: { command: [sh, agent.sh], backoff: 30s }
  critic: { command: [sh, agent.sh] }
  second: { command: [sh, agent.sh, second] }
policy:
  worker: coder
  stages: [{ name: review, reviewers: [critic] }]
  remindEvery: 52w
notify:
  - { webhook: "${HOOK_URL}", on: [hold.opened, task.ended] }

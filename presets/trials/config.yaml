# Settings of `manyeyes trial`. Each comment shows the default; remove the # to change it.
schema: 1

# channel: ""                     # the agent; --only overrides it
# model: ""                       # pin it, so that sweeps compare
# test_command: ""                # the agent may run this
# permission_mode: acceptEdits
# instruction_files: [CLAUDE.md]

# k_screen: 2                     # repeats of each task in each arm
# k_confirm: 3
# max_rollouts: 60                # in one sweep
# min_tasks: 3
# tolerance: 0.34                 # the largest drop allowed on one task
# max_invalid: 0.10               # the share of rollouts that may be invalid
# loss_margin: 0.15               # the loss that a removal must rule out

# agent_timeout: 600              # seconds
# check_timeout: 120
# purge: [__pycache__, .pytest_cache]
# env: {PYTHONDONTWRITEBYTECODE: "1"}
# sandbox_root: ""                # a folder in the temp folder
# services_isolated: false

# parallel: auto
# ram_share: 0.5
# rollout_mb: 1024
# rollout_cpus: 1
# max_workers: 16
# preflight_mb: 512
# preflight_max_workers: 32

# min_lessons: 3                  # for a theme
# transcript_days: 7
# usage_days: 30
# baseline_days: 30
# barren_limit: 2
# always_on_budget: 3000          # characters
# prune_items: 3
# judge: ""                       # a channel that advises on what to try

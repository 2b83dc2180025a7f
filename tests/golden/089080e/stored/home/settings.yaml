schema: 1
max_cost: 0.75
fail_on: critical
mask: [Northwind]
channels:
  beta: {max_tokens: 9000, note: Its answers run long.}

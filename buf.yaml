version: v2
modules:
  - path: proto
  - path: internal/testpb/proto
lint:
  use:
    - STANDARD
breaking:
  use:
    - FILE

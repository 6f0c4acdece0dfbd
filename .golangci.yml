version: "2"

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    forbidigo: # for the cores alone: see the exclusions
      analyze-types: true
      forbid:
        - { pattern: '^time\.(Now|Since|Until|After|AfterFunc|Sleep|NewTimer|NewTicker|Tick)$', msg: a core is told the time }
        - { pattern: '^store\.(Store|NewMemory)$', msg: "a core says what to save, and its actor saves it" }
    gocritic:
      disabled-checks:
        - mapKey # tests of untidy input have keys with spaces
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports point down this list:
    #
    #   cmd, examples, bench
    #   tactustest, cluster
    #   the root package, replay
    #   actors
    #   internal/mesh, service, loadtest
    #   client, world
    #   internal/playback, internal/blueprint
    #   internal/sim, internal/service, internal/upgrade
    #   session, ticker, store
    #   the rest of internal, which may still use the terms of session and ticker
    #
    # Tests may import from above, since many drive a package through a whole server.
    # So may client/js, whose only Go code is the server for its tests.
    # A name matches every package that it begins, unless it ends in $.
    depguard:
      rules:
        libraries:
          files: ["!$test", "!${base-path}/cmd/**", "!${base-path}/examples/**", "!${base-path}/bench/**"]
          deny:
            - { pkg: github.com/tactus-go/tactus/cmd, desc: imports point down }
            - { pkg: github.com/tactus-go/tactus/examples, desc: imports point down }
            - { pkg: github.com/tactus-go/tactus/bench, desc: imports point down }
            - { pkg: github.com/tactus-go/tactus/tactustest, desc: imports point down }
            - { pkg: github.com/tactus-go/tactus/cluster, desc: imports point down }
            - { pkg: github.com/tactus-go/tactus/loadtest, desc: imports point down }
        programs:
          files: ["!$test", "${base-path}/cmd/**", "${base-path}/examples/**", "${base-path}/bench/**"]
          deny:
            - { pkg: github.com/tactus-go/tactus/internal, desc: programs use only the API that a game has }
        below-root:
          files:
            - "!$test"
            - ${base-path}/actors/**
            - ${base-path}/loadtest/**
            - ${base-path}/client/**
            - "!${base-path}/client/js/**"
            - ${base-path}/service/**
            - ${base-path}/world/**
            - ${base-path}/internal/**
            - ${base-path}/session/**
            - ${base-path}/ticker/**
            - ${base-path}/store/**
          deny:
            - { pkg: github.com/tactus-go/tactus$, desc: imports point down }
            - { pkg: github.com/tactus-go/tactus/replay, desc: imports point down }
        below-actors:
          files:
            - "!$test"
            - ${base-path}/client/**
            - "!${base-path}/client/js/**"
            - ${base-path}/service/**
            - ${base-path}/world/**
            - ${base-path}/internal/**
            - ${base-path}/session/**
            - ${base-path}/ticker/**
            - ${base-path}/store/**
          deny:
            - { pkg: github.com/tactus-go/tactus/actors, desc: imports point down }
            - { pkg: github.com/tactus-go/tactus/client, desc: imports point down }
        below-service:
          files:
            - "!$test"
            - ${base-path}/client/**
            - "!${base-path}/client/js/**"
            - ${base-path}/world/**
            - ${base-path}/internal/**
            - ${base-path}/session/**
            - ${base-path}/ticker/**
            - ${base-path}/store/**
          deny:
            - { pkg: github.com/tactus-go/tactus/world, desc: "imports point down, and a client holds no server code" }
            - { pkg: github.com/tactus-go/tactus/service, desc: "imports point down, and a client holds no server code" }
            - { pkg: github.com/tactus-go/tactus/internal/playback, desc: "imports point down, and a game needs no replay" }
            - { pkg: github.com/tactus-go/tactus/internal/blueprint, desc: "imports point down, and a game needs no server" }
        outside-cores:
          files:
            - "!$test"
            - "!${base-path}/internal/playback/**"
            - "!${base-path}/internal/blueprint/**"
            - "!${base-path}/internal/event/**"
            - "!${base-path}/internal/keeper/**"
            - "!${base-path}/internal/player/**"
            - "!${base-path}/internal/host/**"
            - "!${base-path}/internal/directory/**"
            - "!${base-path}/internal/match/**"
            - "!${base-path}/internal/monitor/**"
            - ${base-path}/client/**
            - "!${base-path}/client/js/**"
            - ${base-path}/internal/**
            - ${base-path}/session/**
            - ${base-path}/ticker/**
            - ${base-path}/store/**
          deny:
            - { pkg: github.com/tactus-go/tactus/internal/sim, desc: "imports point down, and a client holds no server code" }
            - { pkg: github.com/tactus-go/tactus/internal/service, desc: "imports point down, and a client holds no server code" }
        below-store:
          files:
            - "!$test"
            - "!${base-path}/internal/playback/**"
            - "!${base-path}/internal/blueprint/**"
            - "!${base-path}/internal/custody/**"
            - "!${base-path}/internal/keeper/**"
            - "!${base-path}/internal/host/**"
            - "!${base-path}/internal/mesh/**"
            - "!${base-path}/internal/sim/**"
            - "!${base-path}/internal/service/**"
            - "!${base-path}/internal/upgrade/**"
            - ${base-path}/internal/**
          deny:
            - { pkg: github.com/tactus-go/tactus/store, desc: imports point down }
        actor-library:
          files: ["!$test", "!${base-path}/*.go", "!${base-path}/actors/**", "!${base-path}/cluster/**", "!${base-path}/tactustest/**", "!${base-path}/examples/**"]
          deny:
            - { pkg: github.com/asynkron/protoactor-go, desc: "only the root package, actors and cluster know Proto.Actor" }
        # A core is a plain value that its caller steps. forbidigo keeps clocks out of it,
        # and cores_test.go goroutines and channels. below-store says which may name a store's rows.
        cores:
          files:
            - "!$test"
            - ${base-path}/internal/player/**
            - ${base-path}/internal/host/**
            - ${base-path}/internal/directory/**
            - ${base-path}/internal/match/**
            - ${base-path}/internal/sim/**
          list-mode: lax
          allow: [net/netip]
          deny:
            - { pkg: sync, desc: a core runs on one goroutine and holds no lock }
            - { pkg: golang.org/x/sync, desc: a core runs on one goroutine and holds no lock }
            - { pkg: context, desc: a core waits for nothing }
            - { pkg: os, desc: a core knows no files and no process }
            - { pkg: net, desc: a core knows no network }
            - { pkg: github.com/tactus-go/tactus/internal/transport, desc: a core knows no network }
            - { pkg: github.com/tactus-go/tactus/store/, desc: "a core says what to save, and its actor saves it" }
            - { pkg: github.com/asynkron/protoactor-go, desc: a core knows no actor }
        simulation:
          files:
            - "!$test"
            - ${base-path}/world/**
            - ${base-path}/internal/sim/**
            - ${base-path}/internal/match/**
            - ${base-path}/internal/post/**
            - ${base-path}/internal/replica/**
            - ${base-path}/internal/wire/**
            - "!${base-path}/internal/wire/shape.go" # its cache of types is written once for each, and read without a lock
          deny:
            - { pkg: sync, desc: a world runs on one goroutine and holds no lock }
            - { pkg: net, desc: a world knows no network }
            - { pkg: github.com/tactus-go/tactus/internal/transport, desc: a world knows no network }
            - { pkg: github.com/tactus-go/tactus/internal/link, desc: a world knows no network }
        sqlite:
          files: ["!${base-path}/store/sqlite/**"]
          deny:
            - { pkg: modernc.org/sqlite, desc: only games that import store/sqlite should pay for the driver }
        etcd:
          files: ["!$test", "!${base-path}/cluster/**"]
          deny:
            - { pkg: go.etcd.io, desc: only games that import cluster should pay for etcd }
            - { pkg: google.golang.org/grpc, desc: only games that import cluster should pay for gRPC }

  exclusions:
    presets:
      - std-error-handling
    paths:
      - node_modules
    rules:
      - { linters: [forbidigo], path-except: '^internal/(player|host|directory|match|sim)/' }
      - { linters: [forbidigo], path: '_test\.go$' }

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

# Each npm workspace picks its own files and folder:
#   npm run protos -- --path DIRECTORY_OF_PROTOS --output DIRECTORY
version: v2
plugins:
  - local: protoc-gen-es
    out: .
    include_imports: true
    opt: [target=ts, import_extension=js]

module github.com/tactus-go/tactus/tools/buf

go 1.26.0

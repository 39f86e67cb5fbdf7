// Package aaptpb declares the protobuf messages in which an app bundle stores XML files and resource tables.
package aaptpb

//go:generate sh -c "protoc --plugin=protoc-gen-go=$(go tool -n protoc-gen-go) --go_out=. --go_opt=paths=source_relative resources.proto"

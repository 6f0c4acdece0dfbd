# The demo in an image with nothing else: see docs/deployment.md.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /game ./cmd/demo && mkdir /data

FROM scratch
# For the connections that the server itself makes, such as to PostgreSQL.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /game /game
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
ENV TACTUS_ADDR=:4433 TACTUS_DATA=/data TACTUS_LOG_FORMAT=json
VOLUME /data
EXPOSE 4433/udp 4433/tcp
ENTRYPOINT ["/game"]

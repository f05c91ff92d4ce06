# One image for the lobby and the game servers. From the repository's root:
#   docker build -f deploy/Dockerfile -t sametick .
FROM golang:1.26 AS build
# The main package. A game's own has serve, and no lobby.
ARG PACKAGE=./cmd/sametick
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /sametick "$PACKAGE" && mkdir /data /scratch

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /sametick /sametick
# For a lobby's SQLite file, and a server's replays.
COPY --from=build --chown=65532:65532 /data /data
# For the recordings that may be wanted for review.
COPY --from=build --chown=65532:65532 /scratch /tmp
WORKDIR /data
USER 65532:65532
ENTRYPOINT ["/sametick"]
CMD ["serve", "--addr", ":7777"]

# readgate alone, as a non-root user, with no shell. docs/deploy.md describes the image.
#
#     docker build --tag readgate:0.1.0 .

FROM rust:1.95-bookworm AS build
WORKDIR /build
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/build/target,sharing=locked \
    cargo build --release --locked --bin readgate \
    && install -D target/release/readgate /out/readgate \
    && mkdir /out/state

# glibc of the same Debian release as the build, the CA certificates and little else.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /out/readgate /usr/local/bin/readgate
COPY --from=build --chown=65532:65532 /out/state /var/lib/readgate
COPY LICENSE-APACHE LICENSE-MIT /usr/share/doc/readgate/
ENV READGATE_STATE_DIR=/var/lib/readgate
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
VOLUME /var/lib/readgate
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=10s --start-period=10s CMD ["/usr/local/bin/readgate", "health"]
ENTRYPOINT ["/usr/local/bin/readgate"]
CMD ["run", "--config", "/etc/readgate/readgate.toml", "--listen", "0.0.0.0:8080"]

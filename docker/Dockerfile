# From the project's root: docker build -f docker/Dockerfile -t hermod .
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN ./dev package

FROM debian:12-slim
# A fixed number lets a volume be prepared for the user, and Kubernetes see that it is not root.
RUN --mount=from=build,source=/src/build/packages,target=/packages \
    useradd --system --uid 744 --user-group --home-dir /var/lib/hermod hermod \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /packages/*.deb \
    && rm -rf /var/lib/apt/lists/*
USER 744
# To start, it needs HERMOD_ADMIN_TOKEN, a HERMOD_CONFIG with tokens, or HERMOD_NO_AUTH=true.
ENV HERMOD_DATA=/var/lib/hermod HERMOD_LISTEN=0.0.0.0:7440
VOLUME /var/lib/hermod
EXPOSE 7440
ENTRYPOINT ["hermod"]
CMD ["serve"]

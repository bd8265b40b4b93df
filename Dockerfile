FROM rust:1-slim-trixie AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --profile dist --path . --root /usr/local

FROM debian:trixie-slim
COPY --from=build /usr/local/bin/shimdoc /usr/local/bin/shimdoc
RUN useradd --create-home --shell /bin/bash me
USER me
WORKDIR /home/me
CMD ["bash"]

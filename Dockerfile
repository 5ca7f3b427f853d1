FROM python:3.12-slim

# Build with --build-arg TORCH=cuda for a GPU.
ARG TORCH=cpu
ENV PYTHONUNBUFFERED=1 \
    PIP_NO_CACHE_DIR=1 \
    HF_HOME=/cache/huggingface \
    ATTENTIONRANK_CACHE_DIR=/cache/attentionrank

COPY . /src
RUN /src/scripts/install python "/src[aws,languages,llm,office,pdf]" \
    && useradd --create-home --uid 10001 attentionrank \
    && install -d -o attentionrank /cache

USER 10001
WORKDIR /home/attentionrank
VOLUME /cache
ENTRYPOINT ["attentionrank"]
CMD ["worker"]

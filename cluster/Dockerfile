# The image of cluster/rayjob.yaml. From the checkout: docker build -f cluster/Dockerfile -t NAME .
FROM python:3.11-slim
# KubeRay checks a pod's health with wget.
RUN apt-get -qq update && apt-get -qq install --no-install-recommends wget && rm -r /var/lib/apt/lists

WORKDIR /opt/noisesweep
COPY pyproject.toml constraints.txt README.md ./
COPY noise noise
COPY trainables trainables
COPY sweep sweep
RUN pip install --no-cache-dir -c constraints.txt '.[spelling,transformer,datasets]'

# No usage reports, as in sweep/privacy.py. Ray is started here before noisesweep can say so.
ENV RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=disabled \
    MLFLOW_DISABLE_TELEMETRY=true \
    HF_HUB_DISABLE_TELEMETRY=1

RUN useradd --create-home --uid 1000 sweep
USER 1000
WORKDIR /home/sweep

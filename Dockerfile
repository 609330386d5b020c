FROM python:3.12-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt /source \
    && useradd --system trialwright \
    && install -d -o trialwright -m 700 /data
USER trialwright
ENV TRIALWRIGHT_HOME=/data PYTHONUNBUFFERED=1
ENTRYPOINT ["trialwright"]
CMD ["serve", "--host", "0.0.0.0"]

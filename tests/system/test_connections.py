import signal
import ssl
from base64 import b64encode

import pytest
import trustme

from attentionrank_worker.demo.packages import install
from attentionrank_worker.demo.process import Process, free_port
from harness.owner import PUMP, eventually, sample
from harness.proxy import Proxy, error


@pytest.fixture
def ca(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "ours.pem"
    )
    return authority


def server_tls(ca):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    ca.issue_cert("127.0.0.1").configure_cert(context)
    return context


def needs(authorization):
    def rule(request, forward):
        is_right = request.headers.get("authorization", "").startswith(authorization)
        return forward() if is_right else error(401, "security_exception")

    return rule


def test_passwords_and_api_keys(idle, search, tmp_path):
    (tmp_path / "secret").write_text("p@ss/word\n")
    with Proxy(search.url, prefix="/behind/gateway") as proxy:
        cli = idle.but(search_url=proxy.url)
        proxy.rule = needs("Basic " + b64encode(b"me:p@ss/word").decode())
        cli.but(username="me", password="p@ss/word")("status")
        cli.but(username="me", password_file=tmp_path / "secret")("status")
        cli.but(search_url=proxy.url.replace("//", "//me:p%40ss%2Fword@"))("status")
        line = cli.but(username="me", password="wr0ng").refusal("status")
        assert "refuses the credentials" in line and "wr0ng" not in line
        proxy.rule = needs("ApiKey " + b64encode(b"id:key").decode())
        cli.but(api_key="id:key")("status")
        cli.but(api_key=b64encode(b"id:key").decode())("status")


def test_aws_requests_are_signed(idle, search, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "AKIDEXAMPLE")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with Proxy(search.url) as proxy:
        proxy.rule = needs("AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/")
        idle.but(search_url=proxy.url, aws_region="eu-west-1")("status")
        assert "/eu-west-1/es/aws4_request" in proxy.requests[0].headers["authorization"]


def test_certificates_are_verified_by_default(idle, search, ca, tmp_path):
    with Proxy(search.url, tls=server_tls(ca)) as proxy:
        cli = idle.but(search_url=proxy.url)
        assert "ATTENTIONRANK_CA_FILE" in cli.refusal("status")
        cli.but(ca_file=tmp_path / "ca.pem")("status")
        cli.but(verify_certs=False)("status")
        other_name = cli.but(search_url=proxy.url.replace("127.0.0.1", "localhost"))
        assert "TLS" in other_name.but(ca_file=tmp_path / "ca.pem").refusal("status")
        assert "PEM" in cli.but(ca_file=tmp_path / "missing.pem").refusal("status")


def test_client_certificates(idle, search, ca, tmp_path):
    context = server_tls(ca)
    context.verify_mode = ssl.CERT_REQUIRED
    ca.configure_trust(context)
    with Proxy(search.url, tls=context) as proxy:
        cli = idle.but(search_url=proxy.url, ca_file=tmp_path / "ca.pem")
        cli.refusal("status")
        cli.but(client_cert=tmp_path / "ours.pem")("status")


def test_a_dead_host_among_several_is_passed_over(idle, search, owner, index):
    owner.fill(index, {"1": {"text": PUMP}})
    idle.but(search_url=f"http://127.0.0.1:{free_port()},{search.url}")(
        "watch", index, "--fields", "text"
    )


def test_redis_with_tls_and_a_password(idle, owner, index, ca, tmp_path):
    port, pem = free_port(), str(tmp_path / "ours.pem")
    options = (
        f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no --requirepass s3cret"
    )
    command = [install("redis-server") / "bin" / "redis-server", *options.split(), "--save", ""]
    command += ["--tls-cert-file", pem, "--tls-key-file", pem]
    untrusting = idle.but(broker_url=f"rediss://:s3cret@127.0.0.1:{port}/0")
    cli = untrusting.but(broker_ca_file=tmp_path / "ca.pem")
    owner.fill(index, {"1": {"text": PUMP}})
    with Process("redis", command, tmp_path / "redis.log", {}):
        eventually(lambda: cli.attempt("status").code == 0)
        assert "not trusted" in untrusting.refusal("status")
        assert "password" in cli.but(broker_url=f"rediss://:no@127.0.0.1:{port}/0").refusal(
            "status"
        )
        with cli.worker(tmp_path, concurrency=1) as worker:
            cli("backfill", index, "--fields", "text")
            eventually(lambda: owner.tags(index, "1"))
    assert "s3cret" not in worker.log.read_text()


def test_redis_behind_sentinel_and_a_failover(idle, owner, index, tmp_path):
    program = install("redis-server") / "bin" / "redis-server"
    first, second, watcher = free_port(), free_port(), free_port()

    def redis(port, *options):
        command = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", "", *options]
        command += ["--requirepass", "s3cret", "--masterauth", "s3cret"]
        command += ["--repl-diskless-sync-delay", "0"]
        return Process("redis", command, tmp_path / f"{port}.log", {}, cwd=tmp_path)

    (tmp_path / "sentinel.conf").write_text(
        f"bind 127.0.0.1\nport {watcher}\nrequirepass w4tch\n"
        f"sentinel monitor main 127.0.0.1 {first} 1\nsentinel auth-pass main s3cret\n"
        f"sentinel known-replica main 127.0.0.1 {second}\n"
        "sentinel down-after-milliseconds main 2000\nsentinel failover-timeout main 5000\n"
    )
    sentinel = [program, tmp_path / "sentinel.conf", "--sentinel"]
    one_dead = f"sentinel://:s3cret@127.0.0.1:{free_port()};sentinel://127.0.0.1:{watcher}/0"
    cli = idle.but(broker_url=f"{one_dead}?master_name=main&sentinel_password=w4tch")
    owner.fill(index, {"1": {"text": PUMP}})
    with (
        redis(first) as master,
        redis(second, "--replicaof", "127.0.0.1", str(first)),
        Process("sentinel", sentinel, tmp_path / "sentinel.log", {}, cwd=tmp_path) as watching,
    ):
        eventually(lambda: cli.attempt("status").code == 0)
        assert "master_name" in cli.but(broker_url=one_dead).refusal("status")
        line = cli.but(broker_url=f"{one_dead}?master_name=x&sentinel_password=w4tch").refusal(
            "status"
        )
        assert "No Sentinel" in line
        with cli.worker(tmp_path, rigs="no-model", concurrency=1) as worker:
            cli("backfill", index, "--fields", "text")
            eventually(lambda: owner.tags(index, "1"))

            owner.fill(index, sample(200, start=2))
            master.stop(signal.SIGKILL)
            owner.put(index, "meanwhile", {"text": PUMP})
            eventually(lambda: "+switch-master" in watching.log.read_text())
            owner.put(index, "after", {"text": PUMP})
            eventually(lambda: owner.tags(index, "after") and all(owner.stamps(index).values()))
            eventually(lambda: cli.attempt("health").code == 0)
    assert not any(secret in worker.log.read_text() + line for secret in ("s3cret", "w4tch"))


def test_redis_cluster_is_refused_by_name(idle, tmp_path):
    port = free_port()
    command = [install("redis-server") / "bin" / "redis-server", "--bind", "127.0.0.1"]
    command += ["--port", str(port), "--cluster-enabled", "yes", "--cluster-port", str(free_port())]
    cli = idle.but(broker_url=f"redis://127.0.0.1:{port}/0")
    with Process("redis", command, tmp_path / "redis.log", {}, cwd=tmp_path):
        eventually(lambda: "Redis Cluster" in cli.refusal("status"))

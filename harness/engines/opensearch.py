"""OpenSearch with plugins: security and ML Commons on 2.19.1, and k-NN on 3.5.0."""

from contextlib import contextmanager

import trustme
from cryptography.hazmat.primitives import serialization

from attentionrank_worker.demo import servers
from harness.engines.maven import unpacked
from harness.engines.node import (
    ADMIN,
    PASSWORD_HASH,
    Node,
    java_options,
    link_tree,
    opensearch_2,
    run_folder,
    running,
    write_yaml,
)
from harness.owner import Owner, eventually

_SECURITY = {
    "plugins.security.ssl.transport.pemcert_filepath": "node.pem",
    "plugins.security.ssl.transport.pemkey_filepath": "node-key.pem",
    "plugins.security.ssl.transport.pemtrustedcas_filepath": "ca.pem",
    "plugins.security.nodes_dn": ["*CN=node*"],
    "plugins.security.allow_default_init_securityindex": True,
    "plugins.security.restapi.roles_enabled": ["all_access"],
}


class SecuredOpenSearch(Node):
    def add_user(self, name, role):
        """With one role, as `attentionrank privileges` prints it. Returns the user's URL."""
        admin, api = Owner(self.url), "/_plugins/_security/api"
        admin.call("PUT", f"{api}/roles/{name}", role)
        user = {"hash": PASSWORD_HASH, "opendistro_security_roles": [name]}
        admin.call("PUT", f"{api}/internalusers/{name}", user)
        eventually(lambda: self.ask(name, "/_plugins/_security/authinfo"))
        return self.url_of(name)


@contextmanager
def with_security(*further_plugins, long_running=False):
    with _run_folder("opensearch-security", *further_plugins) as home:
        config = home / "config" / "opensearch-security"
        (home / "plugins" / "opensearch-security" / "config").rename(config)
        admin = {"hash": PASSWORD_HASH, "backend_roles": ["admin"]}
        users = {"_meta": {"type": "internalusers", "config_version": 2}, ADMIN: admin}
        write_yaml(config / "internal_users.yml", users)
        # The default mapping gives every user a further role, with `cluster_composite_ops`.
        meta = {"type": "rolesmapping", "config_version": 2}
        mapping = {"_meta": meta, "all_access": {"backend_roles": ["admin"]}}
        write_yaml(config / "roles_mapping.yml", mapping)
        _write_certificates(home / "config")
        env = _env(home, long_running)
        with running(SecuredOpenSearch, "opensearch", home, _SECURITY, env) as node:
            yield node


def with_ml_inference(long_running=False):
    """With security too, since the processor calls the model as the user who writes."""
    plugins = "opensearch-job-scheduler", "opensearch-ml-plugin"
    return with_security(*plugins, long_running=long_running)


def with_knn():
    """The zip has no native libraries, so only Lucene's own vector index works."""
    return servers.opensearch(
        "3.5.0", plugins=[unpacked("org.opensearch.plugin:opensearch-knn:3.5.0.0")]
    )


@contextmanager
def _run_folder(*plugins):
    fetched = {name: unpacked(f"org.opensearch.plugin:{name}:2.19.1.0") for name in plugins}
    with run_folder(opensearch_2() / "libexec" / "opensearch") as home:
        for name, folder in fetched.items():
            link_tree(folder, home / "plugins" / name.removesuffix("-plugin"))
        yield home


def _env(home, long_running):
    return {
        "OPENSEARCH_HOME": str(home),
        "OPENSEARCH_PATH_CONF": str(home / "config"),
        "OPENSEARCH_JAVA_HOME": str(home / "jdk"),
        "OPENSEARCH_TMPDIR": str(home / "tmp"),
        "OPENSEARCH_JAVA_OPTS": java_options(768, long_running),
    }


def _write_certificates(config):
    """The plugin insists on TLS between nodes, and on a key in PKCS #8."""
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    issued = authority.issue_cert("127.0.0.1", common_name="node", key_type=trustme.KeyType.RSA)
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), password=None)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    (config / "node-key.pem").write_bytes(key.private_bytes(*form, serialization.NoEncryption()))
    issued.cert_chain_pems[0].write_to_path(config / "node.pem")
    authority.cert_pem.write_to_path(config / "ca.pem")

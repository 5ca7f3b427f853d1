"""Elastic's own test build: the real server with security, and few modules."""

import json
from contextlib import contextmanager

from harness.engines.maven import unpacked
from harness.engines.node import (
    ADMIN,
    PASSWORD_HASH,
    Node,
    java_options,
    run_folder,
    running,
    write_whole,
)
from harness.owner import eventually

_SETTINGS = {
    "xpack.security.enabled": True,
    # Document-level and field-level security are not in the basic licence.
    "xpack.license.self_generated.type": "trial",
    "resource.reload.interval.high": "100ms",
}


class Elasticsearch(Node):
    def add_user(self, name, role):
        """With one role, as `attentionrank privileges` prints it. Returns the user's URL."""
        reloads = self._role_reloads()
        _add_line(self.home / "config" / "roles.yml", f"{name}: {json.dumps(role)}")
        # If the user came first, the server would remember that they have no role.
        eventually(lambda: self._role_reloads() > reloads)
        _add_account(self.home, name, name)
        eventually(lambda: any((self.ask(name, "/_security/user/_privileges") or {}).values()))
        return self.url_of(name)

    def _role_reloads(self):
        return (self.home / "out.log").read_text(errors="replace").count("updated roles")


@contextmanager
def elasticsearch(version):
    zipped = unpacked(f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{version}")
    with run_folder(zipped / f"elasticsearch-{version}") as home:
        _add_account(home, ADMIN, "superuser")
        env = {
            "ES_JAVA_HOME": str(home / "jdk"),
            "ES_TMPDIR": str(home / "tmp"),
            # Without the security index, it would try to store its built-in roles for ever.
            "ES_JAVA_OPTS": f"{java_options(512)} -Des.queryable_built_in_roles_enabled=false",
        }
        with running(Elasticsearch, "elasticsearch", home, _SETTINGS, env) as node:
            yield node


def _add_account(home, name, role):
    """This build cannot make the security index, so users and roles are kept in files."""
    _add_line(home / "config" / "users_roles", f"{role}:{name}")
    _add_line(home / "config" / "users", f"{name}:{PASSWORD_HASH}")


def _add_line(path, line):
    write_whole(path, (path.read_text() if path.exists() else "") + f"{line}\n")

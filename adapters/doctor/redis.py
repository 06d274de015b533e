"""Asks each Redis primary whether it keeps what it acknowledges."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from typing import Any

from redis import Redis, RedisCluster
from redis.backoff import NoBackoff
from redis.exceptions import RedisClusterException, RedisError, ResponseError
from redis.retry import Retry

from adapters.backup.state import is_newer
from adapters.doctor.finding import NEWER_DATA, Finding, failure, fine, warning
from adapters.settings import Settings

_TIMEOUTS: dict[str, Any] = {"socket_timeout": 5, "socket_connect_timeout": 5}
_DOCUMENTS = "pantrybot:{*"
_DOCUMENTS_SAMPLED = 1000
_NEARLY_FULL = 0.9


def check(settings: Settings) -> list[Finding]:
    assert settings.redis_url
    url = settings.redis_url.get_secret_value()
    try:
        client = Redis.from_url(url, retry=Retry(NoBackoff(), 0), **_TIMEOUTS)
        client.connection_pool.make_connection()
    except ValueError, TypeError:
        fix = "Write it like redis://:password@host:6379/0."
        return [failure("PANTRYBOT_REDIS_URL is not a Redis address.", fix)]
    try:
        with ExitStack() as stack:
            stack.enter_context(client).ping()
            return _findings(client, url, stack)
    except (RedisError, RedisClusterException, OSError) as error:
        fix = "Start it, or correct PANTRYBOT_REDIS_URL."
        return [failure(f"Redis cannot be used ({str(error).rstrip('.')}).", fix)]


def _findings(client: Any, url: str, stack: ExitStack) -> list[Finding]:
    try:
        info = client.info()
    except ResponseError:
        fix = "Check with its host that it has appendonly yes and maxmemory-policy noeviction."
        return [warning("Redis answers, but does not tell this user its settings.", fix)]
    if not info.get("cluster_enabled"):
        return list(_of_node("Redis", client, info))
    if client.execute_command("CLUSTER INFO")["cluster_state"] != "ok":
        return [failure("The Redis Cluster is down.", "Run `redis-cli --cluster check` on it.")]
    cluster = stack.enter_context(RedisCluster.from_url(url, **_TIMEOUTS))
    nodes = {node.name: cluster.get_redis_connection(node) for node in cluster.get_primaries()}
    return [
        finding
        for name, node in sorted(nodes.items())
        for finding in _of_node(f"Redis at {name}", node, node.info())
    ]


def _of_node(name: str, node: Any, info: dict[str, Any]) -> Iterator[Finding]:
    if info.get("role") == "slave":
        yield failure(f"{name} is a replica.", "Point PANTRYBOT_REDIS_URL at its primary.")
    yield _persistence(name, node, info)
    yield _eviction(name, info)
    keys = islice(node.scan_iter(_DOCUMENTS, _DOCUMENTS_SAMPLED), _DOCUMENTS_SAMPLED)
    reads = node.pipeline(transaction=False)
    for key in keys:
        reads.get(key)
    if any(map(is_newer, reads.execute())):
        yield NEWER_DATA


def _persistence(name: str, node: Any, info: dict[str, Any]) -> Finding:
    if "err" in (info.get("aof_last_write_status"), info.get("rdb_last_bgsave_status")):
        return failure(f"{name} failed to write to its disk.", "Free space there; read its log.")
    if not info.get("aof_enabled"):
        lost = "everything" if _setting(node, "save") == "" else "all since its last snapshot"
        return failure(
            f"{name} has no append-only file, so a crash loses {lost}.",
            "Run `redis-cli config set appendonly yes`, and only then put `appendonly yes` and "
            "`appendfsync always` in its configuration.",
        )
    if (fsync := _setting(node, "appendfsync")) == "always":
        return fine(f"{name} has each change on disk before it answers.")
    return warning(
        f"{name} has appendfsync {fsync or 'hidden'}, so a power cut may lose the last changes.",
        "Put `appendfsync always` in its configuration.",
    )


def _eviction(name: str, info: dict[str, Any]) -> Finding:
    policy, limit = info.get("maxmemory_policy", "noeviction"), info.get("maxmemory", 0)
    # The volatile policies take only keys that expire, which the bot can do without.
    if policy.startswith("allkeys"):
        return (failure if limit else warning)(
            f"{name} deletes pantries when it reaches maxmemory ({policy}).",
            "Put `maxmemory-policy noeviction` in its configuration.",
        )
    if limit and (share := info["used_memory"] / limit) > _NEARLY_FULL:
        return (failure if share >= 1 else warning)(
            f"{name} uses {share:.0%} of its memory, and refuses changes when it is full.",
            "Raise its maxmemory.",
        )
    return fine(f"{name} never evicts a pantry ({policy}).")


def _setting(node: Any, name: str) -> str | None:
    """None where CONFIG is turned off, as it is at most hosts."""
    try:
        value: str | None = node.config_get(name).get(name)
    except ResponseError:
        return None
    return value

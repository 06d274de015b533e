"""Real Redis servers on the loopback interface, with the settings of deploy/compose.yaml."""

import asyncio
import random
import re
import shlex
import socket
import subprocess
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from redis.asyncio import Redis
from redis.exceptions import RedisError

_COMPOSE = Path(__file__).parents[2] / "deploy" / "compose.yaml"
_SLOTS, _BUS_OFFSET = 16_384, 10_000
_chance, _given = random.SystemRandom(), set()


def lasting_port():
    """Below those that the system hands out, so that it is still free after a restart."""
    while True:
        port = _chance.randrange(20_000, 22_700)
        with suppress(OSError), socket.socket() as probe, socket.socket() as bus:
            probe.bind(("127.0.0.1", port))
            bus.bind(("127.0.0.1", port + _BUS_OFFSET))
            if port not in _given:
                _given.add(port)
                return port


class RedisServer:
    def __init__(self, folder, *options):
        self.port, self.process = lasting_port(), None
        self.url, self._folder = f"redis://127.0.0.1:{self.port}/0", folder / str(self.port)
        self._folder.mkdir(parents=True)
        composed = shlex.split(re.search(r"command: (redis-server .*)", _COMPOSE.read_text())[1])
        self._command = [*composed, "--bind", "127.0.0.1", "--port", str(self.port), *options]

    def launch(self):
        # Python's own SIGXFSZ is passed on, so a file size limit fails a write as a full disk does.
        self.process = subprocess.Popen(
            self._command, cwd=self._folder, stdout=subprocess.DEVNULL, restore_signals=False
        )

    def kill(self):
        self.process.kill()
        self.process.wait()

    async def ask(self, *command, until=lambda _: True):
        async with asyncio.timeout(120), Redis.from_url(self.url) as client:
            while True:
                with suppress(RedisError, OSError):
                    if until(answer := await client.execute_command(*command)):
                        return answer
                await asyncio.sleep(0.05)


@asynccontextmanager
async def redis_servers(folder, count=1):
    """More than one form a cluster."""
    servers = [
        RedisServer(folder, *["--cluster-enabled", "yes"] * (count > 1)) for _ in range(count)
    ]
    for server in servers:
        server.launch()
    try:
        for server in servers:
            await server.ask("PING")
        if count > 1:
            await _form_cluster(servers)
        yield servers
    finally:
        for server in servers:
            server.kill()


async def _form_cluster(servers):
    for n, server in enumerate(servers):
        slots = range(n * _SLOTS // len(servers), (n + 1) * _SLOTS // len(servers))
        await server.ask("CLUSTER", "ADDSLOTS", *slots)
        await server.ask("CLUSTER", "SET-CONFIG-EPOCH", n + 1)
    for n, server in enumerate(servers):
        await server.ask("CLUSTER", "MEET", "127.0.0.1", servers[n - 1].port)
    for server in servers:
        await server.ask("CLUSTER INFO", until=lambda info: info["cluster_state"] == "ok")

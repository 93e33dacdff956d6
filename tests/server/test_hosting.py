"""Real `samuel serve` processes: restarts, TLS, a proxy, and how they end."""

import asyncio
import contextlib
import os
import signal
import socket
import ssl
import subprocess
from pathlib import Path
from types import SimpleNamespace

import aiohttp
import pytest
import trustme

from benchmarks import jam_crashes
from benchmarks.serving import ServerProcess, free_port
from looper.client import Client
from looper.rendering.request import CycleRequest, Note, TakeRef
from looper.room.directory import Directory
from looper.room.store import Store
from looper.server import messages as m
from tests.recordings import hum_wav

NGINX_CONF = Path(__file__).parents[2] / "deploy" / "nginx.conf"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture
def tls(tmp_path):
    authority = trustme.CA()
    certificate = authority.issue_cert("localhost")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "fullchain.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "privkey.pem")
    trust = ssl.create_default_context()
    authority.configure_trust(trust)
    return SimpleNamespace(
        cert=tmp_path / "fullchain.pem", key=tmp_path / "privkey.pem", trust=trust
    )


async def codec_of(client):
    take = TakeRef(client.loops["demo"].now.layers[0].take, 2)
    return (await client.ask(m.Render(CycleRequest(take, 0, 2, [Note(0, 1)])))).sound.codec


async def test_acknowledged_takes_survive_kill_9():
    assert [str(figure) for figure in await jam_crashes.kills(2) if not figure.met] == []


@posix
async def test_a_full_disk_loses_nothing():
    assert [str(figure) for figure in await jam_crashes.full_disk(None) if not figure.met] == []


async def test_links_survive_a_restart_and_keys_stay_out_of_the_log(server):
    link, banner = server.url, server.output
    assert f"await import('{link}samuel.js')" in banner
    async with Client.connect(link) as client:
        assert await codec_of(client) == "f32"
    with socket.create_connection(("127.0.0.1", server.port)) as raw:
        raw.sendall(f"GET /r/{link.split('/')[-2]}/ HTTP/9\r\n\r\n".encode())
        assert b" 400 " in raw.recv(100)
    server.stop()
    assert link.split("-")[-1].rstrip("/") not in server.output.removeprefix(banner)
    server.start()
    assert server.url == link


@posix
async def test_ctrl_c_ends_cleanly_with_peers_and_work_in_hand(server):
    async with Client.connect(server.url) as client:
        await client.ask(m.Chunk("t", 0, hum_wav(10)))
        upload = asyncio.create_task(client.ask(m.Upload("t", "a", offset=len(hum_wav(10)))))
        await asyncio.sleep(0)
        server.process.send_signal(signal.SIGINT)
        await asyncio.gather(upload, client.socket.wait_closed(), return_exceptions=True)
    assert client.socket.close_code == 1001
    assert server.process.wait(60) == 0
    assert server.output.endswith("Ctrl-C stops.\nStopped.\n")


async def test_tls(tmp_path, tls):
    with ServerProcess(tmp_path / "data", "--cert", tls.cert, "--key", tls.key) as server:
        assert server.url.startswith(f"https://localhost:{server.port}/r/")
        async with Client.connect(server.url, ssl=tls.trust) as client:
            assert (await client.render("demo", 0)).any()


async def test_nginx_routes_rooms_to_two_servers(tmp_path, tls, program):
    nginx = program("nginx")
    port = free_port()
    public = f"https://localhost:{port}"
    with Store(tmp_path / "two") as store:
        Directory(store).create("friday")
    async with contextlib.AsyncExitStack() as stack:
        one, two = (
            stack.enter_context(ServerProcess(tmp_path / data, "--public-url", public, *room))
            for data, room in (("one", ()), ("two", ("--room", "friday")))
        )
        shipped = NGINX_CONF.read_text()
        for old, new in {
            "443 ssl": f"127.0.0.1:{port} ssl",
            ":8471": f":{one.port}",
            ":8472": f":{two.port}",
            "/etc/letsencrypt/live/jam.example.org": str(tmp_path),
        }.items():
            shipped = shipped.replace(old, new)
        temp_paths = "".join(
            f"{name}_temp_path temp;"
            for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}\n"
            f"http {{ access_log access.log; {temp_paths}\n{shipped} }}"
        )
        log = stack.enter_context((tmp_path / "error.log").open("wb"))
        command = [nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
        proxy = stack.enter_context(subprocess.Popen(command, stderr=log))
        stack.callback(proxy.terminate)
        while not (tmp_path / "nginx.pid").exists():
            assert proxy.poll() is None, (tmp_path / "error.log").read_text()
            await asyncio.sleep(0.02)

        http = await stack.enter_async_context(aiohttp.ClientSession())
        for server, room in ((one, "main"), (two, "friday")):
            assert server.url.startswith(f"{public}/r/{room}-")
            async with (
                Client.connect(server.url, ssl=tls.trust, origin="https://flok.cc") as singer,
                Client.connect(server.listen_url, ssl=tls.trust, origin=public) as listener,
            ):
                await singer.upload(room, hum_wav())
                await listener.until(lambda room=room, listener=listener: room in listener.loops)
                assert listener.loops.keys() == {"demo", room}
                assert await codec_of(listener) == "delta8"
            pack = await (await http.get(f"{server.url}strudel.json", ssl=tls.trust)).json()
            assert pack["_base"] == server.url

        two.stop()
        assert (await http.get(two.url, ssl=tls.trust)).status == 502
    assert not [path for path in tmp_path.glob("*.log") if "/r/" in path.read_text()]
